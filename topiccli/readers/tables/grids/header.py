"""Finding the header among the first rows of a CSV file or a sheet."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from topiccli.messages import option, quoted
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import LOOKAHEAD, WantedColumns, folded
from topiccli.readers.tables.grids.labels import is_header, is_label
from topiccli.text.entries import Note, Unreadable

Row = tuple[int, list[str] | Unreadable]
"""A line number, and the cells that start there."""

_TITLE_ROWS = 3
"""The most rows of a title above a single column."""
_SAMPLE_ROWS = 9
_PREAMBLE = re.compile(r"# |```|[\w ]{1,20}: ")
"""How the lines start that a program puts above a table, as in `# exported: 2024-03-01`."""
_IMPORT_ID = '{"ImportId":'
_ANSWER_LABELS = {"Response", "Open-Ended Response", "Other (please specify)"}
_ORANGE_TYPES = {"d", "discrete", "c", "continuous", "s", "string", "text", "t", "time", ""}
_ORANGE_ROLES = re.compile(r"(?:(?:class|meta|ignore|weight|[cmiw]|[\w-]+=\S+)(?: |$))*")
_NUMERIC = re.compile(r"[-+$]?\d[\d\s.,:/TZ+%-]*")
_SHORT_LABELS = ("id", "no", "no.", "year", "date", "age", "time")


class TableHead(NamedTuple):
    names: list[str] | None  # the header's cells; None if none was found
    rows: list[Row]  # those that were taken in the search, and are still to be read


def find_header(rows: Iterator[Row], wanted: WantedColumns) -> TableHead:
    """Take rows up to the first with the wanted names, unless it looks like data."""
    taken = []
    widest = filled_rows = 0
    after_gap = True
    for row in islice(rows, LOOKAHEAD):
        taken.append(row)
        _, cells = row
        if isinstance(cells, Unreadable):
            continue
        width = sum(map(bool, cells))
        if width == widest == 1:  # Amid a single column, `Text` is an answer.
            stands_out = filled_rows <= _TITLE_ROWS and (after_gap or "text" in cells)
        else:
            stands_out = after_gap or width > widest or "id" in map(folded, cells)
        if wanted.is_among(cells) and (stands_out or not wanted.is_default):
            return TableHead(cells, [])
        widest = max(widest, width)
        after_gap = width == 0
        if width:
            filled_rows += 1
    return TableHead(None, taken)


def head_of_single_column(rows: list[Row], wanted: WantedColumns, stream: Stream) -> TableHead:
    """Return the head of a table whose first `rows` lack the wanted names.

    Such a table must be empty, or have one column. If that has no header, it is named `text`.
    """
    filled = {
        place: cells
        for place, (_, cells) in enumerate(rows)
        if isinstance(cells, list) and any(cells)
    }
    if not filled:
        return TableHead(None, rows)
    widest = max(([cell for cell in cells if cell] for cells in filled.values()), key=len)
    if len(widest) > 1 or not wanted.is_default:
        raise wanted.missing(widest)

    places = list(filled)
    texts = ["".join(cells) for cells in filled.values()]
    number = _which_is_header(places, texts, wanted)
    if number is None:
        advice = f"if the first is a header, give {option('header_rows', 1)}"
        stream.note(Note("no header was found, so every row was read", advice, is_routine=True))
        return TableHead(["text" if cell else "" for cell in filled[places[0]]], rows)
    if number > 0 or not (wanted.header_rows or is_label(texts[0])):
        text = f"{quoted(texts[number])} was read as the header"
        stream.note(Note(text, f"{option('columns', 'text')} reads every row", is_routine=True))
    place = places[number]
    faults: list[Row] = [(n, cells) for n, cells in rows[:place] if isinstance(cells, Unreadable)]
    return TableHead(filled[place], faults + rows[place + 1 :])


def _which_is_header(places: list[int], texts: list[str], wanted: WantedColumns) -> int | None:
    """Return which of a single column's `texts`, in the rows `places`, is its header, if any is."""
    first = next((n for n, text in enumerate(texts) if not _PREAMBLE.match(text)), 0)
    if first > 0 and is_label(texts[first]):
        return first
    after_gaps = [n for n in range(1, len(places)) if places[n] > places[n - 1] + 1]
    # A title is set off by an empty row. Where those are many, they are unanswered questions.
    below_title = after_gaps[0] if after_gaps and after_gaps[0] <= _TITLE_ROWS else None
    if below_title and is_label(texts[below_title]):
        return below_title
    if wanted.header_rows or is_header(texts[0], texts[1:]):
        return 0
    if below_title and len(after_gaps) == 1:
        return below_title if is_header(texts[below_title], texts[below_title + 1 :]) else None
    return None


def further_header_rows(
    header: list[str], rows: Iterator[Row], wanted: WantedColumns, stream: Stream
) -> list[list[str]]:
    """Return the header rows among the `rows` below the names, as survey tools write them."""
    filled = (
        cells for _, cells in islice(rows, LOOKAHEAD) if isinstance(cells, list) and any(cells)
    )
    name_rows = 0 if wanted.columns else 1
    if wanted.header_rows:
        return list(islice(filled, wanted.header_rows - name_rows))
    further: list[list[str]] = []
    body: list[list[str]] = []
    sample_rows = _SAMPLE_ROWS if stream.source.size else 1  # A pipe is not kept waiting.
    for cells in filled:
        if _IMPORT_ID in "".join(cells):  # Qualtrics ends its header with this row.
            return [*further, *body[:1], cells]
        if len(body) == 1 and not further and _are_orange_rows(body[0], cells):
            return [*body, cells]
        if not body and _is_survey_header(cells, header):
            further.append(cells)
            continue
        body.append(cells)
        if len(body) == sample_rows:
            break
    if body and _are_orange_rows(body[0], None):
        return body[:1]
    if len(body) > 3 and _has_words_over_numbers(body):
        advice = f"{option('header_rows', name_rows + len(further) + 1)} skips it"
        stream.note(Note("this row has words above numbers, and may be a header", advice))
    return further


def _is_survey_header(cells: list[str], header: list[str]) -> bool:
    own = [_letters(cell) for cell in cells]
    above = [_letters(cell) for cell in header]
    respelled = sum(a == b and len(a) > 1 for a, b in zip(own, above, strict=False))
    return (
        (respelled > 1 and cells != header)  # `Start Date` below `StartDate`
        or {"responseid", "startdate"} <= set(own) - set(above)  # older Qualtrics
        or (not cells[0] and not _ANSWER_LABELS.isdisjoint(cells))  # SurveyMonkey
    )


def _are_orange_rows(types: list[str], roles: list[str] | None) -> bool:
    """Return whether these are the two rows that Orange writes below the names.

    The second is None if it is empty. A type may be the list of a column's values.
    """
    if roles is None:
        return len(types) > 1 and "string" in types and set(types) <= _ORANGE_TYPES
    has_text = not {"s", "string", "text"}.isdisjoint(types)
    are_types = all(cell in _ORANGE_TYPES or " " in cell for cell in types)
    return has_text and are_types and all(map(_ORANGE_ROLES.fullmatch, roles))


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell[:99]).lower()


def _has_words_over_numbers(body: list[list[str]]) -> bool:
    """Return whether the first row has words wherever the others have numbers or dates."""
    tops = [top for top, *rest in zip(*body, strict=False) if all(map(_NUMERIC.fullmatch, rest))]
    if any(map(_NUMERIC.fullmatch, tops)):
        return False
    return any(len(top) > 4 or top.lower() in _SHORT_LABELS for top in tops)
