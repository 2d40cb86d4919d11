"""Excel and OpenDocument workbooks."""

import datetime
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from typing import Any

from topiccli.readers.office import compacted
from topiccli.readers.stream import Stream
from topiccli.readers.tables.header import Record, Row, Wanted, find_header, headed_records
from topiccli.runtime.extras import from_extra
from topiccli.text.entries import Skipped, Unreadable, parsing

_STANDARD_ERROR = threading.Lock()


def records(stream: Stream, wanted: Wanted) -> Iterator[Record | Unreadable | Skipped]:
    """The rows of each visible sheet that has the wanted columns, or else of the first."""
    source = stream.source
    calamine = from_extra("python_calamine", "documents", f"Reading {source.shown}")
    kinds, states = calamine.SheetTypeEnum, calamine.SheetVisibleEnum
    fix = "If it is text under that name, give --input-format tsv" * source.id.endswith(".xls")
    with parsing("a spreadsheet", fix), stream.seekable() as file:
        (content := compacted(file, stream.size)).seek(0)
        with calamine.CalamineWorkbook.from_filelike(content) as book:
            about = [each for each in book.sheets_metadata if each.typ == kinds.WorkSheet]
            hidden = [each.name for each in about if each.visible != states.Visible]
            sheets = [book.get_sheet_by_name(e.name) for e in about if e.name not in hidden]
        yield from (Skipped(f"{source.id}:{name}", "a hidden sheet") for name in hidden)
        sheets = [sheet for sheet in sheets if sheet.start is not None]
        chosen = [sheet for sheet in sheets if _fits(sheet, wanted)]
        for sheet in sheets:
            name = f"{source.id}:{sheet.name}"
            if sheet in (chosen or sheets[:1]):
                yield from headed_records(_sheet_rows(sheet), wanted, stream, name)
            else:
                yield Skipped(name, "a sheet without the text column")


def _fits(sheet: Any, wanted: Wanted) -> bool:
    if wanted.columns:
        return bool(sheet.width == len(wanted.columns))
    return find_header(_sheet_rows(sheet), wanted, []) is not None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    rows = enumerate(sheet.iter_rows(), 1)
    while some := _without_panic_text(islice(rows, 256)):
        for line, values in some:
            yield line, [_as_typed(value) for value in values]


def _without_panic_text(rows: Iterator[Any]) -> list[Any]:
    """On a date out of range the library prints a backtrace, besides raising its error."""
    with _STANDARD_ERROR, ExitStack() as stack:
        with suppress(OSError):  # It may be closed.
            stack.callback(os.close, kept := os.dup(2))
            stack.callback(os.dup2, kept, 2)
            stack.callback(os.close, nowhere := os.open(os.devnull, os.O_WRONLY))
            os.dup2(nowhere, 2)
        return list(rows)


def _as_typed(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value).strip()
