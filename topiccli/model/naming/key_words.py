"""The words that tell a topic from the others, and names made of nothing but those."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import resources
from itertools import combinations

import numpy as np

from topiccli.corpus.vectorizer import Vectorizer
from topiccli.model.naming.phrases import LEAST_SOURCES, parts_of
from topiccli.model.topics import Topics
from topiccli.text.languages.plurals import without_number

JOINT = " & "
_KEY_WORDS = 60
_IN_NAMES = 8  # A name of words takes them from the first so many.
_DETAIL = re.compile(r"[@/[]|\d{3}|^[\W\d_]*$")  # an address, a mask, a number or a code


def key_words(topics: Topics, topic: int, vectorizer: Vectorizer) -> dict[int, float]:
    """Return the columns of a topic's main words, the best first, with weights of up to 1.

    A weight is n[k,w] times the share of the word's tokens that the topic has. That ranks words as
    relevance does at λ = 0.5 (Sievert and Shirley, 2014).
    """
    counts = topics.word_counts(topic)
    drawn = np.flatnonzero(counts >= 0.5)
    if vectorizer.languages:
        drawn = _in_one_language(drawn, counts, vectorizer.languages)
    shares = np.minimum(counts[drawn] / np.maximum(vectorizer.term_frequencies[drawn], 1), 1)
    weights = counts[drawn] * shares
    best = np.argsort(-weights, kind="stable")[:_KEY_WORDS]
    return {int(drawn[at]): float(weights[at] / weights[best[0]]) for at in best}


def _in_one_language(
    drawn: np.ndarray, counts: np.ndarray, languages: dict[str, np.ndarray]
) -> np.ndarray:
    """Return the drawn words of a topic's main language. English counts triple, as most read it."""

    def weight(code: str) -> float:
        return float(counts[languages[code]].sum()) * (3 if code == "en" else 1)

    return np.intersect1d(drawn, languages[max(languages, key=weight)])


def word_weights(columns: dict[int, float], vectorizer: Vectorizer) -> dict[str, float]:
    """Return the weights of `key_words` by the words that the keys of phrases are made of."""
    weights: dict[str, float] = {}
    for column, weight in columns.items():
        for word in map(without_number, parts_of(vectorizer.keys[column])):
            weights[word] = weights.get(word, 0) + weight
    return weights


@cache
def vague_words() -> frozenset[str]:
    """Return the words that say little of any subject, such as `need`, as keys have them."""
    listed = (resources.files("topiccli.model.naming") / "vague.txt").read_text("utf-8")
    return frozenset(map(without_number, listed.split()))


def plain_words(columns: dict[int, float], vectorizer: Vectorizer) -> dict[int, str]:
    """Return those of the key words that may stand in a name, with the doubtful ones last."""
    documents = vectorizer.document_frequencies
    spellings = {
        column: " ".join(parts_of(vectorizer.words[column]))
        for column in columns
        if documents[column] > 1 and not _DETAIL.search(vectorizer.words[column])
    }

    def doubts(column: int) -> tuple[bool, ...]:
        word = spellings[column]
        is_vague = len(word) == 1 or without_number(word) in vague_words()
        return any(map(str.isdigit, word)), documents[column] < LEAST_SOURCES, is_vague

    first_forms: dict[str, int] = {}
    for column in sorted(spellings, key=doubts):
        first_forms.setdefault(without_number(spellings[column]), column)
    return {column: spellings[column] for column in first_forms.values()}


def names_of_words(columns: dict[int, float], vectorizer: Vectorizer) -> Iterator[str]:
    """Yield names such as `card & activate`, the best first. They need no text, and quote none."""
    first = list(plain_words(columns, vectorizer).values())[:_IN_NAMES]
    for size in (2, 3, 1):
        yield from map(JOINT.join, combinations(first, size))
