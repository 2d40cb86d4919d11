"""Views of the training documents and their words."""

import csv
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from topiccli.corpus.contents import Contents
from topiccli.folders.csv_text import unguard
from topiccli.metrics.ranking import Leaders, best, theta_blocks
from topiccli.model.folder import Model
from topiccli.model.names import named_topics
from topiccli.present.table import Column, Table, short


class TopDocument(NamedTuple):
    id: str
    share: float
    excerpt: str


def document_tokens(model: Model) -> np.ndarray:
    return np.fromiter((int(row[1]) for row in model.documents()), np.int64)


def top_documents(model: Model, topics: Sequence[int], top: int) -> list[list[TopDocument]]:
    """For each of `topics`, the documents in which its share is highest. An empty one has none."""
    leaders = Leaders(len(topics), top)
    for numbers, theta in theta_blocks(model.theta, document_tokens(model)):
        leaders.add(numbers, theta[:, topics].T)
    ranked = [
        [] if model.topics.is_empty(topic) else entries
        for topic, entries in zip(topics, leaders.ranked(), strict=True)
    ]
    wanted = {number for entries in ranked for number, _ in entries}
    found = {
        number: (row[0], excerpt)
        for number, (row, excerpt) in enumerate(
            zip(model.documents(), model.excerpts(), strict=True)
        )
        if number in wanted
    }
    return [
        [TopDocument(found[number][0], share, found[number][1]) for number, share in entries]
        for entries in ranked
    ]


def documents_table(model: Model, top: int = 5) -> Table:
    """A row for each of every topic's top documents."""
    labels = named_topics(model).labels
    rows = (
        [topic, labels[topic], rank, found.id, short(found.share), found.excerpt]
        for topic, documents in enumerate(top_documents(model, range(len(labels)), top))
        for rank, found in enumerate(documents, 1)
    )
    names = ("topic", "label", "rank", "id", "share", "excerpt")
    return Table("documents", [*map(Column, names)], rows)


def commonest_words(store: Contents, top: int | None = None) -> Table:
    tokens, documents = store.frequencies.T
    total = store.manifest.sizes["documents"]
    rows = (
        [store.vocabulary[w], int(documents[w]), short(documents[w] / total), int(tokens[w])]
        for w in best(documents, top or 50, store.vocabulary)
    )
    figures = [Column("documents", ","), Column("share", ".1%"), Column("tokens", ",")]
    return Table("words", [Column("word"), *figures], rows)


def left_out(contents: Contents, name: str, top: int | None = None) -> Table:
    """`skipped.csv` or `removed.csv`: two columns of text, and in the second file a count."""
    rows = csv.reader(contents.snapshot.text(name))
    header = next(rows)
    columns = [*map(Column, header[:2]), *(Column(count, ",") for count in header[2:])]
    chosen = islice(rows, min(top or sys.maxsize, sys.maxsize))
    cells = ([*map(unguard, row[:2]), *map(int, row[2:])] for row in chosen)
    return Table(Path(name).stem, columns, cells)
