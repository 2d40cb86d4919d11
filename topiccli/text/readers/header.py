"""Finding a table's header, and its columns by name."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from topiccli.text.entries import Skipped, Unreadable
from topiccli.text.wording import some_of

Row = tuple[int, list[str] | Unreadable]
"""A line number, and the cells that start there."""
Record = dict[str, str]
"""One row, by column name."""
LOOKAHEAD = 100
"""The rows among which the header must be."""


def folded(name: str) -> str:
    return " ".join(name.replace("\ufeff", "").split()).casefold()


class Wanted(NamedTuple):
    """The columns that a table must have, and by which its header is known."""

    names: tuple[str, ...]
    is_default: bool  # The user named none, so a table's only column will do.
    is_ids: bool = False  # The names are choices for the id column, and any one will do.

    def is_among(self, names: Iterable[str]) -> bool:
        present = set(map(folded, names))
        return (any if self.is_ids else all)(folded(name) in present for name in self.names)

    def missing(self, names: list[str]) -> Unreadable:
        absent = [name for name in self.names if folded(name) not in map(folded, names)]
        cause = f"no column is named {some_of(absent)}. The columns are {some_of(names, 40)}"
        if self.is_ids:
            return Unreadable(cause, "Head the column of document ids `id`")
        return Unreadable(cause, "Name the one with the text by --text-column")


def column_named(name: str, names: Iterable[str]) -> str | None:
    """The column with this name in any letter case; among several, the one spelled just so."""
    found = [each for each in names if folded(each) == folded(name)]
    if len(found) > 1 and name not in found:
        raise Unreadable(f"the columns {some_of(found)} could each be '{name}'", "Rename one")
    return name if name in found else next(iter(found), None)


def find_header(rows: Iterator[Row], wanted: Wanted, passed: list[Row]) -> list[str] | None:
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


def headed_records(
    rows: Iterator[Row], wanted: Wanted, sheet: str = ""
) -> Iterator[Record | Unreadable | Skipped]:
    passed: list[Row] = []
    header = find_header(rows, wanted, passed)
    if header is None:
        place = _only_column(passed, wanted)
        yield from (cells for _, cells in passed[:place] if isinstance(cells, Unreadable))
        if place is None:
            return
        header, rows = passed[place][1], chain(passed[place + 1 :], rows)  # type: ignore[assignment]
    assert header is not None
    names = _unique(header, wanted)
    unnamed = [name for name, given in zip(names, header, strict=True) if not given]
    width = max(place for place, given in enumerate(header, 1) if given)
    for line, cells in rows:
        if isinstance(cells, Unreadable):
            yield cells
        elif any(cells[len(names) :]):
            cause = f"the row has {len(cells)} cells, but the header has {len(names)}"
            yield Unreadable(cause, "Put quotes around text that holds the separator", line)
        elif sheet and any(cells) and not any(cells[:width]):
            yield Skipped(sheet, "cells outside the table")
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
