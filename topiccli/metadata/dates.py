"""Reading a column of dates in their usual spellings, to the hour."""

import re
import unicodedata
from collections.abc import Collection
from datetime import date, datetime, timedelta

from topiccli.errors import InputError
from topiccli.metadata.periods import PERIODS, Moment

ORDERS = ("dmy", "mdy", "ymd")
Readings = dict[str, dict[str, Moment]]  # by value, then by order

_MONTHS = "january february march april may june july august september october november december"
_MONTH_OF = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in range(3, len(name) + 1)
}
_TIME = re.compile(
    r"(?:(?<=\d)t)?([上下]午)?\s*(\d{1,2}):\d\d(?::\d\d(?:[.,]\d+)?)?\s*([ap]\.?m\.?)?"
    r"\s*(?:[+-]\d\d:?\d*)?"
)
_WEEKDAY_OR_ZONE = re.compile(
    r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|z|utc|[a-z]{1,3}[sdme]t(?<!sept)|of|at)\b"
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:\s*[-/.年]\s*(\d\d?)(?:\s*[-/.月]\s*(\d\d?)[日号]?|月)?|年)?")
_COMPACT = re.compile(r"((?:1[5-9]|20)\d\d)(\d\d)(\d\d)(?:t?(\d\d)\d{4}z?)?")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_SCIENTIFIC = re.compile(r"-?\d+(?:\.\d+)?(?:[eE]\+?\d\d?)?")
_TIME_COLUMN = re.compile(
    r"(?i:date|time|created|utc|epoch|published|posted|(?:\b|_)(?:at|ts)$)|At$"
)
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")


def periods_of(
    values: Collection[str], period: str | None, order: str | None, column: str
) -> dict[str, str]:
    """The period, such as `2024-03`, of each distinct value that is a date; none unless most are.

    Without a period, dates that lie within three calendar years go by month, and others by year.
    """
    if period not in (None, *PERIODS):
        raise InputError(f"The period cannot be {period!r}. Use one of {', '.join(PERIODS)}.")
    readings, orders = _read(values, period, order, column)
    dates = {value: found[orders[0]] for value, found in readings.items() if orders[0] in found}
    period = period or _fitting_period(dates.values())
    _check_unambiguous(readings, orders, period, column)
    return {value: name for value, moment in dates.items() if (name := moment.within(period))}


def moments_of(
    values: Collection[str], order: str | None, column: str
) -> tuple[dict[str, Moment], str]:
    """The same dates as closely as they are given, and the order that they were read in."""
    readings, orders = _read(values, None, order, column)
    _check_unambiguous(readings, orders, "day", column)
    return {v: found[orders[0]] for v, found in readings.items() if orders[0] in found}, orders[0]


def _read(
    values: Collection[str], period: str | None, order: str | None, column: str
) -> tuple[Readings, list[str]]:
    """Each date's readings, and the orders that suit them all."""
    readings = _unix_times(values, period, column) or {
        value: found for value in values if (found := _readings(value))
    }
    if 2 * len(readings) <= len(values):
        readings = {}
    if period is None and len(readings) < len(values) and all(map(_NUMBER.fullmatch, values)):
        readings = {}  # Amounts or codes, of which some only look like years.
    orders = [order] if order else [o for o in ORDERS if all(o in r for r in readings.values())]
    if not orders:
        raise InputError(
            f"The dates of '{column}' do not all put day and month in one order."
            " Name the order to use with --date-order dmy or mdy."
        )
    return readings, orders


def _check_unambiguous(readings: Readings, orders: list[str], period: str, column: str) -> None:
    for value, found in readings.items() if len(orders) > 1 else ():
        moments = {found[order] for order in orders}
        if len(moments) > 1 and len({moment.within(period) for moment in moments}) > 1:
            raise InputError(
                f"The dates of '{column}' are ambiguous: in {value!r}, day and month cannot be"
                f" told apart. Name their order with --date-order {' or '.join(orders)}."
            )


def _unix_times(values: Collection[str], period: str | None, column: str) -> Readings:
    """Ids and amounts look alike, so these are times only by request or by the column's name."""
    numbers = {v: float(v) for v in values if _SCIENTIFIC.fullmatch(v) and len(v) < 30}
    largest = max(map(abs, numbers.values()), default=0)
    is_meant = period or _TIME_COLUMN.search(column)
    if not is_meant or largest < 1e8 or all(map(_readings, numbers)):
        return {}
    # Seconds, or pandas' thousandths and less: the unit that puts the latest time before 2128.
    unit = next((unit for unit in (1, 1e3, 1e6, 1e9) if largest / unit < 5e9), 1e9)
    if (
        unit == 1e6
        and all(number % 86_400_000 == 0 for number in numbers.values())
        and largest < 1e13
    ):
        unit = 1e3  # Midnights, of centuries ago
    hours = {v: n // (3600 * unit) for v, n in numbers.items() if abs(n) / unit < 1e10}
    times = {value: datetime(1970, 1, 1) + timedelta(hours=hour) for value, hour in hours.items()}
    return {value: dict.fromkeys(ORDERS, Moment(*t.timetuple()[:4])) for value, t in times.items()}


def _fitting_period(dates: Collection[Moment]) -> str:
    years = [each.year for each in dates]
    is_short = max(years, default=0) - min(years, default=0) < 3
    return "month" if is_short and all(each.month for each in dates) else "year"


def _readings(value: str) -> dict[str, Moment]:
    """What a value means under each order of day, month and year that makes it a date."""
    if len(value) > 80:
        return {}
    text = unicodedata.normalize("NFKC", value).lower()
    hour = _hour(text)
    days = _days(_WEEKDAY_OR_ZONE.sub("", _TIME.sub(" ", text)).strip(" ,()"))
    return days if hour is None else {order: Moment(*day[:3], hour) for order, day in days.items()}


def _hour(text: str) -> int | None:
    """As it is written, whatever its zone."""
    if found := _TIME.search(text):
        hour, half = int(found[2]), found[1] or found[3]
        hour = hour % 12 + 12 * (half[0] in "p下") if half and hour <= 12 else hour
    elif (found := _COMPACT.fullmatch(text)) and found[4]:
        hour = int(found[4])
    else:
        return None
    return hour if hour < 24 else None


def _days(text: str) -> dict[str, Moment]:
    if found := _YEAR_LAST.fullmatch(text):
        first, mark, second, last = found.groups()
        options = {"dmy": _checked(last, second, first)}
        if mark != ".":  # Where dots are the custom, so is the day first.
            options["mdy"] = _checked(last, first, second)
        if mark == "-" and len(first) == len(last) == 2:
            options["ymd"] = _checked(first, second, last)
        return {order: reading for order, reading in options.items() if reading}
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        reading = _checked(*found.groups()[:3])
    elif found := _MONTH_YEAR.fullmatch(text):
        reading = _checked(found[2], found[1], None)
    else:
        reading = _with_month_name(text)
    return dict.fromkeys(ORDERS, reading) if reading else {}


def _with_month_name(text: str) -> Moment | None:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)", "", text))
    numbers = re.findall(r"\d+", text)
    if len(words) != 1 or words[0] not in _MONTH_OF or len(numbers) not in (1, 2):
        return None
    year, *day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    if len(year) != 4 and not (len(year) == 2 and day):  # `Mar 24` may give a day or a year.
        return None
    return _checked(year, str(_MONTH_OF[words[0]]), day[0] if day else None)


def _checked(year: str, month: str | None, day: str | None) -> Moment | None:
    """Two-digit years run from 1969 to 2068, as in POSIX."""
    number = int(year) if len(year) == 4 else (int(year) - 69) % 100 + 1969
    try:
        date(number, int(month or 1), int(day or 1))
    except (ValueError, OverflowError):
        return None
    return Moment(number, int(month or 0), int(day or 0))
