"""Excel and OpenDocument workbooks."""

import datetime
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from typing import Any

from topiccli.messages import option
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import TableEntry, WantedColumns
from topiccli.readers.tables.grids.header import Row, find_header
from topiccli.readers.tables.grids.records import grid_records
from topiccli.readers.tables.grids.workbook_size import compacted
from topiccli.runtime.extras import from_extra
from topiccli.text.entries import Skipped, parsing

_STANDARD_ERROR = threading.Lock()


def records(stream: Stream, wanted: WantedColumns) -> Iterator[TableEntry]:
    """Yield the rows of each visible sheet that has the wanted columns, or else of the first."""
    source = stream.source
    calamine = from_extra("python_calamine", "documents", f"Reading {source.shown}")
    worksheet = calamine.SheetTypeEnum.WorkSheet
    visible = calamine.SheetVisibleEnum.Visible
    fix = ""
    if source.id.endswith(".xls"):
        fix = f"If it is text under that name, give {option('input_format', 'tsv')}"
    with parsing("a spreadsheet", fix), stream.seekable() as file:
        content = compacted(file, stream.size)
        content.seek(0)
        with calamine.CalamineWorkbook.from_filelike(content) as book:
            about = [each for each in book.sheets_metadata if each.typ == worksheet]
            hidden = [each.name for each in about if each.visible != visible]
            sheets = [book.get_sheet_by_name(e.name) for e in about if e.name not in hidden]
        yield from (Skipped(f"{source.id}:{name}", "a hidden sheet") for name in hidden)
        sheets = [sheet for sheet in sheets if sheet.start is not None]
        chosen = [sheet for sheet in sheets if _fits(sheet, wanted)] or sheets[:1]
        for sheet in sheets:
            name = f"{source.id}:{sheet.name}"
            if sheet in chosen:
                yield from grid_records(_sheet_rows(sheet), wanted, stream, name)
            else:
                yield Skipped(name, "a sheet without the text column")


def _fits(sheet: Any, wanted: WantedColumns) -> bool:
    if wanted.columns:
        return bool(sheet.width == len(wanted.columns))
    return find_header(_sheet_rows(sheet), wanted).names is not None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    rows = enumerate(sheet.iter_rows(), 1)
    while batch := _without_panic_text(islice(rows, 256)):
        for line, values in batch:
            yield line, [_as_typed(value) for value in values]


def _without_panic_text(rows: Iterator[Any]) -> list[Any]:
    """Return the rows, with standard error shut while they are read.

    On a date out of range the library prints a backtrace, besides raising its error.
    """
    with _STANDARD_ERROR, ExitStack() as stack:
        with suppress(OSError):  # It may be closed.
            kept = os.dup(2)
            stack.callback(os.close, kept)
            stack.callback(os.dup2, kept, 2)
            nowhere = os.open(os.devnull, os.O_WRONLY)
            stack.callback(os.close, nowhere)
            os.dup2(nowhere, 2)
        return list(rows)


def _as_typed(value: Any) -> str:
    """Return a cell as a person would have typed it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value).strip()
