"""Excel and OpenDocument workbooks."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from typing import Any, NamedTuple

from topiccli.readers.stream import Stream
from topiccli.readers.tables.cells import as_typed
from topiccli.readers.tables.columns import TableEntry, WantedColumns
from topiccli.readers.tables.grids import false_workbooks
from topiccli.readers.tables.grids.header import Row, find_header
from topiccli.readers.tables.grids.merged_cells import Merge, with_merged_cells
from topiccli.readers.tables.grids.records import grid_records
from topiccli.readers.tables.grids.workbook_size import Measured, measured
from topiccli.runtime.extras import from_extra
from topiccli.text.entries import Skipped, parsing

_STANDARD_ERROR = threading.Lock()


class _Sheet(NamedTuple):
    cells: Any  # the library's sheet
    merges: list[Merge]


def records(stream: Stream, wanted: WantedColumns) -> Iterator[TableEntry]:
    """Yield the rows of each visible sheet that has the wanted columns, or else of the first."""
    source = stream.source
    start = stream.start()
    if start and not start.startswith("PK\x03\x04") and "\0" not in start:
        yield from false_workbooks.records(stream, wanted)
        return
    with parsing("a spreadsheet"), stream.seekable() as file:
        sheets, hidden = _sheets(measured(file, stream.size), stream)
        yield from (Skipped(f"{source.id}:{name}", "a hidden sheet") for name in hidden)
        chosen = [sheet for sheet in sheets if _fits(sheet, wanted)] or sheets[:1]
        for sheet in sheets:
            name = f"{source.id}:{sheet.cells.name}"
            if sheet in chosen:
                yield from grid_records(_rows(sheet), wanted, stream, name)
            else:
                yield Skipped(name, "a sheet without the text column")


def _sheets(workbook: Measured, stream: Stream) -> tuple[list[_Sheet], list[str]]:
    """Return the visible sheets that are not empty, and the names of the hidden ones."""
    calamine = from_extra("python_calamine", "documents", f"Reading {stream.source.shown}")
    sheets, hidden = [], []
    ods_merges = workbook.ods_merges
    workbook.file.seek(0)
    with calamine.CalamineWorkbook.from_filelike(workbook.file) as book:
        for number, about in enumerate(book.sheets_metadata):
            if about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            if about.visible != calamine.SheetVisibleEnum.Visible:
                hidden.append(about.name)
                continue
            cells = book.get_sheet_by_name(about.name, load_merged_cells=ods_merges is None)
            if ods_merges is None:
                ranges = cells.merged_cell_ranges
                merges = [Merge(left, top, bottom) for (top, left), (bottom, _) in ranges]
            else:
                merges = ods_merges[number] if number < len(ods_merges) else []
            if cells.start is not None:
                sheets.append(_Sheet(cells, merges))
    return sheets, hidden


def _fits(sheet: _Sheet, wanted: WantedColumns) -> bool:
    if wanted.columns:
        return bool(sheet.cells.width == len(wanted.columns))
    return find_header(_rows(sheet), wanted).names is not None


def _rows(sheet: _Sheet) -> Iterator[Row]:
    _, left = sheet.cells.start  # The library's rows start at the first column that is used.
    merges = (merge._replace(column=merge.column - left) for merge in sheet.merges)
    return with_merged_cells(_own_rows(sheet.cells), merges)


def _own_rows(cells: Any) -> Iterator[Row]:
    rows = enumerate(cells.iter_rows(), 1)
    while batch := _without_panic_text(islice(rows, 256)):
        for line, values in batch:
            yield line, [as_typed(value) for value in values]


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
