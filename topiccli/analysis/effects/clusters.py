"""Which documents are not independent of each other. A cluster is the unit of an interval."""

from typing import NamedTuple

import numpy as np

from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn
from topiccli.metadata.groups import Grouping
from topiccli.model.model import Model

FEWEST_CLUSTERS = 3
"""A mean of fewer gets no interval. An effect, which has a coefficient more, needs one more."""
_MOST_POINTS = 60


class Clusters(NamedTuple):
    name: str  # of the column; "" if each document stands alone
    codes: np.ndarray  # each document's cluster; -1 if it has no tokens
    constant: str = ""  # the compared column that made them the unit, if they were not named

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

    Without a name, passages go with their source. Copies go with their original.
    """
    if name is None:
        return _sources(model)
    if name.strip().casefold() == "id":
        return _documents(model)
    column = model.documents.column(name)
    if not any(column.groups.values):
        raise InputError(f"'{column.name}' has no values to cluster by. Name another column.")
    return clusters_by(model, column)


def clusters_by(model: Model, column: MetadataColumn) -> Clusters:
    """Return a cluster for each value of a column. A source with no value is one by itself."""
    codes = _or_else(column.groups.without_blank().codes, _sources(model).codes)
    return _with_originals(model, Clusters(column.name, codes))


def _documents(model: Model) -> Clusters:
    tokens = model.documents.tokens
    return Clusters("", np.where(tokens > 0, np.arange(len(tokens)), -1))


def _sources(model: Model) -> Clusters:
    """Return the clusters that hold whatever is compared. The model keeps them, once read."""
    cached, table = vars(model), model.documents
    if "sources" not in cached:
        sources = _documents(model)._replace(name="original" if table.is_copy.any() else "")
        if {"source", "passage"} <= set(table.columns):
            ids = table.column("source").as_written.without_blank()  # Ids have no spellings.
            sources = Clusters("source", _or_else(ids.codes, sources.codes))
        cached["sources"] = _with_originals(model, sources)
    return cached["sources"]


def _or_else(codes: np.ndarray, finer: np.ndarray) -> np.ndarray:
    return np.where((codes < 0) & (finer >= 0), codes.max() + 1 + finer, codes)


def _with_originals(model: Model, clusters: Clusters) -> Clusters:
    codes = clusters.codes
    of_originals = codes[model.documents.originals]
    return clusters._replace(codes=np.where((codes < 0) | (of_originals < 0), codes, of_originals))


def renumbered(codes: np.ndarray) -> np.ndarray:
    """Return the codes as 0, 1, 2 and so on, with no gap."""
    return np.unique(codes, return_inverse=True)[1]
