"""The quality gate: what a model must show before it is published."""

import logging

import numpy as np

from topiccli.config.settings import Gate
from topiccli.corpus.counts import Counts
from topiccli.corpus.holdout import chosen_batches
from topiccli.errors import RejectedError
from topiccli.metrics.matching import best_pairs, similarities
from topiccli.metrics.perplexity import perplexity, recounted
from topiccli.model.folder import Model

log = logging.getLogger(__name__)


def check_documents(gate: Gate, counts: Counts) -> None:
    """Needs no model, so it runs before training."""
    if gate.min_documents is None:
        return
    found = sum(np.count_nonzero(np.diff(batch.offsets)) for _, batch in counts.batches())
    if found < gate.min_documents:
        _reject([f"{found:,} documents have words, under min_documents {gate.min_documents:,}"])


def check_model(
    gate: Gate,
    new: Model,
    old: Model | None,
    updated: Model | None,
    counts: Counts,
    held: np.ndarray | None,
    threads: int,
) -> dict[str, float]:
    """Gives the figures that the gate asked for. `old` is the model being replaced."""
    figures, failures = {}, []
    if gate.min_coherence is not None:
        figures["coherence"] = found = float(new.coherence[:, 0].mean())
        if found < gate.min_coherence:
            failures.append(f"mean NPMI {found:.4f} is under min_coherence {gate.min_coherence:g}")
    if (limit := gate.max_perplexity) is not None and held is not None:
        score = perplexity(new.topics, chosen_batches(counts, held), threads)
        if score is None and updated:
            log.info("Too little of this batch is held out, so it is scored before it is learned.")
            known = counts.words < len(updated.keys)
            score = perplexity(updated.topics, [recounted(counts, counts.counts * known)], threads)
        if score is None:
            failures.append("max_perplexity cannot be checked: too little text is held out")
        else:
            figures["perplexity"] = score
            if score > limit:
                failures.append(f"perplexity {score:.1f} is over max_perplexity {limit:g}")
    if gate.max_drift is not None and old is not None:
        topic, figures["drift"] = _most_drifted(old, new)
        if figures["drift"] > gate.max_drift:
            drift = f"topic {topic} drifted by {figures['drift']:.3f}"
            failures.append(f"{drift}, over max_drift {gate.max_drift:g}")
    if failures:
        _reject(failures)
    return figures


def _most_drifted(old: Model, new: Model) -> tuple[int, float]:
    """Each old topic against the new one of its number, or after a fresh run its best match."""
    cosines = similarities(old.topics, old.keys, new.topics, new.keys)
    if old.manifest.fingerprints["lineage"] == new.manifest.fingerprints["lineage"]:
        kept = cosines.diagonal().copy()
    else:
        kept = np.zeros(len(cosines))
        for topic, _, cosine in best_pairs(cosines):
            kept[topic] = cosine
    kept[[old.topics.is_empty(topic) for topic in range(len(kept))]] = 1
    return int(kept.argmin()), max(0.0, round(1 - float(kept.min()), 6))


def _reject(failures: list[str]) -> None:
    raise RejectedError(f"The gate said no: {'; '.join(failures)}. Nothing was published.")
