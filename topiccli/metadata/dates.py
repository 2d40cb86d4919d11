"""Telling a column of dates from others, and reading it in one order of day and month."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.date_spellings import ORDERS, readings_of
from topiccli.metadata.periods import Moment

_SAMPLE = 1000
_USUAL_YEARS = range(1000, 2200)
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_SCIENTIFIC = re.compile(r"-?\d+(?:\.\d+)?(?:[eE]\+?\d\d?)?")
_TIME_COLUMN = re.compile(
    r"(?i:date|time|created|utc|epoch|published|posted|(?:\b|_)(?:at|ts)$)|At$"
)
_DATE_COLUMN = re.compile(
    r"(?i:(?<![a-z])(?:dat(?:e|um)|timestamp|created|published|posted|submitted|fecha)|日期)|[a-z]Date"
)
_SERIAL = re.compile(r"\d{5}(?:[.,]\d{1,20})?")
_SERIAL_DAYS = range(10_000, 73_051)  # from 1927 to 2099
_SERIAL_ZERO = datetime(1899, 12, 30)


class DateOrderError(InputError):
    """The dates do not tell their order of day and month. `cause` says so without the remedy."""

    def __init__(self, cause: str, orders: Sequence[str] = ("dmy", "mdy")) -> None:
        choices = " or ".join(option("date_order", order) for order in orders)
        super().__init__(f"{cause} Name their order with {choices}.")
        self.cause = cause


class Dates(NamedTuple):
    """The values of a column that are dates."""

    column: str
    readings: dict[str, dict[str, Moment]]  # by value, then by order of day, month and year

    def orders(self, asked: str | None) -> list[str]:
        """Return the order that was asked for, or else those that suit every date."""
        if asked:
            return [asked]
        if orders := [o for o in ORDERS if all(o in each for each in self.readings.values())]:
            return orders
        raise DateOrderError(
            f"The dates of '{self.column}' do not all put day and month in one order."
        )

    def moments(self, order: str) -> dict[str, Moment]:
        """Return each value that is a date in this order."""
        return {value: each[order] for value, each in self.readings.items() if order in each}

    def settled_order(self, asked: str | None, period: str = "day") -> str:
        """Return the order to read in. Several may suit, if they give the same periods."""
        orders = self.orders(asked)
        for value, each in self.readings.items() if len(orders) > 1 else ():
            moments = {each[order] for order in orders}
            if len(moments) > 1 and len({moment.within(period) for moment in moments}) > 1:
                raise DateOrderError(
                    f"The dates of '{self.column}' are ambiguous: in {value!r}, day and month"
                    " cannot be told apart.",
                    orders,
                )
        return orders[0]

    def periods(self, period: str, asked_order: str | None) -> dict[str, str]:
        """Return the period, such as `2024-03`, of each value that is given closely enough."""
        moments = self.moments(self.settled_order(asked_order, period))
        name_of = {moment: moment.within(period) for moment in set(moments.values())}
        return {value: name_of[moment] for value, moment in moments.items() if name_of[moment]}


def are_dates(values: Sequence[str], column: str, is_asked: bool = False) -> bool:
    """Return whether a column's distinct values are dates: most of an even sample must be.

    Some amounts and codes look like years. So unless the user asks for dates, plain numbers must
    all be dates of the years 1000 to 2199.
    """
    sample = values[:: len(values) // _SAMPLE + 1]
    readings = read_dates(sample, column, is_asked).readings
    if 2 * len(readings) <= len(sample):
        return False
    if is_asked or not all(map(_PLAIN_NUMBER.fullmatch, sample)):
        return True
    years = {moment.year for each in readings.values() for moment in each.values()}
    return len(readings) == len(sample) and all(year in _USUAL_YEARS for year in years)


def read_dates(values: Sequence[str], column: str, is_asked: bool = False) -> Dates:
    """Return those of the values that are dates.

    Ids and amounts look like Unix times and a spreadsheet's serial days, so numbers are read as
    such only if the user asks for dates, or if the column's name says so.
    """
    if is_asked or _TIME_COLUMN.search(column):
        times = _unix_times(values)
        if 2 * len(times) > len(values):
            return Dates(column, {value: dict.fromkeys(ORDERS, at) for value, at in times.items()})
    readings = {value: found for value in values if (found := readings_of(value))}
    if is_asked or _DATE_COLUMN.search(column):  # A column may have both kinds of cell.
        days = _serial_days(values)
        readings |= {value: dict.fromkeys(ORDERS, at) for value, at in days.items()}
    return Dates(column, readings)


def _serial_days(values: Sequence[str]) -> dict[str, Moment]:
    """Return the values that count days as a spreadsheet does, in which 44939 is 2023-01-13."""
    moments = {}
    for value in filter(_SERIAL.fullmatch, values):
        days = float(value.replace(",", "."))
        if int(days) in _SERIAL_DAYS:
            time = _SERIAL_ZERO + timedelta(seconds=round(days * 86_400))
            hour = None if value.isdecimal() else time.hour
            moments[value] = Moment(time.year, time.month, time.day, hour)
    return moments


def _unix_times(values: Sequence[str]) -> dict[str, Moment]:
    numbers = {v: float(v) for v in values if len(v) < 30 and _SCIENTIFIC.fullmatch(v)}
    largest = max(map(abs, numbers.values()), default=0)
    if largest < 1e8 or all(map(readings_of, numbers)):
        return {}
    # Seconds, or pandas' thousandths and less: the unit that puts the latest time before 2128.
    unit = next((unit for unit in (1, 1e3, 1e6, 1e9) if largest / unit < 5e9), 1e9)
    if unit == 1e6 and largest < 1e13 and not any(n % 86_400_000 for n in numbers.values()):
        unit = 1e3  # Midnights, of centuries ago
    moments = {}
    for value, number in numbers.items():
        if abs(number) / unit < 1e10:
            time = datetime(1970, 1, 1) + timedelta(hours=number // (3600 * unit))
            moments[value] = Moment(time.year, time.month, time.day, time.hour)
    return moments
