"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator

from topiccli.runtime.extras import from_extra
from topiccli.text.entries import parsing
from topiccli.text.limits import check_expansion
from topiccli.text.readers.header import Record, Wanted
from topiccli.text.readers.json import record_of
from topiccli.text.stream import Stream


def records(stream: Stream, wanted: Wanted) -> Iterator[Record]:
    source = stream.source
    parquet = from_extra("pyarrow.parquet", "parquet", f"Reading {source.shown}")
    with parsing("Parquet"), open(source.path, "rb") as file:  # noqa: PTH123
        table = parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_expansion(sum(group.total_byte_size for group in groups), source.size or 0)
        names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
        for batch in table.iter_batches(256, columns=names, use_threads=False):
            yield from map(record_of, batch.to_pylist())
