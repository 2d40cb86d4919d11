"""A few quotes that stand for many documents: typical of them, different, and easy to read.

Each next quote is the one that most raises the sum, over the documents, of their similarity to
their nearest quote. That is the greedy facility location of Lin and Bilmes (2011), A class of
submodular functions for document summarization. Products are of integers, so they are exact.
"""

import re
from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from topiccli.model.model import Model
from topiccli.model.naming.key_words import key_words, word_weights
from topiccli.model.naming.phrases import PhraseReader
from topiccli.model.naming.sample import spread

_ALL_CANDIDATES = 4000
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 10, 200  # for one set of documents
_FEW_DOCUMENTS = 20  # Of more, the quarter with least of the topic is not quoted.
_READ_CHARACTERS = 1000
_SHORT, _COMFORTABLE, _LONGEST = 30, 140, 220  # in bytes, which say about as much in any script
_TOO_ALIKE = 0.75
_NAME_BONUS = 2

_SENTENCE_END = re.compile(
    r"(?<=[a-z]{3}[.!?])\s+(?=[^a-z])|(?<=[!?])\s+|(?<=[。！？])(?![。！？”）])|\n\s*\n|\n(?=\s\s)"
)
_CLAUSE_END = re.compile(r".*[，；、]|.*\s", re.DOTALL)
_LOOSE_ENDS = re.compile(r"^(?:\d{1,2}(?:[.)] |[.)）、，](?=[^\x00-\x7f]))|[-*•] )|[,;，；]+$")
_CLUTTER = re.compile(r"\[(?:email|phone|name)\]|://|www\.|<\w|&\w+;|(?i:xxx)|\d{5}|[|\ufffd]")


class Quoted(NamedTuple):
    """Some documents that need quotes."""

    topic: int | None  # that they are about, if any
    rows: np.ndarray  # the one with most of the topic first


class _Passage(NamedTuple):
    text: str
    words: frozenset[str]
    readability: float  # up to 1


def quotes_of(model: Model, sets: Sequence[Quoted], count: int) -> list[list[str]]:
    """Return up to `count` quotes for each set of documents. A model with no text has none."""
    documents = model.documents
    if not documents.has_text:
        return [[] for _ in sets]
    most = min(max(_ALL_CANDIDATES // max(len(sets), 1), _FEWEST_CANDIDATES), _MOST_CANDIDATES)
    candidates = []
    for each in sets:
        rows = each.rows[~documents.is_copy[each.rows]]
        rows = rows if len(rows) else each.rows
        stronger = rows[: max(_FEW_DOCUMENTS, len(rows) * 3 // 4)]
        candidates.append(spread(stronger, most).tolist())

    reader = PhraseReader(model.vectorizer)
    weights: dict[int | None, dict[str, float]] = {None: {}}
    for topic in {each.topic for each in sets if each.topic is not None}:
        columns = key_words(model.topics, topic, model.vectorizer)
        weights[topic] = word_weights(columns, model.vectorizer)
    topic_of = {
        row: each.topic for each, rows in zip(sets, candidates, strict=True) for row in rows
    }
    passages = {
        row: _best_passage(text, weights[topic_of[row]], reader)
        for row, text in documents.texts_at(topic_of)
        if text.strip()
    }

    quotes = []
    for each, rows in zip(sets, candidates, strict=True):
        rows = [row for row in rows if row in passages]
        own = [passages[row] for row in rows]
        by_words = _cosines(_word_rows(own, weights[each.topic]))
        similarity = by_words
        if documents.vectors is not None:
            similarity = (by_words + 2 * np.maximum(_cosines(documents.vectors[rows]), 0)) / 3
        name = reader.words_of("" if each.topic is None else model.found_names[each.topic])
        quotes.append(_representatives(own, similarity, by_words, frozenset(name), count))
    return quotes


def _best_passage(text: str, weights: dict[str, float], reader: PhraseReader) -> _Passage:
    """Return a short text whole, and of a longer one the sentence that has most of the topic."""
    start = text[:_READ_CHARACTERS]
    sentences = [start]
    if len(start.encode()) > _LONGEST:
        sentences = [each for each in _SENTENCE_END.split(start) if each.strip()] or [text.strip()]
        if start != text and len(sentences) > 1:
            del sentences[-1]  # It was cut short.
    passages = [
        _Passage(line, frozenset(reader.words_of(line)), _readability(line))
        for line in map(_shortened, sentences)
    ]

    def worth(passage: _Passage) -> float:
        topical = sum(sorted(sqrt(weights.get(word, 0)) for word in passage.words))
        return passage.readability * (topical + 0.01)

    return max(passages, key=worth)


def _shortened(text: str) -> str:
    """Return the text on one line without a list's marks, cut between clauses if too long."""
    line = " ".join(text.split())
    line = _LOOSE_ENDS.sub("", line) or line
    if len(line.encode()) <= _LONGEST:
        return line
    start = line.encode()[:_LONGEST].decode(errors="ignore")
    whole = _CLAUSE_END.match(start, len(start) // 2)
    return (start[: whole.end() - 1] if whole else start) + "…"


def _readability(line: str) -> float:
    size = len(line.encode())
    factor = min(size / _SHORT, 1, sqrt(_COMFORTABLE / size))
    is_mostly_figures = 3 * sum(map(str.isalpha, line)) < 2 * len(line)
    is_shouted = 2 * sum(map(str.isupper, line)) > len(line)
    flaws = [line.endswith("…"), bool(_CLUTTER.search(line)), is_mostly_figures, is_shouted]
    return factor / 2 ** sum(flaws)


def _word_rows(passages: list[_Passage], weights: dict[str, float]) -> np.ndarray:
    """Return passages x words, with a whole number that is larger for a word of the topic."""
    words = sorted({word for passage in passages for word in passage.words})
    column_of = {word: column for column, word in enumerate(words)}
    rows = np.zeros((len(passages), len(words)))
    for row, passage in enumerate(passages):
        rows[row, [column_of[word] for word in passage.words]] = 1
    return rows * [round(5 + 15 * sqrt(weights.get(word, 0))) for word in words]


def _cosines(whole_numbers: np.ndarray) -> np.ndarray:
    rows = whole_numbers.astype(np.float64)
    products = rows @ rows.T
    lengths = np.sqrt(np.maximum(products.diagonal(), 1))
    return products / np.outer(lengths, lengths)


def _representatives(
    passages: list[_Passage],
    similarity: np.ndarray,
    overlap: np.ndarray,
    name: frozenset[str],
    count: int,
) -> list[str]:
    """Return the passages that cover the others best. One that is like an earlier comes last.

    The first stands next to the topic's name, so one with the words of the `name` is preferred.
    """
    steps = np.rint(1000 * similarity).astype(np.int64)
    covered = np.zeros(len(passages), np.int64)
    typicality = np.sqrt(steps.sum(axis=1) - steps.diagonal() + 1)
    appeal = typicality * [passage.readability for passage in passages]
    spellings = np.array([re.sub(r"\W", "", passage.text.casefold()) for passage in passages])
    bonus = np.array([_NAME_BONUS if name <= each.words else 1 for each in passages])
    chosen: list[str] = []
    while len(chosen) < count and appeal.any():
        gains = np.maximum(steps - covered, 0).sum(axis=1) + 1
        best = int(np.argmax(gains * appeal * (1 if chosen else bonus)))
        chosen.append(passages[best].text)
        covered = np.maximum(covered, steps[best])
        appeal[overlap[best] > _TOO_ALIKE] /= 100
        appeal[spellings == spellings[best]] = 0
    return chosen
