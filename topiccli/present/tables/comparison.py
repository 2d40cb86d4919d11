"""The view of what changed between the topics of two models."""

import logging
from typing import NamedTuple

from topiccli.analysis.quality.diagnostics import unsound_notes
from topiccli.analysis.topics.comparison import Change, added_since, changes
from topiccli.analysis.topics.top_words import TOP_WORDS
from topiccli.messages import option
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.captions import OF_WORDS, description, full_caption, marked_topics
from topiccli.present.table import Column, Row, Table, round7
from topiccli.present.view import View

log = logging.getLogger(__name__)

_SIDES = (Column("A", "d"), Column("B", "d"))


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
    added: bool  # whether training added B's topic for a new subject since A


def comparison_view(
    old: Model, new: Model, top: int = TOP_WORDS, min_similarity: float = 0.5
) -> View:
    """Return the topics of two models, matched one to one where they are alike."""
    a = old.named_topics
    b = new.named_topics
    found = changes(old, new, top, min_similarity)
    added = added_since(old, new)
    records = [_record(a, b, change, change.topic_b in added) for change in found]
    for side, model in (("A", old), ("B", new)):
        for note in unsound_notes(model):
            log.info("In %s: %s", side, note)

    def for_people() -> list[Table]:
        sides = marked_topics(old), marked_topics(new)
        tables = [
            _pairs(*sides, records),
            _added(sides[1], records, top),
            _unmatched(*sides, records, top),
            _removed_words(found),
        ]
        return [table for table in tables if table.rows]

    return View(Table.of("topics", ComparedTopics, records), for_people=for_people)


def _record(a: Topics, b: Topics, change: Change, is_added: bool) -> ComparedTopics:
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
        added=is_added,
    )


def _pairs(a: Topics, b: Topics, records: list[ComparedTopics]) -> Table:
    rows = [
        [
            row.topic_a,
            row.topic_b,
            full_caption(b, row.topic_b),
            row.similarity,
            row.share_b,
            row.share_change,
            row.gained,
            row.lost,
        ]
        for row in records
        if row.topic_a is not None and row.topic_b is not None
    ]
    figures = [Column("cosine", ".2f"), Column(OF_WORDS, ".1%"), Column("change", "+z.1%")]
    columns = [*_SIDES, Column("topic"), *figures, Column("gained"), Column("lost")]
    kept = sum(row.topic_a == row.topic_b for row in records)
    title = f"Matched: {len(rows):,} of {len(a):,} topics, {kept:,} under the same number"
    if added := sum(row.added for row in records):
        title += f"; {added:,} added"
    return Table("matched", columns, rows, title)


def _added(b: Topics, records: list[ComparedTopics], top: int) -> Table:
    rows = [
        [row.topic_b, row.share_b, description(b, row.topic_b, top)]
        for row in records
        if row.added and row.topic_b is not None
    ]
    columns = [Column("B", "d"), Column(OF_WORDS, ".1%"), Column("top words")]
    return Table("added", columns, rows, "Added for a new subject")


def _unmatched(a: Topics, b: Topics, records: list[ComparedTopics], top: int) -> Table:
    rows: list[Row] = []
    for row in records:
        if row.topic_a is not None and row.topic_b is None:
            rows.append([row.topic_a, None, row.share_a, description(a, row.topic_a, top)])
        elif row.topic_a is None and row.topic_b is not None and not row.added:
            rows.append([None, row.topic_b, row.share_b, description(b, row.topic_b, top)])
    return Table(
        "unmatched", [*_SIDES, Column(OF_WORDS, ".1%"), Column("top words")], rows, "No match"
    )


def _removed_words(found: list[Change]) -> Table:
    words: dict[tuple[str, str], dict[str, None]] = {}  # by model and filter, each word once
    for change in found:
        for side, removed in (("A", change.removed_a), ("B", change.removed_b)):
            for each in removed:
                words.setdefault((side, each.setting), {})[each.word] = None
    rows = [[side, option(setting), list(words[side, setting])] for side, setting in sorted(words)]
    columns = [Column("model"), Column("filter"), Column("top words")]
    return Table("removed", columns, rows, "Top words of one model that the other removed")
