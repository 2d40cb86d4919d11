"""Ward's (1963) clustering of unit vectors, with the same result on every CPU."""

import numpy as np

from topiccli.kernels.clustering import add_products, join_nearest
from topiccli.runtime.threads import row_slices

_CACHED_CELLS = 2**20


def ward(products: np.ndarray, groups: int) -> np.ndarray:
    """Return the group of each unit vector, given their inner products, which it overwrites.

    `products` is a square float32 table. Groups are numbered in the order of their first members,
    and every group lies whole within one group of a cut into fewer.
    """
    size = len(products)
    costs = products  # The squared distances of unit vectors are 2 - 2 a·b.
    costs *= -2
    costs += 2
    joined_to = np.zeros(size, np.int64)
    join_nearest(costs, np.ones(size, np.float32), np.zeros(size, np.int64), joined_to)

    # Undo the costliest joins. Vector 0 joins no other, so it is always a root.
    join_costs = np.append(np.inf, costs.diagonal()[1:])
    roots = np.sort(np.argsort(-join_costs, kind="stable")[:groups])[:size]
    joined_to[roots] = roots
    while (joined_to != joined_to[joined_to]).any():
        joined_to = joined_to[joined_to]
    return np.searchsorted(roots, joined_to)


def sparse_products(
    offsets: np.ndarray, vectors: np.ndarray, values: np.ndarray, size: int, rows: int | None = None
) -> np.ndarray:
    """Return the inner products of `size` sparse vectors with all of them, or the first `rows`.

    Entries `offsets[c]` to `offsets[c + 1]` of `vectors` (int32) and `values` (float32) say which
    vectors have coordinate c, and with what value.
    """
    products = np.zeros((rows or size, size), np.float32)
    for band in row_slices(*products.shape, cells=_CACHED_CELLS):
        add_products(offsets, vectors, values, band.start, products[band])
    return products
