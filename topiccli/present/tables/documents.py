"""Views of the training documents and their words."""

import sys
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from topiccli.analysis.topics.ranking import TopK, best, theta_blocks
from topiccli.corpus.corpus import Corpus
from topiccli.model.model import Model
from topiccli.present.table import Column, Table, round7


class TopDocument(NamedTuple):
    id: str
    share: float
    excerpt: str


def top_documents(model: Model, topics: Sequence[int], top: int) -> list[list[TopDocument]]:
    """For each of `topics`, the documents in which its share is highest. An empty one has none."""
    leaders = TopK(len(topics), top)
    tokens = model.documents.tokens * ~model.documents.is_copy
    for numbers, theta in theta_blocks(model.theta, tokens):
        leaders.add(numbers, theta[:, topics].T)
    ranked = [
        [] if model.topics.is_empty(topic) else entries
        for topic, entries in zip(topics, leaders.ranked(), strict=True)
    ]
    wanted = {number for entries in ranked for number, _ in entries}
    found = {
        number: (row[0], excerpt)
        for number, (row, excerpt) in enumerate(
            zip(model.documents.rows(), model.documents.excerpts(), strict=True)
        )
        if number in wanted
    }
    return [
        [TopDocument(found[number][0], share, found[number][1]) for number, share in entries]
        for entries in ranked
    ]


def documents_table(model: Model, top: int = 5) -> Table:
    """A row for each of every topic's top documents."""
    labels = model.named_topics.labels
    rows = (
        [topic, labels[topic], rank, found.id, round7(found.share), found.excerpt]
        for topic, documents in enumerate(top_documents(model, range(len(labels)), top))
        for rank, found in enumerate(documents, 1)
    )
    names = ("topic", "label", "rank", "id", "share", "excerpt")
    return Table("documents", [*map(Column, names)], rows)


def commonest_words(store: Corpus, top: int | None = None) -> Table:
    tokens, documents = store.vectorizer.frequencies.T
    total, words = len(store.documents), store.vectorizer.words
    rows = (
        [words[w], int(documents[w]), round7(documents[w] / total), int(tokens[w])]
        for w in best(documents, top or 50, words)
    )
    figures = [Column("documents", ","), Column("share", ".1%"), Column("tokens", ",")]
    return Table("words", [Column("word"), *figures], rows)


def skipped_table(source: Corpus | Model, top: int | None = None) -> Table:
    rows = islice(source.documents.skipped(), top and min(top, sys.maxsize))
    return Table("skipped", [Column("id"), Column("reason")], rows)


def removed_table(source: Corpus | Model, top: int | None = None) -> Table:
    rows = islice(source.vectorizer.removed(), top and min(top, sys.maxsize))
    return Table("removed", [Column("word"), Column("reason"), Column("documents", ",")], rows)
