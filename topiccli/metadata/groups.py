"""Documents in groups: by a column's values, by periods, or by ranges of numbers."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?", re.IGNORECASE)


class Grouping(NamedTuple):
    """The documents that have no value form a last group, whose value is ""."""

    name: str  # of the column
    values: list[str]  # of each group
    codes: np.ndarray  # each document's place in `values`, or -1 if it is in no group
    period: str = ""  # such as "month", if the values are periods
    is_ordered: bool = False  # whether the values are numbers, ranges or periods

    def sizes(self) -> np.ndarray:
        """Return the number of documents in each group."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.values))

    def regrouped(self, group_of: Callable[[str], str]) -> "Grouping":
        """Return the groups that `group_of` makes of the values, in natural order."""
        groups = [group_of(value) for value in self.values]
        return self.renamed(groups, sorted(set(groups), key=natural_order))

    def renamed(self, names: Sequence[str | None], order: Sequence[str]) -> "Grouping":
        """Return the groups under `names`, in this order. Those that share a name become one.

        A group whose name is not in `order` is left out.
        """
        place_of: dict[str | None, int] = {name: place for place, name in enumerate(order)}
        places = [place_of.get(name, -1) for name in names]
        return self._replace(values=list(order), codes=np.array([*places, -1])[self.codes])

    def only(self, places: Sequence[int]) -> "Grouping":
        """Return the groups at these places, in this order."""
        return self.renamed(self.values, [self.values[place] for place in places])

    def without_blank(self) -> "Grouping":
        return self.renamed(self.values, [value for value in self.values if value])

    def compared(self) -> "Grouping":
        """Return the groups to set against each other. The blank one is only a last resort."""
        return self.without_blank() if sum(map(bool, self.values)) > 1 else self

    def in_ranges(self, count: int = 8) -> "Grouping":
        """Return numbers as up to `count` ranges, with about as many documents in each."""
        numbers = numbers_of(self.values)
        is_known = ~np.isnan(numbers)
        sizes = self.sizes() * is_known
        ranges = (np.cumsum(sizes) - sizes) * count // sizes.sum()
        name_of = {}
        for each in np.unique(ranges[is_known]):
            members = numbers[is_known & (ranges == each)]
            name_of[each] = span(_shortened(members[0]), _shortened(members[-1]))
        pairs = zip(ranges, is_known, strict=True)
        names = [name_of[each] if is_given else "" for each, is_given in pairs]
        return self.renamed(names, list(dict.fromkeys(names)))


def crossed(groupings: Sequence[Grouping]) -> tuple[list[tuple[str, ...]], np.ndarray]:
    """Return the combinations of values that occur, and each document's place among them or -1."""
    shape = [len(each.values) for each in groupings]
    is_grouped = np.all([each.codes >= 0 for each in groupings], axis=0)
    cells = np.ravel_multi_index([each.codes[is_grouped] for each in groupings], shape)
    codes = np.full(len(is_grouped), -1)
    occurring, codes[is_grouped] = np.unique(cells, return_inverse=True)
    values = [
        [each.values[place] for place in places]
        for each, places in zip(groupings, np.unravel_index(occurring, shape), strict=True)
    ]
    return list(zip(*values, strict=True)), codes


def span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def _shortened(number: float) -> str:
    return f"{number:.0f}" if number.is_integer() else f"{number:g}"


def group_key(value: str) -> str:
    """Return what the spellings of one group share: `North` is `NORTH`, and `1` is `1.0`."""
    return value.casefold().removesuffix(".0")


def is_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value)) and abs(float(value)) < 1e100


def numbers_of(values: Sequence[str]) -> np.ndarray:
    """Return each value as a number, or NaN if it is none."""
    return np.array([float(value) if is_number(value) else math.nan for value in values])


def natural_order(value: str) -> tuple[object, ...]:
    """Return a key that sorts numbers by size, then text with `ch2` before `ch10`, then ""."""
    if _NUMBER.fullmatch(value):
        return 0, float(value), value
    if not value:
        return (2,)
    parts = re.split(r"(\d{1,18})", value.casefold())  # text and digits by turns
    return 1, [int(part) if place % 2 else part for place, part in enumerate(parts)], value
