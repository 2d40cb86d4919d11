"""The records of a table of any kind as documents, a row each."""

from collections.abc import Iterator
from itertools import chain, islice
from urllib.parse import unquote

from topiccli.config.settings import InputSettings
from topiccli.messages import option, some_of
from topiccli.readers.limits import check_expansion
from topiccli.readers.stream import Stream
from topiccli.readers.tables.cells import cells_document
from topiccli.readers.tables.columns import (
    LOOKAHEAD,
    TableEntry,
    WantedColumns,
    column_named,
    folded,
)
from topiccli.text.entries import Entry, Note, Unreadable


class EveryCell(InputSettings, frozen=True):
    """Settings under which a document's metadata is all of its row, id and text included."""


def row_documents(
    records: Iterator[TableEntry], stream: Stream, settings: InputSettings
) -> Iterator[Entry]:
    """Yield a document for each record. The cells that are not its text or id are its metadata."""
    head, names = _peek(records, WantedColumns.of(settings))
    text_names = _text_names(names, settings)
    if len(text_names) > 1 and not settings.text_column:
        text = f"its text was taken from {some_of(list(text_names))}"
        stream.note(Note(text, f"{option('text_column')} names others", is_routine=True))
    id_name = _usual_id(names) if settings.id_column is None else settings.id_column
    common = stream.source.metadata | _partition_columns(stream.source.folder or "")

    # The columns are looked up again only when they differ from those of the row before.
    layout: tuple[str, ...] = ()
    text_columns: list[str] = []
    id_column = None
    overhead = 0  # what a row's keys count towards the limit on expansion
    number = expanded = 0
    for record in chain(head, records):
        if not isinstance(record, dict):
            if isinstance(record, Unreadable):
                number += 1
                check_expansion(stream.size, rows=number)
            yield record
            continue
        if tuple(record) != layout:
            layout = tuple(record)
            found = (column_named(name, layout) for name in text_names)
            text_columns = [column for column in found if column is not None]
            id_column = column_named(id_name, layout)
            overhead = len(layout) + sum(map(len, layout)) // 32
        number += 1
        expanded += overhead + sum(map(len, record.values()))
        check_expansion(stream.size, expanded, number)
        if isinstance(settings, EveryCell):
            metadata = record
        else:
            others = {k: v for k, v in record.items() if k != id_column and k not in text_columns}
            metadata = common | others
        name = record[id_column].strip() if id_column else ""
        cells = [record[column] for column in text_columns]
        yield cells_document(name or f"{stream.source.id}:{number}", cells, metadata)


def _peek(
    records: Iterator[TableEntry], wanted: WantedColumns
) -> tuple[list[TableEntry], list[str]]:
    """Return the first entries, up to one with the wanted columns, and the columns among them."""
    head: list[TableEntry] = []
    names: dict[str, None] = {}
    for entry in islice(records, LOOKAHEAD):
        head.append(entry)
        if isinstance(entry, dict):
            names |= dict.fromkeys(entry)
            if {*map(folded, wanted.names)} <= {*map(folded, names)}:
                break
    return head, list(names)


def _text_names(names: list[str], settings: InputSettings) -> tuple[str, ...]:
    """Return which of a table's columns hold the text. Refuse one that lacks a named column."""
    wanted = WantedColumns.of(settings)
    if not names:
        return wanted.names
    found = wanted.found_among(names)
    if not found and (len(names) > 1 or not wanted.is_default):
        raise wanted.missing(names)
    if settings.id_column and not column_named(settings.id_column, names):
        cause = f"no column is named '{settings.id_column}'. The columns are {some_of(names, 40)}"
        raise Unreadable(cause, f"Name one of them with {option('id_column')}")
    return found or tuple(names)


def _usual_id(names: list[str]) -> str:
    """Return the column of ids. In a table of Web of Science, `ID` holds keywords."""
    return "UT" if {"PT", "UT", "ID"} <= set(names) else "id"


def _partition_columns(folder: str) -> dict[str, str]:
    """Return the columns that Hive, Spark and Arrow keep in folder names, as in `year=2020/`."""
    pairs = (step.partition("=") for step in folder.split("/"))
    return {
        unquote(name): "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for name, equals, value in pairs
        if name and equals
    }
