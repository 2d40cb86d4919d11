"""A table of any kind as documents, a row each."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote

from topiccli.config.settings import InputSettings
from topiccli.messages import some_of
from topiccli.readers.encodings import BAD_BYTES, badly_encoded, encoding_name, mended
from topiccli.readers.files import file_source
from topiccli.readers.limits import check_expansion
from topiccli.readers.registry import KINDS
from topiccli.readers.stream import Stream
from topiccli.readers.tables.cells import cells_document
from topiccli.readers.tables.header import LOOKAHEAD, Record, Wanted, column_named
from topiccli.text.entries import Entry, Skipped, Unreadable, cannot_read

Found = Record | Unreadable | Skipped


class EveryCell(InputSettings, frozen=True):
    """Settings under which a document's metadata is all of its row, id and text included."""


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    common = stream.source.metadata | _partition(stream.source.folder or "")
    wanted = Wanted.of(settings)
    entries = _records(stream, wanted)
    head, names = _peek(entries, wanted)
    texts = wanted.names
    if names and not wanted.is_among(names):
        if len(names) > 1 or not wanted.is_default:
            raise wanted.missing(names)
        texts = (names[0],)
    if names and settings.id_column and not column_named(settings.id_column, names):
        cause = f"no column is named '{settings.id_column}'. The columns are {some_of(names, 40)}"
        raise Unreadable(cause, "Name one of them with --id-column")
    id_name = "id" if settings.id_column is None else settings.id_column
    layout: tuple[str, ...] = ()
    text_columns: list[str | None] = []
    id_column, number, expanded, overhead = None, 0, 0, 0
    for record in chain(head, entries):
        if not isinstance(record, dict):
            number += isinstance(record, Unreadable)
            check_expansion(stream.size, rows=number)
            yield record
            continue
        if tuple(record) != layout:
            layout = tuple(record)
            text_columns = [column_named(name, layout) for name in texts]
            id_column = column_named(id_name, layout)
            overhead = len(layout) + sum(map(len, layout)) // 32
        number, expanded = number + 1, expanded + overhead + sum(map(len, record.values()))
        check_expansion(stream.size, expanded, number)
        name = record[id_column].strip() if id_column else ""
        cells = [record[column] for column in text_columns if column is not None]
        metadata = {k: v for k, v in record.items() if k != id_column and k not in text_columns}
        metadata = record if isinstance(settings, EveryCell) else common | metadata
        name = name or f"{stream.source.id}:{number}"
        yield cells_document(name, cells, metadata)


def _partition(folder: str) -> dict[str, str]:
    """The columns that Hive, Spark and Arrow keep in folder names, as in `year=2020/`."""
    pairs = (step.partition("=") for step in folder.split("/"))
    return {
        unquote(name): "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for name, equals, value in pairs
        if name and equals
    }


def keyed_rows(path: str, settings: InputSettings) -> Iterator[tuple[str, Record]]:
    """Each row of a `--metadata` table: its id, and its other cells."""
    try:
        source = file_source(str(Path(path).absolute()), path)
        if source.kind in ("", "bare", "text"):
            source = source._replace(kind="table")
        elif KINDS[source.kind].holds != "rows":
            raise Unreadable("not a table", "Use CSV, TSV, JSON Lines, JSON, xlsx or Parquet")
        with Stream(source, encoding_name(settings.encoding)) as stream:
            yield from _keyed(stream, settings)
    except (OSError, Unreadable) as error:
        fault = error if isinstance(error, Unreadable) else cannot_read(error)
        raise fault.error(f"--metadata {path}", skippable=False) from None


def _keyed(stream: Stream, settings: InputSettings) -> Iterator[tuple[str, Record]]:
    named = [settings.metadata_id] if settings.metadata_id else [settings.id_column, "id"]
    choices = tuple(filter(None, named))
    wanted = Wanted(choices, is_default=False, is_ids=True)
    for number, record in enumerate(_records(stream, wanted)):
        check_expansion(stream.size, rows=number)
        if isinstance(record, Unreadable):
            raise record
        if isinstance(record, Skipped) or not record:
            continue
        if BAD_BYTES in "".join([*record, *record.values()]):
            if settings.on_error != "replace":
                raise badly_encoded(stream.encoding)
            record = {mended(name): mended(value) for name, value in record.items()}
        column = next(filter(None, (column_named(name, record) for name in choices)), None)
        if column is None:
            raise wanted.missing(list(record))
        name = record.pop(column).strip()
        yield name, {f"{k}_2" if k.lower() == "id" else k: v for k, v in record.items()}


def _records(stream: Stream, wanted: Wanted) -> Iterator[Found]:
    return KINDS[stream.source.kind].reader().records(stream, wanted)


def _peek(entries: Iterator[Found], wanted: Wanted) -> tuple[list[Found], list[str]]:
    """The first entries, up to one that has the wanted columns, and the columns among them."""
    head: list[Found] = []
    names: dict[str, None] = {}
    for entry in islice(entries, LOOKAHEAD):
        head.append(entry)
        if isinstance(entry, dict):
            names |= dict.fromkeys(entry)
            if wanted.is_among(names):
                break
    return head, list(names)
