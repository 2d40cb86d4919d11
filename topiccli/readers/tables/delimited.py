"""CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.files import Source
from topiccli.readers.limits import MAX_DOCUMENT, check_document
from topiccli.readers.stream import Stream
from topiccli.readers.tables import json
from topiccli.readers.tables.header import (
    LOOKAHEAD,
    Record,
    Row,
    Wanted,
    find_header,
    folded,
    headed_records,
)
from topiccli.text.entries import Note, Skipped, Unreadable

_SEPARATORS = ("\t", ",", ";", "|")
_NO_SEPARATOR = "\x1f"
_EXCEL_HINT = re.compile(r'(?i)"?sep=.["\t,; ]*$')


def records(stream: Stream, wanted: Wanted) -> Iterator[Record | Unreadable | Skipped]:
    lines = stream.lines()
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT))
    head: list[str] = []
    for line in islice(lines, LOOKAHEAD):
        is_hint = not head and _EXCEL_HINT.match(line)
        head.append("" if is_hint else line)
        if stream.source.kind == "table" and json.START.match(head[0]):
            return json.line_records(chain(head, lines), wanted, stream)
        # A slow pipe is not kept waiting for rows that would change nothing.
        if wanted.columns:
            if stream.is_waiting() and _fitting_separator(head, len(wanted.columns)):
                break
        elif folded(wanted.names[0]) in folded(line) and _named_header(head, wanted):
            break
    if not wanted.columns:
        separator = _named_header(head, wanted) or _likeliest_separator(head)
    elif not (separator := _fitting_separator(head, len(wanted.columns)) or "") and any(head):
        cause = f"no separator gives its rows the {len(wanted.columns)} cells that --columns names"
        raise Unreadable(cause, "Name every column")
    note = None if wanted.is_quoted else stream.note
    rows = _rows(chain(head, lines), separator or ",", note, len(wanted.columns))
    return headed_records(rows, wanted, stream)


def is_table(source: Source, settings: InputSettings) -> bool:
    """Whether a file's start fits the columns that are asked for."""
    wanted, start = Wanted.of(settings), ""
    with suppress(Unreadable), Stream(source, settings.encoding) as stream:
        start = next(stream.pieces())
    head = start.split("\n", LOOKAHEAD)[:LOOKAHEAD]
    if "\0" in start:
        return False
    if wanted.columns:
        return _fitting_separator(head, len(wanted.columns)) is not None
    if folded(wanted.names[0].rpartition(".")[2]) not in folded(" ".join(head)):
        return False
    # Prose has commas too, but not such a name between two of them in its first lines.
    separator = _named_header(head[:5], wanted._replace(is_default=False))
    return bool(json.START.match(start)) or separator not in (None, _NO_SEPARATOR)


def _fitting_separator(head: list[str], width: int) -> str | None:
    """The first by which most rows have so many cells."""
    for separator in _SEPARATORS if width > 1 else [_NO_SEPARATOR]:
        rows = (cells for _, cells in _rows(head, separator, len, width) if isinstance(cells, list))
        fits = Counter(len(c) >= width and not any(c[width:]) for c in rows if any(c))
        if fits[True] > fits[False]:
            return separator
    return None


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
        if not is_even and _is_punctuation(separator, head, widths):
            continue
        if (score := (is_even, body[0] if is_even else widths[0])) > most:
            best, most = separator, score
    return best


def _is_punctuation(separator: str, head: list[str], widths: list[int]) -> bool:
    """Return whether the separator stands in the first line as in a sentence, and makes no grid."""
    first = next(filter(str.strip, head), "")
    is_spaced = first.count(separator) == first.count(f"{separator} ")
    return separator in ",;" and is_spaced and widths.count(widths[0]) < 0.8 * len(widths)


def _rows(
    lines: Iterable[str],
    separator: str,
    note: Callable[[Note], object] | None = None,
    width: int = 0,
) -> Iterator[Row]:
    """Given `note`, tab-separated text may turn out not to quote. `width` is that of a row."""
    source = iter(lines)
    taken: list[str] = []
    start, size, may_not_quote = 1, 0, note is not None and separator == "\t"

    def are_rows() -> bool:
        """Whether each line that a quote spans is as wide as the row before."""
        return width > 1 and all(line.count("\t") + 1 >= width for line in taken if line.strip())

    def ended() -> Iterator[str]:
        nonlocal size
        for line in source:
            taken.append(line)
            check_document(MAX_DOCUMENT, size := size + len(line), start)
            if may_not_quote and len(taken) == LOOKAHEAD and are_rows():
                return
            yield line + "\n"

    reader = csv.reader(ended(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        start, size = start + len(taken), 0
        taken.clear()
        cells: list[str] | None
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            is_open = "end of data" in str(error) or len(taken) > 1
            cells = None if is_open else _loosely_split(taken[0], separator)
        if may_not_quote and (cells is None or len(taken) > 1 or len(cells) < width):
            if '"' in taken[0] and are_rows():
                break
            may_not_quote = cells is None or len(taken) == 1  # A cell of several lines settles it.
        elif may_not_quote and '""' in taken[0] and cells != taken[0].split("\t"):
            may_not_quote = not any('"' in cell for cell in cells or ())  # So does a doubled quote.
        if cells is None:
            cause = "a quote that opens here is not closed at the end of a cell"
            fix = 'Close it, and double each quote inside a quoted cell ("")'
            yield start, Unreadable(f"{cause} (by line {start + len(taken) - 1})", fix, start)
            continue
        width = len(cells) or width
        yield start, [cell.strip() for cell in cells]
    assert note is not None
    advice = f"{option('input_format', 'csv')} pairs them"
    note(Note("each line is a whole row, so quotes were read as text", advice))
    for number, line in enumerate(chain(taken, source), start):
        yield number, [cell.strip() for cell in line.split("\t")]


def _loosely_split(line: str, separator: str) -> list[str] | None:
    """A line that goes on after a closing quote, where that can mean only one thing."""
    if separator in ("\t", _NO_SEPARATOR):
        return line.split(separator)  # Such files are mostly written with no quoting at all.
    if line.count('"') % 2:
        return None
    return next(csv.reader(io.StringIO(line), delimiter=separator, skipinitialspace=True))
