"""CSV, TSV and their kin."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from topiccli.text.entries import Skipped, Unreadable
from topiccli.text.limits import (
    MAX_DOCUMENT,
    check_document,
)
from topiccli.text.readers.header import (
    LOOKAHEAD,
    Record,
    Row,
    Wanted,
    find_header,
    folded,
    headed_records,
)
from topiccli.text.readers.json import json_line_records
from topiccli.text.stream import Stream

_SEPARATORS = ("\t", ",", ";", "|")
_NO_SEPARATOR = "\x1f"


def records(stream: Stream, wanted: Wanted) -> Iterator[Record | Unreadable | Skipped]:
    lines = stream.lines()
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT))
    head: list[str] = []
    for line in islice(lines, LOOKAHEAD):
        head.append(line)
        if stream.source.kind != "csv" and head[0].lstrip().startswith("{"):
            return json_line_records(chain(head, lines), wanted)
        if folded(wanted.names[0]) in folded(line) and _named_header(head, wanted):
            break  # A slow pipe is not kept waiting for rows that would change nothing.
    separator = _named_header(head, wanted) or _likeliest_separator(head)
    rows = _rows(chain(head, lines), separator)
    return headed_records(rows, wanted)


def _named_header(head: list[str], wanted: Wanted) -> str | None:
    """The separator that gives the widest header with the wanted columns, if any does."""
    best, width = None, 0
    for separator in (_NO_SEPARATOR, *_SEPARATORS):
        header = find_header(_rows(head, separator), wanted, [])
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
            check_document(MAX_DOCUMENT, size := size + len(line), start)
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
