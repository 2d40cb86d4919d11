"""The Dirichlet evidence of a table of counts, and the priors that raise it.

log Δ(n + p) / Δ(p) has a term only where n is not 0, so both work on those cells. The updates are
the fixed points of Minka (2000), which never lower the evidence. Counts may be fractions.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topiccli.kernels.portable import digamma, gammaln

LOWEST_PRIOR, HIGHEST_PRIOR = 1e-6, 1e6


class RisingFactorials(NamedTuple):
    """Cells with prior p and count n, each standing for `repeats` equal ones."""

    prior: np.ndarray | float
    counts: np.ndarray
    repeats: np.ndarray | int = 1

    def evidence(self) -> float:
        """Return Σ log Γ(p + n) / Γ(p)."""
        terms = gammaln(self.prior + self.counts) - gammaln(self.prior)
        return float((terms * self.repeats).sum())

    def slopes(self) -> np.ndarray:
        """Return each term's derivative by p."""
        return (digamma(self.prior + self.counts) - digamma(self.prior)) * self.repeats


class DocumentTopicCounts(NamedTuple):
    """The non-zero n[d,k] of some documents, and their lengths. Equal ones may come as repeats."""

    topics: np.ndarray
    counts: np.ndarray
    repeats: np.ndarray | int
    lengths: np.ndarray
    length_repeats: np.ndarray | int

    def _factorials(self, alpha: np.ndarray) -> tuple[RisingFactorials, RisingFactorials]:
        cells = RisingFactorials(alpha[self.topics], self.counts, self.repeats)
        return cells, RisingFactorials(alpha.sum(), self.lengths, self.length_repeats)

    def evidence(self, alpha: np.ndarray) -> float:
        cells, rows = self._factorials(alpha)
        return cells.evidence() - rows.evidence()

    def slopes(self, alpha: np.ndarray) -> np.ndarray:
        """Return the fixed point's K numerators, then its denominator. They add over documents."""
        cells, rows = self._factorials(alpha)
        return np.append(np.bincount(self.topics, cells.slopes(), len(alpha)), rows.slopes().sum())


def improved_alpha(alpha: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Return α after one step of the fixed point, given `DocumentTopicCounts.slopes`."""
    numerators, denominator = slopes[:-1], slopes[-1]
    if denominator <= 0:
        return alpha
    return np.clip(alpha * numerators / denominator, LOWEST_PRIOR, HIGHEST_PRIOR)


class WordTopicCounts(NamedTuple):
    """Non-zero n[w,k]. A cell's prior is `scale` x `beta` + `extra`."""

    beta: np.ndarray | float
    extra: np.ndarray | float
    counts: np.ndarray
    repeats: np.ndarray | int = 1

    @classmethod
    def joined(cls, parts: Sequence["WordTopicCounts"]) -> "WordTopicCounts":
        """Return the cells of each part in turn."""
        full = [np.broadcast_arrays(*part) for part in parts]
        return cls(*(np.concatenate(field) for field in zip(*full, strict=True)))

    def factorials(self, scale: float) -> RisingFactorials:
        return RisingFactorials(scale * self.beta + self.extra, self.counts, self.repeats)

    def slope(self, scale: float) -> float:
        """Return the derivative of the evidence by the scale."""
        return float((self.factorials(scale).slopes() * self.beta).sum())


def nonzero_word_counts(
    counts: np.ndarray, beta: np.ndarray, prior_counts: np.ndarray | None, least: float = 0
) -> WordTopicCounts:
    """Return the cells above `least` of some words' rows of n[w,k].

    Equal whole counts that have one prior are merged into one cell with repeats.
    """
    cells = np.flatnonzero(counts.reshape(-1) > least)
    values = counts.reshape(-1)[cells]
    extra = 0.0 if prior_counts is None else prior_counts.reshape(-1)[cells].astype(np.float64)
    if beta.min() != beta.max():
        return WordTopicCounts(beta[cells // counts.shape[1]], extra, values.astype(np.float64))
    if prior_counts is None and values.dtype.kind in "iu":
        distinct, repeats = np.unique(values, return_counts=True)
        return WordTopicCounts(float(beta[0]), extra, distinct, repeats)
    return WordTopicCounts(float(beta[0]), extra, values.astype(np.float64))


def improved_scale(scale: float, cell_slope: float, topic_slope: float, beta: np.ndarray) -> float:
    """Return the scale of β after one step of the fixed point.

    `topic_slope` is that of the topics' totals, taken as cells whose beta is the sum over words.
    """
    if cell_slope <= 0 or topic_slope <= 0:
        return scale
    lowest, highest = LOWEST_PRIOR / beta.min(), HIGHEST_PRIOR / beta.max()
    return float(np.clip(scale * cell_slope / topic_slope, lowest, highest))
