"""Reading new text in a model's terms, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from operator import or_
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import asdict, replace

from topiccli.config.settings import READING_KEYS, Config, Given, InputSettings, full_name
from topiccli.corpus.batches import Batch, batches_of
from topiccli.corpus.build.parts import Part, PartReader, plan_parts
from topiccli.corpus.build.recipe import check_text_settings, is_same
from topiccli.corpus.build.segments import Segment, stored_segments, stored_tokens
from topiccli.corpus.build.skip_log import SkipLog
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.errors import InputError
from topiccli.metadata.join import read_metadata
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.readers.encodings import encoding_name
from topiccli.readers.sources import Source, find_sources
from topiccli.readers.tables.rows import EveryCell
from topiccli.text.tokenizer import Tokenizer
from topiccli.workflows.inputs import store_among

Result = TypeVar("Result")
_JOINING_KEYS = ["metadata", "metadata_id"]


def check_reading_settings(vectorizer: Vectorizer, names: list[str], given: Given) -> None:
    """Only how files are read is open. The rest is the model's, and a store has been read."""
    open_keys = READING_KEYS + _JOINING_KEYS * bool(vectorizer.config.model.prevalence)
    for key in given:
        if key in _JOINING_KEYS and key not in open_keys and given[key]:
            raise InputError(
                f"{full_name(key)} has no effect here: the model was not trained with --prevalence."
                " Drop the setting."
            )
        if key not in open_keys and not is_same(key, given, vectorizer):
            raise InputError(
                f"{full_name(key)} has no effect here: new text is read as the model read its own."
                " Drop the setting."
            )
    if store := store_among(names):
        check_text_settings(store.vectorizer, store.name, given, open_keys)
    elif given.get("metadata_id") and not given.get("metadata"):
        raise InputError("input.metadata_id has no effect without --metadata. Drop it.")


def read_batches(
    vectorizer: Vectorizer,
    names: list[str],
    given: Given,
    output: Path | None = None,
    progress: OnProgress = ignore,
) -> Iterator[Batch]:
    """Text, count files or a store, tokenized as in training. `output` is never read as input."""
    check_reading_settings(vectorizer, names, given)
    settings, tokenizer = _settings(vectorizer, given), vectorizer.tokenizer

    def segments() -> Iterator[Segment]:
        if store := store_among(names):
            yield from stored_segments(store, tokenizer)
        else:
            for part in _text_parts(names, settings, output):
                yield from PartReader(part, settings, tokenizer)

    terms = vectorizer.column_of, vectorizer.max_count
    batches = (b for each in _heard(segments(), progress) for b in batches_of(each, *terms))
    return with_metadata(batches, vectorizer, given)


def with_metadata(
    batches: Iterable[Batch], vectorizer: Vectorizer, given: Given
) -> Iterator[Batch]:
    """With the rows of `--metadata`, if it is given."""
    if not given.get("metadata"):
        yield from batches
        return
    table, chunk = read_metadata(_settings(vectorizer, given)), vectorizer.config.input.chunk
    for batch in batches:
        pairs = zip(batch.ids, batch.metadata, strict=True)
        rows = table.rows([cells.get("source", name) if chunk else name for name, cells in pairs])
        yield batch._replace(metadata=[*map(or_, batch.metadata, rows)])
    table.report()


def read_rows(
    vectorizer: Vectorizer, names: list[str], given: Given, output: Path | None = None
) -> Iterator[Segment]:
    """Documents that are never cut into passages, with all of their own cells as metadata."""
    check_reading_settings(vectorizer, names, given)
    if store := store_among(names):
        raise InputError(
            f"{store.name} is a store, which does not keep your table as it was."
            " Give --keep-columns the table itself."
        )
    settings = replace(EveryCell(**asdict(_settings(vectorizer, given))), chunk=None)
    parts = _text_parts(names, settings, output)
    readers = (PartReader(part, settings, vectorizer.tokenizer) for part in parts)
    return _heard(chain.from_iterable(readers), ignore)


def _heard(segments: Iterator[Segment], progress: OnProgress) -> Iterator[Segment]:
    """The segments, and after the last a word on whatever was skipped or noted."""
    skip_log, documents = SkipLog(), 0
    for segment in segments:
        progress(Progress("Reading documents", documents := documents + len(segment.ids)))
        skip_log.add(segment.skipped, segment.ids, segment.notes)
        yield segment
    skip_log.report()


def map_batches(
    function: Callable[[Batch], Result],
    mapper: Callable[[Any, Any], Iterable[Any]],
    vectorizer: Vectorizer,
    names: list[str],
    given: Given,
    output: Path | None = None,
) -> Iterator[Result]:
    """`map(function, read_batches(...))` for text, with reading and function run by `mapper`."""
    settings, skip_log = _settings(vectorizer, given), SkipLog()
    terms = vectorizer.tokenizer, vectorizer.column_of, vectorizer.max_count
    task = partial(_map_part, function, settings, *terms)
    for results, noted in mapper(task, _text_parts(names, settings, output)):
        for each in noted:
            skip_log.add(*each)
        yield from results
    skip_log.report()


def stored_batch(
    vectorizer: Vectorizer, store: Corpus, start: int, table: list[list[str]]
) -> Batch:
    """Any run of a store's documents, given with their rows, at the cost of its own size."""
    ids, names = [row[0] for row in table], store.documents.columns[2:]
    metadata = [dict(zip(names, row[2:], strict=True)) for row in table]
    stop = start + len(ids)
    rows, fingerprints = store.counts.rows(start, stop), store.documents.fingerprints[start:stop]
    tokens = stored_tokens(rows, store, vectorizer.tokenizer)
    store.counts.release()
    batch = Batch(
        ids, tokens.lengths(), vectorizer.counts(tokens), np.array(fingerprints), metadata
    )
    return batch.capped(vectorizer.max_count)


def _settings(vectorizer: Vectorizer, given: Given) -> InputSettings:
    asked = Config().changed({k: given[k] for k in READING_KEYS + _JOINING_KEYS if k in given})
    encoding = encoding_name(asked.input.encoding)
    chunk = vectorizer.config.input.chunk
    return asked.changed({"chunk": chunk, "encoding": encoding, "excerpts": False}).input


def _text_parts(names: list[str], settings: InputSettings, output: Path | None) -> list[Part]:
    entries = find_sources(names, settings, output)
    if not any(isinstance(entry, Source) or entry.is_fault for entry in entries):
        skip_log = SkipLog()
        skip_log.add([entry for entry in entries if not isinstance(entry, Source)], [], [])
        raise InputError(skip_log.no_documents())
    return plan_parts(entries, settings)


def _map_part(
    function: Callable[[Batch], Result],
    settings: InputSettings,
    tokenizer: Tokenizer,
    column_of: dict[str, int],
    max_count: int | None,
    part: Part,
) -> tuple[list[Result], list[Any]]:
    results: list[Result] = []
    noted = []
    for segment in PartReader(part, settings, tokenizer):
        results += map(function, batches_of(segment, column_of, max_count))
        rows = [row for row, note in enumerate(segment.notes) if note]
        ids, notes = ([column[row] for row in rows] for column in (segment.ids, segment.notes))
        noted.append((segment.skipped, ids, notes))
    return results, noted
