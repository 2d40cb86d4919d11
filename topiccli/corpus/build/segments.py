"""Segments: runs of tokenized documents that are small enough to hold, or to spill to disk."""

import hashlib
import io
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counting import from_counts
from topiccli.corpus.counts import Counts
from topiccli.corpus.documents import kept_text
from topiccli.text.entries import Document, Note, Skipped
from topiccli.text.phrases import join_phrases
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.tokens import Tokens, from_bags, tokenize

SEGMENT_CHARACTERS, SEGMENT_DOCUMENTS = 6 * 2**20, 2**15
Run = tuple[list[Document], list[Skipped]]
"""A segment before it is tokenized."""


class Segment(NamedTuple):
    ids: list[str]
    metadata: list[dict[str, str]]
    texts: list[str]  # as they are kept for display
    notes: list[tuple[Note, ...]]
    fingerprints: np.ndarray  # uint64
    tokens: Tokens
    skipped: list[Skipped]

    def only(self, wanted: np.ndarray) -> "Segment":
        ids, metadata, texts, notes = self[:4]
        return Segment(
            list(compress(ids, wanted)),
            list(compress(metadata, wanted)),
            list(compress(texts, wanted)),
            list(compress(notes, wanted)),
            self.fingerprints[wanted],
            self.tokens.only(wanted),
            self.skipped,
        )


def hashes(texts: Iterable[str]) -> np.ndarray:
    digests = [hashlib.sha256(data).digest() for data in map(str.encode, texts)]
    return np.frombuffer(b"".join(digests), "<u8")[::4].copy()


def among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """`np.isin` for hashes that are sorted once and asked for often."""
    return np.searchsorted(ordered, values, "right") > np.searchsorted(ordered, values)


BLANK = hashes([""])[0]
"""The fingerprint of a document with no text at all."""


def segments_of(
    entries: Iterable[Document | Skipped | None], tokenizer: Tokenizer, excerpts: bool
) -> Iterator[Segment]:
    """Tokenize documents a segment at a time. None ends a segment early."""
    return (_segment(*run, tokenizer, excerpts) for run in runs_of(entries))


def runs_of(entries: Iterable[Document | Skipped | None]) -> Iterator[Run]:
    documents: list[Document] = []
    skipped: list[Skipped] = []
    size = 0

    def finished() -> Iterator[Run]:
        nonlocal documents, skipped, size
        if documents or skipped:
            run = documents, skipped
            documents, skipped, size = [], [], 0
            yield run

    for entry in entries:
        if isinstance(entry, Document):
            if documents and (entry.counts is None) != (documents[0].counts is None):
                yield from finished()
            documents.append(entry)
            size += len(entry.text)
            if entry.metadata or entry.counts:
                size += sum(map(len, entry.metadata.values())) + 16 * len(entry.counts or ())
        elif entry is not None:
            skipped.append(entry)
        is_full = size >= SEGMENT_CHARACTERS or len(documents) + len(skipped) >= SEGMENT_DOCUMENTS
        if entry is None or is_full:
            yield from finished()
    yield from finished()


def _tokens(documents: list[Document], tokenizer: Tokenizer) -> Tokens:
    if bags := [document.counts for document in documents if document.counts is not None]:
        return from_bags(bags, tokenizer)
    texts = [document.text.strip() for document in documents]
    return join_phrases(tokenize(texts, tokenizer), tokenizer.phrases)


def _segment(
    documents: list[Document], skipped: list[Skipped], tokenizer: Tokenizer, excerpts: bool
) -> Segment:
    texts = [document.text.strip() for document in documents]
    bags = [document.counts for document in documents if document.counts is not None]
    listed = ["".join(f"{word}\n{bag[word]}\n" for word in sorted(bag)) for bag in bags]
    return Segment(
        [document.id for document in documents],
        [document.metadata for document in documents],
        [kept_text(text) if excerpts else "" for text in texts],
        [document.notes for document in documents],
        hashes(listed or texts),
        _tokens(documents, tokenizer),
        skipped,
    )


def stored_segments(store: Corpus, tokenizer: Tokenizer) -> Iterator[Segment]:
    """A store's documents, with its words keyed by another tokenizer."""
    names = store.documents.columns[2:]
    rows, texts = store.documents.rows(), store.documents.texts()
    for first, counts in store.counts.batches():
        size = counts.documents
        some = list(islice(rows, size))
        yield Segment(
            [row[0] for row in some],
            [dict(zip(names, row[2:], strict=True)) for row in some],
            list(islice(texts, size)),
            [()] * size,
            np.array(store.documents.fingerprints[first : first + size]),
            stored_tokens(counts, store, tokenizer),
            [],
        )


def stored_tokens(counts: Counts, store: Corpus, tokenizer: Tokenizer) -> Tokens:
    if store.vectorizer.config.tokens.lemmas:  # A lemma may be a form of another, as `saw` is.
        tokenizer = replace(tokenizer, lemmas=False)
    return from_counts(counts, store.vectorizer.words, tokenizer)


def spill(segment: Segment | Run, folder: Path) -> str:
    """Write a segment under a new name, so that a task that runs twice harms nothing."""
    path = folder / uuid.uuid4().hex
    path.write_bytes(msgspec.msgpack.encode(segment, enc_hook=_packed))
    return str(path)


def unspill(path: str) -> Segment:
    data = Path(path).read_bytes()
    *fields, tokens, skipped = msgspec.msgpack.decode(data, ext_hook=_unpacked)
    segment = Segment._make([*fields, Tokens(*tokens), [Skipped(*entry) for entry in skipped]])
    return segment._replace(notes=msgspec.convert(segment.notes, list[tuple[Note, ...]]))


def unspill_run(path: str) -> Run:
    return msgspec.msgpack.decode(Path(path).read_bytes(), type=Run)


def _packed(array: np.ndarray) -> msgspec.msgpack.Ext:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return msgspec.msgpack.Ext(0, buffer.getvalue())


def _unpacked(_: int, data: memoryview) -> Any:
    return np.load(io.BytesIO(data))
