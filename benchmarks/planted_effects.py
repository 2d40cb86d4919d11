"""Corpora in which the truth about an effect is known."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

TOPICS, OWN_WORDS, SHARED_WORDS, CONCENTRATION = 6, 10, 600, 1.5
EFFECT = np.array([0.2, -0.2, 0, 0, 0, 0])


class Planted(NamedTuple):
    counts: np.ndarray  # documents x words
    metadata: dict[str, list[str]]
    phi: np.ndarray
    theta: np.ndarray

    def order(self, phi: np.ndarray, vocabulary: list[str]) -> np.ndarray:
        """The fitted topic of each true one."""
        from scipy.optimize import linear_sum_assignment

        true = self.phi[:, [int(word) for word in vocabulary]]
        return linear_sum_assignment(np.sqrt(true) @ np.sqrt(phi).T, maximize=True)[1]


def with_effect(seed: int, tokens: int, documents: int = 1600) -> Planted:
    """Two groups, of which `b` has 20 points more of one topic and 20 less of another."""
    random, group = np.random.default_rng(seed), np.arange(documents) % 2
    means = 1 / TOPICS + np.outer(group - 0.5, EFFECT)
    return _corpus(random, means, np.full(documents, tokens), group, np.arange(documents))


def with_shuffled_groups(seed: int, tokens: int, documents: int = 1600) -> Planted:
    """The same corpus, with the groups dealt out anew."""
    corpus = with_effect(seed, tokens, documents)
    np.random.default_rng([seed, 1]).shuffle(corpus.metadata["group"])
    return corpus


def with_clusters(seed: int, tokens: int, clusters: int = 16, documents: int = 1600) -> Planted:
    """Clusters of very unequal sizes, each with its own topics. Its group is a coin's toss."""
    random = np.random.default_rng(seed)
    sizes = random.lognormal(0, 0.8, clusters)
    cluster = np.repeat(np.arange(clusters), 2 + (documents * sizes / sizes.sum()).astype(int))
    means = random.dirichlet(np.full(TOPICS, 1.0), clusters)[cluster]
    group = random.permutation(clusters)[cluster] % 2
    return _corpus(random, means, np.full(len(cluster), tokens), group, cluster)


def with_lengths(seed: int, tokens: int, documents: int = 1600) -> Planted:
    """Two groups with the same unequal topics. The documents of `b` are five times as long."""
    random, group = np.random.default_rng(seed), np.arange(documents) % 2
    means = np.tile([0.4, 0.25, 0.15, 0.1, 0.05, 0.05], (documents, 1))
    return _corpus(random, means, tokens * (1 + 4 * group), group, np.arange(documents))


def with_speakers(seed: int, speakers: int, effect: float = 1, documents: int = 800) -> Planted:
    """Speakers who say unequal amounts, and whose shares differ by some 8 points.

    Those of group `b`, in the column `x`, have `effect` times `EFFECT` on top.
    """
    random = np.random.default_rng(seed)
    sizes = random.lognormal(0, 0.8, speakers)
    speaker = np.repeat(np.arange(speakers), 2 + (documents * sizes / sizes.sum()).astype(int))
    of_groups = 1 / TOPICS + effect * np.outer(np.arange(speakers) % 2 - 0.5, EFFECT)
    means = np.array([random.dirichlet(20 * each) for each in of_groups])[speaker]
    corpus = _corpus(random, means, _lengths(random, len(speaker)), speaker % 2, speaker)
    metadata = {"x": corpus.metadata["group"], "speaker": corpus.metadata["cluster"]}
    return corpus._replace(metadata=metadata)


def with_course(
    seed: int, course: Callable[[np.ndarray], np.ndarray], documents: int = 800
) -> Planted:
    """Forty years, in the column `x`, over which the first topic goes between 5% and 35%."""
    random, year = np.random.default_rng(seed), np.arange(documents) % 40
    first = 0.05 + 0.3 * course(year / 39)
    means = np.column_stack([first, *[(1 - first) / (TOPICS - 1)] * (TOPICS - 1)])
    corpus = _corpus(random, means, _lengths(random, documents), year % 2, year)
    return corpus._replace(metadata={"x": [str(1980 + each) for each in year]})


def _lengths(random: np.random.Generator, documents: int) -> np.ndarray:
    return 10 + random.lognormal(3, 0.8, documents).astype(int)


def _corpus(
    random: np.random.Generator,
    means: np.ndarray,
    lengths: np.ndarray,
    group: np.ndarray,
    cluster: np.ndarray,
) -> Planted:
    """A topic's own words hold a quarter of it. Without some, the true θ would not be defined."""
    own = np.kron(np.eye(TOPICS), np.full(OWN_WORDS, 0.25 / OWN_WORDS))
    phi = np.hstack([own, 0.75 * random.dirichlet(np.full(SHARED_WORDS, 0.5), TOPICS)])
    theta = random.gamma(CONCENTRATION * means) + 1e-300
    theta /= theta.sum(axis=1, keepdims=True)
    counts = random.multinomial(lengths, theta @ phi)
    metadata = {"group": ["ab"[each] for each in group], "cluster": [f"c{n}" for n in cluster]}
    return Planted(counts, metadata, phi, theta)
