"""Which documents are not independent of each other."""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.documents import DocumentTable
from topiccli.model.model import Model


class Clusters(NamedTuple):
    name: str  # of the column; "" if none was asked for or called for
    codes: np.ndarray  # each document's cluster; -1 if it has no tokens, or no value


def clusters_of(model: Model, name: str | None = None) -> Clusters:
    """By a column; without one, passages by their source, and copies with their original.

    `id` sets each document apart.
    """
    table = model.documents
    codes = np.where(table.tokens > 0, np.arange(len(table)), -1)
    if name is not None:
        return Clusters("", codes) if name.strip().casefold() == "id" else _by(table, name, -1)
    found = Clusters("original" * bool(table.is_copy.any()), codes)
    if {"source", "passage"} <= set(table.columns):
        found = _by(table, "source", len(table) + 1 + codes)
    shared = found.codes[table.originals]
    return found._replace(codes=np.where((codes < 0) | (shared < 0), found.codes, shared))


def _by(table: DocumentTable, name: str, of_blanks: np.ndarray | int) -> Clusters:
    column = table.column(name)
    is_blank = np.array([not value for value in column.values] + [False])[column.codes]
    return Clusters(column.name, np.where(is_blank, of_blanks, column.codes))


def renumbered(codes: np.ndarray) -> np.ndarray:
    return np.unique(codes, return_inverse=True)[1]
