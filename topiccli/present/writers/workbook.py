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
from numbers import Integral, Real
from typing import IO, Any, NamedTuple

import numpy as np
import xlsxwriter
from rich.cells import cell_len

from topiccli.errors import InputError
from topiccli.metadata.missing import is_placeholder
from topiccli.present.table import Column, Row, Table, distinct
from topiccli.present.view import written_pages

log = logging.getLogger(__name__)

MAX_ROWS = 2**20
MAX_COLUMNS = 2**14
MAX_CHARACTERS = 2**15 - 1
_TOO_LONG = 10**15  # Excel keeps 15 digits of a number.
_LONGEST_NAME = 27  # of a sheet, which leaves room to number it
_SAMPLE_ROWS = 1000
_MEASURED_ROWS = 100
_WIDEST = 60
_PROPERTIES = {"author": "topiccli", "created": datetime(1980, 1, 1)}  # A clock would change bytes.
_NOT_IN_NAMES = re.compile(r"[][:*?/\\']|^$")
_SPEC = re.compile(r"[+z]*(,?)(?:\.(\d)([f%]))?")
# Only what Excel can give back as it was typed: no leading zero, and no more than 15 digits.
_NUMBER = re.compile(r"(?!-0\.?0*$)-?(?:(?:0|[1-9]\d{0,14})|(?:0|[1-9]\d*)\.\d+)", re.ASCII)
_DATE = re.compile(r"(?:19(?!00)|2\d)\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?", re.ASCII)


class Typed(NamedTuple):
    """A cell's value, and the number format that shows it as it was typed."""

    value: float | datetime
    number_format: str = ""


def write_workbook(tables: Iterable[Table], file: IO[bytes]) -> None:
    """Write a sheet for each table, and more for one that outgrows it. No text is a formula."""
    with tempfile.TemporaryDirectory() as work, ExitStack() as stack:
        options = {"constant_memory": True, "tmpdir": work, "use_zip64": True}
        book = _Book(xlsxwriter.Workbook(file, options), stack)
        for table in tables:
            book.add(table)
        book.close()


class _Book:
    def __init__(self, book: Any, stack: ExitStack) -> None:
        self._book = book
        self._stack = stack
        self._cut_cells = 0
        self._styles: dict[str, Any] = {"": None}
        self._header_style = book.add_format({"bold": True, "bottom": 1})
        self._wrapped_style = book.add_format({"text_wrap": True})
        book.set_properties(_PROPERTIES)

    def add(self, table: Table) -> None:
        columns = table.header()
        if len(columns) > MAX_COLUMNS:
            raise InputError(
                f"The table has {len(columns):,} columns, and a sheet holds"
                f" {MAX_COLUMNS:,}. Write it as CSV, or ask for fewer."
            )
        wanted_name = _NOT_IN_NAMES.sub("_", table.name)[:_LONGEST_NAME]
        rows = chain.from_iterable(written_pages(table))
        room = MAX_ROWS - 1  # below the header
        sheets = 0
        while (sample := list(islice(rows, min(_SAMPLE_ROWS, room)))) or not sheets:
            (name,) = distinct([wanted_name], self._book.sheetnames)
            self._add_sheet(name, columns, sample, islice(rows, room - len(sample)))
            sheets += 1
        if sheets > 1:
            log.warning("A sheet holds %s rows, so the table takes %d.", f"{MAX_ROWS:,}", sheets)

    def close(self) -> None:
        try:
            self._book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the system's own, such as a full disk
        if self._cut_cells:
            message = "Cells cut to the %s characters that Excel holds: %s. CSV keeps them whole."
            log.warning(message, f"{MAX_CHARACTERS:,}", f"{self._cut_cells:,}")

    def _add_sheet(
        self, name: str, columns: Sequence[Column], sample: list[Row], rest: Iterable[Row]
    ) -> None:
        """Write a sheet whose first rows, the `sample`, decide each column's width and type."""
        sheet = self._book.add_worksheet(name)
        self._stack.callback(sheet.row_data_fh.close)
        sheet.freeze_panes(1, 0)
        readers = []
        for at, column in enumerate(columns):
            cells = [row[at] for row in sample]
            sheet.set_column(at, at, _width(column.name, cells[:_MEASURED_ROWS]))
            self._write_text(sheet, 0, at, column.name, self._header_style)
            readers.append(_reader(cells, column.is_metadata))
        styles = [self._style(_number_format(column.spec)) for column in columns]
        number = 0
        for number, row in enumerate(chain(sample, rest), 1):
            for at, cell in enumerate(row):
                if isinstance(cell, bool | np.bool_):
                    sheet.write_boolean(number, at, bool(cell))
                elif _is_held_whole(cell):
                    sheet.write_number(number, at, cell, styles[at])
                elif (read := readers[at]) and (typed := read(cell)):
                    sheet.write(number, at, typed.value, self._style(typed.number_format))
                elif text := _as_text(cell):
                    style = self._wrapped_style if columns[at].wraps else None
                    self._write_text(sheet, number, at, text, style)
        if columns:
            sheet.autofilter(0, 0, number, len(columns) - 1)

    def _write_text(self, sheet: Any, row: int, column: int, text: str, style: Any) -> None:
        if len(text) > MAX_CHARACTERS // 2:  # Excel counts in UTF-16.
            units = text.encode("utf-16-le", "replace")
            if len(units) > 2 * MAX_CHARACTERS:
                text = units[: 2 * MAX_CHARACTERS - 2].decode("utf-16-le", "ignore") + "…"
                self._cut_cells += 1
        if not text.isascii():
            text = text.encode(errors="backslashreplace").decode()
        if text.startswith("<r>") and text.endswith("</r>"):  # It would pass for the XML itself.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
        else:
            sheet.write_string(row, column, text, style)

    def _style(self, number_format: str) -> Any:
        if number_format not in self._styles:
            self._styles[number_format] = self._book.add_format({"num_format": number_format})
        return self._styles[number_format]


def _is_held_whole(cell: Any) -> bool:
    """Return whether a cell is a number that Excel can hold. It would round a long id."""
    if not isinstance(cell, Real):
        return False
    return -_TOO_LONG < int(cell) < _TOO_LONG if isinstance(cell, Integral) else math.isfinite(cell)


def _width(name: str, cells: list[Any]) -> int:
    widths = [cell_len(_as_text(cell)[:_WIDEST]) for cell in cells]
    with_filter_button = cell_len(name) + 2
    return min(max([with_filter_button, *widths]) + 2, _WIDEST)


def _number_format(spec: str) -> str:
    """Return Excel's spelling of a format such as `.1%`. The cell keeps all of its digits."""
    if not spec or not (found := _SPEC.fullmatch(spec)):
        return ""
    grouped, decimals, kind = found.groups()
    digits = _with_decimals("#,##0" if grouped else "0", int(decimals or 0))
    return f"{digits}%" if kind == "%" else digits


def _with_decimals(whole: str, decimals: int) -> str:
    return f"{whole}.{'0' * decimals}" if decimals else whole


def _as_text(cell: Any) -> str:
    if isinstance(cell, list) and all(isinstance(each, str) for each in cell):
        return ", ".join(cell)
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if cell is None or (isinstance(cell, float | np.floating) and math.isnan(cell)):
        return ""
    return str(cell)


def _reader(sample: list[Any], is_metadata: bool) -> Callable[[Any], Typed | None] | None:
    """Return what types a user's column, if its first cells are all numbers, dates or booleans."""
    if not is_metadata:
        return _date if any(isinstance(cell, date) for cell in sample) else None
    cells = [text for text in map(_as_text, sample) if not is_placeholder(text)]
    return next((read for read in (_number, _date, _boolean) if all(map(read, cells))), None)


def _number(cell: Any) -> Typed | None:
    if not _NUMBER.fullmatch(text := str(cell)) or len(text) > 24:
        return None
    decimals = len(text.partition(".")[2])
    if f"{float(text):.{decimals}f}" != text:
        return None
    return Typed(float(text), _with_decimals("0", decimals) if decimals < 9 else "")


def _boolean(cell: Any) -> Typed | None:
    return Typed(cell == "TRUE") if cell in ("TRUE", "FALSE") else None


def _date(cell: Any) -> Typed | None:
    with suppress(ValueError):
        if _DATE.fullmatch(text := str(cell)):
            return Typed(datetime.fromisoformat(text), "yyyy-mm-dd hh:mm:ss"[: len(text)])
    return None
