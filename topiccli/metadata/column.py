"""A column of metadata with its type: categories, numbers or dates."""

import logging
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from topiccli.errors import InputError

log = logging.getLogger(__name__)
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?", re.IGNORECASE)


class MetadataColumn(NamedTuple):
    name: str
    values: list[str]  # distinct: numbers by size, then text with `ch2` before `ch10`, then ""
    codes: np.ndarray  # each document's place in `values`; -1 if it has no tokens

    def numbers(self) -> np.ndarray | None:
        """Each of `values` as a number, and the blank as NaN, if that is all they are."""
        if any(self.values) and all(_NUMBER.fullmatch(value) for value in self.values if value):
            return np.array([float(value or "nan") for value in self.values])
        return None

    def has_dates(self, period: str | None = None) -> bool:
        """Whether most values are dates, be it in an order that has yet to be named."""
        from topiccli.metadata.dates import periods_of

        try:
            return bool(
                periods_of([*filter(None, self.values)], period and "year", None, self.name)
            )
        except InputError:
            return True

    def by_period(self, period: str | None, order: str | None) -> "MetadataColumn | None":
        """With dates cut to their period; None if they are no dates, and neither was asked for."""
        from topiccli.metadata.dates import periods_of

        given = [value for value in self.values if value]
        periods = periods_of(given, period, order, self.name)
        others = [value for value in given if value not in periods]
        if not periods and (period or order):
            example = f", such as {others[0]!r}," if others else ""
            wanted = "an hour" if period == "hour" else f"a {period or 'date'}"
            raise InputError(
                f"The values of '{self.name}'{example} do not give {wanted}."
                " Leave out --period and --date-order to group by the values as they are."
            )
        if periods and others:
            message = "'%s': %d of its values, such as %r, give no %s and count as blank."
            log.warning(message, self.name, len(others), others[0], period or "date")
        return self.regrouped(lambda value: periods.get(value, "")) if periods else None

    def regrouped(self, group_of: Callable[[str], str]) -> "MetadataColumn":
        groups = [*map(group_of, self.values)]
        places = {value: place for place, value in enumerate(sorted(set(groups), key=_natural))}
        recoded = np.array([*map(places.__getitem__, groups), -1])
        return MetadataColumn(self.name, list(places), recoded[self.codes])


def _natural(value: str) -> tuple[object, ...]:
    if _NUMBER.fullmatch(value):
        return 0, float(value), value
    parts = re.split(r"(\d{1,18})", value.casefold())
    return 1 + (not value), [int(each) if n % 2 else each for n, each in enumerate(parts)], value
