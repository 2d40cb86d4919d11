"""Topics for what the codes miss. They start from clusters that were found without the codes.

A cluster is a new subject if it is unlike every code's examples, and holds fewer of them than its
size would. Any other would only take documents from a code, so its topic is kept small.
"""

from typing import NamedTuple

import numpy as np

from topiccli.engines.coding.self_training import Sample, likeness

MOST_LIKENESS = 0.75
"""Of a new subject to its nearest code, against that of the median cluster."""
LARGE_SHARE, MOST_LIKENESS_IF_LARGE = 0.02, 0.5
"""Words alone judge less well, so there a large cluster, costly if wrong, must differ more."""
MOST_EXAMPLES = 0.4
"""In a new subject, against the number that the codes' guesses would put there."""
EXAMPLES = 8
FEWEST_DOCUMENTS = 5
SMALL_SHARE = 0.015
"""Of the documents, for all of the topics that are no new subject."""


class FreeTopics(NamedTuple):
    subjects: list[np.ndarray]  # for each new subject, typical rows that serve as its examples
    others: list[np.ndarray]  # for each other free topic, the rows of its cluster


def free_topics(
    sample: Sample, examples: np.ndarray, chances: np.ndarray, clusters: np.ndarray, count: int
) -> FreeTopics:
    """Return `count` topics. `chances` are those of the codes alone, and a cluster may be -1."""
    codes = chances.shape[1]
    size = codes + count
    to_clusters = likeness(sample, clusters, size)
    is_example = examples >= 0
    homes = np.where(clusters >= 0, clusters, to_clusters.argmax(axis=1))
    observed = np.bincount(homes[is_example], minlength=size)
    rates = np.bincount(examples[is_example], minlength=codes) / (chances.sum(axis=0) + 1e-9)
    expected = np.bincount(homes, (chances * rates).sum(axis=1), size)

    to_codes = likeness(sample, examples, codes)
    if codes > 2:
        to_codes -= to_codes.mean(axis=1, keepdims=True)
    members = [np.flatnonzero((clusters == cluster) & ~is_example) for cluster in range(size)]
    sizes = np.array([len(rows) for rows in members])
    is_filled = sizes >= FEWEST_DOCUMENTS
    nearness = np.array([to_codes[rows].sum(axis=0).max() / max(len(rows), 1) for rows in members])
    usual = np.median(np.sort(nearness)[count // 2 :])
    is_risky = (sizes > LARGE_SHARE * len(clusters)) & (sample.meanings is None)
    most = usual * np.where(is_risky, MOST_LIKENESS_IF_LARGE, MOST_LIKENESS)
    is_new = is_filled & (nearness < most) & (observed <= MOST_EXAMPLES * expected)

    chosen = np.lexsort((nearness, ~is_filled, ~is_new))[:count]
    subjects = []
    for cluster in sorted(chosen[is_new[chosen]], key=lambda cluster: -sizes[cluster]):
        rows = members[cluster]
        typical = rows[np.argsort(-to_clusters[rows, cluster], kind="stable")]
        subjects.append(typical[np.unique(np.arange(EXAMPLES) * len(rows) // (2 * EXAMPLES))])
    return FreeTopics(subjects, [members[cluster] for cluster in chosen[~is_new[chosen]]])


def with_small_topics(chances: np.ndarray, clusters: list[np.ndarray]) -> np.ndarray:
    """Return the chances with a topic for each cluster, made of its least sure rows."""
    result = np.pad(chances, ((0, 0), (0, len(clusters))))
    for topic, rows in enumerate(clusters, chances.shape[1]):
        most = min(round(SMALL_SHARE * len(chances) / len(clusters)), len(rows) // 2)
        taken = rows[np.argsort(chances[rows].max(axis=1), kind="stable")[:most]]
        result[taken] = 0
        result[taken, topic] = 1
    return result
