"""CSV, TSV and their kin: finding the separator, and splitting lines into cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.files import Source
from topiccli.readers.limits import MAX_DOCUMENT, check_document
from topiccli.readers.recognition import kind_by_content
from topiccli.readers.registry import KINDS
from topiccli.readers.stream import START_BYTES, Stream
from topiccli.readers.tables import json
from topiccli.readers.tables.columns import LOOKAHEAD, TableEntry, WantedColumns, folded
from topiccli.readers.tables.grids.header import Row, find_header
from topiccli.readers.tables.grids.records import grid_records
from topiccli.text.entries import Note, Unreadable

_SEPARATORS = ("\t", ",", ";", "|")
_NO_SEPARATOR = "\x1f"
_EXCEL_HINT = re.compile(r'(?i)"?sep=.["\t,; ]*$')


def records(stream: Stream, wanted: WantedColumns) -> Iterator[TableEntry]:
    """Return the rows of a delimited file. A file of the kind `table` may turn out to be JSON."""
    lines = stream.lines()
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT))
    head: list[str] = []
    for line in islice(lines, LOOKAHEAD):
        if not head and stream.source.kind == "table" and json.START.match(line):
            return json.line_records(chain([line], lines), wanted, stream)
        is_hint = not head and _EXCEL_HINT.match(line)
        head.append("" if is_hint else line)
        # A slow pipe is not kept waiting for rows that would change nothing.
        if wanted.columns:
            if stream.is_waiting() and _fitting_separator(head, len(wanted.columns)):
                break
        elif folded(wanted.names[0]) in folded(line) and _header_separator(head, wanted):
            break

    def note_unquoted() -> None:
        advice = f"{option('input_format', 'csv')} pairs them"
        stream.note(Note("each line is a whole row, so quotes were read as text", advice))

    on_unquoted = None if wanted.is_quoted else note_unquoted
    rows = _rows(chain(head, lines), _separator(head, wanted), on_unquoted, len(wanted.columns))
    return grid_records(rows, wanted, stream)


def is_table(source: Source, settings: InputSettings) -> bool:
    """Return whether a file's start fits the columns that are asked for."""
    wanted = WantedColumns.of(settings)
    start = ""
    with suppress(Unreadable), Stream(source, settings.encoding) as stream:
        start = next(stream.pieces())
    if kind := kind_by_content(start[:START_BYTES]):
        return KINDS[kind].holds == "rows"
    return "\0" not in start and has_header(start, wanted)


def has_header(start: str, wanted: WantedColumns) -> bool:
    """Return whether a text starts as a table with the wanted columns does."""
    head = start.split("\n", LOOKAHEAD)[:LOOKAHEAD]
    if wanted.columns:
        return _fitting_separator(head, len(wanted.columns)) is not None
    _, _, last_step = wanted.names[0].rpartition(".")
    if folded(last_step) not in folded(" ".join(head)):
        return False
    # Prose has commas too, but not such a name between two of them in its first lines.
    separator = _header_separator(head[:5], wanted._replace(is_default=False))
    return bool(json.START.match(start)) or separator not in (None, _NO_SEPARATOR)


def _separator(head: list[str], wanted: WantedColumns) -> str:
    if not wanted.columns:
        return _header_separator(head, wanted) or _likeliest_separator(head)
    separator = _fitting_separator(head, len(wanted.columns))
    if separator is None and any(head):
        cause = f"no separator gives its rows {len(wanted.columns)} cells"
        raise Unreadable(cause, f"Name every column in {option('columns')}")
    return separator or ","


def _fitting_separator(head: list[str], width: int) -> str | None:
    """Return the first separator by which most rows have `width` cells."""
    for separator in _SEPARATORS if width > 1 else [_NO_SEPARATOR]:
        rows = _filled(_rows(head, separator, on_unquoted=lambda: None, width=width))
        fitting = sum(len(cells) >= width and not any(cells[width:]) for cells in rows)
        if 2 * fitting > len(rows):
            return separator
    return None


def _header_separator(head: list[str], wanted: WantedColumns) -> str | None:
    """Return the separator that gives the widest header with the wanted columns, if any does."""
    best = None
    width = 0
    for separator in (_NO_SEPARATOR, *_SEPARATORS):
        names = find_header(_rows(head, separator), wanted).names
        if names and len(names) > width:
            best = separator
            width = len(names)
    return best


def _likeliest_separator(head: list[str]) -> str:
    """Return a separator that splits all rows from some row on alike, or else the first row."""
    even: dict[str, int] = {}  # each separator's width
    uneven: dict[str, int] = {}
    for separator in _SEPARATORS:
        widths = [len(cells) for cells in _filled(_rows(head, separator))] or [1]
        body = widths[widths.index(max(widths)) :]
        if len(body) > 2 and min(body) == max(body) > 1:
            even[separator] = max(body)
        elif widths[0] > 1 and not _is_punctuation(separator, head, widths):
            uneven[separator] = widths[0]
    choices = even or uneven
    return max(choices, key=choices.__getitem__, default=_NO_SEPARATOR)


def _is_punctuation(separator: str, head: list[str], widths: list[int]) -> bool:
    """Return whether the separator stands in the first line as in a sentence, and makes no grid."""
    first = next(filter(str.strip, head), "")
    is_spaced = first.count(separator) == first.count(f"{separator} ")
    return separator in ",;" and is_spaced and widths.count(widths[0]) < 0.8 * len(widths)


def _filled(rows: Iterable[Row]) -> list[list[str]]:
    return [cells for _, cells in rows if isinstance(cells, list) and any(cells)]


def _rows(
    lines: Iterable[str],
    separator: str,
    on_unquoted: Callable[[], None] | None = None,
    width: int = 0,
) -> Iterator[Row]:
    """Yield the cells of each row. `width` is that of a row, if it is known.

    Many tab-separated files do not quote, so that a lone quote would swallow the rows after it.
    Given `on_unquoted`, such a file is recognized: that is called, and the rest is split at tabs.
    """
    source = iter(lines)
    taken: list[str] = []  # the lines of the current row
    start = 1  # the number of the first of them
    size = 0
    may_be_unquoted = on_unquoted is not None and separator == "\t"

    def are_whole_rows() -> bool:
        """Return whether each line that a quote spans is as wide as the row before."""
        return width > 1 and all(line.count("\t") + 1 >= width for line in taken if line.strip())

    def ended_lines() -> Iterator[str]:
        nonlocal size
        for line in source:
            taken.append(line)
            size += len(line)
            check_document(MAX_DOCUMENT, size, start)
            if may_be_unquoted and len(taken) == LOOKAHEAD and are_whole_rows():
                return
            yield line + "\n"

    reader = csv.reader(ended_lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        start += len(taken)
        size = 0
        taken.clear()
        cells: list[str] | None
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            is_open = "end of data" in str(error) or len(taken) > 1
            cells = None if is_open else _loosely_split(taken[0], separator)
        if may_be_unquoted:
            if cells is None or len(taken) > 1 or len(cells) < width:
                if '"' in taken[0] and are_whole_rows():
                    break
                # A cell of several lines shows that the file quotes. So does a doubled quote.
                may_be_unquoted = cells is None or len(taken) == 1
            elif '""' in taken[0] and cells != taken[0].split("\t"):
                may_be_unquoted = not any('"' in cell for cell in cells)
        if cells is None:
            cause = "a quote that opens here is not closed at the end of a cell"
            fix = 'Close it, and double each quote inside a quoted cell ("")'
            yield start, Unreadable(f"{cause} (by line {start + len(taken) - 1})", fix, start)
            continue
        width = len(cells) or width
        yield start, [cell.strip() for cell in cells]

    assert on_unquoted is not None
    on_unquoted()
    for number, line in enumerate(chain(taken, source), start):
        yield number, [cell.strip() for cell in line.split("\t")]


def _loosely_split(line: str, separator: str) -> list[str] | None:
    """Return the cells of a line that goes on after a closing quote, if they are beyond doubt."""
    if separator in ("\t", _NO_SEPARATOR):
        return line.split(separator)  # Such files are mostly written with no quoting at all.
    if line.count('"') % 2:
        return None
    return next(csv.reader(io.StringIO(line), delimiter=separator, skipinitialspace=True))
