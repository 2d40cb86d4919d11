"""Giving a model its scale of fit, and the fit of each of its documents."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.engine import ONE_THREAD, Workers
from topiccli.engines.spans import map_spans
from topiccli.model.fit.scale import LENGTHS, Scale
from topiccli.model.model import Model
from topiccli.storage.blobs import Draft
from topiccli.storage.layout import FIT, FIT_SCALE, UNFILTERED_LENGTHS
from topiccli.training.calibration.left_out import SourceSpan, SpanScorer, SpanToScore, spans_of
from topiccli.training.calibration.samples import Samples, choose_samples
from topiccli.training.calibration.vectors import measure_vectors

_REMEMBERED = 200
"""Against an update's batch, the scale that the model had counts as at most so many documents."""


def calibrated(
    model: Model,
    counts: Counts,
    folder: Path | None,
    updated: Model | None = None,
    workers: Workers = ONE_THREAD,
) -> Model:
    """Return the model with its scale and its documents' fit. `counts` are those documents'.

    In an update they are the batch alone, and the scale of the model that is `updated` counts too.
    """
    results = Draft(folder, model.results.without([FIT, FIT_SCALE]))
    table = model.documents
    if UNFILTERED_LENGTHS not in table.files:  # Nothing tells how many words were unknown.
        return replace(model, results=results.files)

    tokens = np.maximum(table.unfiltered_tokens, table.tokens)
    is_eligible = ~table.is_copy & (tokens > 0)
    samples = choose_samples(tokens, is_eligible)
    spans = spans_of(model, counts)
    scores, sample_scores = _scores(model, counts, spans, samples, workers)
    scale = Scale.of(samples.by_length(sample_scores))
    share = 1.0
    if updated:
        size = int(is_eligible.sum())
        share = size / (size + min(len(updated.documents), _REMEMBERED))
        scale = updated.judge.scale.pooled(scale, share)
    results.write_array(FIT_SCALE, scale.quantiles)

    fit = scale.fit(scores, tokens)
    if table.vectors is not None:
        earlier = updated.judge.vector_evidence if updated else None
        evidence, fit = measure_vectors(model, spans, fit, tokens, earlier, share)
        if evidence:
            evidence.write(results)
    results.write_array(FIT, fit)
    return replace(model, results=results.files)


def _scores(
    model: Model, counts: Counts, spans: list[SourceSpan], samples: Samples, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Return the score of each document's words, and of each sample's."""
    table = model.documents
    jobs = []
    for span in spans:
        first, last = np.searchsorted(samples.rows, [span.rows.start, span.rows.stop])
        cut = first + np.flatnonzero(samples.is_cut[first:last])
        job = SpanToScore(
            *span,
            unfiltered_tokens=table.unfiltered_tokens[span.rows],
            is_learned=~table.held_out[span.rows],
            cut_rows=samples.rows[cut] - span.rows.start,
            cut_lengths=LENGTHS[samples.steps[cut]],
        )
        jobs.append(job)
    found = list(map_spans(SpanScorer.of(model), counts, jobs, workers))
    scores = np.concatenate([whole for whole, _ in found])
    sample_scores = scores[samples.rows]
    sample_scores[samples.is_cut] = np.concatenate([of_cuts for _, of_cuts in found])
    return scores, sample_scores
