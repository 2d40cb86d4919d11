"""`train`: a store or text to a published model."""

import logging
import os
from pathlib import Path
from typing import Any

from topiccli.config.loading import given_settings
from topiccli.corpus.build.pipeline import has_new_documents
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.errors import InputError
from topiccli.model.model import Model, load
from topiccli.progress import OnProgress, ignore
from topiccli.runtime.machine import usable_threads
from topiccli.storage import privacy
from topiccli.storage.publish import claim
from topiccli.storage.snapshot import locate
from topiccli.training.request import Request, make_request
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
    """Train a model and publish it at `output`. `settings` are config keys, and beat the file's."""
    names, given = as_inputs(inputs), given_settings(config, settings)
    if update is None and given.get("forgetting") and "forgetting" not in settings:
        log.info("The config's training.forgetting waits for a run with --update.")
        del given["forgetting"]
    if start_from and update:
        raise InputError("Give --from or --update, not both: one retrains, the other adds.")
    with claim(output, "model") as claimed:
        corpus, parent = store_among(names), _parent(start_from, update, claimed.path)
        if parent:
            privacy.note(parent.restrictions)
        request = make_request(given, corpus, parent, update is not None, names)
        if corpus:
            request = request.for_corpus(corpus)
        if scheduler and not request.algorithm.runs_on_cluster:
            able = " or ".join(f"-a {a.name}" for a in ALGORITHMS.values() if a.runs_on_cluster)
            name = request.algorithm.name
            raise InputError(f"{name} runs on one machine. With --scheduler, use {able}.")
        if scheduler and request.algorithm.votes and not request.has_vote:
            log.warning("This run has one chain, which a cluster cannot share. It runs here.")
        snapshot = claimed.current()
        old = load(snapshot) if snapshot else None

        def is_up_to_date(corpus_request: str | None) -> bool:
            assert old and snapshot
            is_same = corpus_request and old.fingerprints["request"] == request.fingerprint(
                corpus_request
            )
            if is_same := is_same and snapshot.is_intact():
                log.info("%s is up to date.", claimed.path)
            return bool(is_same)

        may_stand = old and not force and _has_same_parent(old, request)
        if old and may_stand and (corpus or not update):
            made = corpus and corpus.fingerprints["request"]
            if is_up_to_date(made or request_fingerprint(names, request.recipe, claimed.path)):
                return old

        with cluster_for(scheduler, names, claimed.scratch) as cluster:
            threads, updated = usable_threads(threads), request.updated
            resources = Resources(threads, progress, claimed.scratch, claimed.work, cluster)
            if corpus is None or updated:
                corpus = read_corpus(names, request.recipe, claimed.path, resources, updated)
                request = request.for_corpus(corpus)
                if old and may_stand and is_up_to_date(corpus.fingerprints["request"]):
                    return old
            if updated and not has_new_documents(corpus, updated, request.config.gate):
                log.info("There is nothing new to learn: %s is up to date.", updated.name)
                if _is_same_place(updated.path, claimed.path):
                    return updated
                return publish(updated, claimed, {"threads": threads})
            # Only now are the kernels loaded, so that a run with nothing to do ends at once.
            from topiccli.training.gate import gated_fit

            model, figures = gated_fit(request, corpus, old, resources)
        run = {"threads": threads, "iterations": model.details["iterations"], "gate": figures}
        earlier = training_inputs(updated) if updated else []
        run["inputs"] = (
            recorded_inputs(earlier + names, claimed.path) if earlier or not updated else []
        )
        if old and old.details.get("edits") and not parent:
            log.warning("A fresh run does not keep the edits of %s. --from would have.", old.name)
        return publish(model, claimed, run | {"seconds": model.seconds or {}})


def _parent(
    start_from: Location | Model | None, update: Location | Model | None, output: Path
) -> Model | None:
    source = update or start_from
    if source is None or isinstance(source, Model):
        return source
    if start_from and _is_same_place(Path(source), output) and not locate(Path(source)):
        log.info("%s does not exist yet, so this is a fresh run.", source)
        return None
    return load(source)


def _has_same_parent(old: Model, request: Request) -> bool:
    """A model that is its own parent counts as having it, or a nightly job would never rest."""
    parent = request.parent
    if parent and _is_same_place(parent.path, old.path) and parent.fingerprint == old.fingerprint:
        return True
    return old.fingerprints.get("parent") == (parent and parent.fingerprint)


def _is_same_place(first: Path | None, second: Path | None) -> bool:
    return bool(first and second and os.path.realpath(first) == os.path.realpath(second))
