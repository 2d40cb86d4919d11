"""Cells that are merged over several rows, of which a workbook fills only the first."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from topiccli.readers.tables.grids.header import Row


class Merge(NamedTuple):
    """The first column of a merged cell, and its rows. All count from 0."""

    column: int
    first_row: int
    last_row: int


def with_merged_cells(rows: Iterator[Row], merges: Iterable[Merge]) -> Iterator[Row]:
    """Yield a sheet's rows, with a merged cell's value in each that has cells of its own."""
    starting: dict[int, list[Merge]] = {}
    for merge in merges:
        if merge.last_row > merge.first_row:
            starting.setdefault(merge.first_row, []).append(merge)
    running: dict[int, tuple[str, int]] = {}  # by column: the value, and its last row
    for number, (line, cells) in enumerate(rows):
        assert isinstance(cells, list)
        if running and any(cells):
            for column, (value, last_row) in running.items():
                if number <= last_row:
                    cells[column] = cells[column] or value
        for merge in starting.get(number, ()):
            if 0 <= merge.column < len(cells):
                running[merge.column] = cells[merge.column], merge.last_row
        yield line, cells
