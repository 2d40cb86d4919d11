"""From a score to a fit: the share of the model's own kind of text that scores no better.

That is a conformal p-value (Vovk, Gammerman and Shafer 2005). Short documents' scores vary more
than long ones', so each length has quantiles of its own.
"""

from typing import NamedTuple

import numpy as np

from topiccli.corpus import removals
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.kernels.randomness import key_of, random_bits
from topiccli.model.fit.words import token_scores

LEAST_FIT = 0.05
"""A document with a lower fit fits no topic."""
LENGTHS = np.array([*range(1, 9), 11, 16, 23, 32, 45, 64, 90, 128, 181, 256, 362, 512, 1024])
_STEPS = 200
_DIGITS = 4
_GUESSED_LENGTHS = 8  # Among longer texts, words drawn by chance vary far less than real ones.
_GUESSED_DOCUMENTS = 1000


class Scale(NamedTuple):
    quantiles: np.ndarray
    """A row for each of the first `LENGTHS`: the scores at 0, 0.5%, and so on up to 100%."""

    @classmethod
    def of(cls, scores_by_length: list[np.ndarray]) -> "Scale":
        """Return the scale on which a further score of the same kind is anywhere equally often."""
        rows = []
        for scores in scores_by_length:
            ranked = np.concatenate([[0], np.sort(scores), [scores.max()]])
            places = np.arange(_STEPS + 1) * (len(scores) + 1) / _STEPS
            below = np.minimum(places.astype(np.int64), len(scores))
            rows.append(ranked[below] + (places - below) * (ranked[below + 1] - ranked[below]))
        return cls(np.array(rows, np.float32))

    def fit(self, scores: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """Return the fit of documents of these lengths. It is 0 only where the score is."""
        lengths = LENGTHS[: len(self.quantiles)]
        nearest = np.searchsorted(np.sqrt(lengths[:-1] * lengths[1:]), tokens)
        scores = scores.astype(np.float32)
        fit = np.zeros(len(scores))
        for row in set(nearest.tolist()):
            chosen = (nearest == row) & (scores > 0)
            fit[chosen] = np.maximum(_ranks(self.quantiles[row], scores[chosen]), 10.0**-_DIGITS)
        return fit.round(_DIGITS)

    def pooled(self, other: "Scale", share: float) -> "Scale":
        """Return the scale of a mixture in which the text of `other` has this share."""
        rows = max(self.quantiles, other.quantiles, key=len).copy()
        weights = np.repeat([1 - share, share], _STEPS + 1)
        for row, pair in enumerate(zip(self.quantiles, other.quantiles, strict=False)):
            scores = np.concatenate(pair)
            order = np.argsort(scores, kind="stable")
            places = np.searchsorted(np.cumsum(weights[order]), np.arange(_STEPS + 1) + 0.5)
            rows[row] = scores[order[places]]
        return Scale(rows)


def _ranks(quantiles: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return where positive scores lie among the quantiles, from 0 to 1. A tie counts for them."""
    below = np.minimum(np.searchsorted(quantiles, scores, "right"), _STEPS) - 1
    gaps = quantiles[below + 1] - quantiles[below]
    within = np.where(gaps > 0, (scores - quantiles[below]) / np.maximum(gaps, 1e-9), 1)
    return np.clip((below + within.astype(np.float64)) / _STEPS, 0, 1)


def guessed_scale(vectorizer: Vectorizer) -> Scale:
    """Return a scale from word frequencies alone, for a model that was saved without one.

    It ranks a document among words drawn by chance, of which as many are unknown as would be if
    each training document were new. Real text does better than that, so it refuses fewer.
    """
    uses = vectorizer.term_frequencies
    is_rare = vectorizer.document_frequencies <= vectorizer.config.vocabulary.min_docs
    unknown = removals.unlisted_counts(vectorizer.files)[removals.TOO_RARE] + sum(
        removal.documents
        for removal in vectorizer.removed()
        if removal.reason in (removals.TOO_RARE, removals.TOO_COMMON, removals.TOO_MANY)
    )
    ends = np.cumsum(np.append(uses, unknown + 1))
    scores = np.append(np.where(is_rare, 0, token_scores(uses - 1.0)), 0)

    lengths = LENGTHS[:_GUESSED_LENGTHS]
    bits = random_bits(key_of(0, "guessed scale"), np.arange(lengths[-1] * _GUESSED_DOCUMENTS))
    drawn = np.searchsorted(ends, (bits % np.uint64(ends[-1])).astype(np.int64), "right")
    sums = scores[drawn].reshape(lengths[-1], _GUESSED_DOCUMENTS).cumsum(axis=0)
    return Scale.of([sums[length - 1] / length for length in lengths])
