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
from topiccli.corpus.build.cleaners import fit_cleaners, needs_text_pass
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
from topiccli.text.tokenizer import Tokenizer
from topiccli.training.resources import Resources
from topiccli.workflows.inputs import Inputs, Location, as_inputs, cluster_for, store_among
from topiccli.workflows.save import what_it_holds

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
    parts = plan_parts(entries, recipe.config.input)
    processes = min(resources.threads, len(parts), usable_memory() // _PROCESS_MEMORY)
    mapper: Any = resources.cluster or map
    if not resources.cluster and processes > 1 and not has_pipe(entries):
        from topiccli.runtime.processes import process_map

        mapper = partial(process_map, processes=processes)
    settings = recipe.config.input
    must_learn = needs_text_pass(recipe, base)
    must_wait = must_learn or bool(settings.where)  # No text is tokenized until all is read.
    task: Any = partial(
        _spill_text if must_wait else _spill_part, settings, recipe.tokenizer, spills
    )
    paths: list[str] = []
    digest = hashlib.sha256()
    for done, (more, records) in enumerate(mapper(task, parts), 1):
        paths += more
        digest.update(records)
        resources.progress(Progress("Reading", done, len(parts)))
    if not must_wait:
        return _Tokenized(paths, digest.hexdigest(), recipe, None)

    texts, paths = paths, []
    is_kept = None
    if settings.where:
        is_kept = kept_documents(settings, partial(_documents_in, texts), recipe.metadata)
        texts = [spill(run, spills) for run in only_kept(map(unspill_raw, texts), is_kept)]
    if must_learn:
        resources.progress(Progress("Studying the text", 0))
        recipe = fit_cleaners(recipe, lambda: (each.text for each in _documents_in(texts)), base)
    task = partial(_spill_tokens, settings, recipe.tokenizer, spills)
    for done, more in enumerate(mapper(task, texts), 1):
        paths += more
        resources.progress(Progress("Finding words", done, len(texts)))
    return _Tokenized(paths, digest.hexdigest(), recipe, is_kept)


def _documents_in(paths: list[str]) -> Iterator[Document]:
    return (document for path in paths for document in unspill_raw(path).documents)


def _spill_part(
    settings: InputSettings, tokenizer: Tokenizer, spills: Path, part: Part
) -> tuple[list[str], bytes]:
    reader = PartReader(part, settings, tokenizer)
    return [spill(segment, spills) for segment in reader], bytes(reader.records)


def _spill_text(
    settings: InputSettings, tokenizer: Tokenizer, spills: Path, part: Part
) -> tuple[list[str], bytes]:
    """Whole documents, since a pipe cannot be read again and a PDF is slow to."""
    reader = PartReader(part, structs.replace(settings, chunk=None), tokenizer)
    return [spill(run, spills) for run in raw_segments_of(reader.entries())], bytes(reader.records)


def _spill_tokens(
    settings: InputSettings, tokenizer: Tokenizer, spills: Path, path: str
) -> list[str]:
    return [spill(segment, spills) for segment in tokenized(unspill_raw(path), settings, tokenizer)]
