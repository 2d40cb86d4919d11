"""Reading a column of dates in their usual spellings, to the year or month."""

import re
import unicodedata
from collections.abc import Collection
from datetime import date, timedelta

from topiccli.errors import InputError

PERIODS = ("year", "month")
ORDERS = ("dmy", "mdy", "ymd")
YearMonth = tuple[int, int]  # the month is 0 where only a year is given
Readings = dict[str, dict[str, YearMonth]]  # by value, then by order

_MONTHS = "january february march april may june july august september october november december"
_MONTH_OF = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in range(3, len(name) + 1)
}
_TIME = re.compile(
    r"(?:(?<=\d)t)?\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]m)?\s*(?:[+-]\d\d:?\d*)?"
)
_WEEKDAY_OR_ZONE = re.compile(
    r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|z|utc|[a-z]{1,3}[sdme]t(?<!sept)|of|at)\b"
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:\s*[-/.年]\s*(\d\d?)(?:\s*[-/.月]\s*(\d\d?)[日号]?|月)?|年)?")
_COMPACT = re.compile(r"((?:1[5-9]|20)\d\d)(\d\d)(\d\d)(?:t?\d{6}z?)?")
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
    """`2024` or `2024-03` for each distinct value that is a date; nothing unless most are.

    Without a period, dates that lie within three calendar years go by month, and others by year.
    """
    readings = _unix_times(values, period, column) or {
        value: found for value in values if (found := _readings(value))
    }
    if 2 * len(readings) <= len(values):
        return {}
    if period is None and len(readings) < len(values) and all(map(_NUMBER.fullmatch, values)):
        return {}  # Amounts or codes, of which some only look like years.
    orders = [order] if order else [o for o in ORDERS if all(o in r for r in readings.values())]
    if not orders:
        raise InputError(
            f"The dates of '{column}' do not all put day and month in one order."
            " Name the order to use with --date-order dmy or mdy."
        )
    dates = {value: found[orders[0]] for value, found in readings.items() if orders[0] in found}
    size = PERIODS.index(period or _fitting_period(dates.values())) + 1
    for value in dates:
        if len({readings[value][order][:size] for order in orders}) > 1:
            raise InputError(
                f"The dates of '{column}' are ambiguous: in {value!r}, day and month cannot be"
                f" told apart. Name their order with --date-order {' or '.join(orders)}."
            )
    return {
        value: f"{year:04}-{month:02}" if size == 2 else f"{year:04}"
        for value, (year, month) in dates.items()
        if month or size == 1
    }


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
    days = {v: n // (86_400 * unit) for v, n in numbers.items() if abs(n) / unit < 1e10}
    dates = {value: date(1970, 1, 1) + timedelta(day) for value, day in days.items()}
    return {value: dict.fromkeys(ORDERS, (d.year, d.month)) for value, d in dates.items()}


def _fitting_period(dates: Collection[YearMonth]) -> str:
    years = [year for year, _ in dates]
    is_short = max(years, default=0) - min(years, default=0) < 3
    return "month" if is_short and all(month for _, month in dates) else "year"


def _readings(value: str) -> dict[str, YearMonth]:
    """What a value means under each order of day, month and year that makes it a date."""
    if len(value) > 80:
        return {}
    text = unicodedata.normalize("NFKC", value).lower()
    text = _WEEKDAY_OR_ZONE.sub("", _TIME.sub(" ", text)).strip(" ,()")
    if found := _YEAR_LAST.fullmatch(text):
        first, mark, second, last = found.groups()
        options = {"dmy": _checked(last, second, first)}
        if mark != ".":  # Where dots are the custom, so is the day first.
            options["mdy"] = _checked(last, first, second)
        if mark == "-" and len(first) == len(last) == 2:
            options["ymd"] = _checked(first, second, last)
        return {order: reading for order, reading in options.items() if reading}
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        reading = _checked(*found.groups())
    elif found := _MONTH_YEAR.fullmatch(text):
        reading = _checked(found[2], found[1], None)
    else:
        reading = _with_month_name(text)
    return dict.fromkeys(ORDERS, reading) if reading else {}


def _with_month_name(text: str) -> YearMonth | None:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)", "", text))
    numbers = re.findall(r"\d+", text)
    if len(words) != 1 or words[0] not in _MONTH_OF or len(numbers) not in (1, 2):
        return None
    year, *day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    if len(year) != 4 and not (len(year) == 2 and day):  # `Mar 24` may give a day or a year.
        return None
    return _checked(year, str(_MONTH_OF[words[0]]), day[0] if day else None)


def _checked(year: str, month: str | None, day: str | None) -> YearMonth | None:
    """Two-digit years run from 1969 to 2068, as in POSIX."""
    number = int(year) if len(year) == 4 else (int(year) - 69) % 100 + 1969
    try:
        date(number, int(month or 1), int(day or 1))
    except (ValueError, OverflowError):
        return None
    return number, int(month or 0)
