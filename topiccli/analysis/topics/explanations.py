"""More about a new document than its θ: why, which words to expect, and what is like it.

Like θ, each answer depends on its document alone.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from topiccli.analysis.topics.ranking import TopK, best, largest, theta_blocks
from topiccli.corpus.counts import Counts
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.inferred import InferredBatch
from topiccli.model.model import Model
from topiccli.model.topics import Topics

MAIN_TOPICS = 3
_MAIN_SHARE = 0.1  # that a topic after the first needs to be explained
_REASON_WORDS = 5
_LEAST_TOKENS = 0.25  # that a word must give a topic to be a reason for it
_BLOCK_CELLS = 2**20


class Extras(NamedTuple):
    """What is asked for beside θ. A count of 0 asks for nothing."""

    top: int = 0
    explain: bool = False
    predict: int = 0
    similar: int = 0

    def within(self, model: Model) -> "Extras":
        """Return the same, asking for no more entries than the model has."""
        for name in ("top", "predict", "similar"):
            if getattr(self, name) < 0:
                raise InputError(f"{option(name)} cannot be negative.")
        return self._replace(
            top=min(self.top, len(model.topics)),
            predict=min(self.predict, len(model.topics.vocabulary)),
            similar=min(self.similar, len(model.documents)),
        )


class Explanations(NamedTuple):
    """The ranked lists of a batch, by the rows that have a known word. Unasked ones are empty."""

    reasons: dict[int, list[tuple[int, list[str]]]]  # (topic, words)
    predictions: dict[int, list[tuple[str, float]]]  # (word, probability)
    similar: dict[int, list[tuple[str, float]]]  # (id, similarity)


class BatchExplainer:
    """It keeps what is costly to set up from one batch to the next."""

    def __init__(self, model: Model, extras: Extras) -> None:
        self._model = model
        self._extras = extras
        self._explainer = Explainer(model.topics)

    def explain(self, inferred: InferredBatch) -> Explanations:
        found = Explanations(reasons={}, predictions={}, similar={})
        counts = inferred.batch.counts
        rows = np.flatnonzero(inferred.has_shares).tolist()
        if self._extras.explain:
            for row in rows:
                document = counts.rows(row, row + 1)
                found.reasons[row] = self._explainer.reasons(document, inferred.theta[row])
        if self._extras.predict and rows:
            words = self._explainer.predictions(inferred.theta[rows], self._extras.predict)
            found.predictions.update(zip(rows, words, strict=True))
        if self._extras.similar and rows:
            model = self._model
            nearest = neighbours(
                inferred.theta[rows], model.theta, model.has_shares, self._extras.similar
            )
            for row, own in zip(rows, nearest, strict=True):
                found.similar[row] = [(self._training_ids[at], score) for at, score in own]
        return found

    @cached_property
    def _training_ids(self) -> list[str]:
        return list(self._model.documents.ids())


class Explainer:
    def __init__(self, topics: Topics) -> None:
        self._topics = topics

    def reasons(self, document: Counts, theta: np.ndarray) -> list[tuple[int, list[str]]]:
        """Return the main topics, each with the words that give it most tokens, n(d,w) p(k|d,w)."""
        joint = self._topics.phi.take(document.words, axis=1) * theta[:, None].astype(np.float64)
        scale = document.counts / joint.sum(axis=0)
        spellings = [self._topics.vocabulary[word] for word in document.words.tolist()]
        found = []
        for topic in largest(theta, MAIN_TOPICS, _MAIN_SHARE):
            tokens = joint[topic] * scale
            words = best(np.where(tokens >= _LEAST_TOKENS, tokens, 0), _REASON_WORDS, spellings)
            found.append((topic, [spellings[word] for word in words]))
        return found

    def predictions(self, theta: np.ndarray, top: int) -> list[list[tuple[str, float]]]:
        """Return each row's likeliest words by p(w|d) = Σ_k θ[k] φ[k,w], ties by spelling."""
        words = self._topics.vocabulary
        return [
            [(words[self._alphabetical[place]], probability) for place, probability in row]
            for row in _best_products(theta, self._alphabetical_blocks(), top)
        ]

    def _alphabetical_blocks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield some places in alphabetical order at a time, with their words' columns of φ."""
        phi = self._topics.phi
        order = self._alphabetical
        step = max(1, _BLOCK_CELLS // len(phi))
        for start in range(0, len(order), step):
            places = np.arange(start, min(start + step, len(order)))
            yield places, phi.take(order[places], axis=1).T

    @cached_property
    def _alphabetical(self) -> np.ndarray:
        return np.argsort(np.array(self._topics.vocabulary, object), kind="stable")


def neighbours(
    theta: np.ndarray, training: np.ndarray, is_counted: np.ndarray, top: int
) -> list[list[tuple[int, float]]]:
    """Return each row's nearest rows of `training`, by Bhattacharyya's Σ_k √(θ[k] θ'[k])."""
    roots = ((numbers, np.sqrt(rows)) for numbers, rows in theta_blocks(training, is_counted))
    return [
        [(number, min(similarity, 1.0)) for number, similarity in row]
        for row in _best_products(np.sqrt(theta), roots, top)
    ]


def _best_products(
    rows: np.ndarray, blocks: Iterable[tuple[np.ndarray, np.ndarray]], top: int
) -> list[list[tuple[int, float]]]:
    """Return for each row the numbered vectors of `blocks` with the highest dot product with it.

    A matrix product's rounding changes with its shape and the CPU. Here every product is at most
    about 1 and every factor a multiple of 2^-26, so that doubles hold all sums exactly.
    """

    def rounded(values: np.ndarray) -> np.ndarray:
        return np.rint(values * np.float64(2**26)) / 2**26

    top_k = TopK(len(rows), top)
    left = rounded(rows)
    step = max(top, _BLOCK_CELLS // len(rows))
    for numbers, vectors in blocks:
        for start in range(0, len(numbers), step):
            span = slice(start, start + step)
            top_k.add(numbers[span], left @ rounded(vectors[span]).T)
    return top_k.ranked()
