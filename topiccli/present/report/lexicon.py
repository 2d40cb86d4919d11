"""The words that the report ranks and searches, and why others are absent."""

from typing import Any, NamedTuple

import numpy as np

from topiccli.analysis.topics.ranking import best
from topiccli.analysis.topics.top_words import (
    relevance_weights,
    top_words_by_each,
    topics_of_words,
)
from topiccli.config.settings import ABOUT
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.report.privacy import Privacy

_RELEVANCE_STEPS = 10
_WORDS_SHOWN = 20
_WORDS_SEARCHED = 40_000
_WORDS_REMOVED = 15_000
_TOPICS_OF_A_WORD = 8


class WordIndex(NamedTuple):
    columns: list[int]  # of the vocabulary, commonest first
    content: dict[str, Any]  # the page's `words`, in the same order


class _Removed(NamedTuple):
    word: str
    cause: str
    documents: int


def rankings(topics: Topics, is_shown: np.ndarray) -> list[list[list[int]]]:
    """Return the columns of the top words, by topic and then by each step of the slider."""
    weightings = []
    for step in range(_RELEVANCE_STEPS + 1):
        weights = relevance_weights(topics, step / _RELEVANCE_STEPS)
        weightings.append(is_shown if weights is None else weights * is_shown)
    return [top_words_by_each(topics, k, _WORDS_SHOWN, weightings) for k in range(len(topics))]


def word_index(model: Model, needed: set[int], is_shown: np.ndarray) -> WordIndex:
    """Return the commonest and the `needed` words, with their uses and their main topics."""
    topics = model.topics
    uses = np.zeros(len(topics.vocabulary))
    for topic in range(len(topics)):
        uses += topics.word_counts(topic)
    uses = uses.round()
    kept = needed.union(best(uses * is_shown, _WORDS_SEARCHED, topics.vocabulary))
    columns = sorted(kept, key=lambda column: (-uses[column], topics.vocabulary[column]))
    is_stemmed = bool(model.config.tokens.stem)
    content = {
        "spellings": [topics.vocabulary[column] for column in columns],
        "stems": [model.vectorizer.keys[column] for column in columns] if is_stemmed else [],
        "uses": uses[columns].astype(int).tolist(),
        "topics": _main_topics(topics, np.array(columns, int)),
        "complete": len(kept) < _WORDS_SEARCHED,
    }
    return WordIndex(columns, content)


def _main_topics(topics: Topics, columns: np.ndarray) -> list[list[int]]:
    """Return for each word, by turns, a topic and p(topic | word) in percent."""
    return [
        [n for topic, share in entries if share > 0.005 for n in (topic, round(100 * share))]
        for entries in topics_of_words(topics, columns, _TOPICS_OF_A_WORD)
    ]


def absent_words(model: Model, privacy: Privacy) -> dict[str, Any]:
    """Return the commonest removed words by cause, and what to say of any other word.

    Rare words may be names, so a model that keeps its text out lists only the too common ones.
    """
    filters = model.config.vocabulary
    causes = {
        "stopwords": "it is a stop word, too common to tell subjects apart",
        "max_share": f"it is in more than {100 * filters.max_share:g}% of the documents",
        "min_docs": f"it is in fewer than {filters.min_docs:,} documents",
        "max_words": f"only the {filters.max_words:,} commonest words were kept",
        "drop_words": "the model’s author dropped it",
    }
    removed = [
        _Removed(word, cause, documents)
        for word, cause, documents in model.vectorizer.removed()
        if cause not in ("drop_boilerplate", "drop_names")
        and (privacy.keeps_text or cause in ("stopwords", "max_share"))
    ]
    removed.sort(key=lambda each: (each.cause in ("min_docs", "max_words"), -each.documents))
    lists: dict[str, list[str]] = {}
    for each in removed[:_WORDS_REMOVED]:
        if privacy.may_show(each.word, each.documents):
            why = causes.get(each.cause, f"it was removed by {each.cause}")
            lists.setdefault(why, []).append(each.word)
    others = [
        each.hides_words
        for key, each in ABOUT.items()
        if each.hides_words and model.config.get(key)
    ]
    if not privacy.keeps_text or len(removed) > _WORDS_REMOVED:
        others.append("it is too rare")
    return {
        "removed": [{"why": why, "list": words} for why, words in lists.items()],
        "absent": ", or ".join(["the text does not have it", *others]),
    }
