"""Which cells of a column meet a condition: as dates, as numbers, or as the names of groups."""

import logging
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any
from unicodedata import normalize

import numpy as np

from topiccli.config.conditions import Condition
from topiccli.errors import InputError
from topiccli.messages import counted, option, quoted
from topiccli.metadata.column import ColumnType, MetadataColumn
from topiccli.metadata.date_spellings import ORDERS, readings_of
from topiccli.metadata.dates import DateOrderError
from topiccli.metadata.groups import group_key, is_number
from topiccli.metadata.missing import is_placeholder, missing_marks
from topiccli.metadata.periods import PERIODS, Moment, start_of

log = logging.getLogger(__name__)

_Test = Callable[[Any, Any], bool]
_TESTS: dict[str, _Test] = {
    "=": operator.eq,
    "!=": operator.eq,  # It keeps all that `=` does not, blank cells too.
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NAMED_PERIODS = {
    "decade": r"[12]\d\d0s",
    "quarter": r"[12]\d{3}-Q[1-4]",
    "week": r"[12]\d{3}-W(?:0[1-9]|[1-4]\d|5[0-3])",
}
_MINUTES = re.compile(r"\d:(?!00(?::00)?(?![\d:]))\d\d")
_Verdicts = list[bool | None]
"""For each group of a column, whether it passes; None if it cannot be compared."""


def meeting(condition: Condition, column: MetadataColumn) -> np.ndarray:
    """Return for each row whether its cell meets the condition."""
    groups = column.groups
    verdicts = _verdicts(condition, column)
    is_met = np.array([bool(verdict) for verdict in verdicts], bool)[groups.codes]
    if condition.operator in ("=", "!="):
        return is_met if condition.operator == "=" else ~is_met
    pairs = enumerate(zip(groups.values, verdicts, strict=True))
    odd = [
        place for place, (cell, verdict) in pairs if verdict is None and not is_placeholder(cell)
    ]
    if odd:
        log.warning(
            "%s leaves out %s whose value cannot be compared, such as %s.",
            _named(condition),
            counted(int(groups.sizes()[odd].sum()), "document"),
            quoted(groups.values[odd[0]]),
        )
    return is_met


def _verdicts(condition: Condition, column: MetadataColumn) -> _Verdicts:
    value = condition.value
    cells = column.groups.values
    test = _TESTS[condition.operator]
    is_equality = test is operator.eq
    if _is_about_dates(condition, column):
        return _by_date(condition, column)
    has_numbers = any(map(is_number, cells))
    if is_number(value) and (column.are_all_numbers if is_equality else has_numbers):
        number = _number(value)
        return [test(_number(cell), number) if is_number(cell) else None for cell in cells]
    if is_equality:
        is_missing = value in missing_marks(column.as_written.values)
        if is_missing and (column.are_all_numbers or column.type is ColumnType.DATES):
            return [is_placeholder(cell) for cell in cells]
        key = "" if is_missing else _key(value)
        return [_key(cell) == key for cell in cells]
    if all(map(is_placeholder, cells)):
        return [None] * len(cells)
    raise InputError(f"{_named(condition)}: {_why_unordered(value, column, has_numbers)}")


def _why_unordered(value: str, column: MetadataColumn, has_numbers: bool) -> str:
    if column.type is ColumnType.DATES:
        if _MINUTES.search(value):
            return "times are compared by the hour. Give a full one, such as 2024-03-15 09:00."
        return f"{quoted(value)} is no date. Write one as 2024, 2024-03 or 2024-03-15."
    if has_numbers:
        return f"{quoted(value)} is no number."
    example = next(cell for cell in column.groups.values if not is_placeholder(cell))
    return (
        f"'{column.name}' has values such as {quoted(example)}, and only numbers and dates have an"
        " order. Use = or !=."
    )


def _is_about_dates(condition: Condition, column: MetadataColumn) -> bool:
    value = condition.value
    if not any(_period_named(value, order) for order in ORDERS):
        return False
    if not is_number(value):
        return column.may_be_dates()
    if column.type is not ColumnType.DATES:
        return False
    # Years are numbers too, but Unix times and 20240315 are not to be compared with 2024 as such.
    moments = (moment for each in column.dates.readings.values() for moment in each.values())
    return not column.are_all_numbers or any(moment.day for moment in moments)


def _by_date(condition: Condition, column: MetadataColumn) -> _Verdicts:
    """Several orders of day and month may suit the column, if they all keep the same rows."""
    remedy = "Write the dates as 2024-03-15."
    try:
        orders = column.dates.orders(None)
    except DateOrderError as error:
        raise InputError(f"{_named(condition)}: {error.cause} {remedy}") from None
    test = _TESTS[condition.operator]
    found = []
    for order in orders:
        if named := _period_named(condition.value, order):
            moments = column.dates.moments(order)
            verdict_of = {each: _verdict(each, test, *named) for each in set(moments.values())}
            cells = column.groups.values
            found.append([verdict_of[moments[c]] if c in moments else None for c in cells])
    if not found or any(each != found[0] for each in found):
        raise InputError(
            f"{_named(condition)}: the rows that it keeps depend on whether the day or the month"
            f" comes first, here or in '{column.name}'. {remedy}"
        )
    return found[0]


def _period_named(value: str, order: str) -> tuple[str, str] | None:
    """Return the length and the name of the period that a value stands for, if it is a date."""
    for period, pattern in _NAMED_PERIODS.items():
        if re.fullmatch(pattern, value):
            return period, value
    moment = readings_of(value).get(order)
    if moment is None or _MINUTES.search(value):
        return None
    shortest = next(each for each in ("hour", "day", "month", "year") if moment.within(each))
    return shortest, moment.within(shortest)


def _verdict(moment: Moment, test: _Test, period: str, name: str) -> bool | None:
    """Return whether a date passes the test against a period, or None if it cannot be told.

    A date that is too vague for the period can still lie wholly before or after it.
    """
    if own := moment.within(period):
        return test(own, name)
    time = start_of(name.replace("W53", "W52"))  # Not every year has that week.
    start = Moment(time.year, time.month, time.day)
    shortest = next(each for each in PERIODS if moment.within(each))
    own, other = moment.within(shortest), start.within(shortest)
    return None if own == other else test(own, other)


def _number(text: str) -> Decimal | float:
    """Return the number that is written. A float would take two ids of 19 digits for one."""
    return Decimal(text) if text.isdecimal() else float(text)


def _key(cell: str) -> str:
    return group_key(normalize("NFC", cell))


def _named(condition: Condition) -> str:
    return f"{option('where')} {quoted(str(condition))}"
