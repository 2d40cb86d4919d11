"""What "clear" means. Tables, figures and the report only show these verdicts.

A difference is clear if its q-value is below 0.05. That allows for all the topics and all the
groups of its column, and is the same for two groups wherever it is asked for.
"""

import re
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.differences import Differences

CLEAR_BELOW = 0.05
"""The q-value below which a difference is not put down to chance."""
_CATCH_ALL = re.compile(r"(?i)others?|misc(?:\.|ellaneous)?|unknown|其[他它]|未知|")


class Verdict(StrEnum):
    """From the least sure to the surest."""

    UNKNOWN = "cannot tell"
    CHANCE = "could be chance"
    CLEAR = "clear"


class Gap(NamedTuple):
    """The two groups that are most surely apart in a topic."""

    topic: int
    most: int  # the group with the larger share
    least: int
    size: float
    q_value: float


def is_clear(q_value: np.ndarray) -> np.ndarray:
    return q_value < CLEAR_BELOW


def verdict_of(q_value: float) -> Verdict:
    if np.isnan(q_value):
        return Verdict.UNKNOWN
    return Verdict.CLEAR if q_value < CLEAR_BELOW else Verdict.CHANCE


def surest_gaps(found: Differences, names: list[str]) -> list[Gap]:
    """Return each topic's gap among the `telling_pairs`: the clear ones first, and then by size."""
    pairs = telling_pairs(found, names)
    gaps = [_gap(found, pairs, topic) for topic in range(found.estimate.shape[1])]
    return sorted(gaps, key=lambda gap: (verdict_of(gap.q_value) != Verdict.CLEAR, -gap.size))


def telling_pairs(found: Differences, names: list[str]) -> np.ndarray:
    """Return the places of the pairs that a gap may be between.

    A group such as "Other" is a mix, and says little. It has a gap only if no two others can.
    """
    is_named = np.array([not _CATCH_ALL.fullmatch(name) for name in names])
    is_tested = ~np.isnan(found.p_value).any(axis=1)
    is_telling = is_tested & is_named[found.first] & is_named[found.second]
    return np.flatnonzero(is_telling if is_telling.any() else is_tested | ~is_tested.any())


def _gap(found: Differences, pairs: np.ndarray, topic: int) -> Gap:
    """Return the widest of the clear differences, or else the one with the least p-value."""
    sizes = np.abs(found.estimate[pairs, topic])
    doubts = np.nan_to_num(found.p_value[pairs, topic], nan=1)
    doubts[is_clear(found.q_value[pairs, topic])] = -1
    pair = pairs[np.lexsort((-sizes, doubts))[0]]
    difference = float(found.estimate[pair, topic])
    first, second = int(found.first[pair]), int(found.second[pair])
    most, least = (second, first) if difference >= 0 else (first, second)
    return Gap(topic, most, least, abs(difference), float(found.q_value[pair, topic]))
