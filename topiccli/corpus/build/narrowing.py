"""Leaving out the documents that `where` does not keep, before any word of them is counted."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from msgspec import structs

from topiccli.config.settings import InputSettings
from topiccli.corpus.build.parts import Part, PartReader
from topiccli.corpus.build.segments import (
    RawSegment,
    Segment,
    raw_segments_of,
    segments_of,
    stored_segments,
    with_rows,
)
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.documents import DocumentTable
from topiccli.metadata.join import Metadata, read_metadata
from topiccli.metadata.selection import RowCells, kept_rows
from topiccli.text.entries import Document
from topiccli.text.passages import as_read
from topiccli.text.tokenizer import Tokenizer


class Narrowed(NamedTuple):
    segments: Iterable[Segment]
    is_kept: np.ndarray | None  # for each document of the whole input; None without a condition


def kept_documents(
    settings: InputSettings, read: Callable[[], Iterable[Document]], table: Metadata | None
) -> np.ndarray:
    """Return whether each whole document meets `settings.where`, with its row of `table`."""

    def rows() -> Iterator[RowCells]:
        if table:
            table.see(document.id for document in read())
        for document in read():
            cells = document.metadata | table.row(document.id) if table else document.metadata
            yield document.id, {"source": document.id} | cells if settings.chunk else cells
        if table:  # An id that fails to match may be why a document is left out.
            table.report()

    return kept_rows(settings.where, rows())


def kept_of_table(table: DocumentTable, where: Sequence[str]) -> np.ndarray:
    """Return whether each document of a store or model meets the conditions."""
    names = table.metadata_columns
    rows = ((row.id, dict(zip(names, row.metadata, strict=True))) for row in table.rows())
    return kept_rows(where, rows)


def only_kept(runs: Iterable[RawSegment], is_kept: np.ndarray) -> Iterator[RawSegment]:
    """Yield the runs of whole documents without those that are left out."""
    start = 0
    for run in runs:
        stop = start + len(run.documents)
        yield run._replace(documents=list(compress(run.documents, is_kept[start:stop])))
        start = stop


def tokenized(run: RawSegment, settings: InputSettings, tokenizer: Tokenizer) -> Iterator[Segment]:
    """Return a run of whole documents as segments, cut into passages if the settings say so."""
    documents: Iterable[Document] = run.documents
    if chunk := settings.chunk:
        documents = (each for whole in documents for each in as_read(whole, tokenizer, chunk))
    return segments_of(chain(run.skipped, documents), tokenizer, settings)


def narrowed_text(parts: list[Part], settings: InputSettings, tokenizer: Tokenizer) -> Narrowed:
    """Return new text as segments. Under `where` all of it is read now, and waits in a file."""
    if not settings.where:
        readers = (PartReader(part, settings, tokenizer) for part in parts)
        return Narrowed(chain.from_iterable(readers), None)
    table = read_metadata(settings) if settings.metadata else None
    file = tempfile.TemporaryFile()  # noqa: SIM115  # `segments` closes it.
    count = 0

    def runs() -> Iterator[RawSegment]:
        file.seek(0)
        return (pickle.load(file) for _ in range(count))

    def documents() -> Iterator[Document]:
        return (document for run in runs() for document in run.documents)

    def segments() -> Iterator[Segment]:
        with file:
            for run in only_kept(runs(), is_kept):
                yield from tokenized(run, settings, tokenizer)

    try:
        whole = structs.replace(settings, chunk=None)
        for part in parts:
            for run in raw_segments_of(PartReader(part, whole, tokenizer).entries()):
                pickle.dump(run, file)
                count += 1
        is_kept = kept_documents(settings, documents, table)
    except BaseException:
        file.close()
        raise
    return Narrowed(segments(), is_kept)


def narrowed_counts(store: Corpus, where: Sequence[str], tokenizer: Tokenizer) -> Narrowed:
    """Return a store's documents as segments, with its words keyed by `tokenizer`."""
    if not where:
        return Narrowed(stored_segments(store, tokenizer), None)
    is_kept = kept_of_table(store.documents, where)
    return Narrowed(stored_rows(store, is_kept, tokenizer), is_kept)


def stored_rows(store: Corpus, is_kept: np.ndarray, tokenizer: Tokenizer) -> Iterator[Segment]:
    """Yield some of a store's documents, with its words keyed by `tokenizer`."""
    for segment, rows in with_rows(stored_segments(store, tokenizer)):
        if is_kept[rows].any():
            yield segment.only(is_kept[rows])
