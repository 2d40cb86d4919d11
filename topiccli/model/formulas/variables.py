"""One factor of a formula: what it learns from a column, and the numbers it gives each value.

Only portable arithmetic is used, as these numbers may feed a model.
"""

import calendar
import math
import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from topiccli.errors import InputError
from topiccli.messages import some_of
from topiccli.metadata.column import MetadataColumn
from topiccli.metadata.dates import moments_of
from topiccli.metadata.periods import Moment
from topiccli.model.formulas.syntax import Factor, written

_MISSING = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
_ALSO_MISSING_NUMBERS = {"na", "none", ".", "-", "?"}
_FORMATTED = re.compile(r"[-+]?[$€£¥]?\s?-?\d[\d.,'\s]*[$€£¥%]?")
"""A number as a spreadsheet shows it. Its separators mean other things in other countries."""
_STEPS = [
    *((100, "a century"), (10, "a decade"), (1, "a year"), (1 / 12, "a month")),
    *((7 / 365.25, "a week"), (1 / 365.25, "a day"), (1 / 8766, "an hour")),
]


class Part(NamedTuple):
    """One of a variable's columns in the design."""

    suffix: str
    phrase: str
    unit: float = 1  # what the phrase speaks of, in the column's own units
    is_curve: bool = False  # it means nothing without the others


class Variable(NamedTuple):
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
        """A row for each value; NaN for one that is missing, or is not known."""
        if self.function == "C":
            found = np.full((len(values), len(self.levels)), np.nan)
            places = {_level(level): place for place, level in enumerate(self.levels)}
            for row, value in zip(found, values, strict=True):
                if (place := places.get(_level(value))) is not None:
                    row[:], row[place] = 0, 1
            return found if is_full or self.is_shrunk else found[:, 1:]
        x = _years(values, self.date_order, self.column)[0] if self.date_order else _numbers(values)
        x = np.clip(x, self.knots[0], self.knots[-1])  # A later value may lie beyond them.
        if self.function == "bs":  # The intercept stands for the first.
            return _splines(x, self.knots, self.degree)[:, not self.is_shrunk :]
        if self.function == "log":
            low, high = _log(np.array(self.knots)) if self.is_shrunk else (-1, 1)
            return (2 * _log(x)[:, None] - (low + high)) / (high - low)
        x = x - self.mean if self.function or self.is_shrunk else x
        x = x / self.spread if self.function in ("scale", "poly") or self.is_shrunk else x
        return np.cumprod(np.repeat(x[:, None], self.degree, axis=1), axis=1)

    def width(self, is_full: bool) -> int:
        if self.function == "C":
            return len(self.levels) - (not is_full and not self.is_shrunk)
        return self.degree + len(self.knots) - 2 + (self.is_shrunk and self.function == "bs")

    def parts(self, is_full: bool) -> list[Part]:
        name = self.column
        if self.function == "C":
            if is_full:
                return [Part(f"[{level}]", f"{name}: {level}") for level in self.levels]
            first, *others = self.levels
            return [Part(f"[T.{each}]", f"{name}: {each} against {first}") for each in others]
        if self.function in ("bs", "poly"):
            size = self.degree + len(self.knots) - 2
            parts = [
                Part(f"[{n + 1}]", f"{name}: curve, part {n + 1}", 1, True) for n in range(size)
            ]
            if self.function == "bs":  # At each end, one basis function is 1 and the others are 0.
                first, last = (self._shown(self.knots[end]) for end in (0, -1))
                parts[-1] = Part(f"[{size}]", f"{name}: {last} against {first}")
            return parts
        if self.function == "log":
            return [Part("", f"{name}: doubled", math.log(2))]
        if self.function == "scale":
            return [Part("", f"{name}: one standard deviation more")]
        if self.knots[-1] - self.knots[0] == 1 and not self.date_order:
            return [Part("", f"{name}: {self.knots[-1]:g} against {self.knots[0]:g}")]
        unit = 10.0 ** math.floor(math.log10(2 * self.spread))
        step = f"{unit:,.12g} more"
        if self.date_order:
            unit, step = next((s for s in _STEPS if s[0] <= 2 * self.spread), _STEPS[-1])
            step += " later"
        return [Part("", f"{name}: {step}", unit)]

    def origin(self) -> str:
        """The value at which all of its columns are 0."""
        if self.function == "C":
            return f"{self.column} is {self.levels[0]}"
        if self.function in ("", "log"):
            return f"{self.column} is {int(self.function == 'log')}"
        at = self.knots[0] if self.function == "bs" else self.mean
        return f"{self.column} is {self._shown(at)}"

    def _shown(self, number: float) -> str:
        if not self.date_order:
            return f"{number:g}"
        start = date(int(number), 1, 1)
        days = int(1e-6 + number % 1 * (365 + calendar.isleap(start.year)))
        return date.fromordinal(start.toordinal() + days).isoformat()


def readings(factor: Factor, column: MetadataColumn, order: str | None) -> tuple[np.ndarray, str]:
    """Each value as a number, or NaN if it is missing; and their kind.

    That is "categories", "numbers", or for dates their order of day, month and year.
    """
    values = column.values
    is_given = np.array([value not in _MISSING for value in values], bool)
    if factor.function == "C":
        return np.where(is_given, 0, np.nan), "categories"
    numbers = _numbers(values)
    others = [
        value
        for value, number in zip(values, numbers, strict=True)
        if np.isnan(number) and value not in _MISSING and value.lower() not in _ALSO_MISSING_NUMBERS
    ]
    if others or np.nanmax(numbers, initial=0) > 1e7:  # 20240304, or seconds since 1970
        years, order = _years(values, order, column.name)
        if not np.isnan(years).all():
            return years, order
    if not others:
        if factor.function == "log" and np.nanmin(numbers, initial=1) <= 0:
            raise InputError(
                f"{factor.text} needs numbers above 0, and '{column.name}' has others."
            )
        return numbers, "numbers"
    formatted = [value for value in others if _FORMATTED.fullmatch(value)]
    like_numbers, words = np.isfinite(numbers).sum() + len(formatted), len(others) - len(formatted)
    if factor.function or like_numbers > max(10, words):
        cause = f"values that are no numbers or dates: {some_of(others, 3)}. Blank or correct them"
        if formatted:
            cause = f"numbers with signs or commas: {some_of(formatted, 3)}. Write them as 1234.5"
        raise InputError(
            f"'{column.name}' has {cause}, or write C({written(column.name)}) to take every value"
            " as a category."
        )
    return np.where(is_given, 0, np.nan), "categories"


def learn(
    factor: Factor, column: MetadataColumn, numbers: np.ndarray, kind: str, codes: np.ndarray
) -> Variable:
    """From the `readings` of a column, and the codes of the documents that are used."""
    if kind == "categories":
        spellings = {_level(column.values[n]): column.values[n] for n in np.unique(codes)[::-1]}
        kept = set(spellings.values())
        levels = [value for value in column.values if value in kept]
        if (reference := factor.options.get("ref")) is not None:
            if (first := spellings.get(_level(str(reference)))) is None:
                raise InputError(
                    f"'{column.name}' has no level '{reference}'. It has {some_of(levels, 20)}."
                )
            levels.insert(0, levels.pop(levels.index(first)))
        _check_varies(column.name, len(levels))
        return Variable(factor.text, column.name, "C", levels)
    x, degree = np.sort(numbers[codes]), factor.options.get("degree", 1)
    distinct, size = np.unique(x), factor.options.get("df", degree)
    _check_varies(column.name, len(distinct))
    if len(distinct) <= size:
        raise InputError(
            f"{factor.text} needs more than {size} different values, and '{column.name}' has"
            f" {len(distinct)}. Ask for a simpler curve, or write C({written(column.name)})."
        )
    places = np.arange(size - degree + 2) / (size - degree + 1)
    knots = np.quantile(x, places)
    if not np.diff(knots).all():  # Most documents share a value.
        knots = np.quantile(distinct, places)
    mean, spread = float(x.mean()), float(x.std(ddof=1))
    own = kind.removeprefix("numbers"), knots.tolist(), degree, mean, spread
    return Variable(factor.text, column.name, factor.function, [], *own)


def _check_varies(name: str, values: int) -> None:
    if values < 2:
        raise InputError(f"'{name}' has one value in all the documents used. Leave it out.")


def _level(value: str) -> str:
    """`Labour` and `labour` are one level, as are `1` and `1.0`."""
    return value.casefold().removesuffix(".0")


def _numbers(values: Sequence[str]) -> np.ndarray:
    def number(value: str) -> float:
        try:
            return math.nan if "_" in value or not abs(found := float(value)) < 1e100 else found
        except ValueError:
            return math.nan

    return np.fromiter(map(number, values), np.float64)


def _years(values: Sequence[str], order: str | None, name: str) -> tuple[np.ndarray, str]:
    """Dates as years with a fraction, and the order that they were read in."""
    moments, order = moments_of([value for value in values if value not in _MISSING], order, name)

    def year(moment: Moment) -> float:
        day = date(moment.year, moment.month or 1, moment.day or 1).timetuple().tm_yday - 1
        return moment.year + (day + (moment.hour or 0) / 24) / (365 + calendar.isleap(moment.year))

    return np.array([year(moments[v]) if v in moments else np.nan for v in values]), order


def _log(x: np.ndarray) -> np.ndarray:
    from topiccli.kernels import portable

    return np.where(x > 0, portable.log(np.where(x > 0, x, 1)), np.nan)


def _splines(x: np.ndarray, knots: list[float], degree: int) -> np.ndarray:
    """B-splines by the Cox-de Boor recursion."""
    grid = np.array([knots[0]] * degree + knots + [knots[-1]] * degree)
    piece = degree + np.searchsorted(knots[1:-1], x, "right")
    basis = (piece[:, None] == np.arange(len(grid) - 1)).astype(np.float64)
    for order in range(1, degree + 1):
        spans = grid[order:] - grid[:-order]
        rising = (x[:, None] - grid[:-order]) / np.where(spans > 0, spans, 1)
        basis = rising[:, :-1] * basis[:, :-1] + (1 - rising[:, 1:]) * basis[:, 1:]
    return basis
