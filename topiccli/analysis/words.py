"""The top words of topics, and the tables that list them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from topiccli.analysis.tables import Column, Table, short, table_text
from topiccli.model.topics import Topics

TOP_WORDS, FILE_WORDS = 10, 20
EMPTY = "(empty topic)"
_DRAWN = 0.01  # Below so many tokens, a word owes its probability to the prior alone.


def best(scores: np.ndarray, top: int, spellings: Sequence[str]) -> list[int]:
    """The positions of the highest positive scores, ties by spelling."""
    floor = np.partition(scores, -top)[-top] if top < len(scores) else 0
    found = np.flatnonzero(scores >= floor if floor > 0 else scores > 0).tolist()
    ranked = sorted(
        zip((-scores[found]).tolist(), (spellings[i] for i in found), found, strict=True)
    )
    return [position for *_, position in ranked[:top]]


def drawn(topics: Topics, topic: int) -> np.ndarray:
    """Whether the topic drew each word. An empty topic drew none."""
    return (topics.word_counts(topic) >= _DRAWN) & (not topics.is_empty(topic))


def top_words(topics: Topics, topic: int, top: int, weights: np.ndarray | None = None) -> list[int]:
    """The columns of up to `top` words that the topic drew, by probability times `weights`."""
    scores = topics.phi[topic] * drawn(topics, topic)
    return best(scores if weights is None else scores * weights, top, topics.vocabulary)


def top_spellings(topics: Topics, topic: int, top: int) -> list[str]:
    return [topics.vocabulary[word] for word in top_words(topics, topic, top)]


def word_probabilities(topics: Topics) -> np.ndarray:
    """p(w) = Σ_k share[k] φ[k,w]."""
    total = np.zeros(len(topics.vocabulary))
    for share, row in zip(topics.shares, topics.phi, strict=True):
        total += float(share) * row.astype(np.float64)
    return total


def relevance_weights(topics: Topics, relevance: float) -> np.ndarray | None:
    """The weights under which `top_words` ranks by λ log φ[k,w] + (1 - λ) log(φ[k,w] / p(w))."""
    return None if relevance == 1 else word_probabilities(topics) ** (relevance - 1)


def caption(topics: Topics, topic: int) -> str:
    """What stands beside a topic's number: its label, or else its first words."""
    return topics.labels[topic] or " ".join(top_spellings(topics, topic, 3)) or EMPTY


def captions(topics: Topics) -> Callable[[int], str]:
    """`caption`, worked out once for each topic that is asked for."""
    return cache(partial(caption, topics))


def largest(shares: np.ndarray, top: int, least: float = 0) -> list[int]:
    """Up to `top` topics by falling share. All but the first need a share of `least`."""
    first, *others = np.argsort(-shares, kind="stable")[:top].tolist()
    return [first, *(topic for topic in others if shares[topic] >= least)]


def main_topics(shares: np.ndarray, top: int, caption: Callable[[int], str]) -> dict[int, str]:
    """For people: a line for each of the largest shares, less those under 1%."""
    return {k: f"{shares[k]:.0%} #{k} {caption(k)}" for k in largest(shares, top, 0.01)}


def word_entries(topics: Topics, topic: int, words: Iterable[int]) -> list[dict[str, Any]]:
    return [
        {"word": topics.vocabulary[word], "probability": short(topics.phi[topic, word])}
        for word in words
    ]


def topics_table(
    topics: Topics,
    format: str,
    top: int = TOP_WORDS,
    relevance: float = 1.0,
) -> Table:
    """People get a row a topic, JSON a record a topic, and CSV and TSV a row a word."""
    weights = relevance_weights(topics, relevance)

    def records() -> Iterator[tuple[int, str, float, list[dict[str, Any]]]]:
        for topic in range(len(topics)):
            words = word_entries(topics, topic, top_words(topics, topic, top, weights))
            yield topic, topics.labels[topic], short(topics.shares[topic]), words

    if format in ("json", "jsonl"):
        return Table("topics", [*map(Column, ("id", "label", "share", "words"))], records())
    if format in ("csv", "tsv"):
        names = ("topic", "label", "share", "rank", "word", "probability")
        cells = (
            [*facts, *entry]
            for *facts, words in records()
            for entry in [(rank, *word.values()) for rank, word in enumerate(words, 1)]
            or [(None, None, None)]
        )
        return Table("topics", [*map(Column, names)], cells)
    columns = [Column("topic", "d"), Column("label"), Column("share", ".1%"), Column("words")]
    rows = ([*facts, [word["word"] for word in words] or EMPTY] for *facts, words in records())
    return without_blank_labels(Table("topics", columns, rows), topics)


def without_blank_labels(table: Table, topics: Topics) -> Table:
    """For people: the table without its `label` column, if no topic has a label."""
    if any(topics.labels):
        return table
    at = [column.name for column in table.columns].index("label")
    columns = [*table.columns[:at], *table.columns[at + 1 :]]
    return table._replace(columns=columns, rows=([*r[:at], *r[at + 1 :]] for r in table.rows))


def write_topic_files(folder: Path, topics: Topics) -> None:
    for name, format in (("topics.md", "markdown"), ("topics.csv", "csv")):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            file.writelines(table_text(topics_table(topics, format, FILE_WORDS), format))
