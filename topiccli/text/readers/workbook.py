"""Excel and OpenDocument workbooks."""

import datetime
from collections.abc import Iterator
from typing import Any

from topiccli.runtime.extras import from_extra
from topiccli.text.entries import Skipped, Unreadable, parsing
from topiccli.text.readers.header import Record, Row, Wanted, find_header, headed_records
from topiccli.text.readers.office import compacted
from topiccli.text.stream import Stream


def records(stream: Stream, wanted: Wanted) -> Iterator[Record | Unreadable | Skipped]:
    """The rows of every sheet that has the wanted columns, or else of the first that has rows."""
    source = stream.source
    calamine = from_extra("python_calamine", "documents", f"Reading {source.shown}")
    with parsing("a spreadsheet"), stream.seekable() as file:
        (content := compacted(file, stream.size)).seek(0)
        with calamine.CalamineWorkbook.from_filelike(content) as book:
            sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
        sheets = [sheet for sheet in sheets if sheet.start is not None]
        chosen = [sheet for sheet in sheets if find_header(_sheet_rows(sheet), wanted, [])]
        for sheet in sheets:
            if sheet in (chosen or sheets[:1]):
                yield from headed_records(_sheet_rows(sheet), wanted, f"{source.id}:{sheet.name}")
            else:
                yield Skipped(f"{source.id}:{sheet.name}", "a sheet without the text column")


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    for line, values in enumerate(sheet.iter_rows(), 1):
        yield line, [_as_typed(value) for value in values]


def _as_typed(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value).strip()
