"""What a model alone says about its topics: exclusivity, and flags for those of little use.

Exclusivity: Bischof and Airoldi (2012), Summarizing topical content with word frequency and
exclusivity. Background topics: AlSumait et al. (2009), Topic significance ranking of LDA
generative models.
"""

import numpy as np

from topiccli.analysis.topics.matching import Match
from topiccli.analysis.topics.ranking import theta_blocks
from topiccli.analysis.topics.top_words import TOP_WORDS, top_words
from topiccli.model.topics import Topics

TINY_BELOW = 0.01  # of an even share, 1/K
DUPLICATE_FROM = 0.9  # cosine
UNSTABLE_BELOW = 0.5
BACKGROUND_FROM = 1 / 3  # spread, which must also be twice that of the median topic


def exclusivity(topics: Topics) -> np.ndarray:
    """The mean of φ[k,w] / Σ_j φ[j,w] over each topic's top words; 0 where it has none."""
    totals = topics.phi.sum(axis=0, dtype=np.float64)
    scores = np.zeros(len(topics))
    for topic, phi in enumerate(topics.phi):
        if words := top_words(topics, topic, TOP_WORDS):
            scores[topic] = np.mean(phi[words] / totals[words])
    return scores


def spread(theta: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """1 for a topic with the same share of every document, 0 for one with all or none of each.

    With means over the training tokens, a topic covers c = mean(θ)² / mean(θ²) of the text.
    That lies between its share and 1, and spread is its place in that range.
    """
    first, second = np.zeros((2, theta.shape[1]))
    total = max(tokens.sum(), 1)
    for numbers, rows in theta_blocks(theta, tokens):
        weighted = rows * (tokens[numbers, None] / total)
        first += weighted.sum(axis=0)
        second += (weighted * rows).sum(axis=0)
    cover = first**2 / np.maximum(second, 1e-300)
    return np.maximum(cover - first, 0) / np.maximum(1 - first, 1e-3)


def quality_warnings(topics: Topics, npmi: np.ndarray) -> list[str]:
    """For each topic: `unstable`, `junk` or nothing. What most chains found is never junk."""
    stability = np.full(len(topics), np.nan) if topics.stability is None else topics.stability
    is_junk = (npmi < 0) & ~(stability >= UNSTABLE_BELOW)
    return np.select([is_junk, stability < UNSTABLE_BELOW], ["junk", "unstable"], "").tolist()


def flags(
    topics: Topics, closest: list[list[Match]], spreads: np.ndarray, npmi: np.ndarray
) -> list[list[str]]:
    """For each topic: `empty`, `tiny`, or any of `duplicate of N`, `background` and `doubts`."""
    found: list[list[str]] = [
        ["empty"] if topics.is_empty(topic) else ["tiny"] * bool(share < TINY_BELOW / len(topics))
        for topic, share in enumerate(topics.shares)
    ]
    judged = np.array([not own for own in found])
    background_from = max(BACKGROUND_FROM, 2 * np.median(spreads[judged]) if judged.any() else 0)
    larger: set[int] = set()
    doubted = quality_warnings(topics, npmi)
    for topic in np.argsort(-topics.shares, kind="stable").tolist():
        if not judged[topic]:
            continue
        twin = next((match for match in closest[topic] if match.b in larger), None)
        if twin and twin.similarity >= DUPLICATE_FROM:
            found[topic].append(f"duplicate of {twin.b}")
        if spreads[topic] >= background_from:
            found[topic].append("background")
        found[topic] += filter(None, [doubted[topic]])
        larger.add(topic)
    return found
