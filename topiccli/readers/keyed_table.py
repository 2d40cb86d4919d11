"""A table beside the text, such as metadata or a codebook, whose rows are known by one column."""

from collections.abc import Iterator
from pathlib import Path

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.encodings import BAD_BYTES, badly_encoded, encoding_name, mended
from topiccli.readers.files import file_source
from topiccli.readers.limits import check_expansion
from topiccli.readers.reader import module_of
from topiccli.readers.registry import KINDS
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import Record, WantedColumns, column_named
from topiccli.text.entries import Skipped, Unreadable, cannot_read


def keyed_rows(
    path: str, settings: InputSettings, name: str, wanted: WantedColumns
) -> Iterator[tuple[str, Record]]:
    """Yield each row's first `wanted` cell with the others. A fault has `name`, and stops it."""
    try:
        source = file_source(str(Path(path).absolute()), path)
        if source.kind in ("", "bare", "text"):
            source = source._replace(kind="table")
        elif KINDS[source.kind].holds != "rows":
            raise Unreadable("not a table", "Use CSV, TSV, JSON Lines, JSON, xlsx or Parquet")
        with Stream(source, encoding_name(settings.encoding)) as stream:
            yield from _keyed_rows(stream, settings, wanted)
    except (OSError, Unreadable) as error:
        fault = error if isinstance(error, Unreadable) else cannot_read(error)
        raise fault.error(name, skippable=False) from None


def id_columns(settings: InputSettings) -> WantedColumns:
    """Return the columns that a table of metadata may have its ids in."""
    named = [settings.metadata_id] if settings.metadata_id else [settings.id_column, "id"]
    fix = f"Name the column of ids or file names with {option('metadata_id')}"
    return WantedColumns(tuple(filter(None, named)), is_default=False, is_ids=True, fix=fix)


def _keyed_rows(
    stream: Stream, settings: InputSettings, wanted: WantedColumns
) -> Iterator[tuple[str, Record]]:
    for number, record in enumerate(module_of(stream.source.kind).records(stream, wanted)):
        check_expansion(stream.size, rows=number)
        if isinstance(record, Unreadable):
            raise record
        if isinstance(record, Skipped) or not record:
            continue
        if BAD_BYTES in "".join([*record, *record.values()]):
            if settings.on_error != "replace":
                raise badly_encoded(stream.encoding)
            record = {mended(name): mended(cell) for name, cell in record.items()}
        key = record.pop(_id_column(record, wanted)).strip()
        yield key, {f"{name}_2" if name.lower() == "id" else name: record[name] for name in record}


def _id_column(record: Record, wanted: WantedColumns) -> str:
    """Return the first of the wanted columns that the row has."""
    for name in wanted.names:
        if column := column_named(name, record):
            return column
    raise wanted.missing(list(record))
