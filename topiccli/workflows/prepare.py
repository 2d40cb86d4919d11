"""`prepare`: text to a store of vocabulary and counts."""

import hashlib
import logging
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs, to_builtins

from topiccli.config.loading import given_settings, refuse_unused
from topiccli.config.settings import Config, InputSettings
from topiccli.corpus.build.narrowing import kept_documents, narrowed_counts, only_kept, tokenized
from topiccli.corpus.build.parts import Part, PartReader, has_pipe, input_fingerprint, plan_parts
from topiccli.corpus.build.pipeline import UpdatedModel, vectorize
from topiccli.corpus.build.recipe import Recipe, make_recipe
from topiccli.corpus.build.segments import (
    Segment,
    raw_segments_of,
    spill,
    unspill,
    unspill_raw,
)
from topiccli.corpus.build.study import studied
from topiccli.corpus.corpus import Corpus, open_store
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.encoded import Encoded, Encoding
from topiccli.corpus.vectors.sources import corpus_source, for_kept
from topiccli.errors import InputError
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.readers.sources import Source, find_sources
from topiccli.runtime.machine import usable_memory, usable_threads
from topiccli.storage.layout import SIGNATURES
from topiccli.storage.publish import claim, seal
from topiccli.text.entries import Document, Skipped
from topiccli.text.sample import Glimpse, glimpses_of, merged
from topiccli.text.tokenizer import Tokenizer
from topiccli.training.resources import Resources
from topiccli.workflows.contents import what_it_holds
from topiccli.workflows.inputs import Inputs, Location, as_inputs, cluster_for, store_among

log = logging.getLogger(__name__)
_PROCESS_MEMORY = 400 * 2**20


def prepare(
    inputs: Inputs,
    output: Location,
    *,
    config: Location | None = None,
    threads: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    progress: OnProgress = ignore,
    **settings: Any,
) -> Corpus:
    """Read text into a store at `output`. `settings` are config keys, and beat the file's."""
    names, threads = as_inputs(inputs), usable_threads(threads)
    chosen = Config().changed(given_settings(config, settings))
    refuse_unused("prepare", settings)
    if store := store_among(names):
        raise InputError(f"{store.name} is a store already. Give it to `train`, or name text.")
    with claim(output, "store") as claimed:
        current, recipe = None if force else claimed.current(), make_recipe(chosen)
        request = current and request_fingerprint(names, recipe, claimed.path)
        if current and request == current.manifest.fingerprints["request"]:
            log.info("%s is up to date.", claimed.path)
            return open_store(current)
        with cluster_for(scheduler, names, claimed.scratch) as cluster:
            resources = Resources(threads, progress, claimed.scratch, claimed.work, cluster)
            earlier = [open_store(current)] if current and chosen.input.embeddings else []
            corpus = read_corpus(names, recipe, claimed.path, resources, earlier=earlier)
        corpus.save(claimed.staged)
        fingerprints = to_builtins(corpus.fingerprints)
        seal(claimed.staged, "store", corpus.sizes, fingerprints, corpus.tallies)
        claimed.publish({"threads": threads})
        log.info("Wrote %s. %s", claimed.path, what_it_holds(chosen, corpus.documents))
        return open_store(output)


def request_fingerprint(names: list[str], recipe: Recipe, output: Path | None) -> str | None:
    """Return the `request` fingerprint that a corpus of this input would get; None for a pipe."""
    entries = find_sources(names, recipe.config.input, output, recipe.sources)
    return None if has_pipe(entries) else recipe.fingerprint(input_fingerprint(entries))


def read_corpus(
    names: list[str],
    recipe: Recipe,
    output: Path | None,
    resources: Resources,
    known: UpdatedModel | None = None,
    earlier: Sequence[Encoded] = (),
) -> Corpus:
    """Return text or a store as a corpus in the scratch folder. `output` is never read as input.

    A text that one of the `earlier` folders has a vector for is not encoded again.
    """
    assert resources.scratch
    spills = resources.scratch.absolute() / "spills"
    spills.mkdir()
    base = known.vectorizer if known else None
    signatures = None
    if store := store_among(names):
        segments, is_kept = narrowed_counts(store, recipe.config.input.where, recipe.tokenizer)
        if SIGNATURES in store.documents.files:
            signatures = store.documents.files.array(SIGNATURES)
            signatures = signatures if is_kept is None else signatures[is_kept]
        paths = [spill(segment, spills) for segment in segments]
        fingerprint = store.fingerprint
    else:
        entries = find_sources(names, recipe.config.input, output, recipe.sources)
        paths, fingerprint, recipe, is_kept = _tokenize(entries, recipe, base, spills, resources)
    passes = 0

    def read() -> Iterator[Segment]:
        nonlocal passes
        passes += 1
        for done, path in enumerate(paths):
            resources.progress(Progress(f"Counting, pass {passes}", done, len(paths)))
            yield unspill(path)

    encoding = Encoding(
        resources.threads, resources.progress, resources.cluster, earlier, resources.checkpoints
    )
    vectors = corpus_source(recipe, lambda: map(unspill, paths), base, store, encoding)
    draft = resources.draft("corpus")
    corpus = vectorize(
        read, fingerprint, recipe, known, draft, signatures, for_kept(vectors, is_kept)
    )
    shutil.rmtree(spills)
    return corpus


class _Tokenized(NamedTuple):
    paths: list[str]  # of the spilled segments, in order
    fingerprint: str  # of the bytes
    recipe: Recipe  # as learned
    is_kept: np.ndarray | None  # by `where`, for each document of the input


def _tokenize(
    entries: list[Source | Skipped],
    recipe: Recipe,
    base: Vectorizer | None,
    spills: Path,
    resources: Resources,
) -> _Tokenized:
    """Read all of the text into spills, study it, and then turn each spill into tokens."""
    settings = recipe.config.input
    parts = plan_parts(entries, settings)
    mapper = map if has_pipe(entries) else _mapper(len(parts), resources)
    texts: list[str] = []
    sample: list[Glimpse] = []
    digest = hashlib.sha256()
    task = partial(_spill_text, settings, recipe.tokenizer, spills)
    for done, part in enumerate(mapper(task, parts), 1):
        texts += part.paths
        sample = merged(sample, part.sample)
        digest.update(part.records)
        resources.progress(Progress("Reading", done, len(parts)))

    is_kept = None
    if settings.where:
        is_kept = kept_documents(settings, partial(_documents_in, texts), recipe.metadata)
        texts = [spill(run, spills) for run in only_kept(map(unspill_raw, texts), is_kept)]
        sample = glimpses_of(_documents_in(texts), is_chunked=bool(settings.chunk))
    resources.progress(Progress("Studying the text", 0))
    recipe = studied(recipe, sample, lambda: (each.text for each in _documents_in(texts)), base)

    paths: list[str] = []
    tokenize = partial(_spill_tokens, settings, recipe.tokenizer, spills)
    for done, more in enumerate(_mapper(len(texts), resources)(tokenize, texts), 1):
        paths += more
        resources.progress(Progress("Finding words", done, len(texts)))
    return _Tokenized(paths, digest.hexdigest(), recipe, is_kept)


def _mapper(tasks: int, resources: Resources) -> Any:
    """Return a `map` that runs so many tasks on the cluster, in local processes, or here."""
    if resources.cluster:
        return resources.cluster
    processes = min(resources.threads, tasks, usable_memory() // _PROCESS_MEMORY)
    if processes <= 1:
        return map
    from topiccli.runtime.processes import process_map

    return partial(process_map, processes=processes)


def _documents_in(paths: list[str]) -> Iterator[Document]:
    return (document for path in paths for document in unspill_raw(path).documents)


class _ReadPart(NamedTuple):
    paths: list[str]  # of its spilled text, in order
    records: bytes  # of the bytes that were read
    sample: list[Glimpse]


def _spill_text(
    settings: InputSettings, tokenizer: Tokenizer, spills: Path, part: Part
) -> _ReadPart:
    """Spill whole documents, since a pipe cannot be read again and a PDF is slow to."""
    reader = PartReader(part, structs.replace(settings, chunk=None), tokenizer)
    paths, sample = [], list[Glimpse]()
    for run in raw_segments_of(reader.entries()):
        paths.append(spill(run, spills))
        sample = merged(sample, glimpses_of(run.documents, is_chunked=bool(settings.chunk)))
    return _ReadPart(paths, bytes(reader.records), sample)


def _spill_tokens(
    settings: InputSettings, tokenizer: Tokenizer, spills: Path, path: str
) -> list[str]:
    return [spill(segment, spills) for segment in tokenized(unspill_raw(path), settings, tokenizer)]
