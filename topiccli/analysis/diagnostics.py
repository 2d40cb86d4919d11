"""What a model alone says about its topics: exclusivity, and flags for those of little use."""

import numpy as np

from topiccli.analysis.documents import theta_blocks
from topiccli.analysis.words import TOP_WORDS, top_words
from topiccli.model.folder import Model
from topiccli.model.topics import Topics

EMPTY_BELOW = 0.01  # of an even share, 1/K
DUPLICATE_FROM = 0.9  # cosine
BACKGROUND_FROM = 1 / 3  # spread, which must also be twice that of the median topic


def exclusivity(topics: Topics) -> np.ndarray:
    """The mean of φ[k,w] / Σ_j φ[j,w] over each topic's top words; 0 where it has none."""
    totals = topics.phi.sum(axis=0, dtype=np.float64)
    scores = np.zeros(len(topics))
    for topic, phi in enumerate(topics.phi):
        if words := top_words(topics, topic, TOP_WORDS):
            scores[topic] = np.mean(phi[words] / totals[words])
    return scores


def spread(model: Model, tokens: np.ndarray) -> np.ndarray:
    """1 for a topic with the same share of every document, 0 for one with all or none of each.

    With means over the training tokens, a topic covers c = mean(θ)² / mean(θ²) of the text.
    That lies between its share and 1, and spread is its place in that range.
    """
    first, second = np.zeros((2, model.theta.shape[1]))
    total = max(tokens.sum(), 1)
    for numbers, theta in theta_blocks(model, tokens):
        weighted = theta * (tokens[numbers, None] / total)
        first += weighted.sum(axis=0)
        second += (weighted * theta).sum(axis=0)
    cover = first**2 / np.maximum(second, 1e-300)
    return np.maximum(cover - first, 0) / np.maximum(1 - first, 1e-3)


def flags(topics: Topics, cosines: np.ndarray, spreads: np.ndarray) -> list[list[str]]:
    """For each topic: `empty`, or any of `duplicate of N` and `background`."""
    empty = topics.shares < EMPTY_BELOW / len(topics)
    found: list[list[str]] = [["empty"] if is_empty else [] for is_empty in empty]
    background_from = max(BACKGROUND_FROM, 2 * np.median(spreads[~empty]))
    larger: list[int] = []
    for topic in np.argsort(-topics.shares, kind="stable").tolist():
        if empty[topic]:
            continue
        if larger and cosines[topic, larger].max() >= DUPLICATE_FROM:
            found[topic].append(f"duplicate of {larger[cosines[topic, larger].argmax()]}")
        if spreads[topic] >= background_from:
            found[topic].append("background")
        larger.append(topic)
    return found
