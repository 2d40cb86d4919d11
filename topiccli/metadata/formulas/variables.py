"""One factor of a formula, and the numbers that it gives each value of its column.

Only portable arithmetic is used, as these numbers may feed a model.
"""

import calendar
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from topiccli.metadata.dates import read_dates
from topiccli.metadata.groups import group_key, numbers_of
from topiccli.metadata.missing import is_placeholder
from topiccli.metadata.periods import Moment


class Variable(NamedTuple):
    """A factor with what it has learned from its column. A model stores these fields by name."""

    text: str
    column: str
    function: str  # "C" for all categories
    levels: list[str] = []  # noqa: RUF012  # the reference first
    date_order: str = ""  # "" for numbers
    knots: list[float] = []  # noqa: RUF012  # with the least and the greatest value
    degree: int = 1
    mean: float = 0
    spread: float = 1
    is_shrunk: bool = False
    """For coefficients that a prior draws to 0: none is a reference, and all have like scales."""

    def table(self, values: Sequence[str], is_full: bool) -> np.ndarray:
        """Return a row for each value. It is NaN for a value that is missing or not known."""
        if self.function == "C":
            indicators = self._indicators(values)
            return indicators if is_full or self.is_shrunk else indicators[:, 1:]
        x = np.clip(self.numbers(values), self.knots[0], self.knots[-1])  # New ones may lie beyond.
        if self.function == "bs":
            basis = _splines(x, self.knots, self.degree)
            return basis if self.is_shrunk else basis[:, 1:]  # The intercept stands for the first.
        if self.function == "log":
            low, high = _log(np.array(self.knots)) if self.is_shrunk else (-1, 1)
            return (2 * _log(x)[:, None] - (low + high)) / (high - low)
        if self.function or self.is_shrunk:
            x = x - self.mean
        if self.function in ("scale", "poly") or self.is_shrunk:
            x = x / self.spread
        return np.cumprod(np.repeat(x[:, None], self.degree, axis=1), axis=1)

    def width(self, is_full: bool) -> int:
        """Return the number of columns of `table`."""
        if self.function == "C":
            return len(self.levels) if is_full or self.is_shrunk else len(self.levels) - 1
        width = self.degree + len(self.knots) - 2
        return width + 1 if self.is_shrunk and self.function == "bs" else width

    def _indicators(self, values: Sequence[str]) -> np.ndarray:
        found = np.full((len(values), len(self.levels)), np.nan)
        place_of = {group_key(level): place for place, level in enumerate(self.levels)}
        for row, value in zip(found, values, strict=True):
            if (place := place_of.get(group_key(value))) is not None:
                row[:] = 0
                row[place] = 1
        return found

    def numbers(self, values: Sequence[str]) -> np.ndarray:
        """Return each value as a number, a date as years, or else NaN."""
        if not self.date_order:
            return numbers_of(values)
        dates = read_dates([value for value in values if not is_placeholder(value)], self.column)
        return years_of(values, dates.moments(self.date_order))


def years_of(values: Sequence[str], moments: dict[str, Moment]) -> np.ndarray:
    """Return each value as a year with a fraction, or NaN if it is not among `moments`."""

    def year(moment: Moment) -> float:
        day = date(moment.year, moment.month or 1, moment.day or 1).timetuple().tm_yday - 1
        return moment.year + (day + (moment.hour or 0) / 24) / (365 + calendar.isleap(moment.year))

    return np.array([year(moments[value]) if value in moments else np.nan for value in values])


def _log(x: np.ndarray) -> np.ndarray:
    from topiccli.kernels import portable

    return np.where(x > 0, portable.log(np.where(x > 0, x, 1)), np.nan)


def _splines(x: np.ndarray, knots: list[float], degree: int) -> np.ndarray:
    """Return the B-spline basis at each x, by the Cox-de Boor recursion."""
    grid = np.array([knots[0]] * degree + knots + [knots[-1]] * degree)
    piece = degree + np.searchsorted(knots[1:-1], x, "right")
    basis = (piece[:, None] == np.arange(len(grid) - 1)).astype(np.float64)
    for order in range(1, degree + 1):
        spans = grid[order:] - grid[:-order]
        rising = (x[:, None] - grid[:-order]) / np.where(spans > 0, spans, 1)
        basis = rising[:, :-1] * basis[:, :-1] + (1 - rising[:, 1:]) * basis[:, 1:]
    return basis
