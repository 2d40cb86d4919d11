"""A table as a value: what every view gives, for a writer or as records."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

FOR_PEOPLE = ("table", "markdown")
FLAT = ("csv", "tsv", "xlsx")  # for programs, with one value in a cell
_BAR_CELLS = 24


class Column(NamedTuple):
    name: str
    spec: str = ""  # how people see its numbers, such as ".1%" or ","; "" for text
    is_metadata: bool = False  # the user's cells: text that may spell numbers or dates


class Table(NamedTuple):
    """A cell is text, a number, None, a list of texts or `Shares`.

    JSON also takes any value of its own, and the formats for people a tuple of lines.
    """

    name: str  # the key of the rows in JSON
    columns: Sequence[Column]
    rows: Iterable[Sequence[Any]]
    title: str = ""  # shown to people only

    @classmethod
    def of(cls, name: str, records: Sequence[dict[str, Any]]) -> "Table":
        keys = list(dict.fromkeys(chain.from_iterable(records)))
        columns = [Column(str(key)) for key in keys]
        return cls(name, columns, ([*map(record.get, keys)] for record in records))

    def records(self) -> list[dict[str, Any]]:
        """A plain dict for each row, as `pandas.DataFrame` takes them."""
        names = [column.name for column in self.columns]
        return [dict(zip(names, flat_cells(row), strict=True)) for row in self.rows]


class Shares(str):
    """A distribution as decimals joined by commas. It fills one column for each."""

    __slots__ = ()


def as_shares(rows: np.ndarray) -> list[Shares]:
    """Each row with eight decimals, formatted in bulk.

    What is rounded is the running total, so the printed numbers sum to exactly 1.
    """
    totals = np.cumsum(rows, axis=1, dtype=np.float64)
    totals *= 1e8 / totals[:, -1:]
    units: np.ndarray = np.diff(np.rint(totals).astype(np.int32), axis=1, prepend=np.int32(0))
    digits = np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10 + ord("0")
    quartets = digits.astype(np.uint8).view("u4").ravel()
    cells = np.empty(units.shape, [("whole", "S2"), ("high", "u4"), ("low", "u4"), ("end", "S1")])
    high = units // 10_000
    cells["whole"], cells["end"] = b"0.", b","
    cells["whole"][high == 10_000] = b"1."
    cells["high"] = quartets.take(high, mode="wrap")
    cells["low"] = quartets.take(units - high * 10_000)
    text, width = cells.tobytes().decode("ascii"), cells.itemsize * rows.shape[1]
    return [Shares(text[start : start + width - 1]) for start in range(0, len(text), width)]


def round7(value: float) -> float:
    """A number cut to the seven digits that the model's single precision holds."""
    return float(f"{value:.7g}")


def bars(values: Sequence[float]) -> list[str]:
    """A bar for each value, the longest for the largest, to an eighth of a character."""
    scale = 8 * _BAR_CELLS / (max(values, default=0) or 1)
    eighths = (round(value * scale) for value in values)
    return ["█" * (length // 8) + " ▏▎▍▌▋▊▉"[length % 8].strip() for length in eighths]


def distinct(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Names for more columns, numbered where they would repeat one in any letter case."""
    seen, found = {name.casefold() for name in taken}, []
    for name in names:
        options = chain([name], (f"{name}_{number}" for number in count(2)))
        found.append(next(each for each in options if each.casefold() not in seen))
        seen.add(found[-1].casefold())
    return found


def flat_cells(row: Sequence[Any]) -> Iterator[Any]:
    for cell in row:
        yield from map(float, cell.split(",")) if isinstance(cell, Shares) else (cell,)


class Findings(NamedTuple):
    """The result of a judgement: figures for the whole, and a table of its parts."""

    summary: dict[str, Any]
    parts: Table
    for_people: list[Table]
    remarks: dict[str, Any] | None = None  # for JSON, but too long to repeat on every row

    def nested(self) -> dict[str, Any]:
        return {**self.summary, self.parts.name: self.parts.records(), **(self.remarks or {})}

    def flat(self) -> Table:
        """A row for each part, which repeats the summary."""
        columns = [*self.parts.columns, *map(Column, self.summary)]
        rows = ([*row, *self.summary.values()] for row in self.parts.rows)
        return Table(self.parts.name, columns, rows)
