"""One run of an engine, from a corpus to a model of just its documents."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from topiccli.analysis.quality.coherence import coherence_by_spans
from topiccli.config.settings import named
from topiccli.corpus.corpus import Corpus
from topiccli.engines.coding.priors import CodePriors
from topiccli.engines.document_priors import DocumentPriors
from topiccli.engines.embedding.discriminant import Discriminant
from topiccli.engines.embedding.priors import EmbeddingPriors
from topiccli.engines.engine import Start, StartKind
from topiccli.errors import InputError
from topiccli.kernels.layout import padded
from topiccli.model.embedding import write_discriminant
from topiccli.model.model import Measurement, Model
from topiccli.model.names import Names
from topiccli.model.prevalence import Prevalence
from topiccli.model.provenance import Provenance
from topiccli.progress import Progress
from topiccli.storage.blobs import Draft, InMemory, npy_sha256
from topiccli.storage.layout import BETA_FILE, COHERENCE, HISTORY, THETA
from topiccli.storage.manifest import fingerprint_of
from topiccli.training.estimates import theta_of, topics_of, with_pooled_priors
from topiccli.training.loop import run_engine
from topiccli.training.memory import check_fits
from topiccli.training.priors.embeddings import embedding_priors
from topiccli.training.priors.parent import inherited_beta_scale
from topiccli.training.priors.prevalence import learned_prevalence, starting_prevalence
from topiccli.training.priors.settings import engine_settings, first_counts, loosened
from topiccli.training.request import Request
from topiccli.training.resources import Resources
from topiccli.training.stability import with_stability


class Guidance(NamedTuple):
    """What is known of each document's topics before the engine runs. It takes a vote's place."""

    prior_counts: np.ndarray  # added to α[d,k]
    word_topic_counts: np.ndarray  # n[w,k], if each document lay wholly in its likeliest topic
    discriminant: Discriminant | None  # for the vectors


def fit(
    request: Request, corpus: Corpus, resources: Resources, guidance: Guidance | None = None
) -> Model:
    """Return the model that the engine finds, for a number of topics that is known.

    Copies and held-out documents are not learned, and their θ is inferred.
    """
    config, parent = request.config, request.parent
    check_fits(request, corpus, on_cluster=resources.cluster is not None)
    fingerprints = request.fingerprints(corpus)

    prevalence = None
    document_priors: DocumentPriors | None = None
    if config.model.prevalence is not None:
        prevalence, document_priors = starting_prevalence(request, corpus)
    if guidance:
        document_priors = CodePriors(guidance.prior_counts, document_priors)
    if corpus.documents.vectors is not None:
        document_priors = embedding_priors(request, corpus, document_priors)
        if guidance and guidance.discriminant:
            document_priors = replace(document_priors, discriminant=guidance.discriminant)
    settings = engine_settings(request, corpus, document_priors)
    start = None
    if guidance:
        start = Start(settings.alpha, word_topic_counts=guidance.word_topic_counts)
    if guidance and parent is None:
        guide = padded(guidance.word_topic_counts.astype(np.float32))
        settings = replace(settings, start_kind=StartKind.FROM_MODEL, guide_counts=guide)

    is_learned = corpus.documents.is_learned
    counts, store = corpus.counts, corpus.path
    if not is_learned.all():
        draft = resources.draft("learned")
        counts, store = corpus.counts_of(is_learned, draft), draft.folder
        if not len(counts.words):
            gate = named("max_perplexity")
            raise InputError(f"{gate} holds out every document. Add text, or drop it.")

    run = fingerprint_of(fingerprints, corpus.fingerprint)
    estimate, history, seconds = run_engine(
        request.algorithm,
        counts,
        loosened(settings) if request.algorithm.name == "lda" else settings,
        resources,
        store=store,
        fingerprint=run,
        start=start,
        first_counts=first_counts(settings) if request.added else None,
    )
    if request.is_update and settings.learn_priors:
        estimate = with_pooled_priors(estimate, settings, int(counts.word_totals().sum()))

    resources.progress(Progress("Writing", 0))
    topics, order = topics_of(estimate, settings, request, corpus.vectorizer.words)
    measurements = [Measurement(step, round(float(objective), 7)) for step, objective in history]
    vote = estimate.vote
    provenance = Provenance(
        algorithm=config.model.algorithm,
        iterations=measurements[-1].iteration,
        beta_scale=estimate.beta_scale and estimate.beta_scale * inherited_beta_scale(request),
        runs=vote.runs if vote else None,
        voters=vote.voters if vote else None,
    )
    results = resources.draft("results")
    _write_priors(estimate.document_priors, prevalence, order, results)
    theta = theta_of(estimate, topics, order, corpus.counts, is_learned, resources.threads)
    del estimate, settings  # Their tables are freed before θ is written.
    results.write_array(THETA, theta)
    results.write_array(COHERENCE, coherence_by_spans(topics, counts, resources.workers(store)))
    results.write_records(HISTORY, measurements)
    if request.beta_text is not None:
        results.files[BETA_FILE] = InMemory(request.beta_text)
        config = config.changed({"beta_file": BETA_FILE})

    lineage = parent.fingerprints.lineage if parent else npy_sha256(topics.phi)
    model = Model(
        topics=topics,
        vectorizer=corpus.vectorizer.configured(config),
        documents=corpus.documents,
        results=results.files,
        fingerprints=structs.replace(fingerprints, lineage=lineage),
        provenance=provenance,
        names=Names(),
        seconds=seconds,
    )
    return with_stability(model, request, counts, vote)


def _write_priors(
    priors: DocumentPriors | None, prevalence: Prevalence | None, order: np.ndarray, results: Draft
) -> None:
    """Write what gives a document its prior, as learned, for the topics in the given order."""
    if isinstance(priors, EmbeddingPriors):
        assert priors.discriminant
        write_discriminant(priors.discriminant.regrouped(order[:, None].tolist()), results)
        priors = priors.base
    if isinstance(priors, CodePriors):
        priors = priors.base
    if prevalence:
        learned_prevalence(prevalence, priors, order).write(results)
