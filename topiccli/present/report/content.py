"""The data that the report's scripts draw. A word is a position in `words.spellings`."""

from typing import Any

import numpy as np

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS, clusters_of
from topiccli.analysis.effects.shrinkage import TRUSTED_TOKENS
from topiccli.analysis.effects.verdicts import CLEAR_BELOW
from topiccli.analysis.own_text import has_words
from topiccli.analysis.quality.diagnostics import (
    UNSTABLE_BELOW,
    exclusivity,
    model_flags,
    unsound_topics,
)
from topiccli.analysis.quality.seeded import scarce_topics
from topiccli.analysis.topics.map import map_topics
from topiccli.analysis.topics.matching import closest_topics
from topiccli.analysis.topics.ranking import theta_blocks
from topiccli.analysis.topics.top_words import TOP_WORDS, with_plurals
from topiccli.corpus.stored_text import EXCERPT_CHARACTERS, TEXT_CHARACTERS
from topiccli.locales.translation import current_locale
from topiccli.model.model import Model
from topiccli.model.themes import theme_of_each_topic
from topiccli.present.report.charts import charts_of
from topiccli.present.report.columns import Charted
from topiccli.present.report.documents import LEAST_SHARE
from topiccli.present.report.lexicon import han_twins, rankings, removed_words, word_index
from topiccli.present.report.making import making_of
from topiccli.present.report.privacy import Privacy
from topiccli.present.tables.summary import SummaryLine, main_topics_of, summary_lines
from topiccli.storage.layout import TEXTS
from topiccli.text.cleaning.masking import masked

_NEAREST = 3


def report_data(model: Model, columns: Charted, privacy: Privacy) -> dict[str, Any]:
    """Return all that the scripts draw and that does not depend on which documents fit."""
    ranked = rankings(model.named_topics, privacy.shown_words)
    needed = {word for own in ranked for ranking in own for word in ranking}
    words = word_index(model, needed, privacy.shown_words)
    *lines, other = summary_lines(model)
    themes = theme_of_each_topic(model) or []
    return {
        "locale": current_locale().for_page(),
        "corpus": _corpus(model),
        "topics": _topics(model, ranked, words.columns, lines, privacy),
        "themes": [
            {"id": theme.number, "label": masked(theme.label)} for theme in sorted(set(themes))
        ],
        "other": _counted(other, privacy),
        "words": words.content,
        "removed": removed_words(model, privacy),
        "twins": han_twins(),
        **charts_of(model, columns),
        "uncharted": columns.uncharted,
        "making": making_of(model, privacy),
        "limits": {
            "unstable": UNSTABLE_BELOW,
            "fewest": FEWEST_CLUSTERS,
            "clear": CLEAR_BELOW,
            "some": LEAST_SHARE,
        },
    }


def _topics(
    model: Model,
    ranked: list[list[list[int]]],
    word_columns: list[int],
    lines: list[SummaryLine],
    privacy: Privacy,
) -> list[dict[str, Any]]:
    topics = model.named_topics
    position = {column: at for at, column in enumerate(word_columns)}
    closest = closest_topics(topics)
    circles = map_topics(topics, closest)
    flagged = model_flags(model, closest)
    unsound = unsound_topics(model)
    scarce = scarce_topics(model)
    exclusive = exclusivity(topics)
    halves = _half_counts(model)
    added = model.provenance.added_topics

    def describe(topic: int) -> dict[str, Any]:
        uses = topics.word_counts(topic)
        own = ranked[topic]
        families = with_plurals(topics.vocabulary, own[-1])
        cautions: list[dict[str, Any]] = [flag._asdict() for flag in flagged[topic]]
        if topic in scarce:
            cautions.append({"kind": "scarce", "twin": None})
        return {
            "id": topic,
            "label": masked(topics.labels[topic]),
            "theme": None if model.themes is None else int(model.themes[topic]),
            "added": {"date": added[topic].date} if topic in added else None,
            **_counted(lines[topic], privacy),
            "halves": int(halves[topic]),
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
            "cautions": cautions,
            "unsound": "scarce" if topic in scarce else unsound.get(topic),
            "nearest": [match.b for match in closest[topic][:_NEAREST]],
        }

    return [describe(topic) for topic in range(len(topics))]


def _counted(line: SummaryLine, privacy: Privacy) -> dict[str, Any]:
    quote = privacy.masked(line.quotes[0]) if line.quotes else ""
    return {"documents": line.documents, "quote": quote}


def _half_counts(model: Model) -> np.ndarray:
    """Return, for each topic, how many of the documents that count for it are half about it."""
    main_topics, _ = main_topics_of(model)
    counts = np.zeros(len(model.topics), int)
    for rows, theta in theta_blocks(model.theta, model.has_top_topic):
        own = main_topics[rows]
        counts += np.bincount(own[theta[np.arange(len(own)), own] >= 0.5], minlength=len(counts))
    return counts


def _corpus(model: Model) -> dict[str, Any]:
    table = model.documents
    clusters = clusters_of(model)
    tokens = table.tokens[table.tokens > 0]
    return {
        "documents": len(table),
        "empty": int(np.count_nonzero(~model.has_shares)),
        "sources": clusters.size() if clusters.name == "source" else 0,
        "copies": int(table.is_copy.sum()),
        "areShort": bool(tokens.size and np.median(tokens) < TRUSTED_TOKENS),
        "text": _kept_text(model),
        "textLimit": TEXT_CHARACTERS if TEXTS in table.files else EXCERPT_CHARACTERS,
    }


def _kept_text(model: Model) -> str:
    """Return how much text the model holds, `whole` or `starts`, or why it holds none."""
    if not model.config.input.excerpts:
        return "private"
    if not has_words(model.documents):
        return "counts"
    return "whole" if TEXTS in model.documents.files else "starts"
