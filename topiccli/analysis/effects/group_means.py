"""The mean of the corrected θ in groups of documents, with its variance.

Groups make a design so plain that every step of `regression` has a closed form.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS, renumbered
from topiccli.analysis.effects.regression import Estimates, summing_matrix, variance_components
from topiccli.analysis.effects.shrinkage import corrected_blocks, possible_shares
from topiccli.model.model import Model
from topiccli.runtime.threads import row_slices


class Cells(NamedTuple):
    """A cell is the documents that one cluster has in one group."""

    of_document: np.ndarray  # -1 for a document in no group
    group: np.ndarray  # of each cell
    cluster: np.ndarray  # of each cell
    tokens: np.ndarray  # of each cell
    documents: np.ndarray  # of each group
    clusters: np.ndarray  # of each group

    @property
    def shape(self) -> tuple[int, int]:
        """The number of clusters, and of groups."""
        return int(self.cluster.max(initial=0)) + 1, len(self.documents)

    def by_group(self, values: np.ndarray) -> np.ndarray:
        """Return each group's sum of its cells' values."""
        return np.bincount(self.group, values, len(self.documents))

    def group_tokens(self) -> np.ndarray:
        """Return each group's tokens, or 1 if it has none, to divide by."""
        return np.maximum(self.by_group(self.tokens), 1)

    def weights(self) -> np.ndarray:
        """Return each cell's share of its group's tokens, which is also its leverage."""
        return self.tokens / self.group_tokens()[self.group]

    def rest(self) -> np.ndarray:
        """Return the share of its group's tokens that is not each cell's own."""
        return np.maximum(1 - self.weights(), 1e-9)


class GroupMeans(NamedTuple):
    """The groups' shares, and all that their variances are made of."""

    cells: Cells
    shares: np.ndarray  # groups x topics; NaN for a group with no documents
    correction_errors: np.ndarray  # groups x topics
    residuals: np.ndarray  # cells x topics, in tokens
    within: np.ndarray  # by topic, the variance of a document, times its tokens
    between: np.ndarray  # by topic, the variance of a cluster

    def estimates(self) -> Estimates:
        """Return groups x topics. A small group has no variance."""
        cells = self.cells
        tokens, weights, rest = cells.group_tokens(), cells.weights(), cells.rest()
        sandwich = np.zeros_like(self.shares)
        for rows in row_slices(len(weights), len(self.within)):
            squares = np.square(self.residuals[rows]) / rest[rows, None]
            sandwich += summing_matrix(cells.group[rows], len(tokens)) @ squares
        squared = cells.by_group(weights**2)
        pooled = np.outer(1 / tokens, self.within) + np.outer(squared, self.between)
        variance = np.maximum(sandwich / tokens[:, None] ** 2, pooled)
        variance += np.square(self.correction_errors)
        variance[cells.clusters < FEWEST_CLUSTERS] = np.nan

        leverage = weights**2 / rest
        spread = squared + cells.by_group(leverage) ** 2 - cells.by_group(leverage**2)
        degrees_of_freedom = np.maximum(1 / np.where(cells.clusters > 1, spread, 1), 1)
        return Estimates(self.shares, variance, degrees_of_freedom[:, None])


def cells_of(groups: np.ndarray, clusters: np.ndarray, tokens: np.ndarray, size: int) -> Cells:
    """Return the cells of `size` groups, given each document's group, cluster and tokens."""
    used = (groups >= 0) & (clusters >= 0)
    of_document = np.full(len(groups), -1)
    keys, of_document[used] = np.unique(clusters[used] * size + groups[used], return_inverse=True)
    return Cells(
        of_document,
        group=keys % size,
        cluster=renumbered(keys // size),
        tokens=np.bincount(of_document[used], tokens[used]),
        documents=np.bincount(groups[used], minlength=size),
        clusters=np.bincount(keys % size, minlength=size),
    )


def group_means(model: Model, cells: Cells) -> GroupMeans:
    """Return each topic's share of each group's tokens. Every view takes it from here."""
    tokens = cells.group_tokens()
    size, topics = len(tokens), len(model.topics)
    residuals = np.zeros((len(cells.group), topics), np.float32)
    means, errors = np.zeros((2, size, topics))
    squares = np.zeros(topics)
    for block in corrected_blocks(model, cells.of_document >= 0):
        lengths = model.documents.tokens[block.documents]
        own_cells = cells.of_document[block.documents]
        weighed = lengths[:, None] * block.theta
        distinct, places = np.unique(own_cells, return_inverse=True)
        residuals[distinct] += summing_matrix(places) @ weighed
        by_group = summing_matrix(cells.group[own_cells], size)
        means += by_group @ weighed
        errors += by_group @ (lengths[:, None] * block.error)
        squares += lengths @ np.square(block.theta)
    means /= tokens[:, None]
    errors /= tokens[:, None]
    for rows in row_slices(len(residuals), topics):
        residuals[rows] -= cells.tokens[rows, None] * means[cells.group[rows]]
    squares = np.maximum(squares - tokens @ np.square(means), 0)
    within, between = _variance_components(cells, residuals, squares)
    means[cells.documents == 0] = np.nan
    return GroupMeans(cells, possible_shares(means), errors, residuals, within, between)


def _variance_components(
    cells: Cells, residuals: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    summing = summing_matrix(cells.cluster, cells.shape[0])
    loads = cells.tokens / np.sqrt(cells.group_tokens()[cells.group])
    table = sparse.csr_array((loads, (cells.cluster, cells.group)), cells.shape)
    sizes, own_loads = summing @ cells.tokens, summing @ loads**2
    return variance_components(
        squares,
        totals=np.array([np.square(summing @ own).sum() for own in residuals.T]),
        free=(cells.documents - 1).clip(0).sum(),
        shared=sizes.sum() - own_loads.sum(),
        overlap=sizes @ (sizes - 2 * own_loads) + np.square((table.T @ table).data).sum(),
    )
