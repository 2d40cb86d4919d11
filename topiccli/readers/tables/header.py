"""Finding a table's header, and its columns by name."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple
from unicodedata import normalize

from topiccli.config.settings import InputSettings
from topiccli.messages import option, quoted, some_of
from topiccli.readers.encodings import zero_bytes
from topiccli.readers.stream import Stream
from topiccli.readers.tables.labels import is_header, is_label
from topiccli.text.entries import Note, Skipped, Unreadable

Row = tuple[int, list[str] | Unreadable]
"""A line number, and the cells that start there."""
Record = dict[str, str]
"""One row, by column name."""
LOOKAHEAD = 100
"""The rows among which the header must be."""
_TITLE_ROWS = 3
_IMPORT_ID = '{"ImportId":'
_ANSWER_LABELS = {"Response", "Open-Ended Response", "Other (please specify)"}
_BROKEN_ROW = Note("this row and the one before make up one, as if a line break lacked quotes")
_NUMERIC = re.compile(r"[-+$]?\d[\d\s.,:/TZ+%-]*")
_LABELS = ("id", "no", "no.", "year", "date", "age", "time")


def folded(name: str) -> str:
    return normalize("NFC", " ".join(name.replace("\ufeff", "").split())).casefold()


class Wanted(NamedTuple):
    """The columns that a table must have, and by which its header is known."""

    names: tuple[str, ...]
    is_default: bool  # The user named none, so a table's only column will do.
    is_ids: bool = False  # The names are choices for the id column, and any one will do.
    others: tuple[str, ...] = ()  # further columns that are asked for
    columns: tuple[str, ...] = ()  # the names, if the table has no header
    header_rows: int | None = None
    is_quoted: bool = False  # Quotes always pair up, even between tabs.

    @classmethod
    def of(cls, settings: InputSettings) -> "Wanted":
        return cls(
            settings.text_column or ("text",),
            not settings.text_column,
            others=(settings.id_column,) if settings.id_column else (),
            columns=settings.columns,
            header_rows=settings.header_rows,
            is_quoted=(settings.input_format or "").lower().startswith("csv"),
        )

    def is_among(self, names: Iterable[str]) -> bool:
        present = set(map(folded, names))
        return (any if self.is_ids else all)(folded(name) in present for name in self.names)

    def missing(self, names: list[str]) -> Unreadable:
        absent = [name for name in self.names if folded(name) not in map(folded, names)]
        cause = f"no column is named {some_of(absent)}. The columns are {some_of(names, 40)}"
        if "\0" in "".join(names):
            note = zero_bytes()
            return Unreadable(note.text, note.advice[0].upper() + note.advice[1:])
        if self.is_ids:
            return Unreadable(cause, "Name the column of ids or file names with --metadata-id")
        return Unreadable(
            cause,
            "Name the one with the text by --text-column. If there is no header, give --columns",
        )


def column_named(name: str, names: Iterable[str]) -> str | None:
    """The column with this name in any letter case; among several, the one spelled just so."""
    wanted = folded(name)
    found = [each for each in names if folded(each) == wanted]
    if len(found) > 1 and name not in found:
        raise Unreadable(f"the columns {some_of(found)} could each be '{name}'", "Rename one")
    return name if name in found else next(iter(found), None)


def find_header(rows: Iterator[Row], wanted: Wanted, passed: list[Row]) -> list[str] | None:
    """The first row with the wanted names, unless it looks like data under an earlier header."""
    widest, after_gap, above = 0, True, 0
    for row in islice(rows, LOOKAHEAD):
        passed.append(row)
        if isinstance(cells := row[1], Unreadable):
            continue
        width = sum(map(bool, cells))
        is_clear = after_gap or width > widest or widest == 1 or "id" in map(folded, cells)
        if width == widest == 1 and above > _TITLE_ROWS:
            is_clear = False  # Far down a single column, `Text` is an answer.
        above += width > 0
        if wanted.is_among(cells) and (is_clear or not wanted.is_default):
            return cells
        widest, after_gap = max(widest, width), width == 0
    return None


def _only_column(passed: list[Row], wanted: Wanted, stream: Stream) -> tuple[list[str], list[Row]]:
    """Return the header of a table that lacks the wanted names, and the rows of `passed` below it.

    Such a table must have one column. If its first cell is a document, the column is named `text`.
    """
    filled = {
        place: cells
        for place, (_, cells) in enumerate(passed)
        if isinstance(cells, list) and any(cells)
    }
    if not filled:
        return [], passed
    widest = max(([cell for cell in cells if cell] for cells in filled.values()), key=len)
    if len(widest) > 1 or not wanted.is_default:
        raise wanted.missing(widest)
    places = list(filled)
    texts = ["".join(cells) for cells in filled.values()]
    number = _header_number(places, texts, wanted)
    if number is None:
        advice = f"{option('header_rows', 1)} makes the first row one"
        stream.note(Note("the table has no header, so every row was read", advice, is_routine=True))
        return ["text" if cell else "" for cell in filled[places[0]]], passed
    if number > 0 or not (wanted.header_rows or is_label(texts[0])):
        advice = f"{option('columns', 'text')} reads every row"
        stream.note(
            Note(f"{quoted(texts[number])} was read as the header", advice, is_routine=True)
        )
    place = places[number]
    faults = [row for row in passed[:place] if isinstance(row[1], Unreadable)]
    return filled[place], faults + passed[place + 1 :]


def _header_number(places: list[int], texts: list[str], wanted: Wanted) -> int | None:
    """Return which of a single column's `texts`, in the rows `places`, is its header, if any is."""
    gaps = [n for n in range(1, len(places)) if places[n] > places[n - 1] + 1]
    # A title is set off by an empty row. Where those are many, they are unanswered questions.
    has_title = len(gaps) > 0 and gaps[0] <= _TITLE_ROWS
    if has_title and is_label(texts[gaps[0]]):
        return gaps[0]
    if wanted.header_rows or is_header(texts[0], texts[1:]):
        return 0
    if has_title and len(gaps) == 1 and is_header(texts[gaps[0]], texts[gaps[0] + 1 :]):
        return gaps[0]
    return None


def headed_records(
    rows: Iterator[Row], wanted: Wanted, stream: Stream, sheet: str = ""
) -> Iterator[Record | Unreadable | Skipped]:
    passed: list[Row] = []
    header = list(wanted.columns) or find_header(rows, wanted, passed)
    if header is None:
        header, below = _only_column(passed, wanted, stream)
        rows = chain(below, rows)
        if not header:
            yield from (cells for _, cells in below if isinstance(cells, Unreadable))
            return
    names, table = _unique(header, wanted), sheet or stream.source.id
    unnamed = [name for name, given in zip(names, header, strict=True) if not given]
    width = max((place for place, given in enumerate(header, 1) if given), default=0)
    headers, rows = _further_headers(header, rows, wanted, stream)
    before = 0  # the cells of the row before
    for line, cells in rows:
        if isinstance(cells, Unreadable):
            yield cells
        elif cells in headers:
            yield Skipped(f"{table}, line {line}", "a further header row")
        elif sheet and any(cells) and not any(cells[:width]):
            yield Skipped(sheet, "cells outside the table")
        elif any(cells[len(names) :]):
            has = "--columns names" if wanted.columns else "the header has"
            cause = f"the row has {len(cells)} cells, but {has} {len(names)}"
            fix = "Put quotes around text that holds the separator"
            if len(cells) == len(names) + 1 and not wanted.columns:
                fix += ". If rows start with a name, as R's do, give --columns and --header-rows 1"
            yield Unreadable(cause, fix, line)
        elif any(cells) and not _is_header_again(cells, header):
            if is_rest := before > 0 and width > 1 and before + len(cells) == width + 1:
                stream.note(_BROKEN_ROW)
            before = 0 if is_rest else len(cells)
            record = dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
            for name in unnamed:
                if not record[name]:
                    del record[name]
            yield record


def _is_header_again(cells: list[str], header: list[str]) -> bool:
    """Joined files repeat their header, and any byte-order mark before it."""
    is_alike = len(cells) == len(header) > 1 and cells[-1] == header[-1]
    return is_alike and [cells[0].lstrip("\ufeff").strip('"'), *cells[1:]] == header


def _further_headers(
    header: list[str], rows: Iterator[Row], wanted: Wanted, stream: Stream
) -> tuple[list[list[str]], Iterator[Row]]:
    """The header rows below the names, as survey tools write them, and all the rows again."""
    seen: list[Row] = []
    filled = (
        cells
        for row in islice(rows, LOOKAHEAD)
        if not seen.append(row) and isinstance(cells := row[1], list) and any(cells)  # type: ignore[func-returns-value]
    )
    if wanted.header_rows:
        headers = list(islice(filled, wanted.header_rows - (not wanted.columns)))
        return headers, chain(seen, rows)
    headers, body = [], list[list[str]]()
    for cells in filled:
        if _IMPORT_ID in "".join(cells):  # Qualtrics ends its header with this row.
            return [*headers, *body[:1], cells], chain(seen, rows)
        if not body and _is_labels(cells, header):
            headers.append(cells)
        elif len(body := [*body, cells]) > (8 if stream.source.size else 0):
            break  # A pipe is not kept waiting.
    if len(body) > 3 and _has_labels_over_numbers(body):
        flag = option("header_rows", len(headers) + 2 - bool(wanted.columns))
        stream.note(
            Note("this row has words above numbers, and may be a header", f"{flag} skips it")
        )
    return headers, chain(seen, rows)


def _is_labels(cells: list[str], header: list[str]) -> bool:
    letters = [[re.sub(r"[\W_]", "", cell[:99]).lower() for cell in row] for row in (cells, header)]
    respelled = sum(a == b and len(a) > 1 for a, b in zip(*letters, strict=False))
    return (
        (respelled > 1 and cells != header)  # `Start Date` below `StartDate`
        or {"responseid", "startdate"} <= set(letters[0]) - set(letters[1])  # older Qualtrics
        or (not cells[0] and not _ANSWER_LABELS.isdisjoint(cells))  # SurveyMonkey
    )


def _has_labels_over_numbers(body: list[list[str]]) -> bool:
    """Whether the first row has words in every column in which the others have numbers or dates."""
    tops = [top for top, *rest in zip(*body, strict=False) if all(map(_NUMERIC.fullmatch, rest))]
    worded = [top for top in tops if not _NUMERIC.fullmatch(top)]
    return len(worded) == len(tops) and any(
        len(top) > 4 or top.lower() in _LABELS for top in worded
    )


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
