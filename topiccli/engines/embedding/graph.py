"""The graph that joins each document to those nearest in meaning."""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.vectors.compact import unit_rows
from topiccli.kernels.layout import LANES
from topiccli.kernels.neighbours import keep_nearest
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices, thread_map

NEIGHBOURS = 15
_GRID = 2**11
"""Unit vectors are rounded to whole multiples of 1 / this. Every partial sum of an inner product
is then exact in float32, so BLAS gives the same result in whatever order it adds."""
_BLOCK_CELLS = 2**22


class WordVotes(NamedTuple):
    """What the words say about which documents belong together."""

    clusters: np.ndarray  # uint16, documents x LANES: where each of so many mixtures put it
    weights: np.ndarray  # for each document, what the agreement of all of them adds to a cosine

    @classmethod
    def none(cls, documents: int) -> "WordVotes":
        return cls(np.zeros((documents, LANES), np.uint16), np.zeros(documents))


class Graph(NamedTuple):
    """Document d has the edges from `offsets[d]` to `offsets[d + 1]`. Each goes both ways."""

    offsets: np.ndarray
    neighbours: np.ndarray  # int32
    weights: np.ndarray  # float32


def nearest_neighbours(
    vectors: np.ndarray, votes: WordVotes, threads: int = 1, documents: int | None = None
) -> np.ndarray:
    """Return the rows nearest to each of the first `documents`, or to every one, the best first."""
    size = len(vectors)
    points = np.rint(unit_rows(vectors) * np.float32(_GRID)) / np.float32(_GRID)
    bonuses = (votes.weights / LANES).astype(np.float32)
    nearest = np.zeros((min(documents or size, size), min(NEIGHBOURS, size - 1)), np.int32)

    def search(rows: slice) -> None:
        scores = np.full(nearest[rows].shape, -np.inf, np.float32)
        cosines = points[rows] @ points.T
        keep_nearest(cosines, rows.start, votes.clusters, bonuses, scores, nearest[rows])

    if nearest.size:
        thread_map(search, row_slices(len(nearest), size, cells=_BLOCK_CELLS), threads)
    return nearest


def graph_of(nearest: np.ndarray) -> Graph:
    """Return the graph in which the r-th nearest neighbour has the weight 1/√r.

    Two documents that choose each other have a + b - ab, as in UMAP (McInnes et al. 2018).
    """
    size, wanted = nearest.shape
    choosers = np.repeat(np.arange(size), wanted)
    chosen = nearest.ravel().astype(np.int64)
    pairs = np.concatenate([choosers * size + chosen, chosen * size + choosers])
    pairs, edges = np.unique(pairs, return_inverse=True)
    weights = np.tile(1 / np.sqrt(np.arange(1, wanted + 1)), 2 * size)
    absent = np.ones(len(pairs))
    np.multiply.at(absent, edges, 1 - weights)
    heads, tails = np.divmod(pairs, size)
    offsets = offsets_of(np.bincount(heads, minlength=size))
    return Graph(offsets, tails.astype(np.int32), (1 - absent).astype(np.float32))
