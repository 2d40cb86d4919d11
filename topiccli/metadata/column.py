"""A column of metadata with its type: dates, numbers or categories.

Every table, figure, report and formula takes a column's type, its missing values and its groups
from here.
"""

import logging
from collections.abc import Sequence
from enum import Enum
from functools import cached_property

import numpy as np

from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.dates import Dates, are_dates, read_dates
from topiccli.metadata.groups import Grouping, group_key, is_number, numbers_of
from topiccli.metadata.missing import is_placeholder, missing_marks
from topiccli.metadata.periods import PERIODS, Moment, fitting_period, period_counts

log = logging.getLogger(__name__)


class ColumnType(Enum):
    DATES = "dates"
    NUMBERS = "numbers"
    CATEGORIES = "categories"


class MetadataColumn:
    def __init__(self, name: str, cells: list[str], codes: np.ndarray) -> None:
        """`codes` has each document's place among the distinct `cells`; -1 if it has no tokens."""
        self.name = name
        self.as_written = Grouping(name, cells, codes).regrouped(str)

    @cached_property
    def groups(self) -> Grouping:
        """A group for each value, under its commonest spelling. Missing values are blank."""
        written = self.as_written
        marks = missing_marks(written.values)
        spelling_of: dict[str, str] = {}
        for place in np.argsort(-written.sizes(), kind="stable").tolist():
            if (value := written.values[place]) not in marks:
                spelling_of.setdefault(group_key(value), value)
        groups = written
        if len(spelling_of) < sum(map(bool, written.values)):
            groups = written.regrouped(lambda v: "" if v in marks else spelling_of[group_key(v)])
        filled = (value for value in groups.values if not is_placeholder(value))
        return groups._replace(is_ordered=all(map(is_number, filled)))

    @cached_property
    def numbers(self) -> np.ndarray:
        """The value of each of `groups` as a number, or NaN."""
        return numbers_of(self.groups.values)

    @cached_property
    def are_all_numbers(self) -> bool:
        """Whether the values are numbers, placeholders aside. Years are dates as well."""
        return self.groups.is_ordered and bool(self._filled)

    @cached_property
    def type(self) -> ColumnType:
        if are_dates(self._filled, self.name):
            return ColumnType.DATES
        return ColumnType.NUMBERS if self.are_all_numbers else ColumnType.CATEGORIES

    @cached_property
    def dates(self) -> Dates:
        """The values that are dates, read as leniently as when a period is asked for."""
        return read_dates(self._filled, self.name, is_asked=True)

    def may_be_dates(self) -> bool:
        """Return whether the values are dates if the user says so, as Unix times are."""
        return are_dates(self._filled, self.name, is_asked=True)

    def fitting_period(self, order: str | None, most_points: int | None = None) -> str:
        """Return the period for a table, or for a chart with room for `most_points`."""
        return fitting_period(self._moments(order), most_points)

    def period_counts(self, order: str | None) -> dict[str, int]:
        """Return how many periods the dates fall in, for each length that nearly all give."""
        return period_counts(self._moments(order))

    def by_period(self, period: str, order: str | None, warns: bool = True) -> Grouping:
        """Return the documents by period. Those whose value gives none are blank."""
        if period not in PERIODS:
            raise InputError(f"The period cannot be {period!r}. Use one of {', '.join(PERIODS)}.")
        names = self.dates.periods(period, order) if self.may_be_dates() else {}
        others = [value for value in self._filled if value not in names]
        if not names:
            example = f", such as {others[0]!r}," if others else ""
            wanted = "an hour" if period == "hour" else f"a {period}"
            raise InputError(
                f"The values of '{self.name}'{example} do not give {wanted}. Leave out"
                f" {option('period')} and {option('date_order')} to group by the values themselves."
            )
        if others and warns:
            message = "'%s': %d of its values, such as %r, give no %s and count as blank."
            log.warning(message, self.name, len(others), others[0], period)
        periods = self.groups.regrouped(lambda value: names.get(value, ""))
        return periods._replace(period=period, is_ordered=True)

    def _moments(self, order: str | None) -> set[Moment]:
        return set(self.dates.moments(self.dates.orders(order)[0]).values())

    @cached_property
    def _filled(self) -> list[str]:
        return [value for value in self.groups.values if not is_placeholder(value)]


def groupings_of(
    columns: Sequence[MetadataColumn],
    period: str | None = None,
    order: str | None = None,
    most_points: int | None = None,
) -> list[Grouping]:
    """Return the groups of one column or two, with dates by `period` or by the one that fits."""
    columns = list({column.name: column for column in columns}.values())
    if len(columns) not in (1, 2):
        raise InputError(f"{option('by')} takes one column or two, but is given {len(columns)}.")
    dated = [column for column in columns if column.type is ColumnType.DATES]
    if not dated and (period or order):
        # If no column can be dates, the last one refuses the period, and says why.
        dated = [column for column in columns if column.may_be_dates()] or columns[-1:]
    return [
        column.by_period(period or column.fitting_period(order, most_points), order)
        if column in dated
        else column.groups
        for column in columns
    ]
