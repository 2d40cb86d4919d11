"""What "clear", "likely" and "rises" mean. Tables, figures and the report only show these.

An effect is clear by its q-value (`is_clear_effect`). Two groups are clearly apart, and a topic
rises, by intervals that do not overlap (`gap_between`, `course_of`).
"""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.shares import CorrectedShares

CLEAR_BELOW = 0.05
"""The q-value below which a difference is not put down to chance."""


class Difference(StrEnum):
    """From the least sure to the surest."""

    UNKNOWN = "cannot tell"
    CHANCE = "may be chance"
    LIKELY = "likely"
    CLEAR = "clear"


class Shape(StrEnum):
    HUMP = "rises, then falls"
    DIP = "falls, then rises"
    RISES = "rises"
    FALLS = "falls"
    FLAT = "no clear trend"
    UNKNOWN = "cannot tell"


class Gap(NamedTuple):
    """The two groups that are most surely apart in a topic."""

    topic: int
    most: int  # the group with the larger share
    least: int
    verdict: Difference
    margin: float  # between their intervals, or between their shares if they have none


class Course(NamedTuple):
    """A topic over time."""

    topic: int
    shape: Shape
    size: float  # the least change that the intervals allow; for no clear shape, the change

    @property
    def is_clear(self) -> bool:
        return self.shape not in (Shape.FLAT, Shape.UNKNOWN)


class Separation(NamedTuple):
    """Which groups are clearly apart, in space that grows with the groups and not their pairs.

    In a topic, group a is clearly above group b if `rank[b] < clear_of[a]`. Both are
    groups x topics.
    """

    rank: np.ndarray  # among the groups, by the upper ends of their intervals
    clear_of: np.ndarray  # how many groups' intervals lie wholly below its own


def is_clear_effect(q_value: np.ndarray) -> np.ndarray:
    return q_value < CLEAR_BELOW


def gap_between(found: CorrectedShares, topic: int, groups: np.ndarray) -> Gap:
    """Return the two `groups` whose intervals lie furthest apart, so that none wins by luck."""
    has_interval = ~np.isnan(found.low[:, topic])
    if has_interval[groups].sum() >= 2:
        groups = groups[has_interval[groups]]
    shares = found.shares[:, topic]
    low = np.where(has_interval, found.low[:, topic], shares)
    high = np.where(has_interval, found.high[:, topic], shares)
    most = int(groups[low[groups].argmax()])
    others = groups[groups != most]
    least = int(others[high[others].argmin()])
    if shares[most] < shares[least]:
        most, least = least, most
    q_value = found.q_values[topic]
    if np.isnan(q_value) or not (has_interval[most] and has_interval[least]):
        return Gap(topic, most, least, Difference.UNKNOWN, shares[most] - shares[least])
    margin = low[most] - high[least]
    if q_value >= CLEAR_BELOW:
        return Gap(topic, most, least, Difference.CHANCE, margin)
    return Gap(topic, most, least, Difference.CLEAR if margin > 0 else Difference.LIKELY, margin)


def widest_gaps(found: CorrectedShares, groups: np.ndarray) -> list[Gap]:
    """Return each topic's gap among two `groups` or more, the surest first."""
    gaps = [gap_between(found, topic, groups) for topic in range(found.shares.shape[1])]
    return sorted(gaps, key=lambda gap: (-list(Difference).index(gap.verdict), -gap.margin))


def separation(found: CorrectedShares) -> Separation:
    highs = np.nan_to_num(found.high, nan=np.inf)
    lows = np.nan_to_num(found.low, nan=-np.inf)
    pairs = zip(np.sort(highs, axis=0).T, lows.T, strict=True)
    return Separation(
        rank=highs.argsort(axis=0, kind="stable").argsort(axis=0),
        clear_of=np.array([np.searchsorted(ends, starts) for ends, starts in pairs]).T,
    )


def course_of(thirds: CorrectedShares, topic: int) -> Course:
    """Return a topic's course, told from its first, middle and last third of the periods."""
    shares, low, high = thirds.shares[:, topic], thirds.low[:, topic], thirds.high[:, topic]
    early, middle, late = 0, len(shares) // 2, -1
    change = abs(shares[late] - shares[early])
    if np.isnan(low).any():
        return Course(topic, Shape.UNKNOWN, change)
    sizes = {
        Shape.HUMP: low[middle] - max(high[early], high[late]),
        Shape.DIP: min(low[early], low[late]) - high[middle],
        Shape.RISES: low[late] - high[early],
        Shape.FALLS: low[early] - high[late],
    }
    shape = max(sizes, key=sizes.__getitem__)
    if sizes[shape] > 0:
        return Course(topic, shape, sizes[shape])
    return Course(topic, Shape.FLAT, change)


def courses(thirds: CorrectedShares) -> list[Course]:
    """Return every topic's course, the clearest first."""
    found = [course_of(thirds, topic) for topic in range(thirds.shares.shape[1])]
    return sorted(found, key=lambda course: (not course.is_clear, -course.size))


def peaks(periods: CorrectedShares) -> np.ndarray:
    """Return each topic's highest period: among those with an interval, if half of all have one."""
    has_interval = periods.has_interval()
    if has_interval.mean() < 0.5:
        return np.nanargmax(periods.shares, axis=0)
    return np.where(has_interval[:, None], periods.shares, -1).argmax(axis=0)
