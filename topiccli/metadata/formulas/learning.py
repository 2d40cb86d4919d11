"""What a factor learns from its column: levels, or knots, a mean and a spread."""

import re
from typing import NamedTuple

import numpy as np

from topiccli.errors import InputError
from topiccli.messages import some_of
from topiccli.metadata.column import ColumnType, MetadataColumn
from topiccli.metadata.formulas.syntax import Factor, as_in_formula
from topiccli.metadata.formulas.variables import Variable, years_of
from topiccli.metadata.groups import Grouping, group_key
from topiccli.metadata.missing import is_placeholder

_FORMATTED = re.compile(r"[-+]?[$€£¥]?\s?-?\d[\d.,'\s]*[$€£¥%]?")
"""A number as a spreadsheet shows it. Its separators mean other things in other countries."""
_MOST_NUMBERS_AS_LEVELS = 10


class FactorValues(NamedTuple):
    """A column as one factor takes it."""

    groups: Grouping
    numbers: np.ndarray | None = None  # of each group, NaN if missing; None for categories
    date_order: str = ""  # if the numbers are dates, in years

    def is_missing(self) -> np.ndarray:
        """Return whether each document lacks a value."""
        if self.numbers is None:
            lacks = [not value for value in self.groups.values]
        else:
            lacks = np.isnan(self.numbers).tolist()
        return np.array([*lacks, True])[self.groups.codes]


def values_for(factor: Factor, column: MetadataColumn, order: str | None) -> FactorValues:
    """Return a column as categories, numbers or dates: by its type, unless the factor is `C`."""
    groups = column.groups
    if factor.function == "C":
        return FactorValues(groups)
    are_years = column.are_all_numbers and np.nanmax(column.numbers) < 10_000
    if column.type is ColumnType.DATES and not are_years:  # Years are plain numbers already.
        order = column.dates.settled_order(order)
        return FactorValues(groups, years_of(groups.values, column.dates.moments(order)), order)
    if not column.are_all_numbers:
        _check_categories(factor, column)
        return FactorValues(groups)
    if factor.function == "log" and np.nanmin(column.numbers) <= 0:
        raise InputError(f"{factor.text} needs numbers above 0, and '{column.name}' has others.")
    return FactorValues(groups, column.numbers)


def _check_categories(factor: Factor, column: MetadataColumn) -> None:
    """Refuse a column that was meant as numbers, and has other values among them."""
    pairs = zip(column.groups.values, column.numbers, strict=True)
    others = [value for value, number in pairs if np.isnan(number) and not is_placeholder(value)]
    formatted = [value for value in others if _FORMATTED.fullmatch(value)]
    like_numbers = np.count_nonzero(~np.isnan(column.numbers)) + len(formatted)
    words = len(others) - len(formatted)
    if others and (factor.function or like_numbers > max(_MOST_NUMBERS_AS_LEVELS, words)):
        cause = f"values that are no numbers or dates: {some_of(others, 3)}. Blank or correct them"
        if formatted:
            cause = f"numbers with signs or commas: {some_of(formatted, 3)}. Write them as 1234.5"
        raise InputError(
            f"'{column.name}' has {cause}, or write C({as_in_formula(column.name)}) to take every"
            " value as a category."
        )


def learn(factor: Factor, values: FactorValues, used: np.ndarray) -> Variable:
    """Return the factor's variable, as the `used` documents shape it."""
    name = values.groups.name
    codes = values.groups.codes[used]
    if values.numbers is None:
        levels = [values.groups.values[code] for code in np.unique(codes)]
        _check_varies(name, len(levels))
        return Variable(factor.text, name, "C", _reference_first(levels, factor, name))
    x = np.sort(values.numbers[codes])
    distinct = np.unique(x)
    _check_varies(name, len(distinct))
    degree = factor.options.get("degree", 1)
    width = factor.options.get("df", degree)
    if len(distinct) <= width:
        raise InputError(
            f"{factor.text} needs more than {width} different values, and '{name}' has"
            f" {len(distinct)}. Ask for a simpler curve, or write C({as_in_formula(name)})."
        )
    places = np.arange(width - degree + 2) / (width - degree + 1)
    knots = np.quantile(x, places)
    if not np.diff(knots).all():  # Most documents share a value.
        knots = np.quantile(distinct, places)
    return Variable(
        factor.text,
        name,
        factor.function,
        date_order=values.date_order,
        knots=knots.tolist(),
        degree=degree,
        mean=float(x.mean()),
        spread=float(x.std(ddof=1)),
    )


def _reference_first(levels: list[str], factor: Factor, name: str) -> list[str]:
    """Return the levels, led by the one that `ref` names, or else by the first but `NA`."""
    if (asked := factor.options.get("ref")) is None:
        matching = [level for level in levels if level != "NA"]
    else:
        matching = [level for level in levels if group_key(level) == group_key(str(asked))]
    if not matching:
        raise InputError(f"'{name}' has no level '{asked}'. It has {some_of(levels, 20)}.")
    return [matching[0], *(level for level in levels if level != matching[0])]


def _check_varies(name: str, values: int) -> None:
    if values < 2:
        raise InputError(f"'{name}' has one value in all the documents used. Leave it out.")
