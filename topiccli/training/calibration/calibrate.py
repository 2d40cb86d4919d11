"""Giving a model its scale of fit, and the fit of each of its documents."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.inference import Inference
from topiccli.model.fit.scale import LENGTHS, Scale
from topiccli.model.model import Model
from topiccli.storage.blobs import Draft, release
from topiccli.storage.layout import FIT, FIT_SCALE, UNFILTERED_LENGTHS
from topiccli.training.calibration.left_out import LeftOut, SourceSpan, spans_of
from topiccli.training.calibration.samples import Samples, choose_samples
from topiccli.training.calibration.vectors import measure_vectors

_REMEMBERED = 200
"""Against an update's batch, the scale that the model had counts as at most so many documents."""


def calibrated(
    model: Model, counts: Counts, folder: Path | None, updated: Model | None = None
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
    scores, sample_scores = _scores(model, counts, spans, samples)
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
    model: Model, counts: Counts, spans: list[SourceSpan], samples: Samples
) -> tuple[np.ndarray, np.ndarray]:
    """Return the score of each document's words, and of each sample's."""
    inference = Inference(model.topics.phi, model.topics.alpha)
    scores = np.zeros(counts.documents)
    cut_scores = np.zeros(len(samples.rows))
    for span in spans:
        left_out = LeftOut(model, counts, span)
        scores[span.rows] = left_out.scores()
        first, last = np.searchsorted(samples.rows, [span.rows.start, span.rows.stop])
        cut = first + np.flatnonzero(samples.is_cut[first:last])
        if len(cut):
            rows = samples.rows[cut] - span.rows.start
            cut_scores[cut] = left_out.cut_scores(rows, LENGTHS[samples.steps[cut]], inference)
        counts.release()
        release(model.theta)
    return scores, np.where(samples.is_cut, cut_scores, scores[samples.rows])
