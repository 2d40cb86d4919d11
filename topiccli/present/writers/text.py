"""A table's text in each format, written a page of rows at a time."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from topiccli.present.table import AnyColumn, Column, Row, Table, Vector
from topiccli.present.vectors import vector_texts
from topiccli.present.view import written_pages
from topiccli.storage.csv_text import csv_cell

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_LINE_BREAKS = re.compile("\r\n|[\t\n\r\x85\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def delimited(table: Table, delimiter: str = ",") -> Iterator[str]:
    """Yield a flat table as CSV or TSV."""

    def field(cell: Any) -> str:
        if isinstance(cell, str):
            return csv_cell(cell, delimiter)
        if isinstance(cell, list):
            return csv_cell(", ".join(cell), delimiter)
        return "" if cell is None else str(cell)

    def fields(column: AnyColumn, cells: Sequence[Any]) -> Iterable[str]:
        if isinstance(column, Vector):
            texts = vector_texts(column, cells, [delimiter] * len(column.names), blank="")
            return (text.removeprefix(delimiter) for text in texts)
        if isinstance(column, Column) and (spec := column.written_spec):
            return ("" if cell is None else format(cell, spec) for cell in cells)
        return map(field, cells)

    yield delimiter.join(field(column.name) for column in table.header()) + "\n"
    for page in table.pages():
        columns = map(fields, table.columns, zip(*page, strict=True))
        yield "\n".join([*map(delimiter.join, zip(*columns, strict=True)), ""])


def json_lines(table: Table) -> Iterator[str]:
    """Yield a nested table as a JSON object a line."""
    for records in _json_records(table):
        yield inert_json("\n".join([*records, ""]))


def json_document(table: Table) -> Iterator[str]:
    """Yield a nested table as one JSON object, which holds the list of its records."""
    yield f"{{{_json(table.name)}: ["
    before = "\n  "
    for records in _json_records(table):
        yield before + inert_json(",\n  ".join(records))
        before = ",\n  "
    yield "\n]}\n"


def markdown(table: Table) -> Iterator[str]:
    """Yield a table for people as Markdown, under its title."""

    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(map(as_markdown, cells)) + " |\n"

    if table.title:
        yield "## " + as_markdown(one_line(table.title)) + "\n\n"
    if not (header := table.header()):
        return
    yield line(one_line(column.name) for column in header)
    yield line("--:" if column.spec else "---" for column in header)
    for page in readable_pages(table):
        yield "".join(map(line, page))


def readable_pages(table: Table, between_lines: str = "; ") -> Iterator[list[list[str]]]:
    """Yield the pages of a table with each cell as people read it."""
    header = table.header()

    def readable(cell: Any, column: Column) -> str:
        if isinstance(cell, tuple):
            return between_lines.join(map(one_line, cell))
        if isinstance(cell, list):
            return one_line(", ".join(cell))
        if isinstance(cell, str):
            return one_line(cell)
        return "" if cell is None else format(cell, column.spec)

    def readable_row(row: Row) -> list[str]:
        return [readable(cell, column) for cell, column in zip(row, header, strict=True)]

    for page in written_pages(table):
        yield [readable_row(row) for row in page]


def one_line(text: str) -> str:
    """Return a user's text with no line break, and with its control characters spelled out."""
    text = _LINE_BREAKS.sub(" ", text)
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def as_markdown(text: str) -> str:
    """Return Markdown that shows the text as it is."""
    return _MARKUP.sub(r"\\\g<0>", text)


def inert_json(text: str) -> str:
    """Return the same JSON, with the control characters that JSON allows escaped as well."""
    if text.isascii() and "\x7f" not in text:
        return text
    return _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _json_records(table: Table) -> Iterator[list[str]]:
    """Yield each page as the texts of its records."""

    def members(column: AnyColumn, cells: Sequence[Any]) -> Iterable[str]:
        if isinstance(column, Vector):
            keys = [f", {json.dumps(name)}: " for name in column.names]
            texts = vector_texts(column, cells, keys, blank="null")
            return (text.removeprefix(", ") for text in texts)
        key = f"{_json(column.name)}: "
        return (key + _json(cell) for cell in cells)

    for page in table.pages():
        columns = map(members, table.columns, zip(*page, strict=True))
        yield [f"{{{', '.join(record)}}}" for record in zip(*columns, strict=True)]
