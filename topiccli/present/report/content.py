"""The data that the report's scripts draw. A word is a position in `words.spellings`."""

from typing import Any

import numpy as np

from topiccli.analysis.quality.diagnostics import exclusivity, flags, spread
from topiccli.analysis.topics.matching import closest_topics
from topiccli.analysis.topics.ranking import theta_blocks
from topiccli.analysis.topics.top_words import TOP_WORDS
from topiccli.model.model import Model
from topiccli.present.report.evidence import strongest_documents
from topiccli.present.report.layout import map_topics
from topiccli.present.report.lexicon import absent_words, rankings, word_index
from topiccli.present.report.metadata import metadata_charts

_NEAREST, _CURVE_POINTS = 3, 500
_MARKED_STEPS = (6, 10)  # the rankings whose words are marked in documents
_CAUTIONS = {
    "empty": "No text belongs to it.",
    "tiny": "Too little text belongs to it to say much.",
    "duplicate": "It has nearly the same words as a larger topic.",
    "background": "It is spread thinly over most documents: more a manner than a subject.",
    "junk": "Its words seldom meet in the same documents, so it may be no subject at all.",
    "unstable": "It seldom comes back when the program starts afresh. Do not build on it.",
}


def report_data(model: Model, date_order: str | None) -> dict[str, Any]:
    topics, tokens = model.named_topics, model.documents.tokens
    ranked = rankings(topics)
    columns, words = word_index(model, {word for own in ranked for each in own for word in each})
    position = {column: at for at, column in enumerate(columns)}
    weights = [
        {
            topics.vocabulary[word]: float(phi[word]) ** 0.5
            for step in _MARKED_STEPS
            for word in own[step]
        }
        for phi, own in zip(topics.phi, ranked, strict=True)
    ]
    charts = metadata_charts(model, date_order)
    about = [chart["name"] for chart in charts.times[:1] + charts.groups[:2]]
    documents = strongest_documents(model, weights, about)
    closest = closest_topics(topics)
    circles, mapped = map_topics(topics, closest)
    flagged = flags(topics, closest, spread(model.theta, tokens), model.coherence[:, 0])
    leads, exclusive = _leads(model, tokens), exclusivity(topics)

    def describe(topic: int) -> dict[str, Any]:
        uses, own = topics.word_counts(topic), ranked[topic]
        return {
            "label": topics.labels[topic],
            "share": round(float(topics.shares[topic]), 5),
            "top": [topics.vocabulary[word] for word in own[-1][:TOP_WORDS]],
            "rankings": [[position[word] for word in ranking] for ranking in own],
            "uses": {position[word]: round(uses[word], 1) for ranking in own for word in ranking},
            **dict(zip(("x", "y", "radius"), circles[topic].round(4).tolist(), strict=True)),
            "mapped": bool(mapped[topic]),
            **dict(zip(("npmi", "umass"), model.coherence[topic].round(6).tolist(), strict=True)),
            "exclusivity": round(exclusive[topic], 6),
            "stability": topics.stability_of(topic),
            "cautions": [(flag, _CAUTIONS[flag.split()[0]]) for flag in flagged[topic]],
            "leads": int(leads[topic]),
            "nearest": [match.b for match in closest[topic][:_NEAREST]],
            "documents": documents.by_topic[topic],
        }

    history = model.history()
    return {
        "topics": [*map(describe, range(len(topics)))],
        "words": words,
        "forms": documents.forms if model.config.tokens.lemmas else {},
        "documents": documents.shared,
        "textLimit": documents.text_limit,
        "history": history[: -1 : len(history) // _CURVE_POINTS + 1] + history[-1:],
        **absent_words(model),
        **charts._asdict(),
    }


def _leads(model: Model, tokens: np.ndarray) -> np.ndarray:
    """In how many documents each topic is the largest."""
    leads = np.zeros(model.theta.shape[1], int)
    for _, theta in theta_blocks(model.theta, tokens):
        leads += np.bincount(theta.argmax(axis=1), minlength=len(leads))
    return leads
