"""An SQLite database is not read, as only its owner knows which table or query holds the text."""

from collections.abc import Iterator

from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import WantedColumns
from topiccli.text.entries import Skipped


def records(stream: Stream, wanted: WantedColumns) -> Iterator[Skipped]:
    """Yield the file as skipped, with the way out."""
    advice = "export a table as CSV, as with sqlite3 -header -csv FILE 'select * from TABLE'"
    yield Skipped(stream.source.id, "an SQLite database", is_fault=True, advice=advice)
