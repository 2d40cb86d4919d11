"""New text as batches in a model's terms, from files, a store or Python's own collections."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from topiccli.config.settings import READING_KEYS, Config, Given, InputSettings, named
from topiccli.corpus.batches import Batch
from topiccli.corpus.build.narrowing import narrowed_counts, narrowed_text
from topiccli.corpus.build.parts import Part, PartReader, plan_parts
from topiccli.corpus.build.segments import Segment, hashes, segments_of, stored_tokens
from topiccli.corpus.build.skip_log import SkipLog
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.documents import DocumentRow
from topiccli.corpus.same_settings import check_text_settings, is_same
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.encoded import DEFAULT_ENCODING, Encoding
from topiccli.corpus.vectors.sources import VectorSource, for_kept, new_text_source, with_vectors
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.join import read_metadata
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.readers.encodings import encoding_name
from topiccli.readers.sources import Source, find_sources
from topiccli.readers.tables.rows import EveryCell
from topiccli.text.entries import Document, Note, Skipped
from topiccli.text.passages import as_read
from topiccli.workflows.inputs import store_among

BATCH_DOCUMENTS = 2**12
SHORT_TEXT = 5000  # characters
_METADATA_KEYS = ["metadata", "metadata_id"]


def check_reading_settings(vectorizer: Vectorizer, names: list[str], given: Given) -> None:
    """Refuse every setting but those for reading files, which a store has no use for either."""
    allowed = list(READING_KEYS)
    if vectorizer.config.model.prevalence or given.get("where") or given.get("labels"):
        allowed += _METADATA_KEYS
    for key in given:
        if key in allowed or key in ("where", "labels", "embeddings"):  # `_source` checks the last.
            continue
        if key in _METADATA_KEYS and given[key]:
            cause = f"the model was not trained with {option('prevalence')}"
            cause += f", and no {option('where')} is given"
        elif not is_same(key, given, vectorizer):
            cause = "new text is read as the model read its own"
        else:
            continue
        raise InputError(f"{named(key)} has no effect here: {cause}. Drop the setting.")
    if store := store_among(names):
        check_text_settings(store.vectorizer, store.name, given, allowed)
    elif given.get("metadata_id") and not given.get("metadata"):
        raise InputError(f"{named('metadata_id')} needs {option('metadata')}. Give both.")


def read_batches(
    vectorizer: Vectorizer,
    names: list[str],
    given: Given,
    output: Path | None = None,
    progress: OnProgress = ignore,
    *,
    needs_vectors: bool = True,
    encoding: Encoding = DEFAULT_ENCODING,
) -> Iterator[Batch]:
    """Return the batches of text, count files or a store. `output` is never read as input."""
    check_reading_settings(vectorizer, names, given)
    settings = _input_settings(vectorizer, given)
    tokenizer = vectorizer.tokenizer
    store = store_among(names)

    if store:
        segments, is_kept = narrowed_counts(store, settings.where, tokenizer)
    else:
        segments, is_kept = narrowed_text(_text_parts(names, settings, output), settings, tokenizer)
    read: Iterable[Segment] = _with_skip_report(segments, progress)
    if needs_vectors:
        read = with_vectors(read, for_kept(_source(vectorizer, given, store, encoding), is_kept))
    return with_metadata(_batches(vectorizer, read), vectorizer, given)


def read_whole_rows(
    vectorizer: Vectorizer,
    names: list[str],
    given: Given,
    output: Path | None = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> Iterator[Batch]:
    """Return batches of documents that are not cut into passages, with every cell as metadata."""
    check_reading_settings(vectorizer, names, given)
    if store := store_among(names):
        raise InputError(
            f"{store.name} is a store, which does not keep your table as it was."
            " Give --keep-columns the table itself."
        )
    every_cell = EveryCell(**asdict(_input_settings(vectorizer, given)))
    settings = replace(every_cell, chunk=None)
    parts = _text_parts(names, settings, output)
    source = _source(vectorizer, given, None, encoding)
    segments, is_kept = narrowed_text(parts, settings, vectorizer.tokenizer)
    segments = _with_skip_report(segments, ignore)
    return _batches(vectorizer, with_vectors(segments, for_kept(source, is_kept)))


def document_batches(
    vectorizer: Vectorizer,
    documents: Sequence[Document],
    embeddings: str | None = None,
    *,
    as_passages: bool = True,
    needs_vectors: bool = True,
    encoding: Encoding = DEFAULT_ENCODING,
) -> Iterator[Batch]:
    """Return the batches of documents in memory, read as those of a file are.

    Without `as_passages`, each document stays one row even if the model was trained on passages.
    """
    tokenizer = vectorizer.tokenizer
    chunk = vectorizer.config.input.chunk if as_passages else None
    has_vectors = embeddings or vectorizer.config.input.embeddings
    if len(documents) == 1 and _is_short_text(documents[0]) and not chunk and not has_vectors:
        (document,) = as_read(documents[0], tokenizer, None)
        return iter([vectorizer.batch_of_one(document, hashes([document.text.strip()]))])
    read = (passage for whole in documents for passage in as_read(whole, tokenizer, chunk))
    settings = InputSettings(excerpts=False, embeddings=vectorizer.config.input.embeddings)
    segments: Iterable[Segment] = segments_of(read, tokenizer, settings)
    if needs_vectors:
        given = {"embeddings": embeddings} if embeddings else {}
        segments = with_vectors(segments, _source(vectorizer, given, None, encoding))
    return _batches(vectorizer, segments)


def with_metadata(
    batches: Iterable[Batch], vectorizer: Vectorizer, given: Given
) -> Iterator[Batch]:
    """Yield the batches with the rows of the `metadata` file joined on, if one is given."""
    if not given.get("metadata"):
        yield from batches
        return
    table = read_metadata(_input_settings(vectorizer, given))
    for batch in batches:
        ids = batch.ids
        if vectorizer.config.input.chunk:
            pairs = zip(batch.ids, batch.metadata, strict=True)
            ids = [cells.get("source", name) for name, cells in pairs]
        joined = [own | more for own, more in zip(batch.metadata, table.rows(ids), strict=True)]
        yield batch._replace(metadata=joined)
    if not given.get("where"):  # That has reported on the whole input.
        table.report()


@dataclass
class _ReadPart:
    """What a worker sends back for one part of the input."""

    batches: list[Batch]
    skipped: list[Skipped]
    noted_ids: list[str]
    notes: list[tuple[Note, ...]]


def read_on_workers(
    mapper: Callable[[Any, Any], Iterable[Any]],
    open_vectorizer: Callable[[], Vectorizer],
    vectorizer: Vectorizer,
    names: list[str],
    given: Given,
    output: Path | None = None,
) -> Iterator[Batch]:
    """Return what `read_batches` does for text, with each part read by a task of `mapper`.

    A worker calls `open_vectorizer` for its own copy, which is too large to send with each task.
    """
    settings = _input_settings(vectorizer, given)

    def batches() -> Iterator[Batch]:
        skip_log = SkipLog()
        task = partial(_read_part, open_vectorizer, settings)
        for read in mapper(task, _text_parts(names, settings, output)):
            skip_log.add(read.skipped, read.noted_ids, read.notes)
            yield from read.batches
        skip_log.report()

    return with_metadata(batches(), vectorizer, given)


def stored_batch(
    vectorizer: Vectorizer, store: Corpus, start: int, rows: list[DocumentRow]
) -> Batch:
    """Return the store's documents from `start` on, one for each of these `rows` of its table."""
    stop = start + len(rows)
    names = store.documents.metadata_columns
    tokens = stored_tokens(store.counts.rows(start, stop), store, vectorizer.tokenizer)
    store.counts.release()
    return vectorizer.batch(
        tokens,
        ids=[row.id for row in rows],
        fingerprints=np.array(store.documents.fingerprints[start:stop]),
        metadata=[dict(zip(names, row.metadata, strict=True)) for row in rows],
    )


def _batches(vectorizer: Vectorizer, segments: Iterable[Segment]) -> Iterator[Batch]:
    for segment in segments:
        batch = vectorizer.batch(
            segment.tokens,
            ids=segment.ids,
            fingerprints=segment.fingerprints,
            metadata=segment.metadata,
        )
        yield from batch._replace(vectors=segment.vectors).split(BATCH_DOCUMENTS)


def _is_short_text(document: Document) -> bool:
    return document.counts is None and len(document.text) <= SHORT_TEXT


def _source(
    vectorizer: Vectorizer, given: Given, store: Corpus | None, encoding: Encoding
) -> VectorSource | None:
    """Return where new text gets vectors like the model's, if that has any."""
    check_text_settings(vectorizer, "The model", given, ["embeddings"])
    return new_text_source(vectorizer, given.get("embeddings"), store, encoding)


def _with_skip_report(segments: Iterable[Segment], progress: OnProgress) -> Iterator[Segment]:
    """Yield the segments, and after the last one log whatever was skipped or noted."""
    skip_log = SkipLog()
    documents = 0
    for segment in segments:
        documents += len(segment.ids)
        progress(Progress("Reading documents", documents))
        skip_log.add(segment.skipped, segment.ids, segment.notes)
        yield segment
    skip_log.report()


def _input_settings(vectorizer: Vectorizer, given: Given) -> InputSettings:
    reading = {key: given[key] for key in [*READING_KEYS, *_METADATA_KEYS, "where"] if key in given}
    asked = Config().changed(reading)
    fixed = {
        "chunk": vectorizer.config.input.chunk,
        "encoding": encoding_name(asked.input.encoding),
        "excerpts": False,
        "embeddings": vectorizer.config.input.embeddings,
    }
    return asked.changed(fixed).input


def _text_parts(names: list[str], settings: InputSettings, output: Path | None) -> list[Part]:
    entries = find_sources(names, settings, output)
    if not any(isinstance(entry, Source) or entry.is_fault for entry in entries):
        skip_log = SkipLog()
        skip_log.add([entry for entry in entries if not isinstance(entry, Source)], [], [])
        raise InputError(skip_log.no_documents())
    return plan_parts(entries, settings)


def _read_part(
    open_vectorizer: Callable[[], Vectorizer], settings: InputSettings, part: Part
) -> _ReadPart:
    vectorizer = open_vectorizer()
    read = _ReadPart(batches=[], skipped=[], noted_ids=[], notes=[])
    for segment in PartReader(part, settings, vectorizer.tokenizer):
        read.batches += _batches(vectorizer, [segment])
        read.skipped += segment.skipped
        for name, note in zip(segment.ids, segment.notes, strict=True):
            if note:
                read.noted_ids.append(name)
                read.notes.append(note)
    return read
