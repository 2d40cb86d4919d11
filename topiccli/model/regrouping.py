"""Topics that are made of other topics, by an edit or as a model's coarser self.

`sources` lists, for each new topic, the old ones that it comes from. Adding up their counts and
their α is exact, as a sum of some of a Dirichlet's components is a component of a Dirichlet.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from topiccli.config.settings import Config
from topiccli.model.edits import Edits
from topiccli.model.provenance import Growth
from topiccli.model.topics import Topics

Sources = Sequence[list[int]]

LEAST_COUNT = 1e-20
"""What keeps every cell of φ and θ above 0, where there is no prior to do so."""


def merged_topics(old: Topics, sources: Sources) -> Topics:
    """Return a topic, with no label, for each group of the old ones."""
    by_word = np.array([word_counts(old, group).sum(axis=0) for group in sources])
    alpha = None if old.alpha is None else summed_alpha(old.alpha, sources)
    return topics_from_counts(old, sources, old.vocabulary, by_word, alpha, old.beta)


def topics_by_theme(themes: np.ndarray) -> list[list[int]]:
    """Return the topics of each theme, given the theme of each topic."""
    return [np.flatnonzero(themes == theme).tolist() for theme in range(themes.max() + 1)]


def word_counts(topics: Topics, numbers: Sequence[int]) -> np.ndarray:
    """Return n[k,w] of some topics, as float32."""
    return np.array([topics.word_counts(topic) for topic in numbers], np.float32)


def summed_alpha(alpha: np.ndarray, sources: Sources) -> np.ndarray:
    return np.array([alpha[group].sum() for group in sources])


def summed_columns(table: np.ndarray, sources: Sources) -> np.ndarray:
    """Return a table with a column for each old topic, such as θ, with one for each new topic."""
    return np.stack([table[:, group].sum(axis=1) for group in sources], axis=1)


def mean_rows(table: np.ndarray, weights: np.ndarray, sources: Sources) -> np.ndarray:
    """Return the weighted means of the rows of a table that has one for each old topic."""
    weights = np.maximum(weights, LEAST_COUNT)
    return np.array([np.average(table[group], 0, weights[group]) for group in sources])


def posterior_phi(by_word: np.ndarray, beta: np.ndarray | None) -> np.ndarray:
    """Return φ, given n[k,w]."""
    posterior = by_word.astype(np.float64) if beta is None else by_word + beta
    np.maximum(posterior, LEAST_COUNT, out=posterior)
    return (posterior / posterior.sum(axis=1, keepdims=True)).astype(np.float32)


def topics_from_counts(
    old: Topics,
    sources: Sources,
    vocabulary: list[str],
    by_word: np.ndarray,
    alpha: np.ndarray | None,
    beta: np.ndarray | None,
) -> Topics:
    """Return the topics, with no labels, whose counts n[k,w] are `by_word`."""
    mass = by_word.sum(axis=1, dtype=np.float64)
    # Seed words add to a topic's mass and not to its share, so each keeps its ratio of the two.
    old_tokens = old.shares * old.mass.sum()
    ratios = [(old_tokens[group].sum() + 1) / (old.mass[group].sum() + 1) for group in sources]
    tokens = mass * ratios
    stability = None
    if old.stability is not None:
        # A merged topic has the mean of its parts, and each half of a split that of the whole.
        stability = mean_rows(old.stability, old.shares, sources)
    return Topics(
        vocabulary=vocabulary,
        phi=posterior_phi(by_word, beta),
        alpha=alpha,
        beta=beta,
        mass=mass,
        shares=tokens / tokens.sum(),
        labels=[""] * len(sources),
        stability=stability,
    )


def carried_names(names: list[str], old: Topics, edits: Edits, sources: Sources) -> list[str]:
    """Return the names that the new topics take over, with "" where there is none.

    A merged topic has the name of its largest named part. A split one leaves it to its larger half.
    """
    carried = []
    for number, group in enumerate(sources):
        giver = max(group, key=lambda topic: (bool(names[topic]), old.shares[topic]))
        is_smaller_half = giver in edits.splits and edits.number(giver, len(old)) != number
        carried.append("" if is_smaller_half else names[giver])
    return carried


def growth_after(growth: Sequence[Growth], sources: Sources) -> tuple[Growth, ...]:
    """Return the records with the new numbers. A topic stays an added one if all its parts are."""
    run_of = {topic: place for place, run in enumerate(growth) for topic in run.added}
    first_runs = [min(run_of.get(topic, -1) for topic in group) for group in sources]
    return tuple(
        structs.replace(run, added=tuple(k for k, first in enumerate(first_runs) if first == place))
        for place, run in enumerate(growth)
    )


def alpha_setting_for(alpha: tuple[float, ...], topics: int) -> tuple[float, ...]:
    """Return the setting for a model that has grown to so many. An added topic gets the least."""
    return alpha + (min(alpha),) * (topics - len(alpha)) if len(alpha) > 1 else alpha


def config_for(config: Config, topics: int, lost_labels: set[str], is_renumbered: bool) -> Config:
    """Return the settings of a model with so many topics, less those that name topics it lacks."""
    model = config.model
    seeds = [
        (label, model.seed_words[label]) for label in model.seed_words if label not in lost_labels
    ]
    has_stale_alpha = is_renumbered and len(model.alpha) > 1
    return config.changed(
        {
            "topics": topics,
            "seed_words": dict(seeds[:topics]),
            "alpha": () if has_stale_alpha else model.alpha,
        }
    )
