"""From a corpus to a model."""

import logging
from dataclasses import replace

import numpy as np

from topiccli.analysis.quality.coherence import coherence
from topiccli.config.settings import Config
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.merging import Merger
from topiccli.corpus.vectorizer import FREQUENCIES, Vectorizer
from topiccli.errors import InputError
from topiccli.model.model import BETA_FILE, COHERENCE, HISTORY, THETA, Model
from topiccli.model.names import Names
from topiccli.progress import Progress
from topiccli.storage.blobs import Draft, InMemory, npy_sha256
from topiccli.storage.manifest import fingerprint_of
from topiccli.training.estimates import theta_of, topics_of
from topiccli.training.inheritance import inherited_record
from topiccli.training.loop import run_engine
from topiccli.training.memory import check_fits
from topiccli.training.prevalence import learned_prevalence, starting_prevalence
from topiccli.training.priors import engine_settings, inherited_scale
from topiccli.training.request import Request
from topiccli.training.resources import Resources

log = logging.getLogger(__name__)


def fit(
    corpus: Corpus,
    config: Config,
    parent: Model | None = None,
    resources: Resources = Resources(),  # noqa: B008
    *,
    update: bool = False,
) -> Model:
    """Start from the topics of `parent` or, to `update` it, add the corpus to what it knows.

    Documents that the corpus holds out are not learned, and their θ is inferred.
    """
    request, threads = Request(config, parent, update), resources.threads
    check_fits(request, corpus, on_cluster=resources.cluster is not None)
    fingerprints = {
        "input": corpus.fingerprints["input"],
        "request": request.fingerprint(corpus.fingerprints["request"]),
    } | ({"parent": parent.fingerprint} if parent else {})

    prevalence = document_priors = None
    if config.model.prevalence is not None:
        prevalence, document_priors = starting_prevalence(request, corpus)
    settings = engine_settings(request, corpus, document_priors)
    counts, folder, is_learned = corpus.counts, corpus.path, corpus.documents.is_learned
    if not is_learned.all():
        kept = resources.draft("learned")
        counts, folder = corpus.counts_of(is_learned, kept), kept.folder
        if not len(counts.words):
            raise InputError("gate.max_perplexity holds out every document. Add text, or drop it.")
    run = fingerprint_of(fingerprints, corpus.fingerprint)
    estimate, history, seconds = run_engine(
        request.algorithm, counts, settings, resources, store=folder, fingerprint=run
    )

    resources.progress(Progress("Writing", 0))
    topics, order = topics_of(estimate, settings, request, corpus.vectorizer.words)
    scale = estimate.beta_scale and estimate.beta_scale * inherited_scale(request)
    results = resources.draft("results")
    if prevalence:
        learned_prevalence(prevalence, estimate, order).write(results)
    theta = theta_of(estimate, topics, order, corpus.counts, is_learned, threads)
    search = {"runs": estimate.vote.runs, "voters": estimate.vote.voters} if estimate.vote else {}
    del estimate, settings
    results.write_array(THETA, theta)
    results.write_array(COHERENCE, coherence(topics, [counts]))
    results.write_lines(HISTORY, ["iteration,objective", *(f"{n},{v:.7f}" for n, v in history)])
    if request.beta_text is not None:
        results.files[BETA_FILE] = InMemory(request.beta_text)

    # Models of one lineage share their topic numbers.
    fingerprints["lineage"] = parent.fingerprints["lineage"] if parent else npy_sha256(topics.phi)
    details = {
        "algorithm": config.model.algorithm,
        "iterations": history[-1][0],
        "beta_scale": scale,
        **search,
    }
    model = Model(
        topics,
        corpus.vectorizer.configured(
            config.changed({"beta_file": config.model.beta_file and BETA_FILE})
        ),
        corpus.documents,
        results.files,
        corpus.sizes["tokens"],
        fingerprints,
        details,
        parent.names._replace(problem="") if parent else Names(),
        seconds=seconds,
    )
    if parent is None:
        return model
    model = replace(model, details=details | inherited_record(parent, model))
    return _after(parent, model, resources.draft("merged")) if update else model


def _after(parent: Model, model: Model, draft: Draft) -> Model:
    """An update's model, with the parent's documents before its own."""
    merger = Merger(parent.documents, model.documents)
    if edited := np.count_nonzero(~parent.documents.held_out[[*merger.replacing]]):
        log.info("Edited documents that take the rows of their earlier forms: %d.", edited)
    results, words = Draft(draft.folder, model.results), Draft(None, model.vectorizer.files)
    results.write_array(THETA, merger.blocks(parent.theta, model.theta))
    frequencies = np.array(model.vectorizer.frequencies)
    frequencies[: len(parent.vectorizer.words)] += parent.vectorizer.frequencies
    words.write_array(FREQUENCIES, frequencies)
    return replace(
        model,
        vectorizer=Vectorizer(words.files),
        documents=merger.table(draft),
        results=results.files,
        tokens=int(frequencies[:, 0].sum()),
    )
