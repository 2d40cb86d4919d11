"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, BinaryIO

import numpy as np

from topiccli.readers.limits import check_expansion
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import Record, WantedColumns
from topiccli.readers.tables.nested import Flattener
from topiccli.runtime.extras import from_extra
from topiccli.text.entries import parsing

_SMALL_CHUNK = 2**24


def records(stream: Stream, wanted: WantedColumns) -> Iterator[Record]:
    """Yield the file's rows."""
    parquet = from_extra("pyarrow.parquet", "parquet", f"Reading {stream.source.shown}")
    arrow = import_module("pyarrow")
    flattener = Flattener(stream, wanted)
    with parsing("Parquet"), stream.seekable() as file:
        table = parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        is_measured = _check_size(parquet, file, table.metadata, stream.size)
        batch_rows = 256 if is_measured else 16
        names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
        for batch in table.iter_batches(batch_rows, columns=names, use_threads=False):
            columns = [_to_microseconds(column, arrow) for column in batch.columns]
            rows = arrow.RecordBatch.from_arrays(columns, batch.schema.names).to_pylist()
            yield from map(flattener.record, rows)


def _to_microseconds(column: Any, arrow: Any) -> Any:
    """Return the column without nanoseconds, which Python's times cannot hold."""

    def coarser(kind: Any) -> Any:
        if "[ns" not in str(kind):
            return kind
        if arrow.types.is_struct(kind):
            return arrow.struct([field.with_type(coarser(field.type)) for field in kind])
        if arrow.types.is_map(kind):
            return arrow.map_(coarser(kind.key_type), coarser(kind.item_type))
        if hasattr(kind, "value_type"):
            inner = coarser(kind.value_type)
            return inner if arrow.types.is_dictionary(kind) else arrow.large_list(inner)
        if arrow.types.is_timestamp(kind):
            return arrow.timestamp("us", kind.tz)
        return arrow.duration("us") if arrow.types.is_duration(kind) else arrow.time64("us")

    return column.cast(coarser(column.type), safe=False) if "[ns" in str(column.type) else column


def _check_size(parquet: Any, file: BinaryIO, about: Any, size: int) -> bool:
    """Refuse a file whose runs and shared values stand for too much.

    Return whether all of its text could be measured without reading it.
    """
    groups = list(map(about.row_group, range(about.num_row_groups)))
    columns = range(about.num_columns)
    chunks = {(n, c): group.column(c) for n, group in enumerate(groups) for c in columns}
    expanded = 0
    for (_, column), chunk in chunks.items():
        value_size = 1 + about.schema.column(column).length
        expanded += chunk.total_uncompressed_size + chunk.num_values * value_size
    longest = max((chunk.num_values for chunk in chunks.values()), default=0)
    check_expansion(size, expanded, max(longest // 8, sum(group.num_rows for group in groups)))
    coded = parquet.ParquetFile(file, metadata=about, read_dictionary=list(columns)).reader
    is_known = True
    for (group, column), chunk in chunks.items():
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
    """Return the bytes that an array of references to shared values stands for."""
    if hasattr(array, "dictionary"):
        _, offsets, *_ = array.dictionary.buffers()
        lengths = np.diff(np.frombuffer(offsets or b"", np.int32))
        return sum(int(lengths[n]) * uses for n, uses in _uses(array.indices))
    if hasattr(array, "field"):
        return sum(map(_spelled_out, array.flatten()))
    return _spelled_out(array.values) if hasattr(array, "values") else array.nbytes


def _uses(indices: Any) -> Iterator[tuple[int, int]]:
    """Return each index with the number of its uses."""
    counted = indices.drop_null().value_counts()
    return zip(*(column.to_pylist() for column in counted.flatten()), strict=True)
