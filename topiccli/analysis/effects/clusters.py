"""Which documents are not independent of each other. A cluster is the unit of an interval."""

from typing import NamedTuple

import numpy as np

from topiccli.metadata.groups import Grouping
from topiccli.model.model import Model

FEWEST_CLUSTERS = 3
"""A mean of fewer gets no interval. An effect, which has a coefficient more, needs one more."""
_MOST_POINTS = 60


class Clusters(NamedTuple):
    name: str  # of the column; "" if each document stands alone
    codes: np.ndarray  # each document's cluster; -1 if it has no tokens, or no value

    def size(self) -> int:
        return len(np.unique(self.codes[self.codes >= 0]))

    def in_each(self, groups: Grouping) -> np.ndarray:
        """Return how many clusters have documents in each group."""
        size = len(groups.values)
        used = (groups.codes >= 0) & (self.codes >= 0)
        cells = np.unique(self.codes[used] * size + groups.codes[used])
        return np.bincount(cells % max(size, 1), minlength=size)

    def most_points(self) -> int:
        """Return how many periods a chart can have, and still have intervals for most of them."""
        return min(_MOST_POINTS, self.size() // FEWEST_CLUSTERS)


def clusters_of(model: Model, name: str | None = None) -> Clusters:
    """Return the clusters that a column makes. The name `id` sets each document apart.

    Without a name, passages go with their source, and copies with their original.
    """
    table = model.documents
    codes = np.where(table.tokens > 0, np.arange(len(table)), -1)
    if name is not None:
        if name.strip().casefold() == "id":
            return Clusters("", codes)
        groups = table.column(name).groups.without_blank()
        return Clusters(groups.name, groups.codes)
    name = "original" if table.is_copy.any() else ""
    if {"source", "passage"} <= set(table.columns):
        name = "source"
        sources = table.column(name).as_written.without_blank().codes  # Ids have no spellings.
        is_whole = (sources < 0) & (codes >= 0)
        codes = np.where(is_whole, len(table) + 1 + codes, sources)
    of_originals = codes[table.originals]
    return Clusters(name, np.where((codes < 0) | (of_originals < 0), codes, of_originals))


def renumbered(codes: np.ndarray) -> np.ndarray:
    """Return the codes as 0, 1, 2 and so on, with no gap."""
    return np.unique(codes, return_inverse=True)[1]
