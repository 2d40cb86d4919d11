"""Each topic's share in groups of documents, with intervals by the method of `effects`.

Groups make a design so plain that every step of `regression` has a closed form.
"""

from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.regression import Estimates, components, q_values, sums_by
from topiccli.analysis.effects.shrinkage import corrected_blocks
from topiccli.analysis.effects.units import clusters_of, renumbered
from topiccli.model.model import Model
from topiccli.runtime.threads import row_slices

FEWEST_CLUSTERS = 3


class GroupShares(NamedTuple):
    documents: np.ndarray  # in each group
    clusters: np.ndarray
    shares: np.ndarray  # groups x topics; NaN for a group with no documents
    low: np.ndarray  # of the 95% interval; NaN for a group of too few clusters
    high: np.ndarray
    q_values: np.ndarray  # by topic, that some group differs from the others; or NaN
    clustered_by: str


def group_shares(
    model: Model, codes: np.ndarray, size: int, cluster: str | None = None, by_tokens: bool = False
) -> GroupShares:
    """`codes` gives each document's group, or -1. Documents weigh the same, or `by_tokens`."""
    name, clusters = clusters_of(model, cluster)
    used, topics = (codes >= 0) & (clusters >= 0), len(model.topics)
    if not used.any():
        nothing, none = np.full((size, topics), np.nan), np.zeros(size, int)
        return GroupShares(none, none, nothing, nothing, nothing, np.full(topics, np.nan), name)

    # A cell is the documents that one cluster has in one group.
    cells, cell_of = np.full(len(codes), -1), renumbered(clusters[used] * size + codes[used])
    cells[used] = cell_of
    group_of = np.zeros(cell_of.max() + 1, int)
    group_of[cell_of] = codes[used]
    weights = model.documents.tokens if by_tokens else np.ones(len(codes))
    sums = np.zeros((len(group_of), topics), np.float32)
    doubts, squares = np.zeros((size, topics)), np.zeros(topics)
    for numbers, corrected, error in corrected_blocks(model, used):
        weight = weights[numbers, None]
        met, places = np.unique(cells[numbers], return_inverse=True)
        sums[met] += sums_by(places) @ (weight * corrected)
        doubts += sums_by(codes[numbers], size) @ (weight * error)
        squares += weights[numbers] @ np.square(corrected)

    def by_group(values: np.ndarray) -> np.ndarray:
        return np.bincount(group_of, values, size)

    mass = np.bincount(cell_of, weights[used])
    total = np.maximum(by_group(mass), 1)
    part, pieces = mass / total[group_of], row_slices(len(mass), topics)
    means = sum(sums_by(group_of[some], size) @ sums[some] for some in pieces) / total[:, None]
    sandwich, totals = np.zeros((size, topics)), np.zeros(topics)
    for some in pieces:
        errors = np.square(sums[some] - mass[some, None] * means[group_of[some]])
        totals += errors.sum(axis=0)
        sandwich += sums_by(group_of[some], size) @ (errors / _rest(part[some, None]))

    # The moments of `components`, where a document's own variance falls with its weight.
    second, third = by_group(part**2), by_group(part**3)
    documents, counts = np.bincount(codes[used], minlength=size), by_group(np.ones(len(mass)))
    squares = np.maximum(squares - total @ np.square(means), 0)
    free, shared = (documents - 1).clip(0).sum(), (total * (1 - second))[counts > 0].sum()
    overlap = total**2 @ (second - 2 * third + second**2)
    within, between = components(squares, totals, free, shared, overlap)
    pooled = np.outer(1 / total, within) + np.outer(second, between)

    variance = np.maximum(sandwich / total[:, None] ** 2, pooled)
    variance += np.square(doubts / total[:, None])
    variance[counts < FEWEST_CLUSTERS] = np.nan
    tilt = part**2 / _rest(part)
    spread = np.where(counts > 1, second + by_group(tilt) ** 2 - by_group(tilt**2), 1)
    found = Estimates(means, variance, np.maximum(1 / spread, 1)[:, None])
    margin, q = found.margin(), _any_differs(found, total * (counts > 0))
    means[counts == 0] = np.nan
    shares, low, high = (np.clip(means + side * margin if side else means, 0, 1) for side in _SIDES)
    return GroupShares(documents, counts.astype(int), shares, low, high, q, name)


_SIDES = (0, -1, 1)


def _rest(part: np.ndarray) -> np.ndarray:
    return np.maximum(1 - part, 1e-9)


def _any_differs(found: Estimates, mass: np.ndarray) -> np.ndarray:
    """Each group with an interval against the mean of those, joined as by Simes (1986)."""
    tested = ~np.isnan(found.variance[:, 0])
    if tested.sum() < 2:
        return np.full(found.estimate.shape[1], np.nan)
    means, variance, freedom = (each[tested] for each in found)
    part = mass[tested] / mass[tested].sum()
    variance = (1 - 2 * part[:, None]) * variance + part**2 @ variance
    p_values = Estimates(means - part @ means, variance, freedom).p_values()
    return q_values(q_values(p_values.T).min(axis=1))
