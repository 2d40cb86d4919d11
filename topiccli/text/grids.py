"""Tables that are grids of cells, with a header to be found: CSV, TSV and spreadsheets."""

import csv
import datetime
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from topiccli.runtime.extras import from_extra
from topiccli.text.columns import LOOKAHEAD, Record, Wanted, folded
from topiccli.text.documents import MAX_DOCUMENT, Skipped, Unreadable, too_large
from topiccli.text.pages import check_archive, parsing
from topiccli.text.sources import Source

Row = tuple[int, list[str] | Unreadable]
"""A line number, and the cells that start there."""
_SEPARATORS = ("\t", ",", ";", "|")
_NO_SEPARATOR = "\x1f"


def delimited_records(lines: Iterator[str], wanted: Wanted) -> Iterator[Record | Unreadable]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT))
    head: list[str] = []
    for line in islice(lines, LOOKAHEAD):
        head.append(line)
        if folded(wanted.names[0]) in folded(line) and _named_header(head, wanted):
            break  # A slow pipe is not kept waiting for rows that would change nothing.
    separator = _named_header(head, wanted) or _likeliest_separator(head)
    rows = _rows(chain(head, lines), separator)
    return _records(rows, wanted)


def _named_header(head: list[str], wanted: Wanted) -> str | None:
    """The separator that gives the widest header with the wanted columns, if any does."""
    best, width = None, 0
    for separator in (_NO_SEPARATOR, *_SEPARATORS):
        header = _find_header(_rows(head, separator), wanted, [])
        if header and len(header) > width:
            best, width = separator, len(header)
    return best


def _likeliest_separator(head: list[str]) -> str:
    """One that splits the first row, or all rows from some row on alike. Else there is none."""
    best, most = _NO_SEPARATOR, (False, 1)
    for separator in _SEPARATORS:
        rows = [cells for _, cells in _rows(head, separator) if isinstance(cells, list)]
        widths = [len(cells) for cells in rows if any(cells)] or [1]
        body = widths[widths.index(max(widths)) :]
        is_even = len(body) > 2 and min(body) == body[0] > 1
        if (score := (is_even, body[0] if is_even else widths[0])) > most:
            best, most = separator, score
    return best


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    line, size = "", 0

    def ended() -> Iterator[str]:
        nonlocal line, size
        for line in lines:
            if (size := size + len(line)) > MAX_DOCUMENT:
                raise too_large(start)
            yield line + "\n"

    reader = csv.reader(ended(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        start, size = reader.line_num + 1, 0
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            is_open = "end of data" in str(error) or reader.line_num > start
            if is_open or (loose := _loosely_split(line, separator)) is None:
                cause = "a quote that opens here is not closed at the end of a cell"
                fix = 'Close it, and double each quote inside a quoted cell ("")'
                yield start, Unreadable(f"{cause} (by line {reader.line_num})", fix, start)
                continue
            cells = loose
        yield start, [cell.strip() for cell in cells]


def _loosely_split(line: str, separator: str) -> list[str] | None:
    """A line that goes on after a closing quote, where that can mean only one thing."""
    if separator in ("\t", _NO_SEPARATOR):
        return line.split(separator)  # Such files are mostly written with no quoting at all.
    if line.count('"') % 2:
        return None
    return next(csv.reader(io.StringIO(line), delimiter=separator, skipinitialspace=True))


def _find_header(rows: Iterator[Row], wanted: Wanted, passed: list[Row]) -> list[str] | None:
    """The first row with the wanted names, unless it looks like data under an earlier header."""
    widest, after_gap = 0, True
    for row in islice(rows, LOOKAHEAD):
        passed.append(row)
        if isinstance(cells := row[1], Unreadable):
            continue
        width = sum(map(bool, cells))
        is_clear = after_gap or width > widest or widest == 1 or "id" in map(folded, cells)
        if wanted.is_among(cells) and (is_clear or not wanted.is_default):
            return cells
        widest, after_gap = max(widest, width), width == 0
    return None


def _only_column(passed: list[Row], wanted: Wanted) -> int | None:
    """Where the header is in a table that lacks the wanted names; None if the table is empty."""
    filled = {
        place: names
        for place, (_, cells) in enumerate(passed)
        if isinstance(cells, list) and (names := list(filter(None, cells)))
    }
    if not filled:
        return None
    widest = max(filled.values(), key=len)
    if len(widest) > 1 or not wanted.is_default:
        raise wanted.missing(widest)
    first, *others = filled
    if others and others[0] > first + 1:
        raise Unreadable(
            f"the header may be '{filled[first][0][:60]}' or '{filled[others[0]][0][:60]}'",
            "Name it with --text-column",
        )
    return first


def _records(rows: Iterator[Row], wanted: Wanted) -> Iterator[Record | Unreadable]:
    passed: list[Row] = []
    header = _find_header(rows, wanted, passed)
    if header is None:
        place = _only_column(passed, wanted)
        yield from (cells for _, cells in passed[:place] if isinstance(cells, Unreadable))
        if place is None:
            return
        header, rows = passed[place][1], chain(passed[place + 1 :], rows)  # type: ignore[assignment]
    assert header is not None
    names = _unique(header, wanted)
    unnamed = [name for name, given in zip(names, header, strict=True) if not given]
    for line, cells in rows:
        if isinstance(cells, Unreadable):
            yield cells
        elif any(cells[len(names) :]):
            cause = f"the row has {len(cells)} cells, but the header has {len(names)}"
            yield Unreadable(cause, "Put quotes around text that holds the separator", line)
        elif any(cells) and (cells != header or len(names) == 1):  # Joined files repeat headers.
            record = dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
            for name in unnamed:
                if not record[name]:
                    del record[name]
            yield record


def _unique(header: list[str], wanted: Wanted) -> list[str]:
    names: dict[str, None] = {}
    for number, given in enumerate(header, 1):
        name = " ".join(given.split()) or f"column_{number}"
        if name in names and folded(name) in map(folded, wanted.names):
            raise Unreadable(f"two columns are named '{name}'", "Rename one")
        while name in names:
            name += f"_{number}"
        names[name] = None
    return list(names)


def sheet_records(source: Source, wanted: Wanted) -> Iterator[Record | Unreadable | Skipped]:
    """The rows of every sheet that has the wanted columns, or else of the first that has rows."""
    calamine = from_extra("python_calamine", "documents", f"Reading {source.shown}")
    with parsing("a spreadsheet"):
        check_archive(source)
        with calamine.CalamineWorkbook.from_path(source.path) as book:
            sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
        sheets = [sheet for sheet in sheets if sheet.start is not None]
        chosen = [sheet for sheet in sheets if _find_header(_sheet_rows(sheet), wanted, [])]
        for sheet in sheets:
            if sheet in (chosen or sheets[:1]):
                yield from _records(_sheet_rows(sheet), wanted)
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
