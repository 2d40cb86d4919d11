"""The words that the report ranks and searches, and why others are absent."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from topiccli.analysis.topics.ranking import best
from topiccli.analysis.topics.top_words import (
    relevance_weights,
    top_words_by_each,
    topics_of_words,
    with_plurals,
)
from topiccli.locales.translation import say
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.passages import word_forms
from topiccli.present.report.privacy import Privacy
from topiccli.text.languages.chinese import simplified

_RELEVANCE_STEPS = 10
_WORDS_SHOWN = 20
_WORDS_SEARCHED = 40_000
_WORDS_REMOVED = 15_000
_TOPICS_OF_A_WORD = 5
_TAIWAN_TWINS = {"著": "着", "妳": "你"}  # OpenCC leaves these, as Simplified has them too.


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
    }
    return WordIndex(columns, content)


def _main_topics(topics: Topics, columns: np.ndarray) -> list[list[int]]:
    """Return for each word, by turns, a topic and p(topic | word) in percent."""
    return [
        [n for topic, share in entries if share > 0.005 for n in (topic, round(100 * share))]
        for entries in topics_of_words(topics, columns, _TOPICS_OF_A_WORD)
    ]


def word_families(model: Model, rows: np.ndarray, privacy: Privacy) -> list[list[str]]:
    """Return the sets of spellings that the search takes for one word.

    They are a singular and its plural, and whatever a stem or a lemma joins in these documents.
    """
    vocabulary = model.topics.vocabulary
    texts = (text for _, text in model.documents.texts_at(rows.tolist()))
    forms = word_forms(model.vectorizer, texts)
    families = []
    for columns in with_plurals(vocabulary, np.flatnonzero(privacy.shown_words).tolist()):
        words = [vocabulary[column] for column in columns]
        others = [form for word in words for form in forms.get(word, ())]
        families.append(words + [form for form in others if privacy.masked(form) == form])
    return [family for family in families if len(family) > 1]


@cache
def han_twins() -> tuple[str, str]:
    """Return the Traditional characters, and in the same order their Simplified twins."""
    characters = [chr(code) for code in range(0x3400, 0xA000)]
    twins = simplified("\n".join(characters)).split("\n")
    twin_of = dict(zip(characters, twins, strict=True)) | _TAIWAN_TWINS
    differing = {own: twin_of.get(twin, twin) for own, twin in twin_of.items() if own != twin}
    return "".join(differing), "".join(differing.values())


def removed_words(model: Model, privacy: Privacy) -> list[dict[str, Any]]:
    """Return the commonest words that the filters removed, by cause.

    Rare words may be names, so a model that keeps its text out lists only the too common ones.
    """
    filters = model.config.vocabulary
    causes = {
        "stopwords": say("it is a stop word, too common to tell subjects apart"),
        "max_share": say(
            "it is in more than {share} of the documents", share=f"{100 * filters.max_share:g}%"
        ),
        "min_docs": say("it is in fewer than {n} documents", n=filters.min_docs),
        "max_words": say("only the {n} commonest words were kept", n=filters.max_words),
        "drop_words": say("the model’s author dropped it"),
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
            why = causes.get(each.cause) or say("it was removed by {filter}", filter=each.cause)
            lists.setdefault(why, []).append(each.word)
    return [{"why": why, "list": words} for why, words in lists.items()]
