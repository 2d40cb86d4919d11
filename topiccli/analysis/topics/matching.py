"""How alike topics are, within a model or across two.

Pairs solve the assignment problem: Kuhn (1955), The Hungarian method for the assignment problem.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from topiccli.analysis.topics.top_words import top_words, word_probabilities
from topiccli.corpus.alignment import Alignment
from topiccli.model.topics import Topics

_BLOCK_CELLS = 2**22
_ALL_PAIRS = 500  # Up to so many topics, each is compared with every other.
_KEY_WORDS = 5  # Beyond, it is compared through so many of its top words,
_RIVALS = 8  # with so many of the topics in which each of them is likeliest.
_LEAST_EXCESS = np.float32(1e-12)  # No row is all zeros, which has no cosine.


class Match(NamedTuple):
    a: int
    b: int
    similarity: float


def similarities(a: Topics, b: Topics, alignment: Alignment | None = None) -> np.ndarray:
    """Return the Ka x Kb cosines of rows of φ. With no `alignment`, the two have one vocabulary."""
    left = _by_term(a.phi, alignment.first, alignment.terms) if alignment else a.phi
    right = _by_term(b.phi, alignment.second, alignment.terms) if alignment else b.phi
    products = np.zeros((len(a), len(b)))
    step = max(1, _BLOCK_CELLS // max(len(a), len(b)))
    for start in range(0, left.shape[1], step):
        words = slice(start, start + step)
        products += left[:, words].astype(float) @ right[:, words].astype(float).T
    return np.minimum(products / np.outer(_norms(left), _norms(right)), 1)


def distinctive_similarities(
    a: Topics, b: Topics, alignment: Alignment | None = None
) -> np.ndarray:
    """Return the `similarities` of what the topics have beyond their corpus's common words."""
    left, right = (replace(side, phi=np.array(list(_distinctive_rows(side)))) for side in (a, b))
    return similarities(left, right, alignment)


def likeness_by_number(a: Topics, b: Topics, alignment: Alignment) -> np.ndarray:
    """Return the diagonal of `distinctive_similarities`, with the same bytes on every CPU."""
    cosines = []
    for row_a, row_b in zip(_distinctive_rows(a), _distinctive_rows(b), strict=True):
        left = np.bincount(alignment.first, row_a, alignment.terms)
        right = np.bincount(alignment.second, row_b, alignment.terms)
        cosines.append((left * right).sum() / np.sqrt((left * left).sum() * (right * right).sum()))
    return np.minimum(cosines, 1)


def _distinctive_rows(topics: Topics) -> Iterator[np.ndarray]:
    """Yield by how much each topic makes each word likelier than the corpus does, if at all."""
    # A lone topic is its corpus, and nothing would be left of it.
    common = word_probabilities(topics).astype(np.float32) if len(topics) > 1 else 0
    return (np.maximum(row - common, _LEAST_EXCESS) for row in topics.phi)


def best_pairs(scores: np.ndarray) -> list[Match]:
    """Return the pairing of rows with columns, one to one, that has the highest total score."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(scores, maximize=True)
    return [Match(int(a), int(b), float(scores[a, b])) for a, b in zip(rows, columns, strict=True)]


def nearest_topics(topics: Topics, topic: int, top: int) -> list[Match]:
    """Return the other topics that are most like one, empty ones aside."""
    own = topics.phi[topic].astype(float)
    norms = _norms(topics.phi)
    cosines = np.array([row @ own for row in topics.phi]) / (norms * norms[topic])
    order = np.argsort(-cosines, kind="stable").tolist()
    others = [other for other in order if other != topic and not topics.is_empty(other)]
    return [Match(topic, other, min(float(cosines[other]), 1)) for other in others[:top]]


def closest_topics(topics: Topics) -> list[list[Match]]:
    """Return each topic's closest others, the best first and empty ones aside.

    Among very many topics, one is compared only with those that share its top words, so that time
    grows in step with K.
    """
    closest: list[list[Match]] = [[] for _ in range(len(topics))]
    for topic, others, cosines in _comparisons(topics):
        order = [at for at in np.argsort(-cosines, kind="stable") if others[at] != topic]
        closest[topic] = [Match(topic, int(others[at]), float(cosines[at])) for at in order]
    return closest


def _comparisons(topics: Topics) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Yield each topic that has tokens, the topics that it is compared with, and their cosines."""
    used = [topic for topic in range(len(topics)) if not topics.is_empty(topic)]
    if len(topics) <= _ALL_PAIRS:
        table = similarities(topics, topics)
        others = np.array(used, int)
        for topic in used:
            yield topic, others, table[topic, others]
        return
    norms = _norms(topics.phi)
    for topic, others in _rivals(topics, used):
        products = topics.phi[others] @ topics.phi[topic]
        yield topic, others, products / (norms[others] * norms[topic])


def _rivals(topics: Topics, used: list[int]) -> Iterator[tuple[int, np.ndarray]]:
    key_words = {topic: top_words(topics, topic, _KEY_WORDS) for topic in used}
    users = defaultdict[int, list[int]](list)
    for topic in used:
        for word in key_words[topic]:
            users[word].append(topic)
    leading = {
        word: np.array(own)[np.argsort(-topics.phi[own, word], kind="stable")[:_RIVALS]]
        for word, own in users.items()
    }
    for topic in used:
        rivals = {int(other) for word in key_words[topic] for other in leading[word]}
        yield topic, np.array(sorted(rivals), int)


def _by_term(phi: np.ndarray, terms: np.ndarray, size: int) -> np.ndarray:
    return np.array([np.bincount(terms, row, size) for row in phi], np.float32)


def _norms(phi: np.ndarray) -> np.ndarray:
    return np.array([np.linalg.norm(row.astype(float)) for row in phi])
