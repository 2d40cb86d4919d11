"""How alike topics are, within a model or across two.

Pairs solve the assignment problem: Kuhn (1955), The Hungarian method for the assignment problem.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from topiccli.analysis.topics.top_words import top_words
from topiccli.corpus.alignment import Alignment
from topiccli.model.topics import Topics

_BLOCK_CELLS = 2**22
_ALL_PAIRS, _KEY_WORDS, _RIVALS = 500, 5, 8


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


def closest_topics(topics: Topics) -> list[list[Match]]:
    """Each topic's closest others, best first, empty ones aside. Time grows in step with K.

    Among very many topics, one is compared only with those that its top words lead in.
    """
    live = np.array([topic for topic in range(len(topics)) if not topics.is_empty(topic)], int)
    closest: list[list[Match]] = [[] for _ in range(len(topics))]
    if len(topics) <= _ALL_PAIRS:
        table = similarities(topics, topics)
        found = ((topic, live, table[topic, live]) for topic in live.tolist())
    else:
        norms = _norms(topics.phi)
        found = (
            (topic, others, topics.phi[others] @ topics.phi[topic] / (norms[others] * norms[topic]))
            for topic, others in _candidates(topics, live.tolist())
        )
    for topic, others, cosines in found:
        order = [at for at in np.argsort(-cosines, kind="stable") if others[at] != topic]
        closest[topic] = [Match(topic, int(others[at]), float(cosines[at])) for at in order]
    return closest


def _candidates(topics: Topics, live: list[int]) -> Iterator[tuple[int, np.ndarray]]:
    words = {topic: top_words(topics, topic, _KEY_WORDS) for topic in live}
    users = defaultdict(list)
    for topic in live:
        for word in words[topic]:
            users[word].append((-topics.phi[topic, word], topic))
    leading = {word: [k for _, k in sorted(own)[:_RIVALS]] for word, own in users.items()}
    for topic in live:
        yield topic, np.array(sorted({k for word in words[topic] for k in leading[word]}), int)


def _norms(phi: np.ndarray) -> np.ndarray:
    return np.array([np.linalg.norm(row.astype(float)) for row in phi])
