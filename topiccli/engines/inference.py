"""θ for documents, with φ held fixed: folding in (Hofmann 1999)."""

from itertools import pairwise

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.em.e_step import by_document, even_start
from topiccli.kernels.expectation import Fit, document_fitter
from topiccli.kernels.layout import aligned_zeros, frozen, padded, width_of
from topiccli.runtime.threads import row_slices, thread_map

STEPS, TOLERANCE = 100, 1e-3
_PIECE_CELLS = 2**12


class Inference:
    """EM from an even start: r[k] ∝ φ[k,w] (n[k] + α[k]), and θ ∝ n + α. PLSA's α is 0."""

    def __init__(self, phi: np.ndarray, alpha: np.ndarray | None) -> None:
        self._topics, words = phi.shape
        self._width = width_of(self._topics)
        self._alpha = np.zeros(self._topics) if alpha is None else np.asarray(alpha)
        self._weights = aligned_zeros((words, self._width))
        for rows in row_slices(words, self._width):
            self._weights[rows, : self._topics] = phi[:, rows].T

    def theta(
        self, counts: Counts, threads: int = 1, priors: np.ndarray | None = None
    ) -> np.ndarray:
        """Documents x topics. A row depends on its document alone; no words give the prior mean.

        `priors` gives each document an α of its own.
        """
        fit_documents = document_fitter(self._width, False)
        theta = np.empty((counts.documents, self._topics), np.float32)

        def fit_piece(bounds: tuple[int, int]) -> None:
            piece = counts.rows(*bounds)
            alpha = self._alpha if priors is None else priors[slice(*bounds)]
            found = even_start(piece.lengths(), self._topics)
            fit = Fit(found, aligned_zeros(found.shape), np.empty(len(piece.words), np.float32))
            cells, weights = by_document(piece), frozen(self._weights)
            fit_documents(cells, weights, padded(alpha), fit, STEPS, TOLERANCE, 0, piece.documents)
            theta[slice(*bounds)] = normalized(found[:, : self._topics] + alpha)

        thread_map(fit_piece, pairwise(counts.bounds(_PIECE_CELLS, _PIECE_CELLS)), threads)
        return theta


def normalized(rows: np.ndarray) -> np.ndarray:
    """Rows that sum to 1; a row of zeros becomes uniform."""
    rows = np.where(rows.any(axis=1, keepdims=True), rows, np.float64(1))
    return rows / rows.sum(axis=1, keepdims=True)
