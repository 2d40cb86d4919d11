"""Rows of unequal length, kept end to end in one array."""

import numpy as np


def offsets_of(sizes: np.ndarray) -> np.ndarray:
    """Return where each row starts, and then where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, dtype=np.int64, out=offsets[1:])
    return offsets
