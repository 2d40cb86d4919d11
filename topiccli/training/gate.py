"""The quality gate: what a model must show before it is handed over."""

import logging
from dataclasses import replace

import numpy as np

from topiccli.analysis.quality.diagnostics import quality_warnings
from topiccli.analysis.quality.perplexity import corpus_batches, held_out_perplexity, perplexity
from topiccli.analysis.topics.matching import best_pairs, similarities
from topiccli.config.settings import AUTO, GateSettings
from topiccli.corpus.alignment import align
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.documents import held_by_id
from topiccli.corpus.transforms import capped, without_dropped
from topiccli.errors import RejectedError
from topiccli.model.model import Model
from topiccli.storage.privacy import restrictions_of_files
from topiccli.training.fitting import fit
from topiccli.training.request import Request
from topiccli.training.resources import Resources
from topiccli.training.sweep import fit_chosen

log = logging.getLogger(__name__)

_MOST_NAMED = 40


def gated_fit(
    request: Request, corpus: Corpus, replaced: Model | None, resources: Resources
) -> tuple[Model, dict[str, float]]:
    """A model that has passed the gate, with the figures that the gate asked for."""
    gate, updated = request.config.gate, request.updated
    if request.parent:
        corpus = without_dropped(corpus, request.parent.vectorizer, resources.draft("dropped"))
    corpus = capped(corpus, request.config.model.max_count, resources.draft("capped"))
    if (
        gate.min_documents
        and (found := np.count_nonzero(corpus.counts.lengths())) < gate.min_documents
    ):
        _reject([f"{found:,} documents have words, under min_documents {gate.min_documents:,}"])
    if gate.max_perplexity is not None:
        held = held_by_id(corpus.documents.ids())
        if updated and not corpus.counts.lengths()[~held].any():  # It must learn something.
            held &= np.isin(corpus.documents.fingerprints, updated.documents.fingerprints)
        corpus = corpus.holding_out(held)

    if request.config.model.topics == AUTO:
        model = fit_chosen(request, corpus, resources)
    else:
        model = fit(corpus, request.config, request.parent, resources, update=request.is_update)
    message = "Trained %s topics by %s in %d iterations (%.1f s); objective %.4f per token."
    (iterations, objective), seconds = model.history()[-1], sum((model.seconds or {}).values())
    log.info(
        message, f"{len(model.topics):,}", request.algorithm.name, iterations, seconds, objective
    )

    _name_doubtful(model)

    score = None
    if gate.max_perplexity is not None:
        score = held_out_perplexity(model, corpus, resources.threads)
        if score is None and updated:
            log.info("Too little of this batch is held out, so it is scored before it is learned.")
            is_known = np.arange(corpus.sizes["words"]) < updated.sizes["words"]
            batches = corpus_batches(corpus, np.ones(len(corpus.documents), bool), is_known)
            score = perplexity(updated, batches, resources.threads)
    if figures := _check(gate, model, replaced, score):
        log.info("The gate passed: %s.", ", ".join(f"{k} {v:.4g}" for k, v in figures.items()))
    restrictions = restrictions_of_files(request.recipe.sources)
    if request.parent:
        restrictions |= request.parent.restrictions
    return replace(model, restrictions=restrictions), figures


def _name_doubtful(model: Model) -> None:
    found = quality_warnings(model.topics, model.coherence[:, 0])
    for flag, meaning in (
        ("unstable", "Unstable topics, which fewer than half of the chains found"),
        ("junk", "Junk topics, whose top words meet less often than by chance"),
    ):
        if topics := [str(topic) for topic, own in enumerate(found) if own == flag]:
            more = f" and {len(topics) - _MOST_NAMED:,} more" * (len(topics) > _MOST_NAMED)
            log.info(
                "%s: %s%s. Do not build on them.", meaning, ", ".join(topics[:_MOST_NAMED]), more
            )


def _check(
    gate: GateSettings, new: Model, old: Model | None, score: float | None
) -> dict[str, float]:
    figures, failures = {}, []
    if gate.min_coherence is not None:
        figures["coherence"] = found = float(new.coherence[:, 0].mean())
        if found < gate.min_coherence:
            failures.append(f"mean NPMI {found:.4f} is under min_coherence {gate.min_coherence:g}")
    if (limit := gate.max_perplexity) is not None:
        if score is None:
            failures.append("max_perplexity cannot be checked: too little text is held out")
        else:
            figures["perplexity"] = score
            if score > limit:
                failures.append(f"perplexity {score:.1f} is over max_perplexity {limit:g}")
    if gate.max_drift is not None and old is not None:
        changes = drift(old, new)
        figures["drift"] = most = max(0.0, round(float(changes.max()), 6))
        if most > gate.max_drift:
            failure = f"topic {changes.argmax()} drifted by {most:.3g}"
            failures.append(f"{failure}, over max_drift {gate.max_drift:g}")
    if failures:
        _reject(failures)
    return figures


def drift(old: Model, new: Model) -> np.ndarray:
    """1 - cosine of each old topic to the new one of its number, or else to its best match."""
    cosines = similarities(old.topics, new.topics, align(old.vectorizer, new.vectorizer))
    if old.fingerprints["lineage"] == new.fingerprints["lineage"]:
        kept = cosines.diagonal().copy()
    else:
        kept = np.zeros(len(cosines))
        for topic, _, cosine in best_pairs(cosines):
            kept[topic] = cosine
    kept[[old.topics.is_empty(topic) for topic in range(len(kept))]] = 1
    return 1 - kept


def _reject(failures: list[str]) -> None:
    raise RejectedError(f"The gate said no: {'; '.join(failures)}. Nothing was published.")
