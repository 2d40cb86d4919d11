"""Giving a model its scale of fit, and the fit of each of its documents."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.inference import Inference
from topiccli.model.fit.scale import LENGTHS, Scale
from topiccli.model.model import Model
from topiccli.storage.blobs import Draft
from topiccli.storage.layout import FIT, FIT_SCALE, UNFILTERED_LENGTHS
from topiccli.training.calibration.left_out import blocks
from topiccli.training.calibration.samples import Samples, choose_samples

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
    scores, sample_scores = _scores(model, counts, samples)
    steps = range(samples.steps.max() + 1)
    scale = Scale.of([sample_scores[samples.steps == step] for step in steps])
    if updated:
        size = int(is_eligible.sum())
        share = size / (size + min(len(updated.documents), _REMEMBERED))
        scale = updated.judge.scale.pooled(scale, share)

    results.write_array(FIT_SCALE, scale.quantiles)
    results.write_array(FIT, scale.fit(scores, tokens))
    return replace(model, results=results.files)


def _scores(model: Model, counts: Counts, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """Return the score of each document, and of each sample."""
    inference = Inference(model.topics.phi, model.topics.alpha)
    scores = np.zeros(counts.documents)
    cut_scores = np.zeros(len(samples.rows))
    for block in blocks(model, counts):
        scores[block.rows] = block.scores()
        first, last = np.searchsorted(samples.rows, [block.rows.start, block.rows.stop])
        cut = first + np.flatnonzero(samples.is_cut[first:last])
        if len(cut):
            rows = samples.rows[cut] - block.rows.start
            cut_scores[cut] = block.cut_scores(rows, LENGTHS[samples.steps[cut]], inference)
    return scores, np.where(samples.is_cut, cut_scores, scores[samples.rows])
