"""From an engine's estimate to topics and θ as users number them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.engine import EngineSettings, Estimate, column_sums
from topiccli.engines.inference import Inference
from topiccli.errors import RunError
from topiccli.model.topics import Topics
from topiccli.runtime.threads import row_slices
from topiccli.training.priors import seeded_topics
from topiccli.training.request import Request


def topics_of(
    estimate: Estimate, settings: EngineSettings, request: Request, vocabulary: list[str]
) -> tuple[Topics, np.ndarray]:
    """The topics as users number them, and the engine's number for each."""
    sums, samples, alpha, scale = estimate[:4]
    size, parent, seeded = settings.topics, request.parent, list(request.config.model.seed_words)
    tokens = column_sums(sums, size) / samples
    mass = tokens + settings.prior_totals()
    if parent and request.is_update:
        tokens = tokens + parent.topics.shares * settings.prior_totals().sum()
    order = np.arange(size)
    if parent is None:
        order[len(seeded) :] = len(seeded) + np.argsort(-tokens[len(seeded) :], kind="stable")
    labels = list(parent.topics.labels) if parent else [""] * size
    for topic, label in zip(seeded_topics(request), seeded, strict=True):
        if not (labels[topic] and parent and label in parent.config.model.seed_words):
            labels[topic] = label  # A name from `edit` stands.

    beta = None if scale is None else settings.beta * scale
    phi = np.empty((size, len(vocabulary)), np.float32)
    totals = mass + (0 if beta is None else beta.sum())
    for rows in row_slices(*sums.shape):
        posterior = sums[rows, :size].astype(np.float64) / samples
        if settings.prior_counts is not None:
            posterior += settings.prior_counts[rows, :size]
        if beta is not None:
            posterior += beta[rows, None]
        phi[:, rows] = _finite(posterior / totals)[:, order].T
    alpha = None if alpha is None else _finite(alpha[order])
    stability = parent.topics.stability if parent else estimate.stability
    stability, shares = None if stability is None else stability[order], tokens / tokens.sum()
    return Topics(
        vocabulary, phi, alpha, beta, mass[order], shares[order], labels, stability
    ), order


def completed_theta(
    own: Iterable[np.ndarray] | None,
    topics: Topics,
    order: np.ndarray,
    counts: Counts,
    is_learned: np.ndarray,
    threads: int,
    priors_of: Callable[[np.ndarray], np.ndarray] | None = None,
) -> Iterator[np.ndarray]:
    """The engine's θ where it has one, and inferred θ for the rest."""
    inference, start = cache(partial(Inference, topics.phi, topics.alpha)), 0
    if own is None:
        for _, batch in counts.batches(documents=1 + 2**21 // len(topics)):
            yield _finite(inference().theta(batch, threads))
    for block in own or ():
        theta, rows = block[:, order], np.flatnonzero(~is_learned[start : start + len(block)])
        if len(rows):
            priors = priors_of(start + rows) if priors_of else None
            theta[rows] = inference().theta(counts.gather(start + rows), threads, priors)
        start += len(block)
        yield _finite(theta).astype(np.float32)


def _finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise RunError("The model has numbers that are not finite, so it was not saved.")
    return values
