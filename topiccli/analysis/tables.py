"""A table as a value, and its text in each format, written a row at a time."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from topiccli.folders.csv_text import csv_cell

FOR_PEOPLE = ("table", "markdown")
_BAR_CELLS = 24
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_LINE_BREAKS = re.compile("\r\n|[\t\n\r\x85\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_DELIMITERS = {"csv": ",", "tsv": "\t"}
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


class Column(NamedTuple):
    name: str
    spec: str = ""  # how people see its numbers, such as ".1%" or ","; "" for text


class Table(NamedTuple):
    """A cell is text, a number, None, a list of texts or `Shares`.

    JSON also takes any value of its own, and the formats for people a tuple of lines.
    """

    name: str  # the key of the rows in JSON
    columns: Sequence[Column]
    rows: Iterable[Sequence[Any]]
    title: str = ""  # shown to people only


class Shares(str):
    """A distribution as decimals joined by commas. It fills one column for each."""

    __slots__ = ()


def as_shares(rows: np.ndarray) -> list[Shares]:
    """Each row with eight decimals, formatted in bulk.

    What is rounded is the running total, so the printed numbers sum to exactly 1.
    """
    totals = np.cumsum(rows, axis=1, dtype=np.float64)
    totals *= 1e8 / totals[:, -1:]
    units: np.ndarray = np.diff(np.rint(totals).astype(np.int32), axis=1, prepend=np.int32(0))
    digits = np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10 + ord("0")
    quartets = digits.astype(np.uint8).view("u4").ravel()
    cells = np.empty(units.shape, [("whole", "S2"), ("high", "u4"), ("low", "u4"), ("end", "S1")])
    high = units // 10_000
    cells["whole"], cells["end"] = b"0.", b","
    cells["whole"][high == 10_000] = b"1."
    cells["high"] = quartets.take(high, mode="wrap")
    cells["low"] = quartets.take(units - high * 10_000)
    text, width = cells.tobytes().decode("ascii"), cells.itemsize * rows.shape[1]
    return [Shares(text[start : start + width - 1]) for start in range(0, len(text), width)]


def short(value: float) -> float:
    """A number cut to the seven digits that the model's single precision holds."""
    return float(f"{value:.7g}")


def bars(values: Sequence[float]) -> list[str]:
    """A bar for each value, the longest for the largest, to an eighth of a character."""
    scale = 8 * _BAR_CELLS / (max(values, default=0) or 1)
    eighths = (round(value * scale) for value in values)
    return ["█" * (length // 8) + " ▏▎▍▌▋▊▉"[length % 8].strip() for length in eighths]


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

    return [readable(cell, column) for cell, column in zip(_flat(row), columns, strict=True)]


def one_line(text: str) -> str:
    """Users' text with no line break, and its control characters spelled out."""
    text = _LINE_BREAKS.sub(" ", text)
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def inert_json(text: str) -> str:
    """The same JSON, with the control characters that JSON allows escaped as well."""
    if text.isascii() and "\x7f" not in text:
        return text
    return _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _flat(row: Sequence[Any]) -> Iterator[Any]:
    for cell in row:
        yield from map(float, cell.split(",")) if isinstance(cell, Shares) else (cell,)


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
        return "| " + " | ".join(_MARKUP.sub(r"\\\g<0>", cell) for cell in cells) + " |\n"

    if table.title:
        yield "## " + _MARKUP.sub(r"\\\g<0>", one_line(table.title)) + "\n\n"
    if not table.columns:
        return
    yield line(one_line(column.name) for column in table.columns)
    yield line("--:" if column.spec else "---" for column in table.columns)
    for row in table.rows:
        yield line(readable_cells(table.columns, row))
