"""Folding in, in NumPy alone. For a few documents, loading numba takes longer than all the work.

Every sum has the order of `expectation.fit_documents`, so the two give the same bits.
"""

import numpy as np

from topiccli.kernels.layout import LANES

LOWEST_THETA = 1e-12
"""Keeps products clear of subnormal numbers, which are slow, and every topic within reach."""


def fit_document(
    topic_counts: np.ndarray,
    counts: np.ndarray,
    weights: np.ndarray,
    alpha: np.ndarray,
    steps: int,
    tolerance: float,
) -> np.ndarray:
    """Return one document's n[k], improved from the given. `weights` has its words' rows."""
    lowest, counts = np.full(LANES, LOWEST_THETA, np.float32), counts.astype(np.float32)
    for _ in range(steps if len(counts) else 0):
        own = topic_counts + alpha
        own = np.maximum(own * (np.float32(1) / _total(np.append(lowest, own))), lowest[0])
        ratios = counts / _total(own * weights)
        before = topic_counts
        topic_counts = own * (ratios[:, None] * weights).cumsum(axis=0)[-1]
        moved = float(_total(np.maximum(topic_counts - before, 0)))
        if moved <= tolerance * float(_total(topic_counts)):
            break
    return topic_counts


def _total(rows: np.ndarray) -> np.ndarray:
    """Sum along the last axis: lane by lane, and then folded in halves."""
    sums = rows.reshape(*rows.shape[:-1], -1, LANES).cumsum(axis=-2)[..., -1, :]
    for half in (8, 4, 2, 1):
        sums = sums[..., :half] + sums[..., half:]
    return sums[..., 0]
