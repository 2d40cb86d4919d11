"""Views of the training documents and their words."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, TypeVar

from topiccli.analysis.topics.ranking import best
from topiccli.analysis.topics.top_documents import top_documents
from topiccli.corpus.corpus import Corpus
from topiccli.model.model import Model
from topiccli.present.captions import OF_DOCUMENTS
from topiccli.present.table import Count, Number, Share, Table, round7
from topiccli.present.view import View

_Record = TypeVar("_Record")


class DocumentOfTopic(NamedTuple):
    topic: Number
    label: str
    rank: Number
    id: str
    share: Share
    excerpt: str


class CommonWord(NamedTuple):
    word: str
    documents: Count
    share: Share  # of the documents
    tokens: Count


class SkippedInput(NamedTuple):
    id: str
    reason: str


class FilteredWord(NamedTuple):
    word: str
    reason: str  # the setting of the filter
    documents: Count


def top_documents_view(model: Model, top: int = 5) -> View:
    """Return every topic's top documents."""
    labels = model.named_topics.labels
    records = (
        DocumentOfTopic(
            topic=topic,
            label=labels[topic],
            rank=rank,
            id=found.id,
            share=round7(found.share),
            excerpt=found.excerpt,
        )
        for topic, documents in enumerate(top_documents(model, range(len(labels)), top))
        for rank, found in enumerate(documents, 1)
    )
    return View(Table.of("documents", DocumentOfTopic, records))


def commonest_words_view(store: Corpus, top: int = 50) -> View:
    """Return the words that are in most documents."""
    tokens = store.vectorizer.term_frequencies
    documents = store.vectorizer.document_frequencies
    words = store.vectorizer.words
    records = (
        CommonWord(
            word=words[column],
            documents=int(documents[column]),
            share=round7(documents[column] / len(store.documents)),
            tokens=int(tokens[column]),
        )
        for column in best(documents, top, words)
    )
    table = Table.of("words", CommonWord, records)
    return View(table, for_people=lambda: [table.headed(share=OF_DOCUMENTS)])


def skipped_view(source: Corpus | Model, top: int | None = None) -> View:
    """Return the files that were skipped and the documents that were emptied, with the reason."""
    records = (SkippedInput(id=name, reason=reason) for name, reason in source.documents.skipped())
    return View(Table.of("skipped", SkippedInput, _first(records, top)))


def removed_view(source: Corpus | Model, top: int | None = None) -> View:
    """Return the words that each filter removed."""
    records = (
        FilteredWord(word=word, reason=reason, documents=documents)
        for word, reason, documents in source.vectorizer.removed()
    )
    return View(Table.of("removed", FilteredWord, _first(records, top)))


def _first(records: Iterable[_Record], top: int | None) -> Iterator[_Record]:
    return islice(records, None if top is None else min(top, sys.maxsize))
