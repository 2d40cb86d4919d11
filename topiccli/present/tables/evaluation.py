"""Findings: the scores of a model on a text, and those of a sweep."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np

from topiccli.analysis.quality.diagnostics import exclusivity, flags, spread
from topiccli.analysis.quality.selection import Trial, recommend
from topiccli.analysis.topics.matching import closest_topics
from topiccli.corpus.batches import Batch
from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.captions import caption
from topiccli.present.table import Column, Findings, Table, round7
from topiccli.present.tables.edits import suggested_edit

_SPECS = {"topics": "d", "perplexity": ",.1f", "npmi": ".3f", "stability": ".2f", "seconds": ",.1f"}

log = logging.getLogger(__name__)

_FEW_DOCUMENTS_A_TOPIC = 20
_REPAIR = "Read the flagged topics. If you agree, this repairs them:"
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


def evaluation(
    model: Model,
    batches: Iterable[Batch],
    threads: int,
    inputs: Sequence[str] = (),
    training_inputs: Sequence[str] = (),
) -> Findings:
    """The paths of this text and of the model's own are for the `edit` that it may suggest."""
    from topiccli.analysis.quality.scoring import score_text  # It loads the kernels.

    topics, text = model.named_topics, score_text(model, batches, threads)
    if text.perplexity is None:
        raise InputError(
            f"Nothing can be scored: no document has two words that {model.name} knows"
            f" (documents: {text.documents:,}, tokens: {text.tokens:,}, known tokens:"
            f" {text.known_tokens:,}). Give text like the training text."
        )
    if text.trained_on:
        log.warning(
            "The model was trained on %s of these %s documents, which makes its perplexity look"
            " better than it is. For a fair figure, give only text that it has not seen.",
            f"{text.trained_on:,}",
            f"{text.documents:,}",
        )
    if text.trained_on < text.documents < _FEW_DOCUMENTS_A_TOPIC * len(topics):
        log.info("So few documents make npmi and umass rough; training_npmi is steadier.")
    unknown = 1 - text.known_tokens / text.tokens
    scores = np.column_stack([text.coherence, model.coherence[:, 0], exclusivity(topics)])
    spreads = spread(model.theta, model.documents.tokens)
    flagged = flags(topics, closest_topics(topics), spreads, model.coherence[:, 0])
    for topic in np.flatnonzero(text.is_mixed):
        flagged[topic].append("mixed")
    is_own_text = text.trained_on >= np.count_nonzero(model.documents.tokens)
    command = suggested_edit(model, flagged, inputs if is_own_text else training_inputs)
    rows = [
        [topic, topics.labels[topic], *map(round7, [topics.shares[topic], *row]), flagged[topic]]
        for topic, row in enumerate(scores)
    ]
    columns = [Column("topic", "d"), Column("label"), Column("share", ".1%")]
    columns += [*(Column(name, spec) for name, spec, _ in _SCORES), Column("flags")]
    if topics.stability is not None:
        columns.append(Column("stability", ".2f"))
        rows = [[*row, topics.stability_of(topic)] for topic, row in enumerate(rows)]
    means = scores.mean(axis=0)
    summary: dict[str, float] = dict(zip(text._fields[:3], text[:3], strict=True))
    summary |= {"unknown_share": round7(unknown), "perplexity": round7(text.perplexity)}
    summary |= {
        f"mean_{name}": round7(mean) for (name, *_), mean in zip(_SCORES, means, strict=True)
    }

    overview = [
        ["perplexity", f"{text.perplexity:,.1f}", "lower", _yardstick(topics)],
        ["unknown words", f"{unknown:.1%}", "lower", "tokens that could not be scored"],
        *(
            [name, format(mean, spec), "higher", meaning]
            for (name, spec, meaning), mean in zip(_SCORES, means, strict=True)
        ),
    ]
    if topics.stability is not None:
        meaning = "share of the voting chains that found a topic, 0 to 1"
        overview.append(["stability", f"{topics.stability.mean():.2f}", "higher", meaning])
    header = [Column("score"), Column("value", "s"), Column("better"), Column("meaning")]
    title = f"Documents: {text.documents:,}. Tokens: {text.tokens:,}."
    shown = [*range(2, 7), *range(8, len(columns)), 7]  # The flags come last.
    captioned = [[k, caption(topics, k), *(row[n] for n in shown)] for k, row in enumerate(rows)]
    for_people = [
        Table("topics", [columns[0], Column("about"), *(columns[n] for n in shown)], captioned),
        Table("scores", header, overview, title),
    ]
    if command:  # As a title, it is never wrapped.
        for_people += [Table("edit", [], [], line) for line in (_REPAIR, command)]
    return Findings(
        summary, Table("topics", columns, rows), for_people, {"suggested_edit": command}
    )


def _yardstick(topics: Topics) -> str:
    return f"surprise at unseen words; a blind guess scores {len(topics.vocabulary):,}"
