"""The words that the report ranks and searches, and why others are absent."""

from typing import Any

import numpy as np

from topiccli.analysis.topics.ranking import TopK, best
from topiccli.analysis.topics.top_words import is_used, word_probabilities
from topiccli.model.model import Model
from topiccli.model.topics import Topics

RELEVANCE_STEPS = 10
_WORDS_SHOWN, _WORDS_SEARCHED, _TOPICS_OF_A_WORD, _WORDS_REMOVED = 20, 40_000, 8, 15_000
_UNLISTED = {  # settings that take words away without a list of them
    "lemmas": "it is counted under its dictionary form",
    "pos": "its part of speech was left out",
    "drop_boilerplate": "it is only in recurring lines, which were removed",
    "social": "it is only in mentions and links, which were removed",
}


def rankings(topics: Topics) -> list[list[list[int]]]:
    """Topics x steps of relevance: the columns of the top words, as `top_words` gives them."""
    overall, spellings = word_probabilities(topics), np.array(topics.vocabulary, object)
    weights = [overall ** (step / RELEVANCE_STEPS - 1) for step in range(RELEVANCE_STEPS + 1)]

    def rank(topic: int) -> list[list[int]]:
        own = np.flatnonzero(is_used(topics, topic))
        phi, names = topics.phi[topic, own], spellings[own].tolist()
        return [own[best(phi * weight[own], _WORDS_SHOWN, names)].tolist() for weight in weights]

    return [*map(rank, range(len(topics)))]


def word_index(model: Model, needed: set[int]) -> tuple[list[int], dict[str, Any]]:
    """The columns of the commonest and the needed words, commonest first, and their main topics."""
    topics, uses = model.topics, np.zeros(len(model.vectorizer.words))
    for topic in range(len(topics)):
        uses += topics.word_counts(topic)
    kept = needed.union(best(uses.round(), _WORDS_SEARCHED, topics.vocabulary))
    columns = sorted(kept, key=lambda column: (-uses[column].round(), topics.vocabulary[column]))
    chosen = np.array(columns, int)
    leaders, overall = TopK(len(columns), _TOPICS_OF_A_WORD), word_probabilities(topics)
    for numbers in np.array_split(np.arange(len(topics)), len(topics) // 32 + 1):
        joint = [topics.shares[k] * topics.phi[k] * is_used(topics, k) for k in numbers]
        leaders.add(numbers, (np.array(joint) / overall)[:, chosen].T)
    return columns, {
        "spellings": [topics.vocabulary[column] for column in columns],
        "stems": [model.vectorizer.keys[column] for column in columns]
        if model.config.tokens.stem
        else [],
        "uses": uses[chosen].round().astype(int).tolist(),
        "topics": [  # by turns, a topic and p(topic | word) in percent
            [n for topic, share in entries if share > 0.005 for n in (topic, round(100 * share))]
            for entries in leaders.ranked()
        ],
        "complete": len(kept) < _WORDS_SEARCHED,
    }


def absent_words(model: Model) -> dict[str, Any]:
    """The commonest removed words by cause, and what to say of any other word.

    Rare words may be names, so a model that keeps its text out lists none.
    """
    filters = model.config.vocabulary
    causes = {
        "stopwords": "it is a stop word, too common to tell subjects apart",
        "max_share": f"it is in more than {100 * filters.max_share:g}% of the documents",
        "min_docs": f"it is in fewer than {filters.min_docs:,} documents",
        "max_words": f"only the {filters.max_words:,} commonest words were kept",
        "drop_words": "the model’s author dropped it",
        "drop_names": "it was taken for a person’s name",
    }
    rows = [row for row in model.vectorizer.removed() if row[1] != "drop_boilerplate"]
    if not model.config.input.excerpts:
        rows = [row for row in rows if row[1] in ("stopwords", "max_share")]
    rows.sort(key=lambda row: (row[1] in ("min_docs", "max_words"), -row[2]))
    lists: dict[str, list[str]] = {}
    for word, cause, *_ in rows[:_WORDS_REMOVED]:
        lists.setdefault(causes.get(cause, f"it was removed by {cause}"), []).append(word)
    is_all = model.config.input.excerpts and len(rows) <= _WORDS_REMOVED
    others = [cause for key, cause in _UNLISTED.items() if model.config.get(key)]
    others += [] if is_all else ["it is too rare"]
    return {
        "removed": [{"why": why, "list": words} for why, words in lists.items()],
        "absent": ", or ".join(["the text does not have it", *others]),
    }
