"""The data that the report's scripts draw. A word is a position in `words.spellings`."""

from typing import Any

from topiccli.analysis.quality.diagnostics import Flag, exclusivity, model_flags, unsound_topics
from topiccli.analysis.topics.map import map_topics
from topiccli.analysis.topics.matching import closest_topics
from topiccli.analysis.topics.ranking import top_topic_counts
from topiccli.analysis.topics.top_words import TOP_WORDS, with_plurals
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.captions import flag_text
from topiccli.present.passages import Weights
from topiccli.present.report.charts import charts_of
from topiccli.present.report.columns import Charted
from topiccli.present.report.evidence import strongest_documents
from topiccli.present.report.lexicon import absent_words, rankings, word_index
from topiccli.present.report.privacy import Privacy
from topiccli.text.cleaning.masking import masked

_NEAREST = 3
_CURVE_POINTS = 500
_MARKED_STEPS = (6, 10)  # the rankings whose words are marked in documents
_CAUTIONS = {
    "empty": "No text belongs to it.",
    "tiny": "Too little text belongs to it to say much.",
    "duplicate": "It has nearly the same words as a larger topic.",
    "background": "It is spread thinly over most documents: more a manner than a subject.",
    "junk": "Its words seldom meet in the same documents, so it may be no subject at all.",
    "unstable": "It may not come back when the program starts afresh. Do not build on it.",
}


def report_data(model: Model, columns: Charted, privacy: Privacy) -> dict[str, Any]:
    """Return all that the scripts draw."""
    topics = model.named_topics
    ranked = rankings(topics, privacy.shown_words)
    needed = {word for own in ranked for ranking in own for word in ranking}
    words = word_index(model, needed, privacy.shown_words)
    position = {column: at for at, column in enumerate(words.columns)}
    weights = [_marked_words(topics, topic, own) for topic, own in enumerate(ranked)]
    finest = [max(own, key=lambda periods: len(periods.values)) for own in columns.times]
    evidence = strongest_documents(model, weights, finest[:1] + columns.groups[:2], privacy)
    closest = closest_topics(topics)
    circles = map_topics(topics, closest)
    flagged = model_flags(model, closest)
    unsound = unsound_topics(model)
    leads = top_topic_counts(model.theta, model.has_top_topic)
    exclusive = exclusivity(topics)

    def describe(topic: int) -> dict[str, Any]:
        uses = topics.word_counts(topic)
        own = ranked[topic]
        families = with_plurals(topics.vocabulary, own[-1])
        return {
            "label": masked(topics.labels[topic]),
            "share": round(float(topics.shares[topic]), 5),
            "top": [topics.vocabulary[first] for first, *_ in families[:TOP_WORDS]],
            "rankings": [[position[word] for word in ranking] for ranking in own],
            "uses": {position[word]: round(uses[word], 1) for ranking in own for word in ranking},
            "x": round(circles[topic].x, 4),
            "y": round(circles[topic].y, 4),
            "radius": round(circles[topic].radius, 4),
            "mapped": circles[topic].is_mapped,
            "npmi": float(model.npmi[topic].round(6)),
            "umass": float(model.umass[topic].round(6)),
            "exclusivity": round(exclusive[topic], 6),
            "stability": topics.stability_of(topic),
            "cautions": [_caution(flag) for flag in flagged[topic]],
            "unsound": unsound.get(topic),
            "leads": int(leads[topic]),
            "nearest": [match.b for match in closest[topic][:_NEAREST]],
            "documents": evidence.by_topic[topic],
        }

    history = model.history()
    step = len(history) // _CURVE_POINTS + 1
    return {
        "topics": [describe(topic) for topic in range(len(topics))],
        "isStabilityByWords": model.provenance.is_stability_by_words,
        "words": words.content,
        "forms": evidence.forms if model.config.tokens.lemmas else {},
        "documents": evidence.documents,
        "textLimit": evidence.text_limit,
        "history": history[:-1:step] + history[-1:],
        **absent_words(model, privacy),
        **charts_of(model, columns),
        "uncharted": columns.uncharted,
    }


def _marked_words(topics: Topics, topic: int, ranked: list[list[int]]) -> Weights:
    """Return the words that are marked in a topic's documents, each with its weight."""
    columns = [word for step in _MARKED_STEPS for word in ranked[step]]
    return {topics.vocabulary[word]: float(topics.phi[topic, word]) ** 0.5 for word in columns}


def _caution(flag: Flag) -> dict[str, str]:
    return {"kind": flag.kind, "name": flag_text(flag), "why": _CAUTIONS[flag.kind]}
