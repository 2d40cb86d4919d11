"""How alike topics are, within a model or across two.

Pairs solve the assignment problem: Kuhn (1955), The Hungarian method for the assignment problem.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topiccli.model.topics import Topics

_BLOCK_CELLS = 2**22


class Match(NamedTuple):
    a: int
    b: int
    similarity: float


def similarities(a: Topics, a_keys: Sequence[str], b: Topics, b_keys: Sequence[str]) -> np.ndarray:
    """Ka x Kb cosines between rows of phi. A word that one side lacks has probability 0 there."""
    in_b = {key: column for column, key in enumerate(b_keys)}
    shared = np.array([(column, in_b[key]) for column, key in enumerate(a_keys) if key in in_b])
    products = np.zeros((len(a), len(b)))
    step = max(1, _BLOCK_CELLS // max(len(a), len(b)))
    for start in range(0, len(shared), step):
        left, right = shared[start : start + step].T
        products += a.phi.take(left, 1).astype(float) @ b.phi.take(right, 1).astype(float).T
    return np.minimum(products / np.outer(_norms(a), _norms(b)), 1)


def match_topics(a: Topics, a_keys: Sequence[str], b: Topics, b_keys: Sequence[str]) -> list[Match]:
    """The min(Ka, Kb) one-to-one pairs with the highest total cosine, in the order of `a`."""
    return best_pairs(similarities(a, a_keys, b, b_keys))


def best_pairs(scores: np.ndarray) -> list[Match]:
    from scipy.optimize import linear_sum_assignment

    pairs = zip(*linear_sum_assignment(scores, maximize=True), strict=True)
    return [Match(int(a), int(b), float(scores[a, b])) for a, b in pairs]


def nearest_topics(topics: Topics, topic: int, top: int) -> list[Match]:
    """The other topics that are most like one, empty ones aside."""
    own = topics.phi[topic].astype(float)
    norms = _norms(topics)
    cosines = np.array([row @ own for row in topics.phi]) / (norms * norms[topic])
    order = np.argsort(-cosines, kind="stable").tolist()
    others = [other for other in order if other != topic and not topics.is_empty(other)]
    return [Match(topic, other, min(float(cosines[other]), 1)) for other in others[:top]]


def _norms(topics: Topics) -> np.ndarray:
    return np.array([np.linalg.norm(row.astype(float)) for row in topics.phi])
