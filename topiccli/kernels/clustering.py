"""Inner products of sparse vectors, and Ward's (1963) clustering of them."""

import numpy as np

from topiccli.kernels.compiling import kernel
from topiccli.kernels.scalars import get, put

_FAR = np.float32(np.inf)


@kernel
def add_products(
    offsets: np.ndarray,
    vectors: np.ndarray,
    values: np.ndarray,
    first_row: int,
    products: np.ndarray,
) -> None:
    """Add to some rows of the float32 table of products. Entries come coordinate by coordinate."""
    rows, size = products.shape
    for coordinate in range(len(offsets) - 1):
        first, stop = get(offsets, coordinate), get(offsets, coordinate + 1)
        for one in range(first, stop):
            row, value = get(vectors, one) - first_row, get(values, one)
            if 0 <= row < rows:
                for other in range(first, stop):
                    cell = row * size + get(vectors, other)
                    put(products, cell, get(products, cell) + value * get(values, other))


@kernel
def join_nearest(costs: np.ndarray, sizes: np.ndarray, chain: np.ndarray, into: np.ndarray) -> None:
    """Join clusters until one is left, along chains of nearest neighbours (Murtagh 1983).

    `costs` (float32) starts as the squared distances, and `sizes` (float32) as ones and `chain` as
    zeros. Afterwards cluster i has joined `into[i]`, a lower one, at the cost `costs[i, i]`.
    """
    size, length = len(costs), 0
    for _ in range((size - 1) * 3):  # Each join takes one step, and two more to have led there.
        length = max(length, 1)  # A new chain starts at `chain[0]`, which is 0.
        top, before = get(chain, length - 1), get(chain, max(length - 2, 0))
        nearest, least = before, get(costs, top * size + before) if length > 1 else _FAR
        for other in range(size):
            if get(costs, top * size + other) < least and other != top and get(sizes, other) > 0:
                nearest, least = other, get(costs, top * size + other)
        if nearest != before:
            put(chain, length, nearest)
            length += 1
        elif nearest != top:
            kept, gone = min(top, nearest), max(top, nearest)
            a, b = get(sizes, kept), get(sizes, gone)
            put(sizes, gone, 0)
            for other in range(size):
                c = get(sizes, other)
                if c > 0 and other != kept:
                    cost = (a + c) * get(costs, kept * size + other) - c * least
                    cost = (cost + (b + c) * get(costs, gone * size + other)) / (a + b + c)
                    put(costs, kept * size + other, max(cost, least))
                    put(costs, other * size + kept, max(cost, least))
            put(sizes, kept, a + b)
            put(into, gone, kept)
            put(costs, gone * size + gone, least)
            length -= 2
