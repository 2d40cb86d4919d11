"""What changed between the topics of two models."""

from typing import Any, NamedTuple

import numpy as np

from topiccli.analysis.topics.matching import best_pairs, similarities
from topiccli.analysis.topics.top_words import top_words
from topiccli.corpus.alignment import align
from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.captions import EMPTY, caption
from topiccli.present.table import FOR_PEOPLE, Column, Table, round7


class Side(NamedTuple):
    topics: Topics
    terms: np.ndarray

    def words(self, topic: int | None, top: int) -> dict[int, str]:
        """The spelling of a topic's top words, by term."""
        columns = [] if topic is None else top_words(self.topics, topic, top)
        return {self.terms[column]: self.topics.vocabulary[column] for column in columns}

    def label(self, topic: int | None) -> str | None:
        return None if topic is None else self.topics.labels[topic]

    def share(self, topic: int | None) -> float | None:
        return None if topic is None else round7(self.topics.shares[topic])


class Change(NamedTuple):
    """A pair of topics, or a topic with no match, which has None for the other side."""

    status: str  # matched, only_a or only_b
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


def changes(a: Side, b: Side, scores: np.ndarray, top: int, min_similarity: float) -> list[Change]:
    """The matched pairs in the order of `a`, then the topics that only `a` or `b` has."""

    def change(status: str, old: int | None, new: int | None, similarity: float | None) -> Change:
        before, after = a.words(old, top), b.words(new, top)
        return Change(
            status,
            old,
            new,
            a.label(old),
            b.label(new),
            similarity,
            a.share(old),
            b.share(new),
            round((b.share(new) or 0) - (a.share(old) or 0), 7),
            gained=[word for key, word in after.items() if key not in before],
            lost=[word for key, word in before.items() if key not in after],
        )

    # Pairs that will not count must not steer the choice of those that will.
    scores[scores < min_similarity] = 0
    pairs = [pair for pair in best_pairs(scores) if pair.similarity >= min_similarity]
    only_a = set(range(len(a.topics))) - {pair.a for pair in pairs}
    only_b = set(range(len(b.topics))) - {pair.b for pair in pairs}
    return [
        *(change("matched", *pair) for pair in pairs),
        *(change("only_a", topic, None, None) for topic in sorted(only_a)),
        *(change("only_b", None, topic, None) for topic in sorted(only_b)),
    ]


def comparison_tables(
    old: Model, new: Model, top: int = 10, min_similarity: float = 0.5, format: str = "csv"
) -> list[Table]:
    """People get the pairs and the topics with no match apart; programs get one table."""
    if not 0 <= min_similarity <= 1:
        raise InputError("--min-similarity must be a number from 0 to 1.")
    terms = align(old.vectorizer, new.vectorizer)
    a, b = Side(old.named_topics, terms.first), Side(new.named_topics, terms.second)
    found = changes(a, b, similarities(a.topics, b.topics, terms).round(7), top, min_similarity)
    if format not in FOR_PEOPLE:
        return [Table("topics", [*map(Column, Change._fields)], found)]
    pairs: list[list[Any]] = []
    singles: list[list[Any]] = []
    for row in found:
        if row.topic_a is not None and row.topic_b is not None:
            name = row.label_b or caption(a.topics, row.topic_a)
            facts = [row.similarity, row.share_b, row.share_change]
            pairs.append([row.topic_a, row.topic_b, name, *facts, row.gained, row.lost])
        else:
            label, words = row.label_a or row.label_b, ", ".join(row.gained or row.lost)
            text = f"{label}: {words}" if label else words or EMPTY
            singles.append([row.topic_a, row.topic_b, abs(row.share_change), text])

    sides = [Column("A", "d"), Column("B", "d")]
    figures = [Column("cosine", ".2f"), Column("share", ".1%"), Column("change", "+z.1%")]
    kept = sum(row.topic_a == row.topic_b for row in found)
    tables = [
        Table(
            "matched",
            [*sides, Column("topic"), *figures, Column("gained"), Column("lost")],
            pairs,
            f"Matched: {len(pairs):,} of {len(a.topics):,} topics, {kept:,} under the same number",
        ),
        Table("unmatched", [*sides, Column("share", ".1%"), Column("words")], singles, "No match"),
    ]
    return [table for table in tables if table.rows]
