"""From the input's files to tokenized segments in a scratch folder, in parallel parts.

How text is tokenized depends on what all of it shows. Most text shows nothing that changes the
recipe, so a part that looks like that is tokenized as it is read, and is read again if that was
wrong. Any other waits as text until the whole has been studied. The tokens are the same either way.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from topiccli.config.settings import InputSettings
from topiccli.corpus.build.narrowing import kept_documents, only_kept, tokenized
from topiccli.corpus.build.parts import Part, PartReader, has_pipe, plan_parts
from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.build.segments import raw_segments_of, spill, unspill_raw
from topiccli.corpus.build.study import needs_whole_text, shows_nothing, studied
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.progress import Progress
from topiccli.readers.sources import Source
from topiccli.runtime.machine import usable_memory
from topiccli.text.entries import Document, Skipped
from topiccli.text.sample import Glimpse, glimpses_of, merged
from topiccli.text.tokenizer import Tokenizer
from topiccli.training.resources import Resources

_PROCESS_MEMORY = 400 * 2**20
SampleTest = Callable[[list[Glimpse]], bool]


class Spills(NamedTuple):
    paths: list[str]  # of the segments, in order
    fingerprint: str  # of the bytes
    recipe: Recipe  # as learned
    is_kept: np.ndarray | None  # by `where`, for each document of the input


class _SpilledPart(NamedTuple):
    paths: list[str]
    is_tokenized: bool  # Otherwise they hold whole documents as text.
    records: bytes  # of the bytes that were read


def spill_tokens(
    entries: list[Source | Skipped],
    recipe: Recipe,
    base: Vectorizer | None,
    folder: Path,
    resources: Resources,
) -> Spills:
    """Read, study and tokenize the input, and return where its segments are."""
    settings = recipe.config.input
    parts = plan_parts(entries, settings)
    read = partial(_spill_part, settings, recipe.tokenizer, folder)
    may_tokenize = _test_for_tokenizing(parts, recipe, base, resources.threads)
    # Only this process can read a pipe.
    readers = resources._replace(threads=1) if has_pipe(entries) else resources
    spilled: list[_SpilledPart] = []
    sample: list[Glimpse] = []
    for part, own_sample in _map(partial(read, may_tokenize), parts, "Reading", readers):
        spilled.append(part)
        sample = merged(sample, own_sample)

    is_kept = None
    if settings.where:
        is_kept = kept_documents(settings, partial(_documents_in, spilled), recipe.metadata)
        runs = only_kept((unspill_raw(path) for part in spilled for path in part.paths), is_kept)
        paths = [spill(run, folder) for run in runs]
        records = b"".join(part.records for part in spilled)
        spilled = [_SpilledPart(paths, is_tokenized=False, records=records)]
        sample = glimpses_of(_documents_in(spilled), is_chunked=bool(settings.chunk))
    resources.progress(Progress("Studying the text", 0))
    learned = studied(recipe, sample, lambda: (each.text for each in _documents_in(spilled)), base)

    if learned.tokenizer != recipe.tokenizer:
        wrong = [number for number, part in enumerate(spilled) if part.is_tokenized]
        again = _map(partial(read, None), [parts[n] for n in wrong], "Reading again", resources)
        for number, (part, _) in zip(wrong, again, strict=True):
            spilled[number] = part
    waiting = [path for part in spilled if not part.is_tokenized for path in part.paths]
    tokenize = partial(_spill_segments, settings, learned.tokenizer, folder)
    made = dict(zip(waiting, _map(tokenize, waiting, "Finding words", resources), strict=True))
    paths = [each for part in spilled for path in part.paths for each in made.get(path, [path])]
    fingerprint = hashlib.sha256(b"".join(part.records for part in spilled)).hexdigest()
    return Spills(paths, fingerprint, learned, is_kept)


def _test_for_tokenizing(
    parts: list[Part], recipe: Recipe, base: Vectorizer | None, threads: int
) -> SampleTest | None:
    """Return the test of whether a part is tokenized as it is read, or None if no part is."""
    tokens = recipe.config.tokens
    if recipe.config.input.where or needs_whole_text(tokens, is_update=base is not None):
        return None
    if any(has_pipe(part.entries) for part in parts):  # It cannot be read again.
        return None
    if len(parts) < threads and any(part.is_large for part in parts):  # All can share the words.
        return None
    return partial(shows_nothing, tokens, base is not None)


def _map(
    task: Callable[[Any], Any], items: list[Any], stage: str, resources: Resources
) -> Iterator[Any]:
    """Yield the task's result for each item, from the cluster, local processes or this one."""
    mapper: Any = resources.cluster or map
    if not resources.cluster and resources.threads > 1 and len(items) > 1:
        from topiccli.runtime.processes import process_map

        processes = min(resources.threads, len(items), usable_memory() // _PROCESS_MEMORY)
        mapper = partial(process_map, processes=processes) if processes > 1 else map
    for done, result in enumerate(mapper(task, items) if items else (), 1):
        resources.progress(Progress(stage, done, len(items)))
        yield result


def _documents_in(spilled: list[_SpilledPart]) -> Iterator[Document]:
    paths = (path for part in spilled for path in part.paths)
    return (document for path in paths for document in unspill_raw(path).documents)


def _spill_part(
    settings: InputSettings,
    tokenizer: Tokenizer,
    folder: Path,
    may_tokenize: SampleTest | None,
    part: Part,
) -> tuple[_SpilledPart, list[Glimpse]]:
    """Return a part with its sample: as tokens if its first run passes the test, else as text."""
    reader = PartReader(part, structs.replace(settings, chunk=None), tokenizer)
    paths: list[str] = []
    sample: list[Glimpse] = []
    is_tokenized = False
    for number, run in enumerate(raw_segments_of(reader.entries())):
        sample = merged(sample, glimpses_of(run.documents, is_chunked=bool(settings.chunk)))
        if number == 0 and may_tokenize:
            is_tokenized = may_tokenize(sample)
        segments = tokenized(run, settings, tokenizer) if is_tokenized else [run]
        paths += (spill(segment, folder) for segment in segments)
    return _SpilledPart(paths, is_tokenized, bytes(reader.records)), sample


def _spill_segments(
    settings: InputSettings, tokenizer: Tokenizer, folder: Path, path: str
) -> list[str]:
    return [spill(segment, folder) for segment in tokenized(unspill_raw(path), settings, tokenizer)]
