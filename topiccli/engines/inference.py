"""θ for documents, with φ held fixed: folding in (Hofmann 1999)."""

import sys
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.kernels.layout import aligned_zeros, frozen, padded, width_of
from topiccli.kernels.uncompiled import fit_document
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices, thread_map

STEPS, TOLERANCE = 100, 1e-3
_PIECE_CELLS = 2**12
_FEW_DOCUMENTS, _FEW_WEIGHTS = 10, 2**17
"""So small a job is done before the kernel would have loaded."""


class Inference:
    """EM from an even start: r[k] ∝ φ[k,w] (n[k] + α[k]), and θ ∝ n + α. PLSA's α is 0."""

    def __init__(self, phi: np.ndarray, alpha: np.ndarray | None) -> None:
        self._topics, words = phi.shape
        self._width = width_of(self._topics)
        self._alpha = np.zeros(self._topics) if alpha is None else np.asarray(alpha)
        self._weights = aligned_zeros((words, self._width))
        for rows in row_slices(words, self._width):
            self._weights[rows, : self._topics] = phi[:, rows].T
        self._may_skip_kernel = "numba" not in sys.modules

    def theta(
        self, counts: Counts, threads: int = 1, priors: np.ndarray | None = None
    ) -> np.ndarray:
        """Return θ, documents x topics. `priors` gives each document an α[d,k] of its own.

        A row depends on its document alone. One with no words gets the mean of its prior.
        """
        weights = len(counts.words) * self._width
        is_small = counts.documents <= _FEW_DOCUMENTS and weights <= _FEW_WEIGHTS
        fit = self._fit_in_numpy if is_small and self._may_skip_kernel else self._kernel(counts)
        self._may_skip_kernel = False  # A second call suggests many more, which repay the kernel.
        theta = np.empty((counts.documents, self._topics), np.float32)

        def fit_piece(bounds: tuple[int, int]) -> None:
            start, stop = bounds
            piece = counts.rows(start, stop)
            alpha = self._alpha if priors is None else priors[start:stop]
            totals = offsets_of(piece.counts)[piece.offsets]  # `lengths` is slow for one document.
            topic_counts = even_start(totals[1:] - totals[:-1], self._topics)
            fit(piece, padded(alpha), topic_counts)
            theta[start:stop] = normalized(topic_counts[:, : self._topics] + alpha)

        thread_map(fit_piece, pairwise(counts.bounds(_PIECE_CELLS, _PIECE_CELLS)), threads)
        return theta

    def _kernel(self, batch: Counts) -> Callable[[Counts, np.ndarray, np.ndarray], None]:
        """Return the compiled twin of `_fit_in_numpy`, for the pieces of this batch."""
        from topiccli.engines.em.e_step import by_document
        from topiccli.kernels.expectation import Fit, build_for, document_fitter

        fit_documents = document_fitter(build_for(self._width, len(batch.words)), False)

        def fit_in_kernel(counts: Counts, alpha: np.ndarray, topic_counts: np.ndarray) -> None:
            fit = Fit(
                topic_counts=topic_counts,
                weights=aligned_zeros(topic_counts.shape),
                ratios=np.empty(len(counts.words), np.float32),
            )
            cells, weights = by_document(counts), frozen(self._weights)
            fit_documents(cells, weights, alpha, fit, STEPS, TOLERANCE, 0, counts.documents)

        return fit_in_kernel

    def _fit_in_numpy(self, counts: Counts, alpha: np.ndarray, topic_counts: np.ndarray) -> None:
        for row, prior in enumerate(np.broadcast_to(alpha, topic_counts.shape)):
            document = counts.rows(row, row + 1)
            weights = self._weights[document.words]
            topic_counts[row] = fit_document(
                topic_counts[row], document.counts, weights, prior, STEPS, TOLERANCE
            )


def even_start(lengths: np.ndarray, topics: int) -> np.ndarray:
    """Return the n[d,k] of documents whose tokens are spread evenly over the topics."""
    topic_counts = aligned_zeros((len(lengths), width_of(topics)))
    topic_counts[:, :topics] = lengths[:, None] / topics
    return topic_counts


def normalized(rows: np.ndarray) -> np.ndarray:
    """Return the rows scaled to sum to 1. A row of zeros becomes uniform."""
    rows = np.where(rows.any(axis=1, keepdims=True), rows, np.float64(1))
    return rows / rows.sum(axis=1, keepdims=True)
