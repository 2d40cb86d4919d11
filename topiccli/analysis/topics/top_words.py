"""The top words of topics, by probability, relevance or FREX.

Relevance: Sievert and Shirley (2014), LDAvis: A method for visualizing and interpreting topics.
FREX: Bischof and Airoldi (2012), Summarizing topical content with word frequency and exclusivity.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress

import numpy as np

from topiccli.analysis.topics.ranking import TopK, best, largest
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.topics import Topics
from topiccli.text.languages.plurals import without_number

TOP_WORDS = 10
RANKS = ("probability", "frex")
_DRAWN = 0.01  # Below so many tokens, a word owes its probability to the prior alone.
_LEAST_LANGUAGE_SHARE = 0.02  # of a topic, for a language to be shown in it

Ranking = Callable[[int, int], list[int]]
"""From a topic and a number of words to their columns, the best first."""


def is_used(topics: Topics, topic: int) -> np.ndarray:
    """Return whether the topic drew each word. An empty topic drew none."""
    return (topics.word_counts(topic) >= _DRAWN) & (not topics.is_empty(topic))


def top_words(topics: Topics, topic: int, top: int, weights: np.ndarray | None = None) -> list[int]:
    """Return the columns of up to `top` words that the topic drew, by φ times `weights`."""
    (columns,) = top_words_by_each(topics, topic, top, [weights])
    return columns


def top_words_by_each(
    topics: Topics, topic: int, top: int, weightings: Sequence[np.ndarray | None]
) -> list[list[int]]:
    """Return the `top_words` under each of several sets of weights."""
    scores = topics.phi[topic] * is_used(topics, topic)
    weighted = (scores if weights is None else scores * weights for weights in weightings)
    return [_best_words(topics, topic, each, top) for each in weighted]


def _best_words(topics: Topics, topic: int, scores: np.ndarray, top: int) -> list[int]:
    """Return the columns with the highest scores. A topic's languages take turns at the places."""
    if not topics.languages:
        return best(scores, top, topics.vocabulary)
    masses = [topics.phi[topic, columns].sum() for columns in topics.languages.values()]
    rankings = []
    for columns, mass in zip(topics.languages.values(), masses, strict=True):
        if mass >= _LEAST_LANGUAGE_SHARE * sum(masses):
            own = np.zeros_like(scores)
            own[columns] = scores[columns]
            rankings.append(best(own, top, topics.vocabulary))
    turns = [(turn, -scores[word], word) for own in rankings for turn, word in enumerate(own)]
    chosen = [word for _, _, word in sorted(turns)[:top]]
    return sorted(chosen, key=lambda word: -scores[word])


def by_language(topics: Topics, columns: Sequence[int]) -> dict[str, list[int]]:
    """Return those of the columns that each language has, in their order."""
    found = {code: np.isin(columns, own) for code, own in topics.languages.items()}
    return {code: list(compress(columns, is_own)) for code, is_own in found.items() if is_own.any()}


def top_spellings(topics: Topics, topic: int, top: int) -> list[str]:
    return [topics.vocabulary[word] for word in top_words(topics, topic, top)]


def shown_words(topics: Topics, topic: int, top: int, ranking: Ranking | None = None) -> list[str]:
    """Return the top words for people to read: a word's plural takes no second place."""
    columns = ranking(topic, 2 * top) if ranking else top_words(topics, topic, 2 * top)
    families = with_plurals(topics.vocabulary, columns)
    return [topics.vocabulary[first] for first, *_ in families[:top]]


def with_plurals(vocabulary: Sequence[str], columns: Iterable[int]) -> list[list[int]]:
    """Return the columns in their order, but with a singular and its plural in one list."""
    families: dict[str, list[int]] = {}
    for column in columns:
        families.setdefault(without_number(vocabulary[column]), []).append(column)
    return list(families.values())


def word_probabilities(topics: Topics) -> np.ndarray:
    """Return p(w) = Σ_k share[k] φ[k,w]."""
    total = np.zeros(len(topics.vocabulary))
    for share, row in zip(topics.shares, topics.phi, strict=True):
        total += float(share) * row.astype(np.float64)
    return total


def topics_of_word(topics: Topics, word: int) -> list[tuple[int, float]]:
    """Return the topics that drew a word, each with p(k|w), the highest first."""
    shares = topics.shares * topics.phi[:, word] / word_probabilities(topics)[word]
    order = largest(shares, len(topics))
    return [(topic, float(shares[topic])) for topic in order if is_used(topics, topic)[word]]


def rank_of_word(topics: Topics, topic: int, word: int) -> int:
    """Return a word's place among a topic's top words, counted from 1."""
    phi = topics.phi[topic]
    tied = np.flatnonzero(phi == phi[word]).tolist()
    tied_ahead = sum(topics.vocabulary[other] < topics.vocabulary[word] for other in tied)
    return int(np.count_nonzero(phi > phi[word])) + tied_ahead + 1


def topics_of_words(topics: Topics, columns: np.ndarray, top: int) -> list[list[tuple[int, float]]]:
    """Return the `top` topics of each of these words, largest first, with p(topic | word)."""
    largest = TopK(len(columns), top)
    overall = word_probabilities(topics)
    for numbers in np.array_split(np.arange(len(topics)), len(topics) // 32 + 1):
        joint = [topics.shares[k] * topics.phi[k] * is_used(topics, k) for k in numbers]
        largest.add(numbers, (np.array(joint) / overall)[:, columns].T)
    return largest.ranked()


def relevance_weights(topics: Topics, relevance: float) -> np.ndarray | None:
    """Return the weights that rank words by λ log φ[k,w] + (1 - λ) log(φ[k,w] / p(w))."""
    if not 0 <= relevance <= 1:
        raise InputError(f"{option('relevance')} must be a number from 0 to 1.")
    return None if relevance == 1 else word_probabilities(topics) ** (relevance - 1)


def word_ranking(topics: Topics, rank: str = "probability", relevance: float = 1.0) -> Ranking:
    if rank not in RANKS:
        raise InputError(f"{option('rank')} cannot be {rank!r}. Use {' or '.join(RANKS)}.")
    weights = relevance_weights(topics, relevance)
    if rank == "probability":
        return lambda topic, top: top_words(topics, topic, top, weights)
    if weights is not None:
        raise InputError(
            f"{option('relevance')} does not go with {option('rank', 'frex')}. Leave one out."
        )
    totals = topics.phi.sum(axis=0, dtype=np.float64)

    def by_frex(topic: int, top: int) -> list[int]:
        scores = frex(topics.phi[topic], totals) * is_used(topics, topic)
        return _best_words(topics, topic, scores, top)

    return by_frex


def frex(phi: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Return the harmonic mean of each word's quantiles in φ[k] and in φ[k] / Σ_j φ[j]."""
    return 2 / (1 / _quantiles(phi) + 1 / _quantiles(phi / totals))


def _quantiles(values: np.ndarray) -> np.ndarray:
    """Return the empirical distribution function at each value."""
    return np.searchsorted(np.sort(values), values, side="right") / len(values)
