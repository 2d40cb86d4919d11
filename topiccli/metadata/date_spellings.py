"""Reading one date in its usual spellings, to the hour."""

import re
import unicodedata
from datetime import date
from functools import lru_cache

from topiccli.metadata.periods import Moment

ORDERS = ("dmy", "mdy", "ymd")

_MONTHS = "january february march april may june july august september october november december"
_MONTH_OF = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in range(3, len(name) + 1)
}
_TIME = re.compile(
    r"(?:(?<=\d)t)?([上下]午)?\s*(\d{1,2}):\d\d(?::\d\d(?:[.,]\d+)?)?\s*([ap]\.?m\.?)?"
    r"\s*(?:(?:gmt|utc)? ?[+−-]\d\d?:?\d*(?: \([^()]*\))?)?"  # a zone, with any name
)
_WEEKDAY_OR_ZONE = re.compile(
    r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|z|utc|[a-z]{1,3}[sdme]t(?<!sept)|of|at)\b"
)
_YEAR_FIRST = re.compile(
    r"(\d{4})(?:\.0+|\s*[-/.年]\s*(\d\d?)(?:\s*[-/.月]\s*(\d\d?)[日号]?|月)?|年)?"
)
_COMPACT = re.compile(r"((?:1[5-9]|20)\d\d)(\d\d)(\d\d)(?:t?(\d\d)\d{4}z?)?")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")


def readings_of(value: str) -> dict[str, Moment]:
    """Return what a value means under each order of day, month and year that makes it a date."""
    if len(value) > 100:
        return {}
    text = unicodedata.normalize("NFKC", value).lower()
    return _readings_at(_TIME.sub(" ", text), _hour(text))


@lru_cache(maxsize=2**14)  # Timestamps share their hours, and so the work and the result.
def _readings_at(day_text: str, hour: int | None) -> dict[str, Moment]:
    days = _days(_WEEKDAY_OR_ZONE.sub("", day_text).strip(" ,()"))
    return {order: day._replace(hour=hour) for order, day in days.items()}


def _hour(text: str) -> int | None:
    """Return the hour as it is written, whatever its zone."""
    if found := _TIME.search(text):
        hour, half = int(found[2]), found[1] or found[3]
        if half and hour <= 12:
            hour = hour % 12 + (12 if half[0] in "p下" else 0)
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
        reading = _checked(found[1], found[2], found[3])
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
    """Return the date if the calendar has it. Two-digit years are 1969 to 2068, as in POSIX."""
    number = int(year) if len(year) == 4 else (int(year) - 69) % 100 + 1969
    try:
        date(number, int(month or 1), int(day or 1))
    except (ValueError, OverflowError):
        return None
    return Moment(number, int(month or 0), int(day or 0))
