"""The difference between every two groups, as `effects` gives it for that column alone."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS
from topiccli.analysis.effects.group_means import GroupMeans
from topiccli.analysis.effects.regression import Estimates, protected_q_values


class Differences(NamedTuple):
    """Each pair's second member less its first. The tables are pairs x topics."""

    first: np.ndarray
    second: np.ndarray
    estimate: np.ndarray
    p_value: np.ndarray  # NaN where there is no test
    q_value: np.ndarray

    @classmethod
    def of(
        cls, members: np.ndarray, found: Estimates, whole: Estimates | None = None
    ) -> "Differences":
        """Return the tests of the `pairs_of` these members.

        `whole` tests them all together. By default it is the first member against each other one.
        """
        first, second = pairs_of(members)
        p_value = found.p_values()
        of_whole = p_value[first == members[0]] if whole is None else whole.p_values()
        q_value = protected_q_values(p_value, of_whole)
        return cls(first, second, found.estimate, p_value, q_value)


def pairs_of(members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the earlier and the later member of every pair."""
    first, second = np.triu_indices(len(members), 1)
    return members[first], members[second]


def differences_between(means: GroupMeans, groups: np.ndarray) -> Differences:
    """Return the differences among some groups. Their q-values allow for all the groups."""
    clusters = means.cells.clusters
    hub = clusters.argmax()
    others = np.delete(np.arange(len(clusters)), hub)
    against_hub = _estimates(means, np.full_like(others, hub), others)
    return Differences.of(groups, _estimates(means, *pairs_of(groups)), against_hub)


def _estimates(means: GroupMeans, a: np.ndarray, b: np.ndarray) -> Estimates:
    """Return each group of `b` less that of `a`. A cluster may have documents in both."""
    cells = means.cells

    def paired(values: np.ndarray, sign: int = -1) -> np.ndarray:
        """Return for each pair the sum over clusters of (its value in a + sign × that in b)²."""
        table = sparse.csc_array((values, (cells.cluster, cells.group)), cells.shape)
        products = (table.T @ table).toarray()
        return products[a, a] + products[b, b] + 2 * sign * products[a, b]

    tokens = cells.group_tokens()
    weights, rest = cells.weights(), cells.rest()
    scale = 1 / (tokens[cells.group] * np.sqrt(rest))
    sandwich = np.stack([paired(scale * own) for own in means.residuals.T], axis=1)
    pooled = np.outer(1 / tokens[a] + 1 / tokens[b], means.within)
    pooled += np.outer(paired(weights), means.between)
    variance = np.maximum(sandwich, pooled)
    variance += np.square(means.correction_errors[b] - means.correction_errors[a])
    is_lone = cells.clusters < 2
    variance[is_lone[a] | is_lone[b] | (cells.shape[0] <= FEWEST_CLUSTERS)] = np.nan

    # Satterthwaite's degrees of freedom, in the terms of `regression._satterthwaite`.
    loads = weights / np.sqrt(tokens[cells.group] * rest)
    lost = cells.by_group(loads**2)
    shared = (paired(loads, 1) - lost[a] - lost[b]) / 2
    across = lost[a] ** 2 + lost[b] ** 2 + 2 * shared**2 - paired(loads**2, 1)
    spread = paired(weights / tokens[cells.group], 1) + across
    freedom = np.square(1 / tokens[a] + 1 / tokens[b]) / np.where(spread > 0, spread, np.inf)

    return Estimates(means.shares[b] - means.shares[a], variance, np.maximum(freedom, 1)[:, None])
