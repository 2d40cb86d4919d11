"""Segments: runs of tokenized documents that are small enough to hold, or to spill to disk."""

import hashlib
import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from topiccli.config.settings import InputSettings
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counting import from_counts
from topiccli.corpus.counts import Counts
from topiccli.corpus.stored_text import excerpt_of, stored_text
from topiccli.text.cleaning.markup import without_markup
from topiccli.text.entries import Document, Note, Skipped
from topiccli.text.languages.non_answers import NON_ANSWER
from topiccli.text.phrases import join_phrases
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.tokens import Tokens, from_bags, tokenize

SEGMENT_CHARACTERS, SEGMENT_DOCUMENTS = 6 * 2**20, 2**15
_GAP = re.compile(" {2,}")


class RawSegment(NamedTuple):
    """A segment before it is tokenized."""

    documents: list[Document]
    skipped: list[Skipped]


class Segment(NamedTuple):
    """Each field but `skipped` has a row for each document."""

    ids: list[str]
    metadata: list[dict[str, str]]
    texts: list[str]  # as they are stored
    excerpts: list[str]  # of those
    notes: list[tuple[Note, ...]]
    fingerprints: np.ndarray  # uint64
    tokens: Tokens
    skipped: list[Skipped]
    whole_texts: Sequence[str] = ()  # unmasked and uncut, only for `embeddings`; never stored
    vectors: np.ndarray | None = None  # A `VectorSource` adds them.
    filtered_tokens: np.ndarray | None = None  # how many a store's vocabulary left out

    def unfiltered_lengths(self) -> np.ndarray:
        lengths = self.tokens.lengths()
        return lengths if self.filtered_tokens is None else lengths + self.filtered_tokens

    def is_blank(self) -> np.ndarray:
        """Return for each document whether it says nothing: it has no text, or is a non-answer."""
        is_non_answer = np.fromiter((NON_ANSWER in notes for notes in self.notes), bool)
        return (self.fingerprints == BLANK) | is_non_answer

    def only(self, is_wanted: np.ndarray) -> "Segment":
        filtered = self.filtered_tokens
        return self._replace(
            ids=list(compress(self.ids, is_wanted)),
            metadata=list(compress(self.metadata, is_wanted)),
            texts=list(compress(self.texts, is_wanted)),
            excerpts=list(compress(self.excerpts, is_wanted)),
            notes=list(compress(self.notes, is_wanted)),
            fingerprints=self.fingerprints[is_wanted],
            tokens=self.tokens.only(is_wanted),
            whole_texts=list(compress(self.whole_texts, is_wanted)),
            vectors=None if self.vectors is None else self.vectors[is_wanted],
            filtered_tokens=None if filtered is None else filtered[is_wanted],
        )

    def source_ids(self, is_chunked: bool) -> list[str]:
        """Return the id of the whole document that each row is, or is a passage of."""
        if not is_chunked:
            return self.ids
        pairs = zip(self.ids, self.metadata, strict=True)
        return [cells.get("source", name) for name, cells in pairs]

    def renamed(self, source_ids: list[str], is_chunked: bool) -> "Segment":
        """Return it with other `source_ids`, and so with other ids of their passages."""
        if not is_chunked:
            return self._replace(ids=source_ids)
        pairs = list(zip(source_ids, self.metadata, strict=True))
        return self._replace(
            ids=[f"{source}#{cells['passage']}" for source, cells in pairs],
            metadata=[cells | {"source": source} for source, cells in pairs],
        )


Segments = Callable[[], Iterable[Segment]]
"""Gives the same segments each time that it is called."""


def with_rows(segments: Iterable[Segment]) -> Iterator[tuple[Segment, slice]]:
    """Yield each segment with the place of its documents among those of them all."""
    start = 0
    for segment in segments:
        yield segment, slice(start, start + len(segment.ids))
        start += len(segment.ids)


def hashes(texts: Iterable[str]) -> np.ndarray:
    """Return each text's fingerprint: the first 8 bytes of its SHA-256."""
    digests = [hashlib.sha256(data).digest() for data in map(str.encode, texts)]
    return np.frombuffer(b"".join(digests), "<u8")[::4].copy()


def among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Return `np.isin` for hashes that are sorted once and asked for often."""
    return np.searchsorted(ordered, values, "right") > np.searchsorted(ordered, values)


BLANK = hashes([""])[0]
"""The fingerprint of a document with no text at all."""


def segments_of(
    entries: Iterable[Document | Skipped | None], tokenizer: Tokenizer, settings: InputSettings
) -> Iterator[Segment]:
    """Return the documents tokenized, a segment at a time. None ends a segment early."""
    return (_tokenized(raw, tokenizer, settings) for raw in raw_segments_of(entries))


def raw_segments_of(entries: Iterable[Document | Skipped | None]) -> Iterator[RawSegment]:
    """Yield the entries in runs of bounded size, each all of texts or all of counts."""
    documents: list[Document] = []
    skipped: list[Skipped] = []
    size = 0

    def finished() -> Iterator[RawSegment]:
        nonlocal documents, skipped, size
        if documents or skipped:
            run = RawSegment(documents, skipped)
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


def _tokenized(raw: RawSegment, tokenizer: Tokenizer, settings: InputSettings) -> Segment:
    texts = [document.text.strip() for document in raw.documents]
    documents = [
        document.noted(NON_ANSWER) if tokenizer.is_non_answer(text) else document
        for document, text in zip(raw.documents, texts, strict=True)
    ]
    if bags := [document.counts for document in documents if document.counts is not None]:
        tokens = from_bags(bags, tokenizer)
    else:
        pairs = zip(documents, texts, strict=True)
        answers = ("" if NON_ANSWER in document.notes else text for document, text in pairs)
        tokens = join_phrases(tokenize(answers, tokenizer), tokenizer.phrases)
    shown = (_as_shown(document, tokenizer) for document in documents)
    listed = ["".join(f"{word}\n{bag[word]}\n" for word in sorted(bag)) for bag in bags]
    stored = [stored_text(text, tokenizer.names) if settings.excerpts else "" for text in shown]
    return Segment(
        ids=[document.id for document in documents],
        metadata=[document.metadata for document in documents],
        texts=stored,
        excerpts=list(map(excerpt_of, stored)) if settings.excerpts else stored,
        notes=[document.notes for document in documents],
        fingerprints=hashes(listed or texts),
        tokens=tokens,
        skipped=raw.skipped,
        whole_texts=[_as_prose(text, tokenizer) for text in texts] if settings.embeddings else (),
    )


def _as_shown(document: Document, tokenizer: Tokenizer) -> str:
    """Return the text as it was written, since tags may be its subject. A publisher's never are."""
    text = document.shown or document.text.strip()
    return _as_prose(text, tokenizer) if "<jats:" in text else text


def _as_prose(text: str, tokenizer: Tokenizer) -> str:
    """Return the text without markup, or the gaps that it leaves."""
    kept = without_markup(text) if tokenizer.drops_markup else text
    return text if kept == text else _GAP.sub(" ", kept).strip()


def stored_segments(store: Corpus, tokenizer: Tokenizer) -> Iterator[Segment]:
    """Yield a store's documents, with its words keyed by another tokenizer."""
    table = store.documents
    rows, texts = table.rows(), table.texts()
    for first, counts in store.counts.batches():
        size = counts.documents
        some = list(islice(rows, size))
        some_texts = list(islice(texts, size))
        is_non_answer = (counts.lengths() == 0) & list(map(tokenizer.is_non_answer, some_texts))
        yield Segment(
            ids=[row.id for row in some],
            metadata=[dict(zip(table.metadata_columns, row.metadata, strict=True)) for row in some],
            texts=some_texts,
            excerpts=list(map(excerpt_of, some_texts)),
            notes=[(NON_ANSWER,) if is_empty else () for is_empty in is_non_answer],
            fingerprints=np.array(table.fingerprints[first : first + size]),
            tokens=stored_tokens(counts, store, tokenizer),
            skipped=[],
            filtered_tokens=table.unfiltered_tokens[first : first + size] - counts.lengths(),
        )


def stored_tokens(counts: Counts, store: Corpus, tokenizer: Tokenizer) -> Tokens:
    """Return some of a store's counts as tokens, keyed by another tokenizer."""
    if store.vectorizer.config.tokens.lemmas:  # A lemma may be a form of another, as `saw` is.
        tokenizer = replace(tokenizer, lemmas=False)
    return from_counts(counts, store.vectorizer.words, tokenizer)


def spill(segment: Segment | RawSegment, folder: Path) -> str:
    """Write a segment, and return its path. The name is new, so a task may run twice."""
    path = folder / uuid.uuid4().hex
    path.write_bytes(msgspec.msgpack.encode(segment, enc_hook=_packed))
    return str(path)


def unspill(path: str) -> Segment:
    data = Path(path).read_bytes()
    return msgspec.msgpack.decode(data, type=Segment, dec_hook=_unpacked)


def unspill_raw(path: str) -> RawSegment:
    return msgspec.msgpack.decode(Path(path).read_bytes(), type=RawSegment)


def _packed(array: np.ndarray) -> tuple[str, memoryview]:
    """Return the type and the bytes of an array of one dimension, with no copy."""
    return array.dtype.str, np.ascontiguousarray(array).data


def _unpacked(_: type, packed: tuple[str, bytes]) -> np.ndarray:
    dtype, data = packed
    return np.frombuffer(data, dtype)
