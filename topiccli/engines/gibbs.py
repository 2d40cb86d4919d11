"""LDA by collapsed Gibbs sampling: cool down, learn the priors, then average the counts."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import call
from typing import Any, NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.chains import chain_for
from topiccli.engines.engine import Engine, Estimate, Saved, Settings, State, column_sums
from topiccli.engines.priors import (
    DocumentCells,
    WordCells,
    improved_alpha,
    improved_scale,
    word_cells,
)
from topiccli.engines.team import row_slices, share_out
from topiccli.kernels import portable
from topiccli.kernels.blocks import Priors
from topiccli.kernels.layout import padded
from topiccli.kernels.randomness import key_of

SWEEPS = 450
COOLING, BURN_IN = 0.55, 0.7
"""Where they end, as shares of the sweeps."""
MOST_COOLING_SWEEPS = 2000
HOT_ALPHA, HOT_BETA, COOLED_BETA = 1.2, 0.18, 0.03
"""Σα over the mean document's tokens, and Σβ over the mean topic's."""
MOST_HOT_BETA, MOST_COOLED_BETA = 0.07, 0.025
"""Of the mean word. More starves small topics, which then fill with unrelated rare words."""
MEASURE_EVERY = 10
AVERAGE_EVERY = 3
STEERED_SWEEPS = 20
FIXED_POINT_STEPS = 3


class _Pull(NamedTuple):
    """What the draws add to beta, topic by topic."""

    counts: np.ndarray | None
    totals: np.ndarray


def _pull(settings: Settings, *tables: np.ndarray | None) -> _Pull:
    given = [table for table in tables if table is not None]
    if not given:
        return _Pull(None, np.zeros(settings.topics))
    counts = given[0] if len(given) == 1 else padded(np.add(*given))
    return _Pull(counts, column_sums(counts, settings.topics))


class Gibbs(Engine):
    default_tolerance = 0.0

    def __init__(
        self, counts: Counts, settings: Settings, state: State | None = None, threads: int = 1
    ) -> None:
        self._settings, self._threads = settings, threads
        start_key = key_of(settings.seed, "start")
        self._chain = chain = chain_for(counts, settings.topics)(
            counts, settings.topics, start_key, state
        )
        self._lengths = np.unique(chain.lengths, return_counts=True)
        self._prior_totals = settings.prior_totals()
        self._word_rows = row_slices(counts.vocabulary_size, chain.width)
        self._document_rows = row_slices(counts.documents, chain.width)
        self._objective: float | None = None

        self.steps, self.last_step = 0, settings.iterations or SWEEPS
        self._burn_in, self._samples = int(self.last_step * BURN_IN), 0
        self._settled = self._forming = _pull(settings, settings.prior_counts, settings.guide)
        self._cools, self._unsettled = settings.learn_priors and settings.is_fresh, 0
        if settings.hints is not None:
            self._forming = _pull(settings, settings.hints)
        if settings.hints is not None or settings.guide is not None:
            self._unsettled = min(STEERED_SWEEPS, self._burn_in)
        if self._cools:
            self._unsettled = min(int(self.last_step * COOLING), MOST_COOLING_SWEEPS)
        self._alpha, self._scale = settings.alpha, 1.0
        largest = max(chain.lengths.max(), counts.word_totals().max())
        kind = np.int32 if int(largest) * self.last_step < 2**31 else np.int64
        self._word_sums = np.zeros((counts.vocabulary_size, chain.width), kind)
        self._document_sums = np.zeros((counts.documents, chain.width), kind)
        if state is not None:
            self.steps, self.last_step, self._burn_in, self._samples = state["plan"].tolist()
            self._alpha, self._scale = np.array(state["alpha"]), float(state["scale"][0])
            if self._samples:
                self._word_sums[:] = state["word_sums"]
                self._document_sums[:] = state["document_sums"]
        self._priors = self._kernel_priors(self._settled.totals)
        chain.load_kernel(self._priors, self._settled.counts)

    def step(self) -> None:
        settings = self._settings
        priors, pull = self._priors, self._settled
        if self.steps < self._unsettled:
            pull = self._forming
            priors = self._kernel_priors(pull.totals, *self._heat() if self._cools else ())
        key = key_of(settings.seed, "sweep", self.steps)
        self._chain.sweep(priors, pull.counts, key, self._threads)
        self.steps += 1

        self._objective = None
        stop = max(self._burn_in, 1)
        start = max(self._unsettled, 1)
        due = range(start + -start % MEASURE_EVERY, stop + 1, MEASURE_EVERY) or [stop]
        learns = settings.learn_priors and self.steps in due
        if learns or self.steps % MEASURE_EVERY == 0 or self.steps == self.last_step:
            documents, words = self._cells()
            if learns:
                self._learn_priors(documents, words)
            self._objective = self._log_joint(documents, words) / len(self._chain.tokens.topics)
        if self.steps > self._burn_in and (self.last_step - self.steps) % AVERAGE_EVERY == 0:
            self._add_sample()

    def objective(self) -> float | None:
        return self._objective

    def wind_up(self) -> None:
        """End burn-in here, and average for as long in proportion."""
        if self._unsettled < self.steps < self._burn_in:
            self._burn_in = self.steps
            self.last_step = min(self.last_step, int(self.steps / BURN_IN) + 1)

    def state(self) -> Saved:
        plan = np.array([self.steps, self.last_step, self._burn_in, self._samples])
        state: Saved = {"plan": plan, "alpha": self._alpha, "scale": np.array([self._scale])}
        if self._samples:
            state |= {"word_sums": self._word_sums, "document_sums": self._document_sums}
        return {**state, **self._chain.state()}

    def estimate(self) -> Estimate:
        theta = _theta(self._document_sums, self._samples, self._alpha)
        return Estimate(self._word_sums, self._samples, self._alpha, self._scale, theta)

    def _heat(self) -> np.ndarray:
        """The factors of alpha and beta while cooling.

        Large priors flatten the posterior, so that topics form one after another as the priors
        fall, and are not frozen where the first sweeps happen to leave them.
        """
        tokens, settings = self._chain.lengths.sum(), self._settings
        by_document = tokens / np.count_nonzero(self._chain.lengths) / settings.alpha.sum()
        by_topic = tokens / settings.topics / settings.beta.sum()
        hot = min(HOT_BETA * by_topic, MOST_HOT_BETA / settings.beta.mean())
        cooled = min(COOLED_BETA * by_topic, MOST_COOLED_BETA / settings.beta.mean())
        first = portable.log(np.maximum([HOT_ALPHA * by_document, hot], 1))
        last = portable.log(np.maximum([1, cooled], 1))
        return portable.exp(first + (last - first) * (self.steps / self._unsettled))

    def _kernel_priors(
        self, prior_totals: np.ndarray, alpha_heat: float = 1, beta_heat: float = 1
    ) -> Priors:
        beta = self._settings.beta * (self._scale * beta_heat)
        mass = padded(beta.sum() + prior_totals)
        mass[len(prior_totals) :] = 1
        return Priors(padded(self._alpha * alpha_heat), beta.astype(np.float32), mass)

    def _cells(self) -> tuple[DocumentCells, WordCells]:
        chain, beta, prior_counts = self._chain, self._settings.beta, self._settings.prior_counts

        def of_words(rows: slice) -> tuple[np.ndarray, ...]:
            extra = None if prior_counts is None else prior_counts[rows]
            return np.broadcast_arrays(
                *word_cells(chain.word_topic_counts[rows], beta[rows], extra)
            )

        def of_documents(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            topics, counts = chain.document_cells(rows)
            return np.unique(counts.astype(np.int64) << 16 | topics, return_counts=True)

        by_word, by_document = self._over_tables(of_words, of_documents)
        words = WordCells(*map(np.concatenate, zip(*by_word, strict=True)))
        pairs, repeats = map(np.concatenate, zip(*by_document, strict=True))
        pairs, places = np.unique(pairs, return_inverse=True)
        documents = DocumentCells(
            pairs & 0xFFFF, pairs >> 16, np.bincount(places, repeats), *self._lengths
        )
        return documents, words

    def _topic_cells(self) -> WordCells:
        return WordCells(self._settings.beta.sum(), self._prior_totals, self._chain.topic_totals)

    def _learn_priors(self, documents: DocumentCells, words: WordCells) -> None:
        topics, beta = self._topic_cells(), self._settings.beta
        for _ in range(FIXED_POINT_STEPS):
            self._alpha = improved_alpha(self._alpha, documents.slopes(self._alpha))
            scale = self._scale
            self._scale = improved_scale(scale, words.slope(scale), topics.slope(scale), beta)
        self._priors = self._kernel_priors(self._settled.totals)

    def _log_joint(self, documents: DocumentCells, words: WordCells) -> float:
        by_topic = (
            words.rise(self._scale).evidence() - self._topic_cells().rise(self._scale).evidence()
        )
        return documents.evidence(self._alpha) + by_topic

    def _add_sample(self) -> None:
        def of_words(rows: slice) -> None:
            self._word_sums[rows] += self._chain.word_topic_counts[rows]

        self._over_tables(of_words, partial(self._chain.add_document_counts, self._document_sums))
        self._samples += 1

    def _over_tables(
        self, of_words: Callable[[slice], Any], of_documents: Callable[[slice], Any]
    ) -> tuple[list[Any], list[Any]]:
        """Each function's results for the pieces of its table."""
        jobs = [partial(of_words, rows) for rows in self._word_rows]
        jobs += [partial(of_documents, rows) for rows in self._document_rows]
        found = share_out(call, jobs, self._threads)
        return found[: len(self._word_rows)], found[len(self._word_rows) :]


def _theta(sums: np.ndarray, samples: int, alpha: np.ndarray) -> Iterator[np.ndarray]:
    for rows in row_slices(*sums.shape):
        posterior = sums[rows, : len(alpha)] / samples + alpha
        yield posterior / posterior.sum(axis=1, keepdims=True)
