"""Weighted least squares for many outcomes, with errors that allow for few and unequal clusters.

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

    def interval(
        self, least: np.ndarray | float, most: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the ends of the 95% interval, cut to what is possible."""
        margin = self.margin()
        return np.maximum(self.estimate - margin, least), np.minimum(self.estimate + margin, most)

    def within(self, least: np.ndarray | float, most: np.ndarray | float) -> "Estimates":
        return self._replace(estimate=np.clip(self.estimate, least, most))

    def rows(self, chosen: slice | np.ndarray) -> "Estimates":
        return Estimates(*(table[chosen] for table in self))

    def p_values(self) -> np.ndarray:
        ratio = np.abs(self.estimate) / np.sqrt(np.maximum(self.variance, 1e-16))
        return 2 * special.stdtr(self.degrees_of_freedom, -ratio)


def regress(
    q: np.ndarray,
    contrasts: np.ndarray,
    outcomes: np.ndarray,
    clusters: np.ndarray,
    roots: np.ndarray,
) -> Estimates:
    """Return the estimates of some `contrasts`: rows that weigh the coefficients of `q`'s columns.

    Those columns are orthonormal. The rows of `q` and of `outcomes` are already multiplied by
    `roots`, the square roots of their weights. Clusters are numbered 0, 1, 2 and so on.
    """
    documents, terms = q.shape
    size = outcomes.shape[1]
    rotated = sum(q[rows].T @ outcomes[rows] for rows in row_slices(documents, size))

    sandwich = np.zeros((len(contrasts), size))
    squares = np.zeros(size)  # of the residuals
    totals = np.zeros(size)  # the squares of the clusters' summed residuals
    adjusted = np.empty_like(q)
    for members in _batches(clusters, max(terms, len(contrasts)), size):
        own = q[members]
        adjusted[members] = _bias_reduced(own)
        weights = adjusted[members] @ contrasts.T
        residuals = outcomes[members] - own @ rotated
        squares += np.square(residuals).sum(axis=(0, 1))
        totals += np.square((roots[members, None] * residuals).sum(axis=1)).sum(axis=0)
        if members.shape[1] == 1:
            sandwich += np.square(weights[:, 0]).T @ np.square(residuals[:, 0])
        else:
            sandwich += np.square(weights.transpose(0, 2, 1) @ residuals).sum(axis=0)

    summing = summing_matrix(clusters)
    loads = (summing * roots).tocsr() @ q
    sizes = summing @ roots**2
    own_loads = np.square(loads).sum(axis=1)
    products = loads.T @ loads
    within, between = variance_components(
        squares,
        totals,
        free=documents - terms,
        shared=sizes.sum() - own_loads.sum(),
        overlap=sizes @ (sizes - 2 * own_loads) + np.square(products).sum(),
    )
    unit_variance = np.square(contrasts).sum(axis=1)  # under independent errors of variance 1
    pooled = np.outer(unit_variance, within)
    pooled += np.outer((contrasts @ products * contrasts).sum(axis=1), between)

    moments = [_satterthwaite(q, adjusted @ contrast, summing) for contrast in contrasts]
    expected, degrees_of_freedom = np.array(moments).T
    variance = np.maximum(sandwich, pooled)
    variance[expected < 0.999 * unit_variance] = np.nan
    return Estimates(contrasts @ rotated, variance, degrees_of_freedom[:, None])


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


def joint_q_values(p_values: np.ndarray) -> np.ndarray:
    """Return each topic's q-value that any of some tests x topics holds (Simes, 1986)."""
    return q_values(np.fmin.reduce(q_values(p_values.T), axis=1))


def protected_q_values(p_values: np.ndarray, of_column: np.ndarray) -> np.ndarray:
    """Return the q-values of tests x topics, each at least that of its column as a whole.

    Without that, a column of many groups would nearly always have a clear pair. `of_column` has
    the p-values of its best-attested group against each other one.
    """
    return np.maximum(q_values(p_values), np.nan_to_num(joint_q_values(of_column)))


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
