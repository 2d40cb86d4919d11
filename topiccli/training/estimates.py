"""From an engine's estimate to topics and θ as users number them."""

from collections.abc import Iterable, Iterator

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.document_priors import DocumentPriors
from topiccli.engines.engine import EngineSettings, Estimate, column_sums
from topiccli.engines.inference import Inference
from topiccli.errors import RunError
from topiccli.kernels import portable
from topiccli.model.topics import Topics
from topiccli.runtime.threads import row_slices
from topiccli.training.priors.seeds import seeded_topics
from topiccli.training.request import Request

MOST_CHANGE = 10
"""The largest factor that an update's batch may ask of a prior. A few words would ask for zero."""


def with_pooled_priors(estimate: Estimate, settings: EngineSettings, tokens: int) -> Estimate:
    """Return an update's estimate with priors between the old ones and those of its new `tokens`.

    The new count by their share of all the tokens. So a small batch cannot upset the priors, nor a
    batch on one subject shut the other topics out.
    """
    old, new = settings.alpha, estimate.alpha
    assert new is not None and estimate.beta_scale is not None
    share = tokens / (tokens + settings.prior_totals().sum())
    asked = np.clip([new.sum() / old.sum(), estimate.beta_scale], 1 / MOST_CHANGE, MOST_CHANGE)
    alpha_growth, beta_scale = portable.exp(share * portable.log(asked))
    alpha = alpha_growth * ((1 - share) * old + share * new * old.sum() / new.sum())
    return estimate._replace(alpha=alpha, beta_scale=float(beta_scale))


def topics_of(
    estimate: Estimate, settings: EngineSettings, request: Request, vocabulary: list[str]
) -> tuple[Topics, np.ndarray]:
    """Return the topics as users number them, and the engine's number for each.

    An earlier model's topics keep their numbers, as do codes. Otherwise seeded ones come first, and
    the others from the largest down.
    """
    parent = request.parent
    tokens = column_sums(estimate.word_topic_sums, settings.topics) / estimate.samples
    mass = tokens + settings.prior_totals()
    if parent and request.is_update:
        tokens = tokens + parent.topics.shares * settings.prior_totals().sum()
    order = np.arange(settings.topics)
    if not settings.start_kind.inherits_topics:
        seeded = len(request.config.model.seed_words)
        order[seeded:] = seeded + np.argsort(-tokens[seeded:], kind="stable")

    beta = None if estimate.beta_scale is None else settings.beta * estimate.beta_scale
    topics = Topics(
        vocabulary=vocabulary,
        phi=_phi(estimate, settings, beta, mass, order),
        alpha=None if estimate.alpha is None else _finite(estimate.alpha[order]),
        beta=beta,
        mass=mass[order],
        shares=(tokens / tokens.sum())[order],
        labels=_labels(request),
    )
    return topics, order


def _phi(
    estimate: Estimate,
    settings: EngineSettings,
    beta: np.ndarray | None,
    mass: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    """Return the posterior mean of each topic's word distribution, in the given order."""
    sums, size = estimate.word_topic_sums, settings.topics
    phi = np.empty((size, len(sums)), np.float32)
    totals = mass if beta is None else mass + beta.sum()
    for rows in row_slices(*sums.shape):
        posterior = sums[rows, :size].astype(np.float64) / estimate.samples
        if settings.prior_counts is not None:
            posterior += settings.prior_counts[rows, :size]
        if beta is not None:
            posterior += beta[rows, None]
        phi[:, rows] = _finite(posterior / totals)[:, order].T
    return phi


def _labels(request: Request) -> list[str]:
    """Return the labels of an earlier model and of the seed words, with "" for other topics."""
    parent, model = request.parent, request.config.model
    labels = list(parent.topics.labels) if parent else [""] * model.topics
    for topic, label in zip(seeded_topics(request), model.seed_words, strict=True):
        # If the parent was seeded so already, its label stands: `edit` may have changed it.
        was_seeded = parent is not None and label in parent.config.model.seed_words
        if not (was_seeded and labels[topic]):
            labels[topic] = label
    return labels


def theta_of(
    estimate: Estimate,
    topics: Topics,
    order: np.ndarray,
    counts: Counts,
    is_learned: np.ndarray,
    threads: int,
) -> Iterator[np.ndarray]:
    """Return θ in blocks of rows: the engine's own where it has one, and inferred for the rest.

    The result does not hold on to the estimate's table of counts.
    """
    if estimate.theta is None:
        return _inferred_theta(topics, counts, threads)
    priors = estimate.document_priors
    return _completed_theta(estimate.theta, priors, topics, order, counts, is_learned, threads)


def _inferred_theta(topics: Topics, counts: Counts, threads: int) -> Iterator[np.ndarray]:
    inference = Inference(topics.phi, topics.alpha)
    for _, batch in counts.batches(documents=1 + 2**21 // len(topics)):
        yield _finite(inference.theta(batch, threads))


def _completed_theta(
    blocks: Iterable[np.ndarray],
    priors: DocumentPriors | None,
    topics: Topics,
    order: np.ndarray,
    counts: Counts,
    is_learned: np.ndarray,
    threads: int,
) -> Iterator[np.ndarray]:
    inference = None if is_learned.all() else Inference(topics.phi, topics.alpha)
    first = 0
    for block in blocks:
        theta = block[:, order]
        rows = first + np.flatnonzero(~is_learned[first : first + len(block)])
        if inference and len(rows):
            alphas = None
            if priors and topics.alpha is not None:
                engine_alpha = topics.alpha[np.argsort(order)]
                alphas = priors.alphas(engine_alpha, rows).take(order, axis=1)
            theta[rows - first] = inference.theta(counts.gather(rows), threads, alphas)
        first += len(block)
        yield _finite(theta).astype(np.float32)


def _finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise RunError("The model has numbers that are not finite, so it was not saved.")
    return values
