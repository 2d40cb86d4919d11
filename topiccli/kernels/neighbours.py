"""Nearest neighbours, and the steps that lay their graph out and cluster it.

A point is one row of lanes, so a layout has `LANES` dimensions.
"""

import numpy as np

from topiccli.kernels.compiling import kernel
from topiccli.kernels.draws import uniforms
from topiccli.kernels.lanes import larger, load, spread, store, total
from topiccli.kernels.layout import LANES
from topiccli.kernels.scalars import get, put

STRANGERS = 16
"""How many random points push a point away in one step."""
_SOFTENING = np.float32(0.1)
"""It is added to a squared distance, so that a close stranger's push stays finite."""


@kernel
def keep_nearest(
    cosines: np.ndarray,
    first: int,
    clusters: np.ndarray,
    bonuses: np.ndarray,
    scores: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """Fill `nearest` (int32) with the best others of the documents from `first` on, best first.

        score(a, b) = cosines[a - first, b] + bonuses[a] · the columns of `clusters` where a = b

    `cosines` is float32, some documents x all, and `clusters` is uint16, all x LANES. `scores`
    (float32) has the shape of `nearest`, and must start below any cosine. Ties go to the lower row.
    """
    rows, size = cosines.shape
    wanted = nearest.shape[1]
    for row in range(rows):
        own = load(clusters, (first + row) * LANES)
        bonus = get(bonuses, first + row)
        best = row * wanted
        worst = best + wanted - 1
        for other in range(size):
            score = get(cosines, row * size + other)
            if score + bonus * np.float32(LANES) <= get(scores, worst) or other == first + row:
                continue
            gaps = load(clusters, other * LANES) - own
            score += bonus * total(larger(spread(1) - gaps * gaps, spread(0)))
            if score <= get(scores, worst):
                continue
            place = worst
            while place > best and get(scores, place - 1) < score:
                put(scores, place, get(scores, place - 1))
                put(nearest, place, get(nearest, place - 1))
                place -= 1
            put(scores, place, score)
            put(nearest, place, other)


@kernel
def move_points(
    points: np.ndarray,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    repulsion: float,
    rate: float,
    key: int,
) -> None:
    """Move each point towards its neighbours, and away from a few random strangers.

        pull = Σ_j w[j] (y[j] - y) / (1 + d²)
        push = repulsion · Σ_j w[j] · the mean over strangers of (y - y[s]) / (0.1 + d²)(1 + d²)
        y += rate · (pull + push) / Σ_j w[j] / (1 + d²)

    The forces are those of LargeVis (Tang et al. 2016) and UMAP. The divisor makes a pull alone a
    step to the weighted mean of the neighbours. Point i has the edges from `offsets[i]` on.
    """
    size = len(points)
    one = np.float32(1)
    for point in range(size):
        here = load(points, point * LANES)
        pull = spread(0)
        stiffness = np.float32(1e-9)
        degree = np.float32(0)
        for edge in range(get(offsets, point), get(offsets, point + 1)):
            gap = load(points, get(neighbours, edge) * LANES) - here
            force = get(weights, edge) / (one + total(gap * gap))
            pull = pull + gap * spread(force)
            stiffness += force
            degree += get(weights, edge)

        start, step = uniforms(key + point)
        stranger = np.int64(start * np.float32(size - 1))
        stride = np.int64(step * np.float32(size - 1)) + 1
        push = spread(0)
        for _ in range(STRANGERS):
            stranger += stride
            stranger = stranger - size if stranger >= size else stranger
            gap = here - load(points, stranger * LANES)
            square = total(gap * gap)
            push = push + gap * spread(one / ((_SOFTENING + square) * (one + square)))

        push = push * spread(np.float32(repulsion) * degree / np.float32(STRANGERS))
        store(points, point * LANES, here + (pull + push) * spread(np.float32(rate) / stiffness))


@kernel
def join_nearer(
    points: np.ndarray, centres: np.ndarray, first: int, squares: np.ndarray, clusters: np.ndarray
) -> None:
    """Give each point to any of `centres`, numbered from `first`, that is nearer than its own.

    `squares` (float32) has each point's squared distance to the centre of its cluster.
    """
    for point in range(len(points)):
        here = load(points, point * LANES)
        least = get(squares, point)
        cluster = get(clusters, point)
        for centre in range(len(centres)):
            gap = load(centres, centre * LANES) - here
            square = total(gap * gap)
            if square < least:
                least = square
                cluster = first + centre
        put(squares, point, least)
        put(clusters, point, cluster)
