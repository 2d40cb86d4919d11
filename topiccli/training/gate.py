"""The quality gate: what a model must show before it is handed over."""

import logging

import numpy as np

from topiccli.analysis.quality.perplexity import corpus_batches, held_out_perplexity, perplexity
from topiccli.analysis.topics.matching import best_pairs, similarities
from topiccli.config.settings import GateSettings
from topiccli.corpus.alignment import align
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.documents import held_by_id
from topiccli.errors import RejectedError
from topiccli.model.model import Model
from topiccli.training.request import Request

log = logging.getLogger(__name__)

FORMING = 1.25
"""An added topic is still forming, and cannot drift, in a run that multiplies its text by this."""


def holding_out(gate: GateSettings, corpus: Corpus) -> Corpus:
    """Return the corpus with a tenth of its documents held out, if the gate is to score them."""
    if gate.max_perplexity is None:
        return corpus
    is_held = held_by_id(corpus.documents.ids())
    if corpus.plan:
        is_held |= corpus.plan.is_reread
        if not corpus.documents.tokens[~is_held].any():  # A small update must learn something.
            is_held = corpus.plan.is_reread
    return corpus.holding_out(is_held)


def check_corpus(gate: GateSettings, corpus: Corpus) -> None:
    """Raise, before any training, if there is too little text."""
    found = np.count_nonzero(corpus.documents.tokens)
    if gate.min_documents and found < gate.min_documents:
        _reject([f"{found:,} documents have words, under min_documents {gate.min_documents:,}"])


def check_model(
    request: Request, corpus: Corpus, model: Model, replaced: Model | None, threads: int
) -> dict[str, float]:
    """Return the figures that the gate asks for, or raise if one of them is past its limit.

    The limits were set before any topic was added. So coherence and perplexity leave out the added
    topics and their documents, which have too little text behind them to meet those.
    """
    gate = request.config.gate
    added = list(model.provenance.added_topics)
    figures: dict[str, float] = {}
    failures = []
    if gate.min_coherence is not None:
        figures["coherence"] = npmi = float(
            np.delete(model.npmi, added if len(added) < len(model.topics) else []).mean()
        )
        if npmi < gate.min_coherence:
            failures.append(f"mean NPMI {npmi:.4f} is under min_coherence {gate.min_coherence:g}")
    if (limit := gate.max_perplexity) is not None:
        score = _perplexity(_without_topics(corpus, model, added), model, request.updated, threads)
        if score is None:
            failures.append("max_perplexity cannot be checked: too little text is held out")
        else:
            figures["perplexity"] = score
            if score > limit:
                failures.append(f"perplexity {score:.1f} is over max_perplexity {limit:g}")
    if gate.max_drift is not None and replaced is not None:
        changes = drift(replaced, model)
        figures["drift"] = most = max(0.0, round(float(changes.max()), 6))
        if most > gate.max_drift:
            failure = f"topic {changes.argmax()} drifted by {most:.3g}"
            failures.append(f"{failure}, over max_drift {gate.max_drift:g}")
    if failures:
        _reject(failures)
    if figures:
        passed = ", ".join(f"{name} {figure:.4g}" for name, figure in figures.items())
        log.info("The gate passed: %s.", passed)
    return figures


def _without_topics(corpus: Corpus, model: Model, topics: list[int]) -> Corpus:
    """Return the corpus with none held out of the documents that are mainly of these topics."""
    if not topics:
        return corpus
    held = np.flatnonzero(corpus.documents.held_out)
    rows = held
    if corpus.plan:  # The model has its parent's rows too, and the batch's come last in the plan.
        rows = np.argsort(corpus.plan.order)[-len(corpus.documents) :][held]
    is_held = np.zeros(len(corpus.documents), bool)
    is_held[held] = ~np.isin(model.theta[rows].argmax(axis=1), topics)
    return corpus.holding_out(is_held)


def _perplexity(corpus: Corpus, model: Model, updated: Model | None, threads: int) -> float | None:
    score = held_out_perplexity(model, corpus, threads)
    if score is not None or updated is None:
        return score
    log.info("Too little of this batch is held out, so it is scored before it is learned.")
    is_known = np.arange(corpus.sizes["words"]) < updated.sizes["words"]
    batches = corpus_batches(corpus, np.ones(len(corpus.documents), bool), is_known)
    return perplexity(updated, batches, threads)


def drift(old: Model, new: Model) -> np.ndarray:
    """Return 1 - cosine of each old topic to the new one of its number, or to its best match.

    A topic that the new model adds has nothing to drift from.
    """
    cosines = similarities(old.topics, new.topics, align(old.vectorizer, new.vectorizer))
    if old.fingerprints.lineage == new.fingerprints.lineage:
        kept = cosines.diagonal().copy()
        for topic in old.provenance.added_topics:
            if topic < len(kept) and new.topics.mass[topic] > FORMING * old.topics.mass[topic]:
                kept[topic] = 1
    else:
        kept = np.zeros(len(cosines))
        for topic, _, cosine in best_pairs(cosines):
            kept[topic] = cosine
    kept[[old.topics.is_empty(topic) for topic in range(len(kept))]] = 1
    return 1 - kept


def _reject(failures: list[str]) -> None:
    raise RejectedError(f"The gate said no: {'; '.join(failures)}. Nothing was published.")
