"""Least squares for many outcomes at once, with errors that allow for few and unequal clusters.

The variance is the larger of two. One is the bias-reduced sandwich, CR2 (Bell and McCaffrey 2002),
which assumes nothing. The other pools all clusters in a random-effects model: the sandwich alone
is far too small where a rare topic happens to miss a small group.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from topiccli.runtime.threads import row_slices

_BLOCK_CELLS = 2**21
_WEIGHTY_CLUSTERS = 400
"""So many clusters count in the cross terms of the degrees of freedom; the others' are slight."""


class Estimates(NamedTuple):
    """Terms x outcomes."""

    estimate: np.ndarray
    variance: np.ndarray  # NaN where a term rests on a single cluster
    degrees_of_freedom: np.ndarray  # terms x 1

    def margin(self) -> np.ndarray:
        """Return half of the 95% interval."""
        return special.stdtrit(self.degrees_of_freedom, 0.975) * np.sqrt(self.variance)

    def p_values(self) -> np.ndarray:
        ratio = np.abs(self.estimate) / np.sqrt(np.maximum(self.variance, 1e-16))
        return 2 * special.stdtr(self.degrees_of_freedom, -ratio)


def regress(q: np.ndarray, r: np.ndarray, outcomes: np.ndarray, clusters: np.ndarray) -> Estimates:
    """Return the coefficients of the design `q @ r`, which has full rank.

    Each row's cluster is one of 0, 1, 2 and so on, with no gap.
    """
    documents, terms = q.shape
    size = outcomes.shape[1]
    inverse = np.linalg.inv(r).T
    rotated = sum(q[rows].T @ outcomes[rows] for rows in row_slices(documents, size))

    sandwich = np.zeros((terms, size))
    squares = np.zeros(size)  # of the residuals
    totals = np.zeros(size)  # the squares of the clusters' summed residuals
    adjusted = np.empty_like(q)
    for members in _batches(clusters, terms, size):
        own = q[members]
        adjusted[members] = weights = _bias_reduced(own) @ inverse
        residuals = outcomes[members] - own @ rotated
        squares += np.square(residuals).sum(axis=(0, 1))
        totals += np.square(residuals.sum(axis=1)).sum(axis=0)
        if members.shape[1] == 1:
            sandwich += np.square(weights[:, 0]).T @ np.square(residuals[:, 0])
        else:
            sandwich += np.square(weights.transpose(0, 2, 1) @ residuals).sum(axis=0)

    summing = summing_matrix(clusters)
    loads = summing @ q
    sizes = np.bincount(clusters)
    own_loads = np.square(loads).sum(axis=1)
    within, between = variance_components(
        squares,
        totals,
        free=documents - terms,
        shared=documents - own_loads.sum(),
        overlap=sizes @ (sizes - 2 * own_loads) + np.square(loads.T @ loads).sum(),
    )
    unit_variance = np.square(inverse).sum(axis=0)  # under independent errors of variance 1
    pooled = np.outer(unit_variance, within)
    pooled += np.outer(np.square(loads @ inverse).sum(axis=0), between)

    moments = [_satterthwaite(q, weights, summing) for weights in adjusted.T]
    expected, degrees_of_freedom = np.array(moments).T
    variance = np.maximum(sandwich, pooled)
    variance[expected < 0.999 * unit_variance] = np.nan
    return Estimates(inverse.T @ rotated, variance, degrees_of_freedom[:, None])


def variance_components(
    squares: np.ndarray, totals: np.ndarray, free: float, shared: float, overlap: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the variances w within clusters and b between them, by the method of moments.

    The squared residuals are expected to sum to `free` w + `shared` b, and the squares of the
    clusters' totals to `shared` w + `overlap` b.
    """
    determinant = free * overlap - shared**2
    between = np.zeros_like(squares)
    if determinant > 1e-6 * free * max(overlap, 1):
        between = np.clip((free * totals - shared * squares) / determinant, 0, squares / shared)
    return (squares - shared * between) / max(free, 1), between


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Return q-values along the last axis (Benjamini and Hochberg, 1995). NaN is no test."""
    order = np.argsort(p_values, axis=-1)
    tests = np.count_nonzero(~np.isnan(p_values), axis=-1, keepdims=True)
    scaled = np.take_along_axis(p_values, order, -1) * tests / (1 + np.arange(order.shape[-1]))
    found = np.empty_like(p_values)
    np.put_along_axis(found, order, np.fmin.accumulate(scaled[..., ::-1], -1)[..., ::-1], -1)
    return found


def summing_matrix(codes: np.ndarray, size: int | None = None) -> sparse.csr_array:
    """Return the matrix that adds up the rows of each code."""
    shape = int(codes.max()) + 1 if size is None else size, len(codes)
    return sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))), shape)


def _batches(clusters: np.ndarray, terms: int, outcomes: int) -> Iterator[np.ndarray]:
    """Yield the rows of some clusters of one size, as clusters x size."""
    sizes = np.bincount(clusters)[clusters]
    order = np.lexsort((clusters, sizes))
    distinct, starts = np.unique(sizes[order], return_index=True)
    for size, rows in zip(distinct.tolist(), np.split(order, starts[1:]), strict=True):
        cells = size * (terms + outcomes)
        if size > 1:
            cells += terms * outcomes
        step = size * max(1, _BLOCK_CELLS // cells)
        yield from (rows[at : at + step].reshape(-1, size) for at in range(0, len(rows), step))


def _bias_reduced(own: np.ndarray) -> np.ndarray:
    """Return (I - Q Q')^-½ Q for each cluster's rows Q, less what the cluster decides alone."""

    def factor(leverage: np.ndarray) -> np.ndarray:
        return (leverage < 1 - 1e-8) / np.sqrt(np.maximum(1 - leverage, 1e-8))

    if own.shape[1] == 1:
        return own * factor(np.square(own).sum(axis=2, keepdims=True))
    left, values, right = np.linalg.svd(own, full_matrices=False)
    return left * (values * factor(values**2))[:, None] @ right


def _satterthwaite(
    q: np.ndarray, weights: np.ndarray, summing: sparse.csr_array
) -> tuple[float, float]:
    """Return the sandwich's mean under independent unit errors, and its degrees of freedom."""
    loads = (summing * weights).tocsr() @ q
    lost = np.einsum("gp,gp->g", loads, loads)
    diagonal = summing @ weights**2 - lost
    most = np.argsort(-lost)[:_WEIGHTY_CLUSTERS]
    across = np.square(loads[most].T @ loads[most]).sum() - np.square(lost[most]).sum()
    spread = diagonal @ diagonal + across
    return diagonal.sum(), max(diagonal.sum() ** 2 / spread, 1) if spread > 0 else 1
