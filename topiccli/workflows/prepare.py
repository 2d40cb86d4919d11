"""`prepare`: text to a store of vocabulary and counts."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from topiccli.config.loading import given_settings, refuse_unused
from topiccli.config.settings import Config
from topiccli.corpus.build.narrowing import narrowed_counts
from topiccli.corpus.build.parts import has_pipe, input_fingerprint
from topiccli.corpus.build.pipeline import UpdatedModel, vectorize
from topiccli.corpus.build.recipe import Recipe, make_recipe
from topiccli.corpus.build.segments import (
    Segment,
    spill,
    unspill,
)
from topiccli.corpus.corpus import Corpus, open_store
from topiccli.corpus.vectors.encoded import Encoded, Encoding
from topiccli.corpus.vectors.sources import corpus_source, for_kept
from topiccli.errors import InputError
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.readers.sources import find_sources
from topiccli.runtime.machine import usable_threads
from topiccli.storage.layout import SIGNATURES
from topiccli.storage.publish import claim, seal
from topiccli.training.resources import Resources
from topiccli.workflows.contents import what_it_holds
from topiccli.workflows.inputs import Inputs, Location, as_inputs, cluster_for, store_among
from topiccli.workflows.spilling import spill_tokens

log = logging.getLogger(__name__)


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
        paths, fingerprint, recipe, is_kept = spill_tokens(entries, recipe, base, spills, resources)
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
