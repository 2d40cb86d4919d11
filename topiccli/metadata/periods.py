"""The periods that dates are grouped by, and their names, which sort as the periods do."""

import re
from datetime import date, datetime
from typing import NamedTuple

PERIODS = ("hour", "day", "week", "month", "quarter", "year", "decade")


class Moment(NamedTuple):
    """A date, as closely as it was given."""

    year: int
    month: int = 0
    day: int = 0
    hour: int | None = None

    def within(self, period: str) -> str:
        """The name of its period, or "" if it is not given so closely. Weeks are ISO 8601's."""
        year, month, day, hour = self
        match period:
            case "decade":
                return f"{year - year % 10:04}s"
            case "year":
                return f"{year:04}"
            case "quarter" if month:
                return f"{year:04}-Q{(month + 2) // 3}"
            case "month" if month:
                return f"{year:04}-{month:02}"
            case "week" if day:
                return "{:04}-W{:02}".format(*date(year, month, day).isocalendar())
            case "day" if day:
                return f"{year:04}-{month:02}-{day:02}"
            case "hour" if day and hour is not None:
                return f"{year:04}-{month:02}-{day:02} {hour:02}:00"
        return ""


def start_of(name: str) -> datetime:
    """When the period of this name begins."""
    year, *rest = map(int, re.findall(r"\d+", name))
    if "W" in name:
        return datetime.fromisocalendar(year, rest[0], 1)
    month, day, hour = ([3 * rest[0] - 2] if "Q" in name else rest)[:3] + [1, 1, 0][len(rest) :]
    return datetime(max(year, 1), month, day, hour)
