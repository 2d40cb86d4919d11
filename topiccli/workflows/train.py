"""`train`: a store or text to a published model."""

import logging
import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from topiccli.config.loading import given_settings
from topiccli.corpus.store import Store
from topiccli.errors import InputError
from topiccli.folders.manifest import MANIFEST, to_json
from topiccli.folders.output import Output, claim
from topiccli.machine import usable_threads
from topiccli.model.folder import Model, load
from topiccli.model.names import NAMES, RETIRED_NAMES
from topiccli.progress import OnProgress, ignore
from topiccli.workflows.prepare import (
    Inputs,
    as_inputs,
    build_store,
    refuse_pipes,
    request_fingerprint,
    store_among,
)
from topiccli.workflows.request import Request, check_cluster_algorithm, is_same_place, make_request

log = logging.getLogger(__name__)

Location = str | os.PathLike[str]


def train(
    inputs: Inputs,
    output: Location,
    *,
    config: Location | None = None,
    threads: int | None = None,
    force: bool = False,
    start_from: Location | None = None,
    update: Location | None = None,
    scheduler: str | None = None,
    progress: OnProgress = ignore,
    **settings: Any,
) -> Model:
    """Train a model and publish it at `output`. `settings` are config keys, and beat the file's."""
    names, given, threads = (
        as_inputs(inputs),
        given_settings(config, settings),
        usable_threads(threads),
    )
    if update is None and given.get("forgetting"):
        if "forgetting" in settings:
            raise InputError(
                "training.forgetting has no effect without --update. Drop one of them."
            )
        log.info("The config's training.forgetting waits for a run with --update.")
    parents = (None if path is None else Path(path) for path in (start_from, update))
    with claim(output, "model") as claimed, ExitStack() as stack:
        store = store_among(names)
        request = make_request(given, store, claimed.path, *parents)
        if scheduler:
            check_cluster_algorithm(request.config)
            refuse_pipes(names)
        snapshot = claimed.current()
        old = Model(snapshot) if snapshot else None
        if old and not force and _is_up_to_date(old, request, names, store):
            log.info("%s is up to date.", claimed.path)
            return old

        cluster = None
        if scheduler:
            from topiccli.runtime.cluster import connect

            paths = [path.absolute() for path in (*map(Path, names), claimed.scratch)]
            cluster = stack.enter_context(connect(scheduler, paths))
        base = request.parent if request.is_update else None
        if store is None or base:
            (folder := claimed.scratch / "store").mkdir()
            options: dict[str, Any] = {"threads": threads, "progress": progress, "mapper": cluster}
            store = build_store(names, request.config, folder, claimed.path, base=base, **options)
            if old and not force and _is_up_to_date(old, request, names, store):
                log.info("%s is up to date.", claimed.path)
                return old

        run: dict[str, Any] = {"threads": threads}
        if base and _has_nothing_new(store, base, request):
            log.info("There is nothing new to learn: %s is up to date.", base.path)
            if is_same_place(base.path, claimed.path):
                return base
            _copy_model(base, claimed.staged)
        else:
            # Only now are the kernels loaded, so that a run with nothing to do ends at once.
            from topiccli.workflows.making import make_model

            run |= make_model(request, store, claimed, old, cluster, threads, progress)
        claimed.publish(run, _pass_on_names(request.parent, claimed))
        log.info("Wrote %s.", claimed.path)
        return load(output)


def _is_up_to_date(old: Model, request: Request, names: list[str], store: Store | None) -> bool:
    if not old.snapshot.is_intact():
        return False
    made, parent = old.manifest.fingerprints, request.parent
    builds_on_itself = parent is not None and is_same_place(parent.path, old.path)
    if not builds_on_itself and made.get("parent") != (parent and parent.manifest.fingerprint):
        return False
    if store:
        store_request: str | None = store.manifest.fingerprints["request"]
    elif request.is_update:
        return False  # The documents' own fingerprints will tell.
    else:
        store_request = request_fingerprint(names, request.config, old.path)
    return store_request is not None and made["request"] == request.fingerprint(store_request)


def _has_nothing_new(store: Store, base: Model, request: Request) -> bool:
    """What the gate held out is new only once there is no gate to hold it out again."""
    has_words = store.counts.lengths() > 0
    if request.config.gate.max_perplexity is not None:
        has_words &= ~np.isin(store.fingerprints, base.fingerprints)
    return not has_words.any()


def _copy_model(model: Model, folder: Path) -> None:
    model.copy_files(folder)
    (folder / MANIFEST).write_bytes(to_json(model.manifest))


def _pass_on_names(parent: Model | None, output: Output) -> dict[str, str]:
    """Names follow the topics' numbers. Gives the user's files that must be set aside."""
    own, old = output.path / NAMES, output.old_manifest()
    if parent and (inherited := parent.path / NAMES).is_file():
        if own.is_file() and own.read_bytes() == inherited.read_bytes():
            return {}
        shutil.copyfile(inherited, output.staged / NAMES)
    elif (
        old and old.fingerprints["lineage"] == load(output.staged).manifest.fingerprints["lineage"]
    ):
        return {}
    return {NAMES: RETIRED_NAMES}
