"""The tables of `topics` beyond the plain list: one topic, one word, and shares by group."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from topiccli.analysis.documents import TopDocument, top_documents
from topiccli.analysis.groups import Groups
from topiccli.analysis.matching import nearest_topics
from topiccli.analysis.tables import FOR_PEOPLE, Column, Table, bars, short
from topiccli.analysis.words import (
    EMPTY,
    captions,
    drawn,
    largest,
    main_topics,
    relevance_weights,
    top_spellings,
    top_words,
    without_blank_labels,
    word_entries,
    word_probabilities,
)
from topiccli.model.folder import Model
from topiccli.model.topics import Topics

Entry = dict[str, Any]
_WORDS, _DOCUMENTS, _NEAREST, _MAIN_TOPICS = 15, 5, 3, 3
_CONTEXT = 6  # words that remind the reader what a topic is


def topic_tables(
    model: Model, topics: Topics, topic: int, format: str, top: int | None, relevance: float
) -> list[Table]:
    """One topic's words, top documents and nearest topics. Programs get them as one table."""
    label, share = topics.labels[topic], short(topics.shares[topic])
    columns = top_words(topics, topic, top or _WORDS, relevance_weights(topics, relevance))
    words = word_entries(topics, topic, columns)
    documents = [
        found._replace(share=short(found.share))
        for found in top_documents(model, [topic], top or _DOCUMENTS)[0]
    ]
    nearest: list[Entry] = [
        {"id": other, "similarity": short(similarity), "label": topics.labels[other]}
        for _, other, similarity in nearest_topics(topics, topic, _NEAREST if words else 0)
    ]
    parts: dict[str, list[Entry]] = {
        "words": words,
        "documents": [found._asdict() for found in documents],
        "nearest": nearest,
    }
    if format in ("json", "jsonl"):
        names = ("id", "label", "share", *parts)
        return [Table("topics", [*map(Column, names)], [[topic, label, share, *parts.values()]])]
    if format not in FOR_PEOPLE:
        names = ("topic", "label", "part", "rank", "item", "value", "text")
        rows = [
            [topic, label, part, rank, *[*entry.values(), None][:3]]
            for part, entries in parts.items()
            for rank, entry in enumerate(entries, 1)
        ]
        return [Table("topics", [*map(Column, names)], rows)]

    title = f"Topic {topic}{', ' if label else ''}{label}: {share:.1%} of the tokens"
    if not words:
        return [Table("words", [], [], f"{title} {EMPTY}")]
    tables = [_word_bars(words, title), _documents(documents), _nearest(topics, nearest)]
    return [table for table in tables if table.rows]


def _word_bars(words: list[Entry], title: str) -> Table:
    lengths = bars([word["probability"] for word in words])
    rows = [[*word.values(), bar] for word, bar in zip(words, lengths, strict=True)]
    return Table("words", [Column("word"), Column("probability", ".2%"), Column("")], rows, title)


def _documents(documents: list[TopDocument]) -> Table:
    size = 3 if any(found.excerpt for found in documents) else 2
    columns = [Column("id"), Column("share", ".0%"), Column("excerpt")][:size]
    return Table("documents", columns, [found[:size] for found in documents], "Top documents")


def _nearest(topics: Topics, nearest: list[Entry]) -> Table:
    rows = [[near["id"], near["similarity"], _reminder(topics, near["id"])] for near in nearest]
    columns = [Column("topic", "d"), Column("cosine", ".2f"), Column("words")]
    return Table("nearest", columns, rows, "Nearest topics")


def _reminder(topics: Topics, topic: int) -> str:
    label, words = topics.labels[topic], ", ".join(top_spellings(topics, topic, _CONTEXT))
    return f"{label}: {words}" if label else words


def word_table(topics: Topics, word: int, format: str, top: int) -> Table:
    """The topics that drew a word: p(k|w), φ[k,w], and the word's rank in each."""
    shares = topics.shares * topics.phi[:, word] / word_probabilities(topics)[word]
    order = [k for k in largest(shares, len(topics)) if drawn(topics, k)[word]]

    def row(topic: int) -> list[Any]:
        phi = topics.phi[topic]
        level = np.flatnonzero(phi == phi[word]).tolist()
        ahead = sum(topics.vocabulary[other] < topics.vocabulary[word] for other in level)
        rank = int(np.count_nonzero(phi > phi[word])) + ahead + 1
        context = top_spellings(topics, topic, _CONTEXT)
        return [topic, topics.labels[topic], short(shares[topic]), short(phi[word]), rank, context]

    columns = [Column("topic", "d"), Column("label"), Column("share", ".1%")]
    columns += [Column("probability", ".2%"), Column("rank", ","), Column("words")]
    title = f"The topics that share the word {topics.vocabulary[word]}"
    table = Table("topics", columns, map(row, order[:top]), title)
    return without_blank_labels(table, topics) if format in FOR_PEOPLE else table


def groups_table(
    topics: Topics, groups: Groups, format: str, top: int | None, only: int | None
) -> Table:
    """People see each group's main topics, or one topic's course; programs get every share."""
    documents = groups.documents.tolist()
    if format not in FOR_PEOPLE:

        def rows() -> Iterator[list[Any]]:
            for value, count, shares in zip(groups.values, documents, groups.shares, strict=True):
                chosen = largest(shares, top) if top else range(len(topics))
                for topic in chosen if only is None else [only]:
                    yield [value, count, topic, topics.labels[topic], short(shares[topic])]

        names = ("group", "documents", "topic", "label", "share")
        return Table("groups", [*map(Column, names)], rows())

    caption = captions(topics)
    columns = [Column(groups.column), Column("documents", ",")]
    values = [value or "(blank)" for value in groups.values]
    if only is None:
        size = top or _MAIN_TOPICS
        main = (tuple(main_topics(shares, size, caption).values()) for shares in groups.shares)
        columns.append(Column("main topics"))
        return Table("groups", columns, zip(values, documents, main, strict=True))
    course = groups.shares[:, only].tolist()
    return Table(
        "groups",
        [*columns, Column("share", ".1%"), Column("")],
        zip(values, documents, course, bars(course), strict=True),
        f"Topic {only}: {caption(only)}",
    )
