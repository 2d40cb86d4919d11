"""The periods that dates are grouped by, and their names, which sort as the periods do."""

import re
from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

PERIODS = ("hour", "day", "week", "month", "quarter", "year", "decade")
_ENOUGH_POINTS = 10


class Moment(NamedTuple):
    """A date, as closely as it was given."""

    year: int
    month: int = 0
    day: int = 0
    hour: int | None = None

    def within(self, period: str) -> str:
        """Return the name of its period, or "" if it is too vague. Weeks are ISO 8601's."""
        year, month, day, hour = self.year, self.month, self.day, self.hour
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
                iso = date(year, month, day).isocalendar()
                return f"{iso.year:04}-W{iso.week:02}"
            case "day" if day:
                return f"{year:04}-{month:02}-{day:02}"
            case "hour" if day and hour is not None:
                return f"{year:04}-{month:02}-{day:02} {hour:02}:00"
        return ""


def fitting_period(moments: Collection[Moment], most_points: int | None = None) -> str:
    """Return the period to group dates by: the month within three calendar years, else the year.

    A chart has room for `most_points`. It goes on to longer periods while it has more than that,
    and to shorter ones while it has fewer than ten.
    """
    years = [moment.year for moment in moments]
    is_short = max(years, default=0) - min(years, default=0) < 3
    period = "month" if is_short and all(moment.month for moment in moments) else "year"
    if most_points is None:
        return period
    points = period_counts(moments)
    place = PERIODS.index(period)
    for longer in PERIODS[place + 1 :]:
        if points[period] > most_points and points[longer] >= 3:  # Two points draw no course.
            period = longer
    for shorter in reversed(PERIODS[:place]):
        has_room = points.get(shorter, 0) <= most_points or points[period] < 3
        if has_room and points[period] < min(_ENOUGH_POINTS, points.get(shorter, 0)):
            period = shorter
    return period


def period_counts(moments: Collection[Moment]) -> dict[str, int]:
    """Return how many periods of each length the dates fall in, shortest first.

    A length is left out if over a tenth of the dates are too vague for it.
    """
    counts = {}
    for period in PERIODS:
        names = [name for moment in moments if (name := moment.within(period))]
        if len(names) >= 0.9 * len(moments):
            counts[period] = len(set(names))
    return counts


def follows_on(names: Sequence[str]) -> list[bool]:
    """Return whether each of some periods, in order, comes with none missing just before it.

    The shortest step among them is the usual one, so a survey in every other year has no gaps.
    """
    steps = [later - earlier for earlier, later in pairwise(map(start_of, names))]
    longest = 1.5 * min(steps, default=timedelta(0))  # Months are not all as long.
    return [True, *(step <= longest for step in steps)]


def start_of(name: str) -> datetime:
    """Return the time at which the period of this name begins."""
    year, *parts = map(int, re.findall(r"\d+", name))
    if "W" in name:
        return datetime.fromisocalendar(year, parts[0], 1)
    if "Q" in name:
        return datetime(year, 3 * parts[0] - 2, 1)
    month, day, hour = parts[:3] + [1, 1, 0][len(parts) :]  # The defaults fill what is not named.
    return datetime(max(year, 1), month, day, hour)
