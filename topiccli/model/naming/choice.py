"""Choosing each topic's name among the phrases of its text, so that no two are the same.

A good label is made of the topic's words, is common in it, and is rare in the others: Mei, Shen
and Zhai (2007), Automatic labeling of multinomial topic models. The scores use only arithmetic
and square roots, so every machine chooses alike.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.model.naming.key_words import (
    JOINT,
    key_words,
    names_of_words,
    vague_words,
    word_weights,
)
from topiccli.model.naming.phrases import Key, Phrase, PhraseReader
from topiccli.model.naming.sample import sampled_texts
from topiccli.model.topics import Topics
from topiccli.text.languages.plurals import without_number

# What a score is multiplied by.
_ONE_WORD = 0.18
_VAGUE_WORD = 0.4  # for each, as `need` or `thing`, and twice for one at the end
_PROPER_NAME = 0.6  # It is mostly one case of a subject, and not the subject.
_ALWAYS_OPEN_START, _ALWAYS_OPEN_END, _ALWAYS_AFTER_NUMBER = 0.4, 0.1, 0.1

_LEAST_SCORE = 0.03
"""A topic with no better phrase goes by its key words."""
_WORD_RATE, _WORD_SCORE = 0.4, 0.06
"""A lone word must be in so many of the texts, and its score is squeezed below this one."""
_STILL_HOLDS = 0.25
"""An earlier name stays while it has this much of the score of its topic's best phrase."""
_LONGEST = 40


class _Candidate(NamedTuple):
    name: str
    key: Key  # Two names with one key are the same to a reader.
    score: float


def find_names(
    topics: Topics,
    vectorizer: Vectorizer,
    documents: DocumentTable,
    theta: np.ndarray,
    earlier: Sequence[str],
    given: Sequence[str],
) -> list[str]:
    """Return a name for each topic, or "" if it has no word that two documents share.

    A topic keeps its `earlier` name while that holds. None gets the name `given` to another.
    """
    columns = [key_words(topics, topic, vectorizer) for topic in range(len(topics))]
    earlier = [*earlier, *[""] * (len(topics) - len(earlier))]
    phrases: list[list[_Candidate]] = [[] for _ in columns]
    if documents.has_text:
        phrases = _ranked_phrases(columns, vectorizer, documents, theta, earlier)

    names = [""] * len(topics)
    owners = {_plain_key(name): topic for topic, name in enumerate(given) if name}

    def offer(topic: int, candidates: Iterable[_Candidate]) -> None:
        """Give the topic the first of these that is free, unless it has a name."""
        for candidate in () if names[topic] else candidates:
            keys = (candidate.key, _plain_key(candidate.name))
            if all(owners.get(key, topic) == topic for key in keys):
                names[topic] = candidate.name
                owners.update(dict.fromkeys(keys, topic))
                return

    def of_words(topic: int) -> Iterator[_Candidate]:
        for name in names_of_words(columns[topic], vectorizer):
            yield _Candidate(name, _plain_key(name), score=0)

    for topic, name in enumerate(earlier):
        if name:
            parts = set(name.split(JOINT))
            holding = phrases[topic] or of_words(topic)
            same = (each for each in holding if set(each.name.split(JOINT)) == parts)
            offer(topic, (each._replace(name=name) for each in same))
    offers = [(topic, candidate) for topic, own in enumerate(phrases) for candidate in own]
    for topic, candidate in sorted(offers, key=lambda offered: -offered[1].score):
        offer(topic, [candidate])
    for topic in range(len(topics)):
        offer(topic, of_words(topic))
    return names


def _ranked_phrases(
    columns: list[dict[int, float]],
    vectorizer: Vectorizer,
    documents: DocumentTable,
    theta: np.ndarray,
    earlier: Sequence[str],
) -> list[list[_Candidate]]:
    """Return the phrases that would do for each topic, the best first."""
    reader = PhraseReader(vectorizer)
    samples = sampled_texts(documents, theta)
    found = [reader.phrases(sample) for sample in samples]
    rate_sums = {key: 0.0 for phrases in found for key in phrases.places}
    for phrases, sample in zip(found, samples, strict=True):
        for key in phrases.texts.keys() & rate_sums.keys():
            rate_sums[key] += phrases.texts[key] / len(sample)

    ranked = []
    for topic, (phrases, sample) in enumerate(zip(found, samples, strict=True)):
        weights = word_weights(columns[topic], vectorizer)
        earlier_key = reader.key_of(earlier[topic]) if JOINT not in earlier[topic] else ()
        candidates = []
        for key in phrases.places:
            rate = phrases.texts[key] / len(sample)
            weight = sum(sample[text].weight for text in phrases.texts_having(key))
            coverage = max(weight - 1, 0) / len(sample)
            score = _relevance(key, weights) * sqrt(coverage) * (rate / rate_sums[key])
            if score <= _LEAST_SCORE:  # Its wording, which is slow to judge, can only lower that.
                continue
            phrase = reader.described(phrases.uses(key), sample)
            if phrase is None:
                continue
            score *= _readability(key, phrase)
            if len(key) == 1:
                stands_alone = rate >= _WORD_RATE and len(phrase.spelling) > 1
                score = score / (score / _WORD_SCORE + 0.5) if stands_alone else 0
            name = earlier[topic] if key == earlier_key else phrase.spelling
            candidates.append(_Candidate(name, tuple(sorted(key)), score))
        candidates.sort(key=lambda candidate: -candidate.score)
        least = max(_STILL_HOLDS * candidates[0].score if candidates else 0, _LEAST_SCORE)
        ranked.append([candidate for candidate in candidates if candidate.score > least])
    return ranked


def _relevance(key: Key, weights: dict[str, float]) -> float:
    """Return how much of the topic the words are. It is low unless one is among the first."""
    roots = [sqrt(weights.get(word, 0)) for word in key]
    return max(roots) * sum(roots) / sqrt(len(key))


def _readability(key: Key, phrase: Phrase) -> float:
    """Return a number up to 1, for how well the phrase stands alone as a name."""
    if len(phrase.spelling) > _LONGEST or len(set(key)) < len(key):
        return 0
    factor = 1 - (1 - _ALWAYS_OPEN_START) * phrase.open_starts
    factor *= 1 - (1 - _ALWAYS_OPEN_END) * phrase.open_ends
    if len(key) == 1:
        # A word is no fragment for being in longer phrases.
        factor = _ONE_WORD * sqrt(sqrt(factor))
    factor *= 1 - (1 - _ALWAYS_AFTER_NUMBER) * phrase.after_numbers
    for word in (*key, key[-1]):
        if word in vague_words():
            factor *= _VAGUE_WORD
    if any(word.istitle() for word in phrase.spelling.split()[1:]):
        factor *= _PROPER_NAME
    return factor


def _plain_key(name: str) -> Key:
    return tuple(sorted(map(without_number, name.casefold().replace(JOINT, " ").split())))
