"""Reading new text in a model's terms, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from topiccli.config.settings import Config, Given, Input, full_name
from topiccli.corpus.contents import Contents
from topiccli.corpus.counts import Counts
from topiccli.corpus.parts import Part, PartReader, plan_parts
from topiccli.corpus.recipe import saved_tokenizer
from topiccli.corpus.remarks import Remarks
from topiccli.corpus.segments import Segment, stored_segments
from topiccli.corpus.store import Store
from topiccli.corpus.tokens import from_counts
from topiccli.corpus.vocabulary import keys_of
from topiccli.errors import InputError
from topiccli.text.sources import Source, find_sources
from topiccli.text.stream import encoding_name
from topiccli.text.tokenizer import Tokenizer
from topiccli.workflows.prepare import (
    Inputs,
    Mapper,
    as_inputs,
    check_text_settings,
    is_same,
    refuse_pipes,
    store_among,
)

Result = TypeVar("Result")
BATCH_DOCUMENTS = 2**12
READING_KEYS = [
    key for key in Input.__struct_fields__ if key not in ("chunk", "metadata", "excerpts")
]


class Batch(NamedTuple):
    ids: list[str]
    tokens: np.ndarray  # words after stop words, known or not
    counts: Counts  # in the model's columns
    fingerprints: np.ndarray


class _Reading(NamedTuple):
    """All that a process needs to turn a part into batches."""

    settings: Input
    tokenizer: Tokenizer
    column_of: dict[str, int]

    def segments(self, part: Part) -> Iterable[Segment]:
        return PartReader(part, self.settings, self.tokenizer)

    def batches(self, segment: Segment) -> Iterator[Batch]:
        tokens, lengths = segment.tokens, segment.tokens.lengths()
        counts = tokens.counts(tokens.columns(self.column_of), len(self.column_of))
        for start in range(0, counts.documents, BATCH_DOCUMENTS):
            some = slice(start, min(start + BATCH_DOCUMENTS, counts.documents))
            rows = counts.rows(some.start, some.stop)
            yield Batch(segment.ids[some], lengths[some], rows, segment.fingerprints[some])


def read_batches(
    model: Contents, inputs: Inputs, given: Given, output: Path | None = None
) -> Iterator[Batch]:
    """Text, count files or a store, tokenized as in training. `output` is never read as input."""
    names, reading, remarks = as_inputs(inputs), _reading(model, given), Remarks()
    check_reading_settings(model, names, given)
    if store := store_among(names):
        segments = stored_segments(store, reading.tokenizer)
    else:
        parts = _text_parts(names, reading.settings, output)
        segments = (segment for part in parts for segment in reading.segments(part))
    for segment in segments:
        remarks.add(segment.skipped, segment.ids, segment.notes)
        yield from reading.batches(segment)
    remarks.report()


def map_batches(
    function: Callable[[Batch], Result],
    mapper: Mapper,
    model: Contents,
    inputs: Inputs,
    given: Given,
    output: Path | None = None,
) -> Iterator[Result]:
    """`map(function, read_batches(...))` for text, with reading and function run by `mapper`."""
    names, reading, remarks = as_inputs(inputs), _reading(model, given), Remarks()
    refuse_pipes(names)
    parts = _text_parts(names, reading.settings, output)
    for results, noted in mapper(partial(_map_part, function, reading), parts):
        for each in noted:
            remarks.add(*each)
        yield from results
    remarks.report()


def stored_batch(model: Contents, store: Store) -> Callable[[int, list[str]], Batch]:
    """Gives any run of a store's documents, from its start and its ids, at the cost of its size."""
    reading, counts = _reading(model, {}), store.counts

    def batch(start: int, ids: list[str]) -> Batch:
        stop = start + len(ids)
        tokens = from_counts(counts.rows(start, stop), store.vocabulary, reading.tokenizer)
        known = tokens.counts(tokens.columns(reading.column_of), len(reading.column_of))
        counts.release()
        return Batch(ids, tokens.lengths(), known, np.array(store.fingerprints[start:stop]))

    return batch


def words_of(contents: Contents, text: str) -> list[str]:
    """The keys that a text gives, known or not. A word of the vocabulary gives its own key."""
    if text in contents.vocabulary:
        return [contents.keys[contents.vocabulary.index(text)]]
    return keys_of(text, saved_tokenizer(contents))


def check_reading_settings(model: Contents, inputs: Inputs, given: Given) -> None:
    """Only how files are read is open. The rest is the model's, and a store has been read."""
    for key in given:
        if key not in READING_KEYS and not is_same(key, model.config.changed(given), model):
            raise InputError(
                f"{full_name(key)} has no effect here: new text is read as {model.path} read its"
                " own. Drop the setting."
            )
    if store := store_among(as_inputs(inputs)):
        check_text_settings(store, given, READING_KEYS)


def _reading(model: Contents, given: Given) -> _Reading:
    asked = Config().changed(given)
    fixed = {
        "chunk": model.config.input.chunk,
        "encoding": encoding_name(asked.input.encoding),
        "excerpts": False,
    }
    column_of = {key: column for column, key in enumerate(model.keys)}
    return _Reading(asked.changed(fixed).input, saved_tokenizer(model), column_of)


def _text_parts(names: list[str], settings: Input, output: Path | None) -> list[Part]:
    entries = find_sources(names, settings, output)
    if not any(isinstance(entry, Source) or entry.is_fault for entry in entries):
        remarks = Remarks()
        remarks.add([entry for entry in entries if not isinstance(entry, Source)], [], [])
        raise InputError(remarks.no_documents())
    return plan_parts(entries, settings)


def _map_part(
    function: Callable[[Batch], Result], reading: _Reading, part: Part
) -> tuple[list[Result], list[Any]]:
    results: list[Result] = []
    noted = []
    for segment in reading.segments(part):
        results += map(function, reading.batches(segment))
        rows = [row for row, note in enumerate(segment.notes) if note]
        ids, notes = ([column[row] for row in rows] for column in (segment.ids, segment.notes))
        noted.append((segment.skipped, ids, notes))
    return results, noted
