"""The data that the report's script draws. A word is a position in `words.spellings`."""

from typing import Any

import numpy as np

from topiccli.metrics.diagnostics import exclusivity, flags, spread
from topiccli.metrics.matching import closest_topics, similarities
from topiccli.metrics.ranking import Leaders, best, theta_blocks
from topiccli.metrics.top_words import (
    TOP_WORDS,
    drawn,
    relevance_weights,
    top_words,
    word_probabilities,
)
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.document_views import top_documents
from topiccli.present.report.layout import place_circles
from topiccli.present.report.metadata import metadata_charts

RELEVANCE_STEPS = 10
_WORDS_SHOWN, _DOCUMENTS_SHOWN, _NEAREST = 20, 6, 3
_WORDS_SEARCHED, _TOPICS_OF_A_WORD = 40_000, 8
_CURVE_POINTS = 500


def report_data(model: Model, topics: Topics, date_order: str | None) -> dict[str, Any]:
    weights = [relevance_weights(topics, s / RELEVANCE_STEPS) for s in range(RELEVANCE_STEPS + 1)]
    numbers = range(len(topics))
    rankings = [[top_words(topics, k, _WORDS_SHOWN, w) for w in weights] for k in numbers]
    ranked = [sorted({word for ranking in own for word in ranking}) for own in rankings]
    columns, words = _word_index(topics, set().union(*ranked))
    position = {column: at for at, column in enumerate(columns)}

    charts, tokens = metadata_charts(model, date_order), model.documents.tokens
    cosines = similarities(topics, topics)
    circles, exclusive = place_circles(cosines, topics.shares), exclusivity(topics)
    flagged = flags(topics, closest_topics(topics), spread(model.theta, tokens))
    leads = _leads(model, tokens)
    documents = _documents(model, [c["name"] for c in charts.times[:1] + charts.groups[:2]])
    has_words = np.array([bool(own) for own in ranked])

    def describe(topic: int) -> dict[str, Any]:
        uses = topics.word_counts(topic)
        closest = np.argsort(-cosines[topic], kind="stable")
        others = closest[has_words[closest] & has_words[topic] & (closest != topic)]
        return {
            "label": topics.labels[topic],
            "share": round(float(topics.shares[topic]), 5),
            "top": [topics.vocabulary[word] for word in rankings[topic][-1][:TOP_WORDS]],
            "rankings": [[position[word] for word in ranking] for ranking in rankings[topic]],
            "uses": {position[word]: round(uses[word], 1) for word in ranked[topic]},
            **dict(zip(("x", "y", "radius"), circles[topic].round(4).tolist(), strict=True)),
            **dict(zip(("npmi", "umass"), model.coherence[topic].round(6).tolist(), strict=True)),
            "exclusivity": round(exclusive[topic], 6),
            "flags": flagged[topic],
            "leads": int(leads[topic]),
            "nearest": others[:_NEAREST].tolist(),
            "documents": documents[topic],
        }

    history = model.history()
    step = len(history) // _CURVE_POINTS + 1
    curve = history[:-1:step] + history[-1:]
    return {
        "topics": [*map(describe, numbers)],
        "words": words,
        "history": curve,
        **charts._asdict(),
    }


def _word_index(topics: Topics, needed: set[int]) -> tuple[list[int], dict[str, Any]]:
    """The columns of the commonest and the needed words, commonest first, and their main topics."""
    uses = np.zeros(len(topics.vocabulary))
    for topic in range(len(topics)):
        uses += topics.word_counts(topic)
    kept = needed.union(best(uses.round(), _WORDS_SEARCHED, topics.vocabulary))
    columns = sorted(kept, key=lambda column: (-uses[column].round(), topics.vocabulary[column]))
    chosen = np.array(columns, int)
    leaders = Leaders(len(columns), _TOPICS_OF_A_WORD)
    overall = word_probabilities(topics)
    for topic, share in enumerate(topics.shares):
        given_word = share * topics.phi[topic] * drawn(topics, topic) / overall
        leaders.add(np.array([topic]), given_word[chosen, None])
    return columns, {
        "spellings": [topics.vocabulary[column] for column in columns],
        "uses": uses[chosen].round().astype(int).tolist(),
        "topics": [  # (topic, p(topic | word) in percent)
            [(topic, round(100 * share)) for topic, share in entries if share > 0.005]
            for entries in leaders.ranked()
        ],
        "complete": len(kept) < _WORDS_SEARCHED,
    }


def _leads(model: Model, tokens: np.ndarray) -> np.ndarray:
    """In how many documents each topic is the largest."""
    leads = np.zeros(model.theta.shape[1], int)
    for _, theta in theta_blocks(model.theta, tokens):
        leads += np.bincount(theta.argmax(axis=1), minlength=len(leads))
    return leads


def _documents(model: Model, columns: list[str]) -> list[list[dict[str, Any]]]:
    """Each topic's top documents, with their values in `columns`."""
    found = top_documents(model, range(len(model.topics)), _DOCUMENTS_SHOWN)
    wanted = {document.id for documents in found for document in documents}
    places = [model.documents.columns.index(name) for name in columns]
    about = {
        row[0]: [row[at] for at in places if row[at] and not row[0].startswith(row[at])]
        for row in model.documents.rows()
        if row[0] in wanted
    }
    return [
        [d._asdict() | {"share": round(d.share, 3), "about": about[d.id]} for d in documents]
        for documents in found
    ]
