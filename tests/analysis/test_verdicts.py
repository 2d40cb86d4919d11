import numpy as np
import pytest

from topiccli.analysis.effects import verdicts
from topiccli.analysis.effects.shares import CorrectedShares

NONE = np.nan


def shares(means, margins, q_value=0.01):
    """One topic in some groups."""
    means, margins = np.array(means)[:, None], np.array(margins)[:, None]
    sizes = np.full(len(means), 10)
    return CorrectedShares(
        sizes, sizes, means, means - margins, means + margins, np.array([q_value]), ""
    )


@pytest.mark.parametrize(
    ("margin", "q_value", "verdict"),
    [
        (0.05, 0.01, "clear"),
        (0.15, 0.01, "likely"),
        (0.05, 0.2, "may be chance"),
        (NONE, NONE, "cannot tell"),
    ],
)
def test_a_gap_is_judged_by_its_q_value_and_its_intervals(margin, q_value, verdict):
    (gap,) = verdicts.widest_gaps(shares([0.2, 0.4], [0.05, margin], q_value), np.arange(2))
    assert (gap.most, gap.least, gap.verdict) == (1, 0, verdict)


def test_a_group_without_an_interval_wins_no_gap_and_no_peak():
    found = shares([0.2, 0.9, 0.4], [0.05, NONE, 0.05])
    assert verdicts.gap_between(found, 0, np.arange(3)).most == 2
    assert verdicts.peaks(found).tolist() == [2]


@pytest.mark.parametrize(
    ("means", "shape"),
    [
        ([0.1, 0.2, 0.3], "rises"),
        ([0.3, 0.1], "falls"),
        ([0.1, 0.5, 0.2], "rises, then falls"),
        ([0.4, 0.1, 0.4], "falls, then rises"),
        ([0.2, 0.25, 0.22], "no clear trend"),
    ],
)
def test_a_course_is_told_from_intervals_that_do_not_overlap(means, shape):
    assert verdicts.course_of(shares(means, [0.04] * len(means)), 0).shape == shape
    assert verdicts.course_of(shares(means, [NONE] * len(means)), 0).shape == "cannot tell"


def test_the_separation_tells_every_pair_whose_intervals_lie_apart():
    random = np.random.default_rng(0)
    found = shares(random.integers(0, 20, 30), random.choice([1, 2, 4, NONE], 30))
    apart = verdicts.separation(found)
    assert np.array_equal(apart.clear_of > apart.rank.T, found.low > found.high.T)
