"""Each topic's share of the tokens in groups of documents, with θ freed of its shrinkage.

Both functions take each document's group, or -1, and the number of groups.
"""

from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS, Clusters
from topiccli.analysis.effects.group_means import GroupMeans, cells_of, group_means
from topiccli.model.model import Model

_NEVER_THIN = 30  # clusters


class Shares(NamedTuple):
    means: GroupMeans
    low: np.ndarray  # groups x topics, of the 95% interval; NaN for a group of too few clusters
    high: np.ndarray
    clustered_by: str

    @property
    def shares(self) -> np.ndarray:
        return self.means.shares

    @property
    def documents(self) -> np.ndarray:
        """The number in each group."""
        return self.means.cells.documents

    def has_interval(self) -> np.ndarray:
        """Return whether each group has enough clusters for an interval."""
        return ~np.isnan(self.low).any(axis=1)

    def thin_below(self) -> int:
        """Return the fewest clusters of a group that is not thin.

        That is a tenth of the median group's, but at least enough for an interval.
        """
        clusters = self.means.cells.clusters
        tenth = np.median(clusters[clusters > 0]) // 10
        return int(np.clip(tenth, FEWEST_CLUSTERS, _NEVER_THIN))

    def is_thin(self) -> np.ndarray:
        """Return whether each group rests on too little to be read like the others."""
        return self.means.cells.clusters < self.thin_below()

    def peaks(self) -> np.ndarray:
        """Return each topic's highest group: a thin one only if most of them are thin."""
        is_thin = self.is_thin()
        if is_thin.mean() > 0.5:
            return np.nanargmax(self.shares, axis=0)
        return np.where(is_thin[:, None], -1, self.shares).argmax(axis=0)


def group_shares(model: Model, codes: np.ndarray, size: int) -> np.ndarray:
    """Return groups x topics. A share does not depend on the clusters, so a group is one."""
    return group_means(model, cells_of(codes, codes, model.documents.tokens, size)).shares


def shares_with_intervals(model: Model, codes: np.ndarray, size: int, unit: Clusters) -> Shares:
    """Return the same shares, with intervals by the method of `effects`."""
    means = group_means(model, cells_of(codes, unit.codes, model.documents.tokens, size))
    low, high = means.estimates().interval(0, 1)
    return Shares(means, low, high, unit.name)
