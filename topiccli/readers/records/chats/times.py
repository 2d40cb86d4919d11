"""The times of a chat's messages, which a phone spells by its language and region."""

import re
from datetime import date
from itertools import pairwise

_FIRST_YEAR = 2009  # of WhatsApp. Older apps put the year first, so their days need no reading.
DATE = re.compile(r"(\d{1,4})([-/.年]) ?(\d\d?)[-/.月] ?(\d{1,4})")
_TIME = re.compile(r"(\d\d?)(?:[:.]| ?h ?)(\d\d)")
_AFTERNOON = re.compile(
    r"(?i)\bp\.?\s?m\b|\dpm|下午|晚上|傍晚|中午|午後|오후|\bم\b|\bch\b|\bös\b|μ\.μ|nachm|abends|mittags"
    r"|afternoon|evening|tarde|noche|noite|शाम|दोपहर"
)
_MORNING = re.compile(
    r"(?i)\ba\.?\s?m\b|\dam|上午|凌晨|午前|오전|\bص\b|\bsa\b|öö|π\.μ|nachts|morning"
)


def iso_times(stamps: list[str]) -> list[str]:
    """Return the stamps as `2023-01-13 09:10`.

    The order of day and month is the one under which all are dates, and time least often runs
    backwards. If that leaves it open, the days stay as they are written.
    """
    written = [_as_written(stamp) for stamp in stamps]
    days = [day for day, _ in written]
    readings = [_read_in(order, days) for order in ("dmy", "mdy", "ymd")]
    possible = list(dict.fromkeys(filter(None, readings)))
    fewest = min(map(_steps_back, possible), default=0)
    best = [dates for dates in possible if _steps_back(dates) == fewest]
    if len(best) == 1:
        days = [each.isoformat() for each in best[0]]
    return [f"{day} {time}" for day, (_, time) in zip(days, written, strict=True)]


def _as_written(stamp: str) -> tuple[str, str]:
    """Return the day as it is written, and the time of day in 24 hours."""
    day = DATE.search(stamp)
    rest = stamp.replace(day[0], " ", 1) if day else stamp
    time = _TIME.search(rest)
    hour, minute = (int(time[1]), int(time[2])) if time else (0, 0)
    if hour < 12 and _AFTERNOON.search(rest) and not (hour == 11 and "中午" in rest):
        hour += 12
    elif hour == 12 and _MORNING.search(rest):
        hour = 0
    return day[0] if day else "", f"{hour % 24:02}:{minute:02}"


def _read_in(order: str, days: list[str]) -> tuple[date, ...]:
    """Return the days as read in an order such as `dmy`, or nothing if one is then no date."""
    try:
        date_of = {day: _date(day, order) for day in set(days)}
    except ValueError:
        return ()
    return tuple(map(date_of.__getitem__, days))


def _date(day: str, order: str) -> date:
    found = DATE.fullmatch(day)
    if found is None:
        raise ValueError(day)
    first, mark, second, third = found.groups()
    # Where dots are the custom, so is the day first. A short year comes first only before a dash.
    is_usual = {"dmy": True, "mdy": mark != ".", "ymd": len(first) == 4 or mark in "-年"}
    numbers = dict(zip(order, map(int, (first, second, third)), strict=True))
    year = numbers["y"] + 2000 if numbers["y"] < 100 else numbers["y"]
    if not is_usual[order] or year < _FIRST_YEAR:
        raise ValueError(day)
    return date(year, numbers["m"], numbers["d"])


def _steps_back(dates: tuple[date, ...]) -> int:
    return sum(later < earlier for earlier, later in pairwise(dates))
