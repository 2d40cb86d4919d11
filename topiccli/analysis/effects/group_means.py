"""The mean of the corrected θ in groups of documents, with its variance.

Groups make a design so plain that every step of `regression` has a closed form.
"""

from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS, renumbered
from topiccli.analysis.effects.regression import (
    Estimates,
    q_values,
    summing_matrix,
    variance_components,
)
from topiccli.analysis.effects.shrinkage import corrected_blocks
from topiccli.model.model import Model
from topiccli.runtime.threads import row_slices


class Cells(NamedTuple):
    """A cell is the documents that one cluster has in one group."""

    of_document: np.ndarray  # -1 for a document in no group
    group: np.ndarray  # of each cell
    tokens: np.ndarray  # of each cell
    documents: np.ndarray  # of each group
    clusters: np.ndarray  # of each group

    def by_group(self, values: np.ndarray) -> np.ndarray:
        """Return each group's sum of its cells' values."""
        return np.bincount(self.group, values, len(self.documents))


class _Sums(NamedTuple):
    """Of the corrected θ, with each document weighed by its tokens."""

    theta: np.ndarray  # cells x topics
    correction_errors: np.ndarray  # groups x topics
    squares: np.ndarray  # by topic


def cells_of(groups: np.ndarray, clusters: np.ndarray, tokens: np.ndarray, size: int) -> Cells:
    """Return the cells of `size` groups, given each document's group, cluster and tokens."""
    used = groups >= 0
    of_document = np.full(len(groups), -1)
    of_document[used] = renumbered(clusters[used] * size + groups[used])
    group = np.zeros(of_document.max() + 1, int)
    group[of_document[used]] = groups[used]
    return Cells(
        of_document,
        group,
        tokens=np.bincount(of_document[used], tokens[used]),
        documents=np.bincount(groups[used], minlength=size),
        clusters=np.bincount(group, minlength=size),
    )


def estimate_means(model: Model, cells: Cells) -> Estimates:
    """Return groups x topics. An empty group has no mean, and a small one no variance."""
    size, topics = len(cells.documents), len(model.topics)
    if not cells.documents.any():
        unknown = np.full((size, topics), np.nan)
        return Estimates(unknown, unknown, np.ones((size, 1)))
    sums = _sums(model, cells)
    tokens = np.maximum(cells.by_group(cells.tokens), 1)
    weights = cells.tokens / tokens[cells.group]  # of each cell within its group
    rest = np.maximum(1 - weights, 1e-9)

    means = np.zeros((size, topics))
    for rows in row_slices(len(weights), topics):
        means += summing_matrix(cells.group[rows], size) @ sums.theta[rows]
    means /= tokens[:, None]

    sandwich = np.zeros((size, topics))
    cell_squares = np.zeros(topics)
    for rows in row_slices(len(weights), topics):
        expected = cells.tokens[rows, None] * means[cells.group[rows]]
        squares = np.square(sums.theta[rows] - expected)
        cell_squares += squares.sum(axis=0)
        sandwich += summing_matrix(cells.group[rows], size) @ (squares / rest[rows, None])

    # The pooled variance, where a document's own variance falls with its tokens.
    squared, cubed = cells.by_group(weights**2), cells.by_group(weights**3)
    within, between = variance_components(
        squares=np.maximum(sums.squares - tokens @ np.square(means), 0),
        totals=cell_squares,
        free=(cells.documents - 1).clip(0).sum(),
        shared=(tokens * (1 - squared))[cells.clusters > 0].sum(),
        overlap=tokens**2 @ (squared - 2 * cubed + squared**2),
    )
    pooled = np.outer(1 / tokens, within) + np.outer(squared, between)

    variance = np.maximum(sandwich / tokens[:, None] ** 2, pooled)
    variance += np.square(sums.correction_errors / tokens[:, None])
    variance[cells.clusters < FEWEST_CLUSTERS] = np.nan
    means[cells.clusters == 0] = np.nan

    leverage = weights**2 / rest
    spread = squared + cells.by_group(leverage) ** 2 - cells.by_group(leverage**2)
    degrees_of_freedom = np.maximum(1 / np.where(cells.clusters > 1, spread, 1), 1)
    return Estimates(means, variance, degrees_of_freedom[:, None])


def _sums(model: Model, cells: Cells) -> _Sums:
    size, topics = len(cells.documents), len(model.topics)
    theta = np.zeros((len(cells.group), topics), np.float32)
    errors = np.zeros((size, topics))
    squares = np.zeros(topics)
    for block in corrected_blocks(model, cells.of_document >= 0):
        tokens = model.documents.tokens[block.documents]
        own_cells = cells.of_document[block.documents]
        distinct, places = np.unique(own_cells, return_inverse=True)
        theta[distinct] += summing_matrix(places) @ (tokens[:, None] * block.theta)
        errors += summing_matrix(cells.group[own_cells], size) @ (tokens[:, None] * block.error)
        squares += tokens @ np.square(block.theta)
    return _Sums(theta, errors, squares)


def any_group_differs(means: Estimates, tokens: np.ndarray) -> np.ndarray:
    """Return each topic's q-value, or NaN if fewer than two groups have an interval.

    Each such group is tested against the mean of them all, and the tests are joined as by
    Simes (1986).
    """
    is_tested = ~np.isnan(means.variance).any(axis=1)
    if is_tested.sum() < 2:
        return np.full(means.estimate.shape[1], np.nan)
    estimate, variance = means.estimate[is_tested], means.variance[is_tested]
    weights = tokens[is_tested] / tokens[is_tested].sum()
    differences = Estimates(
        estimate=estimate - weights @ estimate,
        variance=(1 - 2 * weights[:, None]) * variance + weights**2 @ variance,
        degrees_of_freedom=means.degrees_of_freedom[is_tested],
    )
    return q_values(q_values(differences.p_values().T).min(axis=1))
