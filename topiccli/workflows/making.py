"""The middle of `train`: from a store to a staged model that has passed the gate."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from topiccli.corpus.contents import HELD_OUT
from topiccli.corpus.holdout import held_out, without
from topiccli.corpus.merging import Merger
from topiccli.corpus.store import Store
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.engines.em.distributed import Cluster, DistributedPasses
from topiccli.errors import InputError
from topiccli.folders.arrays import save_array
from topiccli.folders.manifest import describe_file, fingerprint_of
from topiccli.folders.output import Output, seal
from topiccli.machine import usable_memory
from topiccli.metrics.coherence import coherence
from topiccli.model.folder import COHERENCE, PHI, Model, load
from topiccli.model.names import named_topics
from topiccli.present.topic_views import write_topic_files
from topiccli.progress import OnProgress, Progress
from topiccli.training.checkpoints import Checkpoints
from topiccli.training.fitting import fit
from topiccli.training.memory import MOST_WORD_TOKENS, Job, check_size
from topiccli.workflows import gate, results
from topiccli.workflows.beliefs import engine_settings, inherited_scale, pooled_priors
from topiccli.workflows.request import Request

log = logging.getLogger(__name__)


def make_model(
    request: Request,
    store: Store,
    output: Output,
    old: Model | None,
    cluster: Cluster | None,
    threads: int,
    progress: OnProgress,
) -> dict[str, Any]:
    """Fill and seal `output.staged`, to replace `old`. Gives the facts for run.json."""
    config, parent, folder = request.config, request.parent, output.staged
    updated = parent if request.is_update else None
    gate.check_documents(config.gate, store.counts)
    _check_size(request, store, cluster is not None)
    settings = engine_settings(request, store)
    counts, counts_folder, held = store.counts, store.path, None
    if config.gate.max_perplexity is not None:
        held, counts_folder = held_out(row[0] for row in store.documents()), output.scratch / "kept"
        if updated and not store.counts.lengths()[~held].any():
            held &= np.isin(
                store.fingerprints, updated.fingerprints
            )  # An update must learn something.
        counts = without(store.counts, held, counts_folder)
        if not len(counts.words):
            raise InputError("gate.max_perplexity holds out every document. Add text, or drop it.")

    fingerprints = {
        "input": store.manifest.fingerprints["input"],
        "request": request.fingerprint(store.manifest.fingerprints["request"]),
    }
    if parent:
        fingerprints["parent"] = parent.manifest.fingerprint
    build = ALGORITHMS[config.model.algorithm].engine
    if cluster:
        build = partial(
            build, passes_for=partial(DistributedPasses, cluster, counts_folder, output.scratch)
        )
    checkpoints = Checkpoints(output.work, fingerprint_of(fingerprints, store.manifest.fingerprint))
    estimate, history, seconds = fit(
        build, counts, settings, config.training.tolerance, checkpoints, threads, progress
    )

    progress(Progress("Writing", 0))
    if request.is_update and settings.learn_priors:
        estimate = pooled_priors(estimate, settings, int(counts.word_totals().sum()))
    topics, order = results.topics_of(estimate, settings, request, store.vocabulary)
    scale = estimate.beta_scale and estimate.beta_scale * inherited_scale(request)
    theta = results.theta_blocks(estimate.theta, topics, order, store.counts, held, threads)
    del estimate, settings
    results.write_text(folder, store, request)
    unlearned = np.zeros(store.counts.documents, bool) if held is None else held
    if updated:
        merger = Merger(updated, store)
        merger.write(folder)
        theta = merger.blocks(results.mapped_blocks(updated.theta), np.vstack([*theta]))
        unlearned = merger.array(updated.held_out, unlearned)
        if edited := int(np.count_nonzero(~updated.held_out[[*merger.replacing]])):
            log.info("%d edited documents took the rows of their earlier forms.", edited)
    results.write_numbers(folder, topics, theta, history)
    if held is not None or unlearned.any():
        save_array(folder / HELD_OUT, unlearned)
    labels = named_topics(parent).labels if parent else topics.labels
    named = [name or label for name, label in zip(labels, topics.labels, strict=True)]
    write_topic_files(folder, replace(topics, labels=named))
    save_array(folder / COHERENCE, coherence(topics, [counts]))

    sizes = {name: store.manifest.sizes[name] for name in ("documents", "words", "tokens")}
    sizes["documents"] = len(unlearned)
    sizes["tokens"] += updated.manifest.sizes["tokens"] if updated else 0
    # Models of one lineage share their topic numbers.
    fingerprints["lineage"] = (
        parent.manifest.fingerprints["lineage"] if parent else describe_file(folder / PHI).sha256
    )
    iterations, objective = history[-1]
    details = {
        "algorithm": config.model.algorithm,
        "iterations": iterations,
        "beta_scale": scale,
        "labels": topics.labels,
    }
    seal(folder, "model", sizes | {"topics": len(topics)}, fingerprints, details)
    log.info(
        "Trained %s topics by %s in %d iterations (%.1f s); objective %.4f per token.",
        f"{len(topics):,}",
        config.model.algorithm,
        iterations,
        sum(seconds.values()),
        objective,
    )
    del topics
    figures = gate.check_model(config.gate, load(folder), old, updated, store.counts, held, threads)
    if figures:
        log.info("The gate passed: %s.", ", ".join(f"{k} {v:.4g}" for k, v in figures.items()))
    return {"iterations": iterations, "seconds": seconds, "gate": figures}


def _check_size(request: Request, store: Store, on_cluster: bool) -> None:
    model, sizes = request.config.model, store.manifest.sizes
    tables = 2 * bool(request.parent or model.seed_words)
    job = Job(model.algorithm, model.topics, **sizes, extra_tables=tables, on_cluster=on_cluster)
    check_size(job, usable_memory())
    if sizes["tokens"] > MOST_WORD_TOKENS:
        largest = max(store.frequencies[:, 0].max(), store.counts.lengths().max())
        if largest > MOST_WORD_TOKENS:
            raise InputError(
                f"One word or document has {largest:,} tokens; the limit is {MOST_WORD_TOKENS:,}."
            )
