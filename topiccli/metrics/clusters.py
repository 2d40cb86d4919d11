"""Which documents are not independent of each other."""

from typing import NamedTuple

import numpy as np

from topiccli.model.model import Model


class Clusters(NamedTuple):
    name: str  # of the column; "" if none was asked for or called for
    codes: np.ndarray  # each document's cluster; -1 if it has no tokens, or no value


def clusters_of(model: Model, name: str | None = None) -> Clusters:
    """By a column; without one, passages by their source. `id` sets each document apart."""
    table = model.documents
    codes = np.where(table.tokens > 0, np.arange(len(table)), -1)
    if name is None and not {"source", "passage"} <= set(table.columns):
        return Clusters("", codes)
    if name is not None and name.strip().casefold() == "id":
        return Clusters("", codes)
    column = table.column("source" if name is None else name)
    is_blank = np.array([not value for value in column.values] + [False])[column.codes]
    alone = len(column.values) + codes if name is None else -1
    return Clusters(column.name, np.where(is_blank, alone, column.codes))


def renumbered(codes: np.ndarray) -> np.ndarray:
    return np.unique(codes, return_inverse=True)[1]
