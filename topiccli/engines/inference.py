"""θ for documents, with φ held fixed: folding in (Hofmann 1999)."""

import sys
from itertools import pairwise

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.kernels.layout import aligned_zeros, frozen, padded, width_of
from topiccli.kernels.uncompiled import fit_document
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
        self._is_cold = "numba" not in sys.modules

    def theta(
        self, counts: Counts, threads: int = 1, priors: np.ndarray | None = None
    ) -> np.ndarray:
        """Documents x topics. A row depends on its document alone; no words give the prior mean.

        `priors` gives each document an α of its own.
        """
        is_few = (
            counts.documents <= _FEW_DOCUMENTS and len(counts.words) * self._width <= _FEW_WEIGHTS
        )
        fit, self._is_cold = self._fit_few if is_few and self._is_cold else self._fit, False
        theta = np.empty((counts.documents, self._topics), np.float32)

        def fit_piece(bounds: tuple[int, int]) -> None:
            piece = counts.rows(*bounds)
            alpha = self._alpha if priors is None else priors[slice(*bounds)]
            found = even_start(piece.lengths(), self._topics)
            fit(piece, padded(alpha), found)
            theta[slice(*bounds)] = normalized(found[:, : self._topics] + alpha)

        thread_map(fit_piece, pairwise(counts.bounds(_PIECE_CELLS, _PIECE_CELLS)), threads)
        return theta

    def _fit(self, counts: Counts, alpha: np.ndarray, found: np.ndarray) -> None:
        from topiccli.engines.em.e_step import by_document
        from topiccli.kernels.expectation import Fit, document_fitter

        fit = Fit(found, aligned_zeros(found.shape), np.empty(len(counts.words), np.float32))
        tables = by_document(counts), frozen(self._weights), alpha, fit
        document_fitter(self._width, False)(*tables, STEPS, TOLERANCE, 0, counts.documents)

    def _fit_few(self, counts: Counts, alpha: np.ndarray, found: np.ndarray) -> None:
        for row, prior in enumerate(np.broadcast_to(alpha, found.shape)):
            own = counts.rows(row, row + 1)
            weights = self._weights[own.words]
            found[row] = fit_document(found[row], own.counts, weights, prior, STEPS, TOLERANCE)


def even_start(lengths: np.ndarray, topics: int) -> np.ndarray:
    return padded(np.broadcast_to(lengths[:, None] / topics, (len(lengths), topics)))


def normalized(rows: np.ndarray) -> np.ndarray:
    """Rows that sum to 1; a row of zeros becomes uniform."""
    rows = np.where(rows.any(axis=1, keepdims=True), rows, np.float64(1))
    return rows / rows.sum(axis=1, keepdims=True)
