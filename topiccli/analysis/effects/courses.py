"""What a topic does over time, or along any number: it rises, falls, or turns on the way.

A course is told from a few points on a fitted curve. It is clear if the points differ, by the joint
test of all their pairs.
"""

from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.differences import Differences
from topiccli.analysis.effects.regression import joint_q_values, q_values
from topiccli.analysis.effects.verdicts import Verdict, is_clear, verdict_of

MOST_POINTS = 12
_LEAST_MOVE, _PLAIN_MOVE = 1 / 3, 1 / 2
"""As parts of the widest sure difference. A move between the two needs a test of its own."""
_MOVE_BELOW = 0.05  # the p-value of that test


class Shape(StrEnum):
    RISES = "rises"
    FALLS = "falls"
    HUMP = "rises, then falls"
    DIP = "falls, then rises"
    WAVES = "goes up and down"
    FLAT = "no clear change"
    UNKNOWN = "cannot tell"


class Course(NamedTuple):
    topic: int
    shape: Shape
    turns: list[int]  # the points where its moves start and end; none unless it is clear
    change: float  # the largest of those moves, with its sign; else that from end to end
    q_value: float

    @property
    def is_clear(self) -> bool:
        return bool(self.turns)


def courses_of(shares: np.ndarray, found: Differences) -> list[Course]:
    """Return each topic's course, the clear ones first, and then by size.

    `shares` is points x topics, and `found` has every pair of the points.
    """
    among_pairs = q_values(found.p_value.T)
    among_topics = joint_q_values(found.p_value)
    courses = [
        _course(topic, own, found, is_clear(among_pairs[topic]), float(among_topics[topic]))
        for topic, own in enumerate(shares.T)
    ]
    return sorted(courses, key=lambda course: (not course.is_clear, -abs(course.change)))


def _course(
    topic: int, shares: np.ndarray, found: Differences, is_sure: np.ndarray, q_value: float
) -> Course:
    p_values = found.p_value[:, topic]
    sizes = np.abs(shares[found.second] - shares[found.first])
    widest = sizes[is_sure].max(initial=0)
    if verdict_of(q_value) is not Verdict.CLEAR or not widest:
        shape = Shape.UNKNOWN if np.isnan(q_value) else Shape.FLAT
        return Course(topic, shape, [], float(shares[-1] - shares[0]), q_value)

    is_move = (sizes >= _LEAST_MOVE * widest) & (p_values < _MOVE_BELOW)
    is_move |= (sizes >= _PLAIN_MOVE * widest) & ~np.isnan(p_values)
    turns = _turns(shares, found.first[is_move].tolist(), found.second[is_move].tolist())
    moves = [float(shares[end] - shares[start]) for start, end in pairwise(turns)]
    if len(moves) == 1:
        shape = Shape.RISES if moves[0] > 0 else Shape.FALLS
    elif len(moves) == 2:
        shape = Shape.HUMP if moves[0] > 0 else Shape.DIP
    else:
        shape = Shape.WAVES
    return Course(topic, shape, turns, max(moves, key=abs), q_value)


class _Path(NamedTuple):
    length: float
    points: list[int]


def _turns(shares: np.ndarray, starts: list[int], ends: list[int]) -> list[int]:
    """Return the longest path of these moves that goes up and down by turns.

    The moves are in the order of their starts.
    """
    longest: dict[tuple[int, bool], _Path] = {}  # by its last point, and whether it rose to it
    for start, end in zip(starts, ends, strict=True):
        rises = bool(shares[end] > shares[start])
        before = longest.get((start, not rises), _Path(0, [start]))
        path = _Path(before.length + abs(shares[end] - shares[start]), [*before.points, end])
        longest[end, rises] = max(path, longest.get((end, rises), path))
    return max(longest.values()).points
