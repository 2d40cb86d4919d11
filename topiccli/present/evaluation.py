"""Findings: the scores of a model on a text, and those of a sweep."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topiccli.metrics.diagnostics import exclusivity, flags, spread
from topiccli.metrics.matching import similarities
from topiccli.metrics.selection import Trial, recommend
from topiccli.model.folder import Model
from topiccli.model.topics import Topics
from topiccli.present.captions import caption
from topiccli.present.document_views import document_tokens
from topiccli.present.table import Column, Findings, Table, short

_SPECS = {"topics": "d", "perplexity": ",.1f", "npmi": ".3f", "stability": ".2f", "seconds": ",.1f"}

_SCORES = [  # name, how people see it, meaning
    ("npmi", ".3f", "how often top words meet in this text, -1 to 1"),
    ("umass", ".2f", "the same on another scale, up to about 0"),
    ("training_npmi", ".3f", "NPMI in the training text"),
    ("exclusivity", ".2f", "how far top words belong to one topic, 0 to 1"),
]


def advice(trials: Sequence[Trial]) -> Findings:
    best, reasons = recommend(trials)
    columns = [Column(name, _SPECS[name]) for name in Trial._fields]
    marked = [[*trial, "recommended" if trial.topics == best else ""] for trial in trials]
    title = "Lower perplexity is better, and higher NPMI and stability."
    for_people = [
        Table("results", [*columns, Column("")], marked, title),
        Table("advice", [Column(f"Recommended: -k {best}")], [[reason] for reason in reasons]),
    ]
    summary = {"recommended": best, "reason": " ".join(reasons)}
    return Findings(summary, Table("results", columns, trials), for_people)


class TextScores(NamedTuple):
    documents: int
    trained_on: int
    tokens: int
    unknown_share: float
    perplexity: float


def evaluation(model: Model, topics: Topics, text: TextScores, coherence: np.ndarray) -> Findings:
    scores = np.column_stack([coherence, model.coherence[:, 0], exclusivity(topics)])
    cosines = similarities(topics, model.keys, topics, model.keys)
    flagged = flags(topics, cosines, spread(model.theta, document_tokens(model)))
    rows = [
        [topic, topics.labels[topic], *map(short, [topics.shares[topic], *row]), flagged[topic]]
        for topic, row in enumerate(scores)
    ]
    columns = [Column("topic", "d"), Column("label"), Column("share", ".1%")]
    columns += [*(Column(name, spec) for name, spec, _ in _SCORES), Column("flags")]
    means = scores.mean(axis=0)
    summary = text._asdict() | {
        f"mean_{name}": short(mean) for (name, *_), mean in zip(_SCORES, means, strict=True)
    }

    overview = [
        ["perplexity", f"{text.perplexity:,.1f}", "lower", _yardstick(topics)],
        ["unknown words", f"{text.unknown_share:.1%}", "lower", "tokens that could not be scored"],
        *(
            [name, format(mean, spec), "higher", meaning]
            for (name, spec, meaning), mean in zip(_SCORES, means, strict=True)
        ),
    ]
    header = [Column("score"), Column("value", "s"), Column("better"), Column("meaning")]
    title = f"Documents: {text.documents:,}. Tokens: {text.tokens:,}."
    captioned = [[topic, caption(topics, topic), *rest] for topic, (_, _, *rest) in enumerate(rows)]
    for_people = [
        Table("topics", [columns[0], Column("about"), *columns[2:]], captioned),
        Table("scores", header, overview, title),
    ]
    return Findings(summary, Table("topics", columns, rows), for_people)


def _yardstick(topics: Topics) -> str:
    return f"surprise at unseen words; a blind guess scores {len(topics.vocabulary):,}"
