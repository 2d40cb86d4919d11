"""What a model alone says about its topics: exclusivity, and flags for those of little use.

Exclusivity: Bischof and Airoldi (2012), Summarizing topical content with word frequency and
exclusivity. Background topics: AlSumait et al. (2009), Topic significance ranking of LDA
generative models.
"""

from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

import numpy as np

from topiccli.analysis.topics.matching import Match
from topiccli.analysis.topics.ranking import theta_blocks
from topiccli.analysis.topics.top_words import TOP_WORDS, top_words
from topiccli.model.model import Model
from topiccli.model.topics import Topics

TINY_BELOW = 0.01  # of an even share, 1/K
DUPLICATE_FROM = 0.9  # cosine
UNSTABLE_BELOW = 0.5
BACKGROUND_FROM = 1 / 3  # spread, which must also be twice that of the median topic

NO_STRUCTURE = (
    "Found no structure in the text: its words meet in documents no more than if they were"
    " shuffled. Do not build on its topics, whatever their number. More text may show some."
)
_WHY_UNSOUND = {
    "unstable": "Unstable topics, which may not come back with another seed",
    "junk": "Junk topics, whose top words meet less often than by chance",
}
_MOST_NAMED = 40

FlagKind = Literal["empty", "tiny", "duplicate", "background", "unstable", "junk", "mixed"]


class Flag(NamedTuple):
    """A reason to doubt a topic."""

    kind: FlagKind
    twin: int | None = None  # the larger topic that a duplicate repeats


def exclusivity(topics: Topics) -> np.ndarray:
    """Return the mean of φ[k,w] / Σ_j φ[j,w] over each topic's top words; 0 where it has none."""
    totals = topics.phi.sum(axis=0, dtype=np.float64)
    scores = np.zeros(len(topics))
    for topic, phi in enumerate(topics.phi):
        if words := top_words(topics, topic, TOP_WORDS):
            scores[topic] = np.mean(phi[words] / totals[words])
    return scores


def spread(theta: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Return 1 for a topic with the same share of every document, and 0 for all or none of each.

    With means over the training tokens, a topic covers c = mean(θ)² / mean(θ²) of the text.
    That lies between its share and 1, and spread is its place in that range.
    """
    mean = np.zeros(theta.shape[1])
    mean_square = np.zeros(theta.shape[1])
    total = max(tokens.sum(), 1)
    for numbers, rows in theta_blocks(theta, tokens):
        weighted = rows * (tokens[numbers, None] / total)
        mean += weighted.sum(axis=0)
        mean_square += (weighted * rows).sum(axis=0)
    cover = mean**2 / np.maximum(mean_square, 1e-300)
    return np.maximum(cover - mean, 0) / np.maximum(1 - mean, 1e-3)


def unsound_topics(model: Model) -> dict[int, FlagKind]:
    """Return the topics not to build on, each with `unstable` or `junk`. All views mark these.

    A topic that comes back is never junk, and one that is empty has nothing to judge. A code
    is a person's category, which holds however seldom its top words meet.
    """
    topics = model.topics
    found: dict[int, FlagKind] = {}
    for topic in range(len(topics)):
        is_stable = topics.stability is not None and topics.stability[topic] >= UNSTABLE_BELOW
        is_code = model.codes is not None and model.codes.topics[:, topic].any()
        if is_stable or is_code or topics.is_empty(topic):
            continue
        if model.npmi[topic] < 0:
            found[topic] = "junk"
        elif topics.stability is not None or not model.provenance.has_structure:
            found[topic] = "unstable"
    return found


def unsound_notes(model: Model, among: Container[int] | None = None) -> Iterator[str]:
    """Yield what to tell a reader of the `unsound_topics`, or of those `among` some."""
    if not model.provenance.has_structure:
        yield NO_STRUCTURE
        return
    found = unsound_topics(model)
    told = [topic for topic in found if among is None or topic in among]
    for kind, meaning in _WHY_UNSOUND.items():
        if numbers := [str(topic) for topic in told if found[topic] == kind]:
            shown = ", ".join(numbers[:_MOST_NAMED])
            if len(numbers) > _MOST_NAMED:
                shown += f" and {len(numbers) - _MOST_NAMED:,} more"
            yield f"{meaning}: {shown}. Do not build on them."


def model_flags(model: Model, closest: list[list[Match]]) -> list[list[Flag]]:
    """Return each topic's flags, given the topics that are `closest` to each."""
    spreads = spread(model.theta, model.documents.tokens)
    return flags(model.topics, closest, spreads, unsound_topics(model))


def flags(
    topics: Topics, closest: list[list[Match]], spreads: np.ndarray, unsound: dict[int, FlagKind]
) -> list[list[Flag]]:
    """Return each topic's flags. One that is empty or tiny is judged no further."""
    found: list[list[Flag]] = [[] for _ in range(len(topics))]
    judged = []  # the largest first
    for topic in np.argsort(-topics.shares, kind="stable").tolist():
        if topics.is_empty(topic):
            found[topic].append(Flag("empty"))
        elif topics.shares[topic] < TINY_BELOW / len(topics):
            found[topic].append(Flag("tiny"))
        else:
            judged.append(topic)
    if not judged:
        return found

    background_from = max(BACKGROUND_FROM, 2 * np.median(spreads[judged]))
    larger: set[int] = set()
    for topic in judged:
        twin = next((match for match in closest[topic] if match.b in larger), None)
        if twin and twin.similarity >= DUPLICATE_FROM:
            found[topic].append(Flag("duplicate", twin=twin.b))
        if spreads[topic] >= background_from:
            found[topic].append(Flag("background"))
        if kind := unsound.get(topic):
            found[topic].append(Flag(kind))
        larger.add(topic)
    return found
