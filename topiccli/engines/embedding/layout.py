"""One voter: it lays the graph of neighbours out in a few dimensions, and clusters the points.

In a layout, documents on one subject draw together however far the subject stretches among the
vectors, and gaps open between subjects. Clusters are far easier to find there.
"""

from collections.abc import Generator

import numpy as np

from topiccli.engines.embedding.graph import Graph
from topiccli.kernels import portable
from topiccli.kernels.layout import LANES, padded
from topiccli.kernels.neighbours import join_nearer, move_points
from topiccli.kernels.randomness import key_of, random_bits

EPOCHS = 80
REPULSION = 3.0
GATHERING = 0.25
"""Over this share of the epochs the repulsion grows from 0, so that whole subjects gather first."""
PIECES_A_TOPIC = 4
"""k-means cuts the layout into so many pieces a topic, which are then joined."""
LLOYD_STEPS = 6


def layout_voter(
    graph: Graph, vectors: np.ndarray, anchors: np.ndarray, topics: int, seed: int, run: int
) -> Generator[None, None, np.ndarray]:
    """Return a cluster below `topics` for each document. It yields after every epoch.

    `vectors` are centred. Documents with one of the `anchors` stay together, and no two of these
    groups join.
    """
    signs = random_bits(key_of(seed, f"layout {run}"), np.arange(LANES * vectors.shape[1])) >> 63
    points = padded(portable.products(vectors, signs.reshape(LANES, -1) * 2.0 - 1))
    for epoch in range(EPOCHS):
        repulsion = REPULSION * min(1, (epoch + 1) / (GATHERING * EPOCHS))
        rate = min(1.0, 2 * (1 - epoch / EPOCHS))
        key = key_of(seed, f"layout {run}", epoch + 1)
        move_points(points, graph.offsets, graph.neighbours, graph.weights, repulsion, rate, key)
        yield

    is_free = anchors < 0
    anchored, anchor_pieces = np.unique(anchors[~is_free], return_inverse=True)
    pieces = np.empty(len(points), np.int64)
    pieces[~is_free] = anchor_pieces
    free_pieces = k_means(points[is_free], PIECES_A_TOPIC * topics, key_of(seed, f"pieces {run}"))
    pieces[is_free] = len(anchored) + free_pieces
    sizes = np.bincount(pieces)
    groups = agglomerate(_means(points, pieces), sizes, topics, apart=len(anchored))
    return groups[pieces].astype(np.uint16)


def k_means(points: np.ndarray, most: int, key: int) -> np.ndarray:
    """Return each point's cluster, numbered with no gaps. It starts as k-means++ does."""
    clusters = np.zeros(len(points), np.int64)
    if not len(points):
        return clusters
    squares = np.full(len(points), 1e30, np.float32)
    for number, uniform in enumerate(random_bits(key, np.arange(most)) * 2.0**-64):
        running = np.cumsum(squares, dtype=np.float64)
        drawn = int(np.searchsorted(running, uniform * running[-1]))
        join_nearer(points, points[drawn : drawn + 1], number, squares, clusters)
    for _ in range(LLOYD_STEPS):
        centres = _means(points, _without_gaps(clusters)).astype(np.float32)
        squares.fill(np.inf)
        join_nearer(points, centres, 0, squares, clusters)
    return _without_gaps(clusters)


def agglomerate(centres: np.ndarray, sizes: np.ndarray, groups: int, apart: int = 0) -> np.ndarray:
    """Return the group of each cluster, after joining the cheapest pairs until `groups` are left.

        cost(a, b) = √(n[a] n[b] / (n[a] + n[b])) · |centre[a] - centre[b]|²

    Without the root it is Ward's (1963) cost, which would rather cut a large subject in two than
    leave a small one alone. The first `apart` clusters never join each other.
    """
    centres = centres.copy()
    sizes = sizes.astype(np.float64)
    group_of = np.arange(len(sizes))
    is_left = np.ones(len(sizes), bool)
    partners = np.zeros(len(sizes), np.int64)
    costs = np.zeros(len(sizes))

    def find_partner(cluster: int) -> None:
        weights = np.sqrt(sizes * sizes[cluster] / (sizes + sizes[cluster]))
        own = weights * np.square(centres - centres[cluster]).sum(axis=1)
        own[~is_left] = own[cluster] = np.inf
        if cluster < apart:
            own[:apart] = np.inf
        partners[cluster] = own.argmin()
        costs[cluster] = own.min()

    # A cluster that changes looks anew, so one end of the cheapest pair always knows the other.
    for cluster in range(len(sizes)):
        find_partner(cluster)
    for _ in range(len(sizes) - groups):
        cheapest = int(costs.argmin())
        kept, gone = sorted([cheapest, int(partners[cheapest])])
        sizes[kept] += sizes[gone]
        centres[kept] += (centres[gone] - centres[kept]) * (sizes[gone] / sizes[kept])
        group_of[group_of == gone] = kept
        is_left[gone] = False
        costs[gone] = np.inf
        is_stale = (partners == kept) | (partners == gone)
        is_stale[kept] = True
        for cluster in np.flatnonzero(is_stale & is_left).tolist():
            find_partner(cluster)
    return _without_gaps(group_of)


def _means(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    sums = np.stack([np.bincount(clusters, column) for column in points.T], axis=1)
    return sums / np.bincount(clusters)[:, None]


def _without_gaps(clusters: np.ndarray) -> np.ndarray:
    return (np.cumsum(np.bincount(clusters) > 0) - 1)[clusters]
