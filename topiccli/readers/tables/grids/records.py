"""Rows of cells, from a CSV file or a sheet, as records under the names of their header."""

import re
from collections.abc import Iterator
from itertools import chain

from topiccli.messages import option
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import TableEntry, WantedColumns, folded
from topiccli.readers.tables.grids.header import (
    Row,
    TableHead,
    find_header,
    further_header_rows,
    head_of_single_column,
)
from topiccli.text.entries import Note, Skipped, Unreadable

_BROKEN_ROW = Note("this row and the one before make up one, as if a line break lacked quotes")
_JOINED = Note("the columns that share the text column's name were joined", is_routine=True)
_JIRA_MARKUP = re.compile(
    r"""\A\d[^;\n]{5,24}\d:\d\d[^;\n]{0,9};[^;\n]{0,200}; | \[~[^][\n]{1,200}\]
    | ^h[1-6]\.\  | \|smart-link | \{(?:code|noformat|quote|color|panel)(?::[^{}\n]{0,200})?\}
    | ![^!\n]{1,200}\.\w{3,4}(?:\|[^!\n]{0,200})?!""",
    re.VERBOSE | re.MULTILINE,
)
"""The date and author before a comment, and mentions, headings, blocks and pictures."""


def grid_records(
    rows: Iterator[Row], wanted: WantedColumns, stream: Stream, sheet: str = ""
) -> Iterator[TableEntry]:
    """Yield a record for each filled row below the header. `sheet` is the id of a sheet."""
    head = TableHead(list(wanted.columns), []) if wanted.columns else find_header(rows, wanted)
    if head.names is None:
        head = head_of_single_column(head.rows, wanted, stream)
    header = head.names
    if header is None:
        yield from (cells for _, cells in head.rows if isinstance(cells, Unreadable))
        return
    names = _unique_names(header, wanted)
    namesakes = _text_namesakes(header, names, wanted)
    is_repeated = any(len(same) > 1 for same in namesakes)
    if is_repeated:
        stream.note(_JOINED)
    is_jira = is_repeated or "Issue key" in header
    unnamed = [name for name, given in zip(names, header, strict=True) if not given]
    width = max((place for place, given in enumerate(header, 1) if given), default=0)
    rows = chain(head.rows, rows)
    seen: list[Row] = []
    further = further_header_rows(header, _recorded(rows, seen), wanted, stream)

    cells_before = 0
    for line, cells in chain(seen, rows):
        if isinstance(cells, Unreadable):
            yield cells
        elif cells in further:
            yield Skipped(f"{sheet or stream.source.id}, line {line}", "a further header row")
        elif sheet and any(cells) and not any(cells[:width]):
            yield Skipped(sheet, "cells outside the table")
        elif any(cells[len(names) :]):
            yield _too_wide(len(cells), len(names), wanted, line)
        elif any(cells) and not _is_header_again(cells, header):
            is_rest = cells_before > 0 and width > 1 and cells_before + len(cells) == width + 1
            if is_rest:
                stream.note(_BROKEN_ROW)
            cells_before = 0 if is_rest else len(cells)
            record = dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
            for name in unnamed:
                if not record[name]:
                    del record[name]
            for first, *others in namesakes if is_jira else ():
                texts = [record[first], *map(record.pop, others)]
                record[first] = "\n\n".join(_JIRA_MARKUP.sub(" ", t).strip() for t in texts if t)
            yield record


def _text_namesakes(header: list[str], names: list[str], wanted: WantedColumns) -> list[list[str]]:
    """Return, for each text column, the `names` of all the columns that the header calls so."""
    asked = () if wanted.is_ids else set(map(folded, wanted.names))
    same: dict[str, list[str]] = {}
    for given, name in zip(header, names, strict=True):
        if folded(given) in asked:
            same.setdefault(folded(given), []).append(name)
    return list(same.values())


def _recorded(rows: Iterator[Row], seen: list[Row]) -> Iterator[Row]:
    """Yield the rows, and add each to `seen`."""
    for row in rows:
        seen.append(row)
        yield row


def _too_wide(cells: int, columns: int, wanted: WantedColumns, line: int) -> Unreadable:
    fix = "Put quotes around text that holds the separator"
    if wanted.columns:
        fix += f", or name every column in {option('columns')}"
    elif cells == columns + 1:
        fix += (
            ". If rows start with a name, as R's do,"
            f" give {option('columns')} and {option('header_rows', 1)}"
        )
    return Unreadable(f"the row has {cells} cells, but the table has {columns} columns", fix, line)


def _is_header_again(cells: list[str], header: list[str]) -> bool:
    """Return whether a row repeats the header, as in joined files, with any byte-order mark."""
    is_alike = len(cells) == len(header) > 1 and cells[-1] == header[-1]
    return is_alike and [cells[0].lstrip("\ufeff").strip('"'), *cells[1:]] == header


def _unique_names(header: list[str], wanted: WantedColumns) -> list[str]:
    """Return a name for each column. A blank or repeated one gets the column's number."""
    names: dict[str, None] = {}
    for number, given in enumerate(header, 1):
        name = " ".join(given.split()) or f"column_{number}"
        if wanted.is_ids and name in names and folded(name) in map(folded, wanted.names):
            raise Unreadable(f"two columns are named '{name}'", "Rename one")
        while name in names:
            name += f"_{number}"
        names[name] = None
    return list(names)
