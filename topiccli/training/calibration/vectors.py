"""Measuring how near a model's own documents lie to their topics, each without itself."""

from collections.abc import Iterable

import numpy as np

from topiccli.corpus.vectors.compact import unit_rows
from topiccli.engines.embedding.discriminant import class_sums
from topiccli.model.fit.scale import Scale
from topiccli.model.fit.vectors import VectorEvidence, joint_scores, vector_scores
from topiccli.model.model import Model
from topiccli.storage.blobs import release
from topiccli.training.calibration.left_out import SourceSpan
from topiccli.training.calibration.samples import choose_samples


def measure_vectors(
    model: Model,
    spans: list[SourceSpan],
    word_fit: np.ndarray,
    tokens: np.ndarray,
    earlier: VectorEvidence | None,
    share: float,
) -> tuple[VectorEvidence | None, np.ndarray]:
    """Return the evidence of the vectors, and each document's fit with it.

    In an update the `earlier` evidence counts too, and the batch has this `share` of the scales.
    """
    table = model.documents
    is_eligible = table.has_vector & ~table.is_copy
    if not is_eligible.any():
        return earlier, word_fit
    centres = _centres(model, spans)
    if earlier:
        centres += earlier.centres
    scores = np.concatenate([_left_out_scores(model, span, centres) for span in spans])

    samples = choose_samples(np.maximum(tokens, 1), is_eligible, may_cut=False)
    scale = Scale.of(samples.by_length(scores[samples.rows]))
    if earlier:
        scale = earlier.scale.pooled(scale, share)

    has_both = is_eligible & (word_fit > 0)
    products = joint_scores(word_fit, scale.fit(scores, tokens))
    joint_scale = Scale.of([products[has_both if has_both.any() else is_eligible]])
    if earlier:
        joint_scale = earlier.joint_scale.pooled(joint_scale, share)

    evidence = VectorEvidence(centres.astype(np.float32), scale, joint_scale)
    return evidence, evidence.fit(word_fit, scores, tokens)


def _centres(model: Model, spans: Iterable[SourceSpan]) -> np.ndarray:
    """Return the sum of the unit vectors of each topic's learned documents."""
    is_learned = model.documents.is_learned
    topics = len(model.topics)
    sums = np.zeros((topics, 1))
    for span in spans:
        points = _points(model, span) * is_learned[span.rows, None]
        sums = sums + class_sums(points, model.theta[span.rows].argmax(axis=1), topics)
    return sums


def _left_out_scores(model: Model, span: SourceSpan, centres: np.ndarray) -> np.ndarray:
    """Return each document's score against its topic's centre, less what its source put there."""
    points = _points(model, span)
    main_topics = model.theta[span.rows].argmax(axis=1)
    own = points * ~model.documents.held_out[span.rows, None]
    if span.has_passages:
        _, group = np.unique(span.sources * len(centres) + main_topics, return_inverse=True)
        own = class_sums(own, group, group.max() + 1)[group]
    return vector_scores(points, centres[main_topics] - own)


def _points(model: Model, span: SourceSpan) -> np.ndarray:
    vectors = model.documents.vectors
    assert vectors is not None
    points = unit_rows(vectors[span.rows])
    release(vectors)
    release(model.theta)
    return points
