"""A table's text in each format, written a row at a time."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from topiccli.present.table import Column, Shares, Table, flat_cells
from topiccli.storage.csv_text import csv_cell

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_LINE_BREAKS = re.compile("\r\n|[\t\n\r\x85\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_DELIMITERS = {"csv": ",", "tsv": "\t"}
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def table_text(table: Table, format: str) -> Iterator[str]:
    """The table as csv, tsv, json, jsonl or markdown. No row waits for the next one."""
    if format in _DELIMITERS:
        return _delimited(table, _DELIMITERS[format])
    if format == "jsonl":
        return (record + "\n" for record in _records(table))
    return _json_document(table) if format == "json" else _markdown(table)


def readable_cells(columns: Sequence[Column], row: Sequence[Any], between: str = "; ") -> list[str]:
    """A row as people read it. `between` joins the lines of a cell."""

    def readable(cell: Any, column: Column) -> str:
        if isinstance(cell, tuple):
            return between.join(map(one_line, cell))
        if isinstance(cell, str | list):
            return one_line(cell if isinstance(cell, str) else ", ".join(cell))
        return "" if cell is None else format(cell, column.spec)

    return [readable(cell, column) for cell, column in zip(flat_cells(row), columns, strict=True)]


def one_line(text: str) -> str:
    """Users' text with no line break, and its control characters spelled out."""
    text = _LINE_BREAKS.sub(" ", text)
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def as_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def inert_json(text: str) -> str:
    """The same JSON, with the control characters that JSON allows escaped as well."""
    if text.isascii() and "\x7f" not in text:
        return text
    return _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _delimited(table: Table, mark: str) -> Iterator[str]:
    def field(cell: Any) -> str:
        if not isinstance(cell, (str, list)):
            return "" if cell is None else str(cell)
        if isinstance(cell, Shares):
            return cell.replace(",", mark)
        return csv_cell(cell if isinstance(cell, str) else ", ".join(cell), mark)

    yield mark.join(field(column.name) for column in table.columns) + "\n"
    for row in table.rows:
        yield mark.join(map(field, row)) + "\n"


def _records(table: Table) -> Iterator[str]:
    keys = (_json(column.name).replace("%", "%%") for column in table.columns)
    template = "{" + ", ".join(f"{key}: %s" for key in keys) + "}"
    for row in table.rows:
        values: list[str] = []
        for cell in row:
            values += cell.split(",") if isinstance(cell, Shares) else [_json(cell)]
        yield inert_json(template % tuple(values))


def _json_document(table: Table) -> Iterator[str]:
    yield f"{{{_json(table.name)}: ["
    for number, record in enumerate(_records(table)):
        yield (",\n  " if number else "\n  ") + record
    yield "\n]}\n"


def _markdown(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(map(as_markdown, cells)) + " |\n"

    if table.title:
        yield "## " + as_markdown(one_line(table.title)) + "\n\n"
    if not table.columns:
        return
    yield line(one_line(column.name) for column in table.columns)
    yield line("--:" if column.spec else "---" for column in table.columns)
    for row in table.rows:
        yield line(readable_cells(table.columns, row))
