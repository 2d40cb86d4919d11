"""The view of what changed between the topics of two models."""

from collections.abc import Iterator
from typing import NamedTuple

from topiccli.analysis.topics.comparison import Change, changes
from topiccli.analysis.topics.top_words import TOP_WORDS
from topiccli.messages import option
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.captions import EMPTY, caption
from topiccli.present.table import Column, Table, round7
from topiccli.present.view import View


class ComparedTopics(NamedTuple):
    """A pair of topics, or a topic with no match, which has None for the other side."""

    status: str
    topic_a: int | None
    topic_b: int | None
    label_a: str | None
    label_b: str | None
    similarity: float | None
    share_a: float | None
    share_b: float | None
    share_change: float
    gained: list[str]
    lost: list[str]
    removed_a: list[str]
    removed_b: list[str]


def comparison_view(
    old: Model, new: Model, top: int = TOP_WORDS, min_similarity: float = 0.5
) -> View:
    """Return the topics of two models, matched one to one where they are alike."""
    a = old.named_topics
    b = new.named_topics
    found = changes(old, new, top, min_similarity)
    records = [_record(a, b, change) for change in found]
    table = Table.of("topics", ComparedTopics, records)
    return View(table, for_people=lambda: _for_people(a, records, found))


def _record(a: Topics, b: Topics, change: Change) -> ComparedTopics:
    share_a = None if change.topic_a is None else round7(a.shares[change.topic_a])
    share_b = None if change.topic_b is None else round7(b.shares[change.topic_b])
    return ComparedTopics(
        status=change.status,
        topic_a=change.topic_a,
        topic_b=change.topic_b,
        label_a=None if change.topic_a is None else a.labels[change.topic_a],
        label_b=None if change.topic_b is None else b.labels[change.topic_b],
        similarity=change.similarity,
        share_a=share_a,
        share_b=share_b,
        share_change=round((share_b or 0) - (share_a or 0), 7),
        gained=change.gained,
        lost=change.lost,
        removed_a=[each.word for each in change.removed_a],
        removed_b=[each.word for each in change.removed_b],
    )


def _for_people(a: Topics, records: list[ComparedTopics], found: list[Change]) -> Iterator[Table]:
    sides = [Column("A", "d"), Column("B", "d")]
    pairs = [
        [
            row.topic_a,
            row.topic_b,
            row.label_b or caption(a, row.topic_a),
            row.similarity,
            row.share_b,
            row.share_change,
            row.gained,
            row.lost,
        ]
        for row in records
        if row.topic_a is not None and row.topic_b is not None
    ]
    if pairs:
        figures = [Column("cosine", ".2f"), Column("share", ".1%"), Column("change", "+z.1%")]
        columns = [*sides, Column("topic"), *figures, Column("gained"), Column("lost")]
        kept = sum(row.topic_a == row.topic_b for row in records)
        title = f"Matched: {len(pairs):,} of {len(a):,} topics, {kept:,} under the same number"
        yield Table("matched", columns, pairs, title)

    singles = [
        [row.topic_a, row.topic_b, abs(row.share_change), _description(row)]
        for row in records
        if row.status != "matched"
    ]
    if singles:
        columns = [*sides, Column("share", ".1%"), Column("words")]
        yield Table("unmatched", columns, singles, "No match")

    removals: dict[tuple[str, str], dict[str, None]] = {}
    for change in found:
        for side, removed in (("A", change.removed_a), ("B", change.removed_b)):
            for each in removed:
                removals.setdefault((side, each.setting), {})[each.word] = None
    if removals:
        rows = [[side, option(key), list(words)] for (side, key), words in sorted(removals.items())]
        columns = [Column("model"), Column("filter"), Column("words")]
        yield Table("removed", columns, rows, "Top words of one model that the other removed")


def _description(row: ComparedTopics) -> str:
    """Return the label and words of a topic with no match."""
    label = row.label_a or row.label_b
    words = ", ".join([*row.gained, *row.lost, *row.removed_a, *row.removed_b])
    return f"{label}: {words}" if label else words or EMPTY
