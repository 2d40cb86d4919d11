"""What `evaluate` adds for a column of labels: the agreement, by label too, and the confusions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np

from topiccli.analysis.quality.agreement import Agreement
from topiccli.model.topics import Topics
from topiccli.present.captions import caption
from topiccli.present.table import Column, Count, Table, round7
from topiccli.present.view import View

_CONFUSIONS_SHOWN = 10
_MOST_CONFUSIONS = 1000


class LabelScores(NamedTuple):
    label: str
    topics: list[int]  # those that stand for it
    documents: Count
    recall: Annotated[float, ".0%"]
    precision: Annotated[float | None, ".0%"]


class Confusion(NamedTuple):
    label: str
    topic: Annotated[int | None, "d"]
    topic_label: str
    documents: Count
    share: Annotated[float, ".0%"]  # of the label's documents


def with_agreement(view: View, found: Agreement, topics: Topics) -> View:
    """Return a view of scores with the agreement. A flat table gets its three figures."""
    figures = {name: round7(getattr(found, name)) for name in ("accuracy", "kappa", "nmi")}
    by_label = list(_by_label(found))
    confusions = list(_confusions(found, topics))
    details = {
        **figures,
        "documents": found.documents,
        "matched_by": "name" if found.is_by_name else "best pairs",
        "labels": [record._asdict() for record in by_label],
        "confusions": [record._asdict() for record in confusions],
    }

    def for_people() -> Iterator[Table]:
        yield from view.tables_for_people()
        shown = [each._replace(topics=[*map(str, each.topics)]) for each in by_label]  # type: ignore[list-item]
        table = Table.of("labels", LabelScores, shown, "Each label")
        yield table.headed(recall="found", precision="right when given")
        if confusions:
            title = "What is confused with what"
            table = Table.of("confusions", Confusion, confusions[:_CONFUSIONS_SHOWN], title)
            yield table.headed(topic_label="taken for", share="share of the label's documents")
        yield _overview(found)

    return replace(
        view,
        for_people=for_people,
        summary={**view.summary, **figures},
        remarks={**view.remarks, "agreement": details},
    )


def _by_label(found: Agreement) -> Iterator[LabelScores]:
    given = found.counts.sum(axis=0)
    for label, counts, is_right in zip(found.labels, found.counts, found.is_right, strict=True):
        right = counts[is_right].sum()
        yield LabelScores(
            label=label,
            topics=np.flatnonzero(is_right).tolist(),
            documents=int(counts.sum()),
            recall=round7(right / counts.sum()),
            precision=round7(right / given[is_right].sum()) if given[is_right].any() else None,
        )


def _confusions(found: Agreement, topics: Topics) -> Iterator[Confusion]:
    """Yield the labels and topics that do not belong together, the commonest first."""
    wrong = found.counts * ~found.is_right
    cells = np.argsort(-wrong.ravel(), kind="stable")[
        : min(np.count_nonzero(wrong), _MOST_CONFUSIONS)
    ]
    for cell in cells.tolist():
        row, topic = divmod(cell, wrong.shape[1])
        is_topic = topic < len(topics)
        yield Confusion(
            label=found.labels[row],
            topic=topic if is_topic else None,
            topic_label=caption(topics, topic) if is_topic else "(no known word)",
            documents=int(wrong[row, topic]),
            share=round7(wrong[row, topic] / found.counts[row].sum()),
        )


def _overview(found: Agreement) -> Table:
    topic = "has their label's name" if found.is_by_name else "is the best match for their label"
    rows = [
        ["accuracy", f"{found.accuracy:.1%}", f"documents whose largest topic {topic}"],
        ["kappa", f"{found.kappa:.3f}", "the same beyond chance: 0 is chance, and 1 is perfect"],
        ["nmi", f"{found.nmi:.3f}", "how much the topic tells of the label, 0 to 1"],
    ]
    columns = [Column("score"), Column("value", "s"), Column("meaning")]
    return Table("agreement", columns, rows, f"Agreement on {found.documents:,} labelled documents")
