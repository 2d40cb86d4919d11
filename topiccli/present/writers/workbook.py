"""Tables as the sheets of an Excel workbook, written a row at a time."""

import json
import logging
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from datetime import date, datetime
from itertools import chain, islice
from numbers import Real
from typing import IO, Any

import xlsxwriter
from rich.cells import cell_len

from topiccli.errors import InputError
from topiccli.metadata.missing import is_placeholder
from topiccli.present.table import Column, Table, distinct, flat_cells

log = logging.getLogger(__name__)

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 2**20, 2**14, 2**15 - 1
_SAMPLE_ROWS, _WIDEST = 1000, 60
_PROPERTIES = {"author": "topiccli", "created": datetime(1980, 1, 1)}  # A clock would change bytes.
_NOT_IN_NAMES = re.compile(r"[][:*?/\\']|^$")
_SPEC = re.compile(r"[+z]*(,?)(?:\.(\d)([f%]))?")
# Only what Excel can give back as it was typed: no leading zero, and no more than 15 digits.
_NUMBER = re.compile(r"(?!-0\.?0*$)-?(?:(?:0|[1-9]\d{0,14})|(?:0|[1-9]\d*)\.\d+)", re.ASCII)
_DATE = re.compile(r"(?:19(?!00)|2\d)\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?", re.ASCII)

Typed = tuple[float | datetime, str]
"""A cell's value, and the number format that shows it as it was typed."""


def write_workbook(tables: Iterable[Table], file: IO[bytes]) -> None:
    """A sheet for each table, and more for one that outgrows it. No text becomes a formula."""
    with tempfile.TemporaryDirectory() as work, ExitStack() as stack:
        options = {"constant_memory": True, "tmpdir": work, "use_zip64": True}
        book = _Book(xlsxwriter.Workbook(file, options), stack)
        for table in tables:
            book.add(table)
        book.close()


class _Book:
    def __init__(self, book: Any, stack: ExitStack) -> None:
        self._book, self._stack, self._cut = book, stack, 0
        self._styles: dict[str, Any] = {"": None}
        self._header = book.add_format({"bold": True, "bottom": 1})
        book.set_properties(_PROPERTIES)

    def add(self, table: Table) -> None:
        if len(table.columns) > MAX_COLUMNS:
            raise InputError(
                f"The table has {len(table.columns):,} columns, and a sheet holds"
                f" {MAX_COLUMNS:,}. Write it as CSV, or ask for fewer."
            )
        rows, sheets = (list(flat_cells(row)) for row in table.rows), 0
        while (sample := [*islice(rows, min(_SAMPLE_ROWS, MAX_ROWS - 1))]) or not sheets:
            sheets += 1
            (name,) = distinct([_NOT_IN_NAMES.sub("_", table.name)[:27]], self._book.sheetnames)
            self._sheet(name, table.columns, sample, islice(rows, MAX_ROWS - 1 - len(sample)))
        if sheets > 1:
            log.warning("A sheet holds %s rows, so the table takes %d.", f"{MAX_ROWS:,}", sheets)

    def close(self) -> None:
        try:
            self._book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the system's own, such as a full disk
        if self._cut:
            message = "Cells cut to the %s characters that Excel holds: %s. CSV keeps them whole."
            log.warning(message, f"{MAX_CHARACTERS:,}", f"{self._cut:,}")

    def _sheet(
        self, name: str, columns: Sequence[Column], sample: list[Any], rest: Iterable[list[Any]]
    ) -> None:
        sheet, number = self._book.add_worksheet(name), 0
        self._stack.callback(sheet.row_data_fh.close)
        sheet.freeze_panes(1, 0)
        for at, column in enumerate(columns):
            widths = [cell_len(_as_text(row[at])[:_WIDEST]) for row in sample[:100]]
            sheet.set_column(at, at, min(max([cell_len(column.name) + 2, *widths]) + 2, _WIDEST))
            self._text(sheet, 0, at, column.name, self._header)
        styles = [self._style(_number_format(column.spec)) for column in columns]
        readers = [
            _reader([row[at] for row in sample], column.is_metadata)
            for at, column in enumerate(columns)
        ]
        for number, row in enumerate(chain(sample, rest), 1):
            for at, cell in enumerate(row):
                if isinstance(cell, bool):
                    sheet.write_boolean(number, at, cell)
                elif isinstance(cell, Real):
                    if math.isfinite(cell):
                        sheet.write_number(number, at, cell, styles[at])
                elif (read := readers[at]) and (typed := read(cell)):
                    sheet.write(number, at, typed[0], self._style(typed[1]))
                elif text := _as_text(cell):
                    self._text(sheet, number, at, text)
        if columns:
            sheet.autofilter(0, 0, number, len(columns) - 1)

    def _text(self, sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
        # Excel counts in UTF-16.
        if len(text) > MAX_CHARACTERS // 2:
            units = text.encode("utf-16-le", "replace")
            if len(units) > 2 * MAX_CHARACTERS:
                text = units[: 2 * MAX_CHARACTERS - 2].decode("utf-16-le", "ignore") + "…"
                self._cut += 1
        if not text.isascii():
            text = text.encode(errors="backslashreplace").decode()
        if text.startswith("<r>") and text.endswith("</r>"):  # It would pass for the XML itself.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
        else:
            sheet.write_string(row, column, text, *style)

    def _style(self, number_format: str) -> Any:
        if number_format not in self._styles:
            self._styles[number_format] = self._book.add_format({"num_format": number_format})
        return self._styles[number_format]


def _number_format(spec: str) -> str:
    """Excel's spelling of a format such as `.1%`. The cell keeps all of its digits."""
    if not spec or not (found := _SPEC.fullmatch(spec)):
        return ""
    grouped, decimals, kind = found.groups()
    digits = f"{'#,##0' if grouped else '0'}.{'0' * int(decimals or 0)}".rstrip(".")
    return digits + "%" * (kind == "%")


def _as_text(cell: Any) -> str:
    if isinstance(cell, list) and all(isinstance(each, str) for each in cell):
        return ", ".join(cell)
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


def _reader(sample: list[Any], is_metadata: bool) -> Callable[[Any], Typed | None] | None:
    """A user's column has numbers, dates or truth values if its first cells have no other."""
    if not is_metadata:
        return _date if any(isinstance(cell, date) for cell in sample) else None
    cells = [text for text in map(_as_text, sample) if not is_placeholder(text)]
    return next((read for read in (_number, _date, _truth) if all(map(read, cells))), None)


def _number(cell: Any) -> Typed | None:
    if not _NUMBER.fullmatch(text := str(cell)) or len(text) > 24:
        return None
    decimals = len(text.partition(".")[2])
    if f"{float(text):.{decimals}f}" != text:
        return None
    return float(text), f"0.{'0' * decimals}".rstrip(".") if decimals < 9 else ""


def _truth(cell: Any) -> Typed | None:
    return (cell == "TRUE", "") if cell in ("TRUE", "FALSE") else None


def _date(cell: Any) -> Typed | None:
    with suppress(ValueError):
        if _DATE.fullmatch(text := str(cell)):
            return datetime.fromisoformat(text), "yyyy-mm-dd hh:mm:ss"[: len(text)]
    return None
