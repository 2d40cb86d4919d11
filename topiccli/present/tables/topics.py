"""Views of topics: all of them, one in depth, and those of one word."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from topiccli.analysis.topics.matching import nearest_topics
from topiccli.analysis.topics.ranking import largest
from topiccli.analysis.topics.top_words import (
    TOP_WORDS,
    Ranking,
    is_used,
    top_spellings,
    word_probabilities,
    word_ranking,
)
from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.captions import EMPTY, without_blank_labels
from topiccli.present.table import FLAT, FOR_PEOPLE, Column, Table, bars, round7
from topiccli.present.tables.documents import TopDocument, top_documents
from topiccli.present.writers.text import table_text

FILE_WORDS = 20

Entry = dict[str, Any]
_WORDS, _DOCUMENTS, _NEAREST = 15, 5, 3
_CONTEXT = 6  # words that remind the reader what a topic is


def check_topic(model: Model, topic: int | None) -> None:
    if topic is not None and not 0 <= topic < len(model.topics):
        raise InputError(f"--topic {topic}: {model.name} has topics 0 to {len(model.topics) - 1}.")


def word_entries(topics: Topics, topic: int, words: Iterable[int]) -> list[dict[str, Any]]:
    return [
        {"word": topics.vocabulary[word], "probability": round7(topics.phi[topic, word])}
        for word in words
    ]


def topics_table(
    model: Model,
    top: int | None = None,
    relevance: float = 1.0,
    format: str = "csv",
    rank: str = "probability",
    wide: bool = False,
) -> Table:
    """People get a row a topic, JSON a record a topic, and CSV a row a word unless it is `wide`."""
    topics = model.named_topics
    return _listing(topics, top or TOP_WORDS, word_ranking(topics, rank, relevance), format, wide)


def _listing(topics: Topics, top: int, ranking: Ranking, format: str, wide: bool = False) -> Table:
    def records() -> Iterator[tuple[int, str, float, list[dict[str, Any]]]]:
        for topic in range(len(topics)):
            words = word_entries(topics, topic, ranking(topic, top))
            yield topic, topics.labels[topic], round7(topics.shares[topic]), words

    if format in ("json", "jsonl") and not wide:
        return Table("topics", [*map(Column, ("id", "label", "share", "words"))], records())
    if format in FLAT and not wide:
        names = ("topic", "label", "share", "rank", "word", "probability")
        cells = (
            [*facts, *entry]
            for *facts, words in records()
            for entry in [(rank, *word.values()) for rank, word in enumerate(words, 1)]
            or [(None, None, None)]
        )
        return Table("topics", [*map(Column, names)], cells)
    columns = [Column("topic", "d"), Column("label"), Column("share", ".1%"), Column("words")]
    none = EMPTY if format in FOR_PEOPLE else []
    rows = ([*facts, [word["word"] for word in words] or none] for *facts, words in records())
    table = Table("topics", columns, rows)
    return without_blank_labels(table, topics) if format in FOR_PEOPLE else table


def write_topic_files(folder: Path, topics: Topics) -> None:
    for name, format in (("topics.md", "markdown"), ("topics.csv", "csv")):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            file.writelines(
                table_text(_listing(topics, FILE_WORDS, word_ranking(topics), format), format)
            )


def topic_tables(
    model: Model,
    topic: int,
    top: int | None = None,
    relevance: float = 1.0,
    format: str = "json",
    rank: str = "probability",
) -> list[Table]:
    """One topic's words, top documents and nearest topics. Programs get them as one table."""
    topics = model.named_topics
    check_topic(model, topic)
    label, share = topics.labels[topic], round7(topics.shares[topic])
    stability = topics.stability_of(topic)
    last = {} if stability is None else {"stability": stability}
    columns = word_ranking(topics, rank, relevance)(topic, top or _WORDS)
    words = word_entries(topics, topic, columns)
    documents = [
        found._replace(share=round7(found.share))
        for found in top_documents(model, [topic], top or _DOCUMENTS)[0]
    ]
    nearest: list[Entry] = [
        {"id": other, "similarity": round7(similarity), "label": topics.labels[other]}
        for _, other, similarity in nearest_topics(topics, topic, _NEAREST if words else 0)
    ]
    parts: dict[str, list[Entry]] = {
        "words": words,
        "documents": [found._asdict() for found in documents],
        "nearest": nearest,
    }
    if format in ("json", "jsonl"):
        names = ("id", "label", "share", *parts, *last)
        record = [topic, label, share, *parts.values(), *last.values()]
        return [Table("topics", [*map(Column, names)], [record])]
    if format not in FOR_PEOPLE:
        names = ("topic", "label", "part", "rank", "item", "value", "text", *last)
        rows = [
            [topic, label, part, place, *[*entry.values(), None][:3], *last.values()]
            for part, entries in parts.items()
            for place, entry in enumerate(entries, 1)
        ]
        return [Table("topics", [*map(Column, names)], rows)]

    title = f"Topic {topic}{', ' if label else ''}{label}: {share:.1%} of the tokens"
    if not words:
        return [Table("words", [], [], f"{title} {EMPTY}")]
    title += "" if stability is None else f"; stability {stability:.2f}"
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


def word_table(model: Model, text: str, top: int | None = None, format: str = "csv") -> Table:
    """The topics that drew a word: p(k|w), φ[k,w], and the word's rank in each."""
    topics, word = model.named_topics, model.vectorizer.find(text, model.name)
    shares = topics.shares * topics.phi[:, word] / word_probabilities(topics)[word]
    order = [k for k in largest(shares, len(topics)) if is_used(topics, k)[word]]

    def row(topic: int) -> list[Any]:
        phi = topics.phi[topic]
        level = np.flatnonzero(phi == phi[word]).tolist()
        ahead = sum(topics.vocabulary[other] < topics.vocabulary[word] for other in level)
        rank = int(np.count_nonzero(phi > phi[word])) + ahead + 1
        context = top_spellings(topics, topic, _CONTEXT)
        return [
            topic,
            topics.labels[topic],
            round7(shares[topic]),
            round7(phi[word]),
            rank,
            context,
        ]

    columns = [Column("topic", "d"), Column("label"), Column("share", ".1%")]
    columns += [Column("probability", ".2%"), Column("rank", ","), Column("words")]
    title = f"The topics that share the word {topics.vocabulary[word]}"
    table = Table("topics", columns, map(row, order[: top or TOP_WORDS]), title)
    return without_blank_labels(table, topics) if format in FOR_PEOPLE else table
