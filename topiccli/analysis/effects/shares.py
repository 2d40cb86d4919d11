"""Each topic's share of the tokens in groups of documents, in two ways.

`observed_shares` averages θ as it is, for `topics --by`. `corrected_shares` first frees θ of its
shrinkage, and adds intervals, for `plot --by` and the report. On short texts its shares lie
further apart. Both take each document's group, or -1, and the number of groups.
"""

from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.clusters import clusters_of
from topiccli.analysis.topics.ranking import theta_blocks
from topiccli.model.model import Model


class CorrectedShares(NamedTuple):
    documents: np.ndarray  # in each group
    clusters: np.ndarray  # in each group
    shares: np.ndarray  # groups x topics; NaN for a group with no documents
    low: np.ndarray  # of the 95% interval; NaN for a group of too few clusters
    high: np.ndarray
    q_values: np.ndarray  # by topic, that some group differs from the others; or NaN
    clustered_by: str

    def has_interval(self) -> np.ndarray:
        """Return whether each group has enough clusters for an interval."""
        return ~np.isnan(self.low).any(axis=1)


def observed_shares(model: Model, codes: np.ndarray, size: int) -> np.ndarray:
    """Return groups x topics: the mean of θ, with each document weighed by its tokens."""
    tokens = model.documents.tokens * (codes >= 0)
    topics = len(model.topics)
    sums = np.zeros(size * topics)
    for numbers, theta in theta_blocks(model.theta, tokens):
        cells = codes[numbers, None] * topics + np.arange(topics)
        np.add.at(sums, cells.ravel(), (theta * tokens[numbers, None]).ravel())
    shares = sums.reshape(size, topics)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def corrected_shares(
    model: Model, codes: np.ndarray, size: int, cluster: str | None = None
) -> CorrectedShares:
    """Return the same mean of the corrected θ, with intervals by the method of `effects`."""
    from topiccli.analysis.effects import group_means  # It loads SciPy.

    clusters = clusters_of(model, cluster)
    codes = np.where(clusters.codes >= 0, codes, -1)
    cells = group_means.cells_of(codes, clusters.codes, model.documents.tokens, size)
    means = group_means.estimate_means(model, cells)
    margin = means.margin()
    return CorrectedShares(
        documents=cells.documents,
        clusters=cells.clusters,
        shares=np.clip(means.estimate, 0, 1),
        low=np.clip(means.estimate - margin, 0, 1),
        high=np.clip(means.estimate + margin, 0, 1),
        q_values=group_means.any_group_differs(means, cells.by_group(cells.tokens)),
        clustered_by=clusters.name,
    )
