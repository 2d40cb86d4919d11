"""What changed between the topics of two models."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from topiccli.analysis.topics.matching import best_pairs, distinctive_similarities, similarities
from topiccli.analysis.topics.top_words import top_words
from topiccli.corpus.alignment import Alignment, align
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.model import Model

LEAST_DISTINCTIVE = 0.5
"""The cosine that a pair needs beyond common words, unless a lower similarity is asked for."""
FEWEST_TOKENS = 200
"""Less text can seldom show a structure, so the lack of one says nothing of a pair."""


class RemovedTopWord(NamedTuple):
    word: str
    setting: str  # of the filter that removed it


class Change(NamedTuple):
    """A pair of topics of the models A and B, or a topic with no match."""

    status: Literal["matched", "only_a", "only_b"]
    topic_a: int | None
    topic_b: int | None
    similarity: float | None
    gained: list[str]
    lost: list[str]
    removed_a: list[RemovedTopWord]  # top words of B's topic that A's filters removed
    removed_b: list[RemovedTopWord]  # top words of A's topic that B's filters removed


@dataclass
class _Side:
    """One of the two models. A term is a word, or all words of one stem."""

    model: Model
    terms: np.ndarray  # of each of its columns
    stem: str | None  # the language by whose stems the two are matched

    def top_words(self, topic: int | None, top: int) -> dict[int, str]:
        """Return the spellings of a topic's top words, by term."""
        topics = self.model.topics
        columns = [] if topic is None else top_words(topics, topic, top)
        return {int(self.terms[column]): topics.vocabulary[column] for column in columns}

    def removals(self, words: dict[int, str]) -> dict[int, RemovedTopWord]:
        """Return those of the other side's words that this side's filters removed, by term."""
        absent = {term: word for term, word in words.items() if term not in self._own_terms}
        keys = self._keys(list(absent.values()))
        return {
            term: RemovedTopWord(word=word, setting=self._filter_of[key])
            for (term, word), key in zip(absent.items(), keys, strict=True)
            if key in self._filter_of
        }

    @cached_property
    def _own_terms(self) -> set[int]:
        return set(self.terms.tolist())

    @cached_property
    def _filter_of(self) -> dict[str, str]:
        settings = {word: setting for word, setting, _ in self.model.vectorizer.removed()}
        return dict(zip(self._keys(list(settings)), settings.values(), strict=True))

    def _keys(self, words: list[str]) -> list[str]:
        lowered = [word.lower() for word in words]  # A removed name keeps its capital.
        if not self.stem:
            return lowered
        from topiccli.text.tokenizer import Tokenizer

        return Tokenizer(stem=self.stem).keys(lowered)


def changes(old: Model, new: Model, top: int, min_similarity: float) -> list[Change]:
    """Return the matched pairs in the order of `old`, and then the topics with no match."""
    if not 0 <= min_similarity <= 1:
        raise InputError(f"{option('min_similarity')} must be a number from 0 to 1.")
    alignment = align(old.vectorizer, new.vectorizer)
    stem = old.config.tokens.stem or new.config.tokens.stem
    a = _Side(old, alignment.first, stem)
    b = _Side(new, alignment.second, stem)

    def change(topic_a: int | None, topic_b: int | None, similarity: float | None) -> Change:
        before = a.top_words(topic_a, top)
        after = b.top_words(topic_b, top)
        removed_a = a.removals(after)
        removed_b = b.removals(before)
        # A word that only moved up into the place of a removed one is no change.
        unchanged_a = a.top_words(topic_a, top + len(removed_b)).keys() | removed_a.keys()
        unchanged_b = b.top_words(topic_b, top + len(removed_a)).keys() | removed_b.keys()
        return Change(
            status="only_a" if topic_b is None else "only_b" if topic_a is None else "matched",
            topic_a=topic_a,
            topic_b=topic_b,
            similarity=similarity,
            gained=[word for term, word in after.items() if term not in unchanged_a],
            lost=[word for term, word in before.items() if term not in unchanged_b],
            removed_a=list(removed_a.values()),
            removed_b=list(removed_b.values()),
        )

    cosines = similarities(old.topics, new.topics, alignment).round(7)
    # Pairs that will not count must not steer the choice of those that will.
    distinctive = _distinctive_cosines(old, new, alignment)
    cosines[(cosines < min_similarity) | (distinctive < min(min_similarity, LEAST_DISTINCTIVE))] = 0
    cosines[:, added_since(old, new)] = -1
    cosines[added_since(new, old)] = -1
    pairs = [pair for pair in best_pairs(cosines) if pair.similarity >= min_similarity]
    only_a = set(range(len(old.topics))) - {pair.a for pair in pairs}
    only_b = set(range(len(new.topics))) - {pair.b for pair in pairs}
    return [
        *(change(pair.a, pair.b, pair.similarity) for pair in pairs),
        *(change(topic, None, None) for topic in sorted(only_a)),
        *(change(None, topic, None) for topic in sorted(only_b)),
    ]


def added_since(old: Model, new: Model) -> list[int]:
    """Return the topics that `new` has got for new subjects since it was `old`, if it ever was."""
    if old.fingerprints.lineage != new.fingerprints.lineage:
        return []
    return [topic for topic in new.provenance.added_topics if topic >= len(old.topics)]


def _distinctive_cosines(old: Model, new: Model, alignment: Alignment) -> np.ndarray:
    """Return how alike the topics are beyond common words.

    Text with no structure has nothing beyond them, so its topics are alike only by descent.
    """
    is_kin = (
        old.fingerprints.lineage == new.fingerprints.lineage
        or old.fingerprint == new.fingerprints.parent
        or new.fingerprint == old.fingerprints.parent
    )
    has_noise = any(
        not model.provenance.has_structure and model.sizes["tokens"] >= FEWEST_TOKENS
        for model in (old, new)
    )
    if has_noise and not is_kin:
        return np.zeros((len(old.topics), len(new.topics)))
    return distinctive_similarities(old.topics, new.topics, alignment)
