"""How alike topics are, within a model or across two.

Pairs solve the assignment problem: Kuhn (1955), The Hungarian method for the assignment problem.
"""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.alignment import Alignment
from topiccli.model.topics import Topics

_BLOCK_CELLS = 2**22


class Match(NamedTuple):
    a: int
    b: int
    similarity: float


def similarities(a: Topics, b: Topics, alignment: Alignment | None = None) -> np.ndarray:
    """Ka x Kb cosines between rows of phi. With no `alignment`, the two have one vocabulary."""
    left, right = a.phi, b.phi
    if alignment:
        left, right = (
            np.array([np.bincount(terms, row, alignment.terms) for row in phi], np.float32)
            for phi, terms in ((left, alignment.first), (right, alignment.second))
        )
    products, step = np.zeros((len(a), len(b))), max(1, _BLOCK_CELLS // max(len(a), len(b)))
    for start in range(0, left.shape[1], step):
        some = slice(start, start + step)
        products += left[:, some].astype(float) @ right[:, some].astype(float).T
    return np.minimum(products / np.outer(_norms(left), _norms(right)), 1)


def best_pairs(scores: np.ndarray) -> list[Match]:
    from scipy.optimize import linear_sum_assignment

    pairs = zip(*linear_sum_assignment(scores, maximize=True), strict=True)
    return [Match(int(a), int(b), float(scores[a, b])) for a, b in pairs]


def nearest_topics(topics: Topics, topic: int, top: int) -> list[Match]:
    """The other topics that are most like one, empty ones aside."""
    own = topics.phi[topic].astype(float)
    norms = _norms(topics.phi)
    cosines = np.array([row @ own for row in topics.phi]) / (norms * norms[topic])
    order = np.argsort(-cosines, kind="stable").tolist()
    others = [other for other in order if other != topic and not topics.is_empty(other)]
    return [Match(topic, other, min(float(cosines[other]), 1)) for other in others[:top]]


def _norms(phi: np.ndarray) -> np.ndarray:
    return np.array([np.linalg.norm(row.astype(float)) for row in phi])
