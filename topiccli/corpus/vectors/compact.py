"""A vector as it is kept: its direction, in a byte a dimension. A row of zeros is no vector.

Each step is exact or rounded once, so every machine gets the same bytes.
"""

import numpy as np

LARGEST = 127


def compact(vectors: np.ndarray) -> np.ndarray:
    """Return finite rows as int8, each scaled so that its largest entry is `LARGEST`."""
    rows = np.array(vectors, np.float64, order="C")
    largest = np.maximum(rows.max(axis=1, keepdims=True), -rows.min(axis=1, keepdims=True))
    rows /= np.where(largest > 0, largest, 1)
    rows *= LARGEST
    return np.rint(rows, out=rows).astype(np.int8)


def lengths_of(vectors: np.ndarray) -> np.ndarray:
    """Return the Euclidean length of each compact row."""
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.int64))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Return compact rows as float32 of length 1. Zeros stay zeros."""
    lengths = np.maximum(lengths_of(vectors), 1).astype(np.float32)
    return vectors / lengths[:, None]


def nearness_to_centre(vectors: np.ndarray) -> np.ndarray:
    """Return a multiple of each compact row's cosine to the sum of them all."""
    rows = vectors.astype(np.int64)
    return rows @ rows.sum(axis=0) / np.maximum(lengths_of(vectors), 1)
