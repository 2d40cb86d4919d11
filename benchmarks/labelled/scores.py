"""How well a topic for each document matches the labels, and the other runs."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import entr

LEFT_OUT = -1


class Scores(NamedTuple):
    nmi: float
    accuracy: float
    agreement: float


def scores(labels: np.ndarray, runs: Sequence[np.ndarray]) -> Scores:
    """Means over the runs, and over their pairs on the documents that none has `LEFT_OUT`."""
    seen = np.array(runs) != LEFT_OUT
    judged = [(labels[own], run[own]) for run, own in zip(runs, seen, strict=True)]
    pairs = combinations(np.array(runs)[:, seen.all(axis=0)], 2)
    return Scores(
        float(np.mean([nmi(*pair) for pair in judged])),
        float(np.mean([matched_share(*pair) for pair in judged])),
        float(np.mean([matched_share(*pair) for pair in pairs])),
    )


def nmi(first: np.ndarray, second: np.ndarray) -> float:
    """Mutual information, over the mean of the two entropies."""
    joint = _joint(first, second)
    apart = entr(joint.sum(axis=0)).sum() + entr(joint.sum(axis=1)).sum()
    return float(2 * (1 - entr(joint).sum() / apart)) if apart > 0 else 1.0


def matched_share(first: np.ndarray, second: np.ndarray) -> float:
    """The share of documents on which the two agree, under the best one-to-one matching."""
    joint = _joint(first, second)
    return float(joint[linear_sum_assignment(joint, maximize=True)].sum())


def _joint(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    rows, columns = (np.unique(each, return_inverse=True)[1] for each in (first, second))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    return counts / len(rows)
