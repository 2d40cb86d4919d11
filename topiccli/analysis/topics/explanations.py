"""More about a new document than its theta: why, which words to expect, and what is like it.

Like theta, each answer depends on its document alone.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from topiccli.analysis.topics.ranking import TopK, best, largest, theta_blocks
from topiccli.corpus.counts import Counts
from topiccli.model.topics import Topics

MAIN_TOPICS = 3
_MAIN_SHARE, _REASONS, _LEAST_TOKENS = 0.1, 5, 0.25
_BLOCK_CELLS = 2**20


class Explainer:
    def __init__(self, topics: Topics) -> None:
        self._topics = topics

    def reasons(self, document: Counts, theta: np.ndarray) -> list[tuple[int, list[str]]]:
        """The main topics, each with the words that give it most tokens, n(d,w) p(k|d,w)."""
        joint = self._topics.phi.take(document.words, axis=1) * theta[:, None].astype(np.float64)
        scale = document.counts / joint.sum(axis=0)
        spellings = [self._topics.vocabulary[word] for word in document.words.tolist()]
        found = []
        for topic in largest(theta, MAIN_TOPICS, _MAIN_SHARE):
            tokens = joint[topic] * scale
            words = best(tokens * (tokens >= _LEAST_TOKENS), _REASONS, spellings)
            found.append((topic, [spellings[word] for word in words]))
        return found

    def predictions(self, theta: np.ndarray, top: int) -> list[list[tuple[str, float]]]:
        """Each row's likeliest words by p(w|d) = Σ_k θ[k] φ[k,w], ties by spelling."""
        phi, order = self._topics.phi, self._alphabetical
        step = max(1, _BLOCK_CELLS // len(phi))
        spans = (
            np.arange(start, min(start + step, len(order))) for start in range(0, len(order), step)
        )
        blocks = ((span, phi.take(order[span], axis=1).T) for span in spans)
        words = self._topics.vocabulary
        return [
            [(words[order[place]], probability) for place, probability in row]
            for row in _best_products(theta, blocks, top)
        ]

    @cached_property
    def _alphabetical(self) -> np.ndarray:
        return np.argsort(np.array(self._topics.vocabulary, object), kind="stable")


def neighbours(
    theta: np.ndarray, training: np.ndarray, tokens: np.ndarray, top: int
) -> list[list[tuple[int, float]]]:
    """Each row's nearest rows of `training` by Bhattacharyya's Σ_k √(θ[k] θ'[k]); 1 for equals."""
    roots = ((numbers, np.sqrt(rows)) for numbers, rows in theta_blocks(training, tokens))
    return [
        [(number, min(similarity, 1.0)) for number, similarity in row]
        for row in _best_products(np.sqrt(theta), roots, top)
    ]


def _best_products(
    rows: np.ndarray, blocks: Iterable[tuple[np.ndarray, np.ndarray]], top: int
) -> list[list[tuple[int, float]]]:
    """For each row, the numbered vectors of `blocks` that have the highest dot product with it.

    A matrix product's rounding changes with its shape and the CPU. Here every product is at most
    about 1 and every factor a multiple of 2^-26, so that doubles hold all sums exactly.
    """

    def rounded(values: np.ndarray) -> np.ndarray:
        return np.rint(values * np.float64(2**26)) / 2**26

    leaders, left = TopK(len(rows), top), rounded(rows)
    step = max(top, _BLOCK_CELLS // len(rows))
    for numbers, vectors in blocks:
        for start in range(0, len(numbers), step):
            span = slice(start, start + step)
            leaders.add(numbers[span], left @ rounded(vectors[span]).T)
    return leaders.ranked()
