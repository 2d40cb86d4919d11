"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from topiccli.runtime.extras import from_extra
from topiccli.text.entries import parsing
from topiccli.text.limits import check_expansion
from topiccli.text.readers.header import Record, Wanted
from topiccli.text.readers.json import record_of
from topiccli.text.stream import Stream

_SMALL_CHUNK = 2**24


def records(stream: Stream, wanted: Wanted) -> Iterator[Record]:
    parquet = from_extra("pyarrow.parquet", "parquet", f"Reading {stream.source.shown}")
    with parsing("Parquet"), stream.seekable() as file:
        table = parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        rows = 256 if _measure(parquet, file, table.metadata, stream.size) else 16
        names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
        for batch in table.iter_batches(rows, columns=names, use_threads=False):
            yield from map(record_of, batch.to_pylist())


def _measure(parquet: Any, file: BinaryIO, about: Any, size: int) -> bool:
    """Refuse a file whose runs and shared values stand for too much. False if it cannot be told."""
    groups = list(map(about.row_group, range(about.num_row_groups)))
    columns = range(about.num_columns)
    chunks = [(n, c, group.column(c)) for n, group in enumerate(groups) for c in columns]
    expanded = sum(chunk.total_uncompressed_size for *_, chunk in chunks)
    expanded += sum(
        chunk.num_values * (1 + about.schema.column(c).length) for _, c, chunk in chunks
    )
    longest = max((chunk.num_values for *_, chunk in chunks), default=0)
    check_expansion(size, expanded, max(longest // 8, sum(group.num_rows for group in groups)))
    coded = parquet.ParquetFile(file, metadata=about, read_dictionary=list(columns)).reader
    is_known = True
    for group, column, chunk in chunks:
        if chunk.physical_type != "BYTE_ARRAY":
            continue
        if chunk.total_compressed_size > _SMALL_CHUNK or "DELTA" in "".join(chunk.encodings):
            is_known = False
        elif chunk.has_dictionary_page:
            values = coded.read_row_group(group, [column], use_threads=False).column(0)
            expanded += sum(map(_spelled_out, values.chunks))
            check_expansion(size, expanded)
    return is_known


def _spelled_out(array: Any) -> int:
    """The bytes that an array of references to shared values stands for."""
    if hasattr(array, "dictionary"):
        lengths = np.diff(np.frombuffer(array.dictionary.buffers()[1] or b"", np.int32))
        return sum(int(lengths[n]) * uses for n, uses in _uses(array.indices))
    if hasattr(array, "field"):
        return sum(map(_spelled_out, array.flatten()))
    return _spelled_out(array.values) if hasattr(array, "values") else array.nbytes


def _uses(indices: Any) -> Iterator[tuple[int, int]]:
    counted = indices.drop_null().value_counts()
    return zip(*(column.to_pylist() for column in counted.flatten()), strict=True)
