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
_CELLS, _FEWEST_TOKENS, _MOST_TOKENS = 4_000_000, 4_000, 80_000
_LONGEST, _SWEEPS = 200, 30
_MOST_STRENGTH = 30
_MOST_PAIRED = 300
"""With more topics, one number stands for C⁻¹, so that time stays linear in K."""
_LEAST_SEPARATION = 0.05
"""Of an eigenvalue of C. Topics that words cannot tell apart are corrected no further."""


class _Drawn(NamedTuple):
    """Simulated documents, and the document, word and true topic of each of their tokens."""

    theta: np.ndarray
    lengths: np.ndarray
    documents: np.ndarray
    words: np.ndarray
    topics: np.ndarray

    def counts(self) -> np.ndarray:
        cells = self.documents * self.theta.shape[1] + self.topics
        return np.bincount(cells, minlength=self.theta.size).reshape(self.theta.shape)


def corrected_blocks(
    model: Model, used: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The numbers of the `used` documents, their corrected θ, and its error, which they share.

    A corrected row sums to 1, but may leave the simplex: only means of such rows are shares.
    """
    tokens, gain = model.documents.tokens, _gain(model)
    for numbers, theta in theta_blocks(model.theta, tokens * used):
        pull = _pull(theta, _priors(model, numbers), tokens[numbers])
        doubted = correction = np.dot(pull, gain)
        if model.prevalence and (alpha := model.topics.alpha) is not None:
            # Its priors have done a group's correcting already, and no more surely.
            doubted = np.dot(_pull(theta, alpha[None], tokens[numbers]), gain)
        yield numbers, theta + correction, _UNCERTAINTY * doubted


def _priors(model: Model, numbers: np.ndarray) -> np.ndarray:
    """PLSA has none, and its θ errs towards the corpus's shares."""
    if (own := model.own_priors(numbers)) is not None:
        return own
    alpha = model.topics.shares if model.topics.alpha is None else model.topics.alpha
    return np.broadcast_to(alpha, (len(numbers), len(alpha)))


def _pull(theta: np.ndarray, alpha: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return (theta * alpha.sum(axis=1, keepdims=True) - alpha) / lengths[:, None]


def _gain(model: Model) -> np.ndarray:
    """The K x K matrix that stands for C⁻¹. The model keeps it, as it does a cached property."""
    if "_gain" not in (known := vars(model)):
        known["_gain"] = _bootstrapped_gain(model)
    return known["_gain"]


def _bootstrapped_gain(model: Model) -> np.ndarray:
    size, tokens, random = len(model.topics), model.documents.tokens, np.random.default_rng(0)
    present = np.flatnonzero(tokens)
    budget = np.clip(_CELLS // size, _FEWEST_TOKENS, _MOST_TOKENS)
    documents = min(budget / np.minimum(tokens[present], _LONGEST).mean(), _CELLS / size)
    numbers = np.sort(random.choice(present, int(documents) + 1))
    theta, alpha = model.theta[numbers].astype(np.float64), _priors(model, numbers)
    has_prior = model.topics.alpha is not None
    if has_prior:
        theta = random.gamma(theta * (tokens[numbers] + alpha.sum(axis=1))[:, None]) + 1e-300
    theta /= theta.sum(axis=1, keepdims=True)
    drawn = _draw(model.topics.phi, theta, np.minimum(tokens[numbers], _LONGEST), random)

    words, columns = np.unique(drawn.words, return_inverse=True)
    weights, drawn = model.topics.phi[:, words].T.copy(), drawn._replace(words=columns)
    identity = excess = np.array(1.0)
    if size <= _MOST_PAIRED:
        identity = np.eye(size)
        excess = _inverse_confusion(weights, drawn) - identity
    if model.details.get("algorithm", "lda") == "lda":
        fitted = _sampled(weights, drawn, alpha, random)
    else:
        fitted = _inferred(weights, drawn, model.topics.alpha)

    # A change in α[k] moves the mean of anything by its covariance with this score. So take the
    # strength at which the error that is left does not go with the score.
    counts, lengths = drawn.counts(), drawn.lengths[:, None]
    total = alpha.sum(axis=1, keepdims=True)
    score = alpha * (psi(alpha + counts) - psi(alpha) - psi(total + lengths) + psi(total))
    score -= score.mean(axis=0)
    pull = _pull(fitted, alpha, drawn.lengths)
    error = counts / lengths - fitted - has_prior * pull
    expected = np.vdot(score, np.dot(pull, excess))
    strength = np.clip(np.vdot(score, error) / expected, 0, _MOST_STRENGTH) if expected > 0 else 0
    return has_prior * identity + strength * excess


def _draw(
    phi: np.ndarray, theta: np.ndarray, lengths: np.ndarray, random: np.random.Generator
) -> _Drawn:
    counts = random.multinomial(lengths, theta)
    documents, topics = (np.repeat(each, counts[counts > 0]) for each in np.nonzero(counts))
    words = np.empty(len(topics), np.int64)
    for topic in np.unique(topics):
        totals, own = np.cumsum(phi[topic], dtype=np.float64), np.flatnonzero(topics == topic)
        words[own] = np.searchsorted(totals, random.random(len(own)) * totals[-1])
    return _Drawn(theta, lengths, documents, words, topics)


def _inverse_confusion(weights: np.ndarray, drawn: _Drawn) -> np.ndarray:
    size = weights.shape[1]
    joint = np.eye(size)  # A topic that was hardly drawn counts as distinct.
    for some in row_slices(len(drawn.words), size):
        chances = weights[drawn.words[some]] * drawn.theta[drawn.documents[some]]
        chances = (chances / chances.sum(axis=1, keepdims=True)).astype(np.float32)
        chances[chances < 1e-9] = 0  # Their products would be subnormal, which is slow.
        joint += chances.T @ chances
    scale = np.sqrt(joint.sum(axis=1))
    values, vectors = np.linalg.eigh(joint / np.outer(scale, scale))
    return (vectors / np.maximum(values, _LEAST_SEPARATION)) @ vectors.T * (scale / scale[:, None])


def _sampled(
    weights: np.ndarray, drawn: _Drawn, alpha: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """θ as Gibbs sampling gives it. The true topics are a draw from the posterior to start at."""
    from topiccli.kernels.refitting import resample

    posterior, topics = np.ascontiguousarray(drawn.counts() + alpha), drawn.topics.copy()
    sums, scratch = np.zeros_like(posterior), np.empty(alpha.shape[1])
    for sweep in range(_SWEEPS):
        uniforms = random.random(len(topics))
        resample(weights, drawn.words, drawn.documents, topics, posterior, uniforms, scratch)
        if sweep >= _SWEEPS // 2:
            sums += posterior
    return sums / sums.sum(axis=1, keepdims=True)


def _inferred(weights: np.ndarray, drawn: _Drawn, alpha: np.ndarray | None) -> np.ndarray:
    from topiccli.engines.inference import Inference

    size = len(weights)
    cells, repeats = np.unique(drawn.documents * size + drawn.words, return_counts=True)
    offsets = offsets_of(np.bincount(cells // size))
    counts = Counts(offsets, (cells % size).astype(np.uint32), repeats.astype(np.uint32), size)
    return Inference(weights.T, alpha).theta(counts)
