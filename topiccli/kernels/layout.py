"""The shape of the arrays that kernels take: rows of whole lanes, aligned to cache lines."""

import math

import numpy as np
from numpy.typing import DTypeLike

LANES = 16
_ALIGNMENT = 128


def width_of(topics: int) -> int:
    """Return the length of a row for so many topics: the next multiple of `LANES`."""
    return -(-topics // LANES) * LANES


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
    array = aligned_empty(shape, dtype)
    array.fill(0)
    return array


def padded(values: np.ndarray, width: int | None = None) -> np.ndarray:
    """Return an aligned float32 copy whose last axis, the topics, is filled up with zeros."""
    *rows, topics = values.shape
    result = aligned_zeros((*rows, width or width_of(topics)))
    result[..., :topics] = values
    return result


def frozen(array: np.ndarray) -> np.ndarray:
    """Return a read-only view. Mapped and writable arrays then share one compiled kernel."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view
