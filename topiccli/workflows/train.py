"""`train`: a store or text to a published model."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

from topiccli.config.loading import given_settings
from topiccli.config.settings import named
from topiccli.corpus.build.from_store import narrowed_store
from topiccli.corpus.vectors.sources import with_asked_vectors
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.model import Model, load
from topiccli.progress import OnProgress, ignore
from topiccli.runtime.machine import usable_threads
from topiccli.runtime.system import is_same_path
from topiccli.storage import privacy
from topiccli.storage.blobs import Draft
from topiccli.storage.publish import Output, claim
from topiccli.storage.snapshot import locate
from topiccli.training.request import Request
from topiccli.training.requesting import make_request
from topiccli.training.resources import Resources
from topiccli.workflows.inputs import (
    Inputs,
    Location,
    as_inputs,
    cluster_for,
    recorded_inputs,
    store_among,
    training_inputs,
)
from topiccli.workflows.prepare import read_corpus, request_fingerprint
from topiccli.workflows.save import publish

log = logging.getLogger(__name__)


def train(
    inputs: Inputs,
    output: Location,
    *,
    config: Location | None = None,
    threads: int | None = None,
    force: bool = False,
    start_from: Location | Model | None = None,
    update: Location | Model | None = None,
    scheduler: str | None = None,
    progress: OnProgress = ignore,
    **settings: Any,
) -> Model:
    """Train a model, publish it at `output`, and return it. `settings` beat the config's."""
    names = as_inputs(inputs)
    given = given_settings(config, settings)
    threads = usable_threads(threads)
    if start_from and update:
        ways = f"{option('start_from')} or {option('update')}"
        raise InputError(f"Give {ways}, not both: one retrains, the other adds.")
    if settings.get("new_topics") and not (start_from or update):
        ways = f"{option('start_from')} or {option('update')}"
        raise InputError(f"{named('new_topics')} has no effect without {ways}. Drop it.")
    if update is None and given.get("forgetting") and "forgetting" not in settings:
        log.info("The config's %s waits for a run with %s.", named("forgetting"), option("update"))
        del given["forgetting"]

    with claim(output, "model") as claimed:
        store = store_among(names)
        parent = _parent(start_from, update, claimed.path)
        request = make_request(given, store, parent, update is not None, names)
        if store and not request.is_update:
            store = with_asked_vectors(store, given, Draft(claimed.scratch / "vectors"))
            store = narrowed_store(store, request.config, Draft(claimed.scratch / "narrowed"))
            request = request.for_corpus(store)
        if scheduler:
            _check_cluster_helps(request)

        snapshot = claimed.current()
        old = load(snapshot) if snapshot else None
        standing = None  # the published model, unless it must go whatever the input is
        if snapshot and old and not force and _has_same_parent(old, request):
            standing = old if snapshot.is_intact() else None
        if standing and not request.is_update:
            if store:
                corpus_request: str | None = store.fingerprints.request
            else:
                corpus_request = request_fingerprint(names, request.recipe, claimed.path)
            if _is_up_to_date(standing, request, corpus_request):
                return standing

        with cluster_for(scheduler, names, claimed.scratch) as cluster:
            resources = Resources(threads, progress, claimed.scratch, claimed.work, cluster)
            corpus = store
            if corpus is None or request.updated:
                earlier = [each for each in (parent, standing) if each]
                recipe, updated = request.recipe, request.updated
                corpus = request.corpus_to_learn(
                    partial(read_corpus, names, recipe, claimed.path, resources, updated, earlier)
                )
                if corpus is None:
                    assert updated
                    return _unchanged(updated, claimed, threads)
                request = request.for_corpus(corpus)
                if standing and _is_up_to_date(standing, request, corpus.fingerprints.request):
                    return standing

            # Only now are the kernels loaded, so that a run with nothing to do ends at once.
            from topiccli.training import train as training

            model, gate_figures = training.train(request, corpus, old, resources)

        run = {
            "threads": threads,
            "iterations": model.provenance.iterations,
            "gate": gate_figures,
            "inputs": _all_inputs(request, names, claimed.path),
            "seconds": model.seconds or {},
        }
        return publish(model, claimed, run)


def _parent(
    start_from: Location | Model | None, update: Location | Model | None, output: Path
) -> Model | None:
    """Return the model to build on. A nightly job has none on its first night."""
    source = update or start_from
    if source is None:
        return None
    if isinstance(source, Model):
        privacy.note(source.restrictions)
        return source
    if start_from and _is_same_place(Path(source), output) and not locate(Path(source)):
        log.info("%s does not exist yet, so this is a fresh run.", source)
        return None
    return load(source)


def _check_cluster_helps(request: Request) -> None:
    if not request.algorithm.runs_on_cluster:
        able = [each.name for each in ALGORITHMS.values() if each.runs_on_cluster]
        choices = " or ".join(option("algorithm", name) for name in able)
        raise InputError(
            f"{request.algorithm.name} runs on one machine. With {option('scheduler')},"
            f" use {choices}."
        )
    if request.algorithm.votes and not request.has_vote:
        log.warning("This run has one chain, which a cluster cannot share. It runs here.")


def _has_same_parent(old: Model, request: Request) -> bool:
    """Return whether the published model was built on the parent that is asked for.

    A job that trains from its own output counts as such. Otherwise each night's model would be
    the next night's new parent, and the job would retrain on text that has not changed.
    """
    parent = request.parent
    if parent is None:
        return old.fingerprints.parent is None
    is_itself = _is_same_place(parent.path, old.path) and parent.fingerprint == old.fingerprint
    return is_itself or old.fingerprints.parent == parent.fingerprint


def _is_up_to_date(old: Model, request: Request, corpus_request: str | None) -> bool:
    """Return whether the published model has this input and these settings, and if so, log it."""
    if corpus_request is None or old.fingerprints.request != request.fingerprint(corpus_request):
        return False
    log.info("%s is up to date.", old.name)
    return True


def _unchanged(updated: Model, output: Output, threads: int) -> Model:
    """Return a model that an update has nothing to add to, as it is published at the output."""
    log.info("There is nothing new to learn: %s is up to date.", updated.name)
    if _is_same_place(updated.path, output.path):
        return updated
    inputs = recorded_inputs(training_inputs(updated), output.path)
    return publish(updated, output, {"threads": threads, "inputs": inputs})


def _all_inputs(request: Request, names: list[str], output: Path) -> list[str]:
    """Return where all of the model's text is, for run.json; nothing, if some of it is unknown."""
    if request.updated is None:
        return recorded_inputs(names, output)
    earlier = training_inputs(request.updated)
    return recorded_inputs(earlier + names, output) if earlier else []


def _is_same_place(first: Path | None, second: Path | None) -> bool:
    return bool(first and second and is_same_path(first, second))
