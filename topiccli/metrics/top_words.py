"""The top words of topics, by probability or by relevance.

Relevance: Sievert and Shirley (2014), LDAvis: A method for visualizing and interpreting topics.
"""

import numpy as np

from topiccli.errors import InputError
from topiccli.metrics.ranking import best
from topiccli.model.topics import Topics

TOP_WORDS = 10
_DRAWN = 0.01  # Below so many tokens, a word owes its probability to the prior alone.


def drawn(topics: Topics, topic: int) -> np.ndarray:
    """Whether the topic drew each word. An empty topic drew none."""
    return (topics.word_counts(topic) >= _DRAWN) & (not topics.is_empty(topic))


def top_words(topics: Topics, topic: int, top: int, weights: np.ndarray | None = None) -> list[int]:
    """The columns of up to `top` words that the topic drew, by probability times `weights`."""
    scores = topics.phi[topic] * drawn(topics, topic)
    return best(scores if weights is None else scores * weights, top, topics.vocabulary)


def top_spellings(topics: Topics, topic: int, top: int) -> list[str]:
    return [topics.vocabulary[word] for word in top_words(topics, topic, top)]


def word_probabilities(topics: Topics) -> np.ndarray:
    """p(w) = Σ_k share[k] φ[k,w]."""
    total = np.zeros(len(topics.vocabulary))
    for share, row in zip(topics.shares, topics.phi, strict=True):
        total += float(share) * row.astype(np.float64)
    return total


def relevance_weights(topics: Topics, relevance: float) -> np.ndarray | None:
    """The weights under which `top_words` ranks by λ log φ[k,w] + (1 - λ) log(φ[k,w] / p(w))."""
    if not 0 <= relevance <= 1:
        raise InputError("--relevance must be a number from 0 to 1.")
    return None if relevance == 1 else word_probabilities(topics) ** (relevance - 1)
