"""Undoing the pull of θ towards its prior, so that a mean over documents estimates the true one.

With N tokens and a prior α, θ̂ = (n + α) / (N + Σα), and the counts n are themselves drawn towards
the prior wherever a word could belong to several topics. To first order

    θ = θ̂ + (θ̂ Σα - α) C⁻¹ / N,

where C[j,k] is the chance that a token of topic j is given to topic k. Both C and the strength of
its part come from a parametric bootstrap: documents are drawn from the model, and fitted again.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import psi

from topiccli.analysis.topics.ranking import theta_blocks
from topiccli.corpus.counts import Counts
from topiccli.model.model import Model
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices

_UNCERTAINTY = 0.3
"""The standard error of a correction, as a share of it. It stands for the errors of φ and α."""
TRUSTED_TOKENS = 20
_CELLS = 4_000_000  # of the bootstrap: its tokens x topics
_FEWEST_TOKENS, _MOST_TOKENS = 4_000, 80_000
_LONGEST_DOCUMENT = 200
_SWEEPS = 30
_MOST_STRENGTH = 30
_MOST_PAIRED = 300
"""With more topics, one number stands for C⁻¹, so that time stays linear in K."""
_LEAST_SEPARATION = 0.05
"""Of an eigenvalue of C. Topics that words cannot tell apart are corrected no further."""


class CorrectedBlock(NamedTuple):
    documents: np.ndarray  # their numbers
    theta: np.ndarray  # A row sums to 1, but may leave the simplex: only means of rows are shares.
    error: np.ndarray  # of the correction. Documents share it, so it does not average out.


class _Simulated(NamedTuple):
    """Simulated documents, and the document, word and true topic of each of their tokens."""

    theta: np.ndarray
    lengths: np.ndarray
    documents: np.ndarray
    words: np.ndarray
    topics: np.ndarray

    def counts(self) -> np.ndarray:
        """Return documents x topics: the true number of tokens."""
        cells = self.documents * self.theta.shape[1] + self.topics
        return np.bincount(cells, minlength=self.theta.size).reshape(self.theta.shape)


def corrected_blocks(model: Model, used: np.ndarray) -> Iterator[CorrectedBlock]:
    """Yield the corrected θ of the `used` documents, some at a time."""
    if model.discriminant:
        yield from _blocks_with_vectors(model, used)
        return
    tokens = model.documents.tokens
    inverse_confusion = _inverse_confusion_of(model)
    for numbers, theta in theta_blocks(model.theta, tokens * used):
        shrinkage = _shrinkage(theta, _priors(model, numbers), tokens[numbers])
        correction = np.dot(shrinkage, inverse_confusion)
        uncertain = correction
        if model.prevalence and (alpha := model.topics.alpha) is not None:
            # Its priors have done a group's correcting already, and no more surely.
            common = _shrinkage(theta, alpha[None], tokens[numbers])
            uncertain = np.dot(common, inverse_confusion)
        yield CorrectedBlock(numbers, theta + correction, _UNCERTAINTY * uncertain)


def possible_shares(means: np.ndarray) -> np.ndarray:
    """Return means of corrected rows as shares: none is below 0, and each row sums to 1."""
    shares = np.maximum(means, 0)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def _blocks_with_vectors(model: Model, used: np.ndarray) -> Iterator[CorrectedBlock]:
    """Yield the corrected θ of a model with embeddings.

    What a vector adds to the prior is the document's own evidence, and counts as its tokens do. So
    only the rest is undone. No bootstrap is possible, as the model cannot draw vectors.
    """
    tokens = model.documents.tokens
    for numbers, theta in theta_blocks(model.theta, tokens * used):
        shared = model.priors.own_by_metadata(numbers)
        if shared is None:
            shared = np.asarray(model.topics.alpha)[None]
        from_vectors = (_priors(model, numbers) - shared).sum(axis=1)
        correction = _shrinkage(theta, shared, tokens[numbers] + from_vectors)
        yield CorrectedBlock(numbers, theta + correction, _UNCERTAINTY * correction)


def _priors(model: Model, numbers: np.ndarray) -> np.ndarray:
    """Return each document's α. PLSA has none, and its θ errs towards the corpus's shares."""
    if (own := model.priors.own(numbers)) is not None:
        return own
    alpha = model.topics.shares if model.topics.alpha is None else model.topics.alpha
    return np.broadcast_to(alpha, (len(numbers), len(alpha)))


def _shrinkage(theta: np.ndarray, alpha: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return (θ̂ Σα - α) / N: how far the prior has moved each row."""
    return (theta * alpha.sum(axis=1, keepdims=True) - alpha) / lengths[:, None]


def _inverse_confusion_of(model: Model) -> np.ndarray:
    """Return the matrix that stands for C⁻¹. The model keeps it, as it does a cached property."""
    cached = vars(model)
    if "inverse_confusion" not in cached:
        cached["inverse_confusion"] = _bootstrap(model)
    return cached["inverse_confusion"]


def _bootstrap(model: Model) -> np.ndarray:
    size = len(model.topics)
    random = np.random.default_rng(0)
    has_prior = model.topics.alpha is not None
    simulated, alpha = _simulate_like(model, random)
    words, columns = np.unique(simulated.words, return_inverse=True)
    simulated = simulated._replace(words=columns)
    weights = model.topics.phi[:, words].T.copy()

    identity = excess = np.array(1.0)
    if size <= _MOST_PAIRED:
        identity = np.eye(size)
        excess = _inverted_confusion(weights, simulated) - identity
    if model.config.model.algorithm == "lda":
        fitted = _sampled(weights, simulated, alpha, random)
    else:
        fitted = _inferred(weights, simulated, model.topics.alpha)

    # A change in α[k] moves the mean of anything by its covariance with this score. So take the
    # strength at which the error that is left does not go with the score.
    counts = simulated.counts()
    lengths = simulated.lengths[:, None]
    total = alpha.sum(axis=1, keepdims=True)
    score = alpha * (psi(alpha + counts) - psi(alpha) - psi(total + lengths) + psi(total))
    score -= score.mean(axis=0)
    shrinkage = _shrinkage(fitted, alpha, simulated.lengths)
    error = counts / lengths - fitted
    if has_prior:
        error -= shrinkage
    expected = np.vdot(score, np.dot(shrinkage, excess))
    strength = np.clip(np.vdot(score, error) / expected, 0, _MOST_STRENGTH) if expected > 0 else 0
    return identity + strength * excess if has_prior else strength * excess


def _simulate_like(model: Model, random: np.random.Generator) -> tuple[_Simulated, np.ndarray]:
    """Return documents that are like a sample of the model's own, and their α."""
    size = len(model.topics)
    tokens = model.documents.tokens
    lengths = np.minimum(tokens, _LONGEST_DOCUMENT)
    present = np.flatnonzero(tokens)
    budget = np.clip(_CELLS // size, _FEWEST_TOKENS, _MOST_TOKENS)
    documents = min(budget / lengths[present].mean(), _CELLS / size)
    numbers = np.sort(random.choice(present, int(documents) + 1))
    theta = model.theta[numbers].astype(np.float64)
    alpha = _priors(model, numbers)
    if model.topics.alpha is not None:  # a draw from each document's posterior
        theta = random.gamma(theta * (tokens[numbers] + alpha.sum(axis=1))[:, None]) + 1e-300
    theta /= theta.sum(axis=1, keepdims=True)
    return _simulate(model.topics.phi, theta, lengths[numbers], random), alpha


def _simulate(
    phi: np.ndarray, theta: np.ndarray, lengths: np.ndarray, random: np.random.Generator
) -> _Simulated:
    counts = random.multinomial(lengths, theta)
    documents, topics = (np.repeat(each, counts[counts > 0]) for each in np.nonzero(counts))
    words = np.empty(len(topics), np.int64)
    for topic in np.unique(topics):
        totals = np.cumsum(phi[topic], dtype=np.float64)
        own = np.flatnonzero(topics == topic)
        words[own] = np.searchsorted(totals, random.random(len(own)) * totals[-1])
    return _Simulated(theta, lengths, documents, words, topics)


def _inverted_confusion(weights: np.ndarray, simulated: _Simulated) -> np.ndarray:
    """Return C⁻¹ as the simulated tokens give it. `weights` is their words x topics of φ."""
    size = weights.shape[1]
    joint = np.eye(size)  # A topic that was hardly drawn counts as distinct.
    for rows in row_slices(len(simulated.words), size):
        chances = weights[simulated.words[rows]] * simulated.theta[simulated.documents[rows]]
        chances = (chances / chances.sum(axis=1, keepdims=True)).astype(np.float32)
        chances[chances < 1e-9] = 0  # Their products would be subnormal, which is slow.
        joint += chances.T @ chances
    scale = np.sqrt(joint.sum(axis=1))
    values, vectors = np.linalg.eigh(joint / np.outer(scale, scale))
    return (vectors / np.maximum(values, _LEAST_SEPARATION)) @ vectors.T * (scale / scale[:, None])


def _sampled(
    weights: np.ndarray, simulated: _Simulated, alpha: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Return θ by Gibbs sampling. It starts at the true topics, a draw from the posterior."""
    from topiccli.kernels.refitting import resample

    posterior = np.ascontiguousarray(simulated.counts() + alpha)
    topics = simulated.topics.copy()
    sums = np.zeros_like(posterior)
    scratch = np.empty(alpha.shape[1])
    for sweep in range(_SWEEPS):
        uniforms = random.random(len(topics))
        resample(
            weights, simulated.words, simulated.documents, topics, posterior, uniforms, scratch
        )
        if sweep >= _SWEEPS // 2:
            sums += posterior
    return sums / sums.sum(axis=1, keepdims=True)


def _inferred(weights: np.ndarray, simulated: _Simulated, alpha: np.ndarray | None) -> np.ndarray:
    from topiccli.engines.inference import Inference

    size = len(weights)
    cells, repeats = np.unique(simulated.documents * size + simulated.words, return_counts=True)
    offsets = offsets_of(np.bincount(cells // size))
    counts = Counts(offsets, (cells % size).astype(np.uint32), repeats.astype(np.uint32), size)
    return Inference(weights.T, alpha).theta(counts)
