"""One chain of collapsed Gibbs sampling (Griffiths and Steyvers 2004), run by its schedule."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.engine import Engine, EngineSettings, Estimate, Saved, State, column_sums
from topiccli.engines.gibbs.chain import DenseChain, chain_for, first_topics
from topiccli.engines.gibbs.partition import partition_tokens
from topiccli.engines.gibbs.schedule import Schedule
from topiccli.engines.prevalence import PriorRegression
from topiccli.engines.priors import (
    DocumentTopicCounts,
    WordTopicCounts,
    improved_alpha,
    improved_scale,
    nonzero_word_counts,
)
from topiccli.kernels.blocks import Priors, priors_of
from topiccli.kernels.layout import padded
from topiccli.kernels.randomness import key_of
from topiccli.runtime.threads import row_slices, thread_map


class Gibbs(Engine):
    """Its first topics are drawn uniformly, or from a `start` table of whole counts n[w,k]."""

    default_tolerance = 0.0

    def __init__(
        self,
        counts: Counts,
        settings: EngineSettings,
        state: State | None = None,
        threads: int = 1,
        schedule: Schedule | None = None,
        start: np.ndarray | None = None,
    ) -> None:
        self._settings, self._map = settings, partial(thread_map, threads=threads)
        self._threads, topics = threads, settings.topics
        self._regression = PriorRegression.of(settings, state)
        chain_type = DenseChain if self._regression else chain_for(counts, topics)
        blocks = partition_tokens(counts, by_word=chain_type.by_word)
        if state is None:
            key = key_of(settings.seed, "start")
            assigned = first_topics(blocks.words, topics, key, start, threads)
        else:
            assigned = np.array(state["topics"])
        self._chain = chain = chain_type(blocks, topics, assigned, state)
        self._lengths = np.unique(chain.lengths, return_counts=True)
        self._prior_totals = settings.prior_totals()
        self._word_rows = row_slices(counts.vocabulary_size, chain.width)
        self._document_rows = row_slices(counts.documents, chain.width)
        self._settled = pseudocounts_of(topics, settings.prior_counts, settings.parent_counts)
        context = settings.seed_context
        self._forming = self._settled if context is None else pseudocounts_of(topics, context)

        self._schedule, self.steps, self._samples = schedule or Schedule.of(settings), 0, 0
        self._alpha, self._scale = settings.alpha, 1.0
        largest = max(chain.lengths.max(), blocks.word_totals.max())
        kind = np.int32 if int(largest) * self._schedule.sweeps < 2**31 else np.int64
        self._word_sums = np.zeros((counts.vocabulary_size, chain.width), kind)
        self._document_sums = np.zeros((counts.documents, chain.width), kind)
        if state is not None:
            self.steps, self._samples, burn_in, sweeps = state["plan"].tolist()
            self._schedule = self._schedule._replace(burn_in=burn_in, sweeps=sweeps)
            self._alpha, self._scale = np.array(state["alpha"]), float(state["scale"][0])
            if self._samples:
                self._word_sums[:] = state["word_sums"]
                self._document_sums[:] = state["document_sums"]
        self.last_step = self._schedule.sweeps
        # No blocks: this loads the kernel, so that the first sweep is like any other.
        chain.sampler(self._priors(self._settled[1]), self._settled[0])(0, np.empty(0, np.int64))

    def step(self) -> None:
        settings, schedule, sweep = self._settings, self._schedule, self.steps + 1
        is_forming = sweep <= schedule.forming
        pseudocounts, totals = self._forming if is_forming else self._settled
        priors = self._priors(totals, *schedule.heat(sweep, self._chain.lengths, settings))
        key = key_of(settings.seed, "sweep", self.steps)
        self._chain.sweep(priors, pseudocounts, key, self._threads)
        self.steps, self.objective = sweep, None

        learns = settings.learn_priors and schedule.learns(sweep)
        if learns or schedule.measures(sweep):
            self._measure(learns)
        if schedule.averages(sweep):
            self._add_sample()

    def wind_up(self) -> None:
        self._schedule = self._schedule.cut_short(self.steps)
        self.last_step = self._schedule.sweeps

    def state(self) -> Saved:
        plan = np.array([self.steps, self._samples, self._schedule.burn_in, self.last_step])
        state: Saved = {"plan": plan, "alpha": self._alpha, "scale": np.array([self._scale])}
        if self._samples:
            state |= {"word_sums": self._word_sums, "document_sums": self._document_sums}
        regression = self._regression.state() if self._regression else {}
        return {**state, **regression, **self._chain.state()}

    def estimate(self) -> Estimate:
        learned = self._regression.coefficients if self._regression else None
        sums, theta = self._word_sums, self._theta()
        return Estimate(sums, self._samples, self._alpha, self._scale, theta, learned)

    def _theta(self) -> Iterator[np.ndarray]:
        sums, alpha = self._document_sums, self._alpha
        for rows in row_slices(*sums.shape):
            prior = self._regression.priors(alpha, rows) if self._regression else alpha
            posterior = sums[rows, : len(alpha)] / self._samples + prior
            yield posterior / posterior.sum(axis=1, keepdims=True)

    def _priors(self, totals: np.ndarray, alpha_heat: float = 1, beta_heat: float = 1) -> Priors:
        beta = self._settings.beta * (self._scale * beta_heat)
        priors, regression = priors_of(self._alpha * alpha_heat, beta, totals), self._regression
        if regression and regression.coefficients.any():
            return priors._replace(alpha=regression.table(self._alpha * alpha_heat))
        return priors

    def _measure(self, learns: bool) -> None:
        """Set the objective, log p(w, z) per token, after improving the priors if asked."""
        documents, words, beta = self._document_counts(), self._word_counts(), self._settings.beta
        topics = WordTopicCounts(beta.sum(), self._prior_totals, self._chain.topic_totals)
        for _ in range(self._schedule.fixed_point_steps * learns):
            self._alpha = improved_alpha(self._alpha, documents.slopes(self._alpha))
            scale = self._scale
            self._scale = improved_scale(scale, words.slope(scale), topics.slope(scale), beta)
        by_word, by_topic = (part.factorials(self._scale).evidence() for part in (words, topics))
        if self._regression:
            steps = self._schedule.fixed_point_steps * (
                learns and self._settings.coefficients is None
            )
            by_document = self._regression.measure(self._alpha, self._chain.document_counts, steps)
        else:
            by_document = documents.evidence(self._alpha)
        joint = by_document + (by_word - by_topic)
        self.objective = joint / len(self._chain.tokens.topics)

    def _word_counts(self) -> WordTopicCounts:
        table, beta = self._chain.word_topic_counts, self._settings.beta
        prior_counts = self._settings.prior_counts

        def of_rows(rows: slice) -> tuple[np.ndarray, ...]:
            extra = None if prior_counts is None else prior_counts[rows]
            return np.broadcast_arrays(*nonzero_word_counts(table[rows], beta[rows], extra))

        pieces = self._map(of_rows, self._word_rows)
        return WordTopicCounts(*map(np.concatenate, zip(*pieces, strict=True)))

    def _document_counts(self) -> DocumentTopicCounts:
        def of_rows(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            topics, counts = self._chain.nonzero_document_counts(rows)
            return np.unique(counts.astype(np.int64) << 16 | topics, return_counts=True)

        pieces = self._map(of_rows, self._document_rows)
        pairs, repeats = map(np.concatenate, zip(*pieces, strict=True))
        pairs, places = np.unique(pairs, return_inverse=True)
        repeats = np.bincount(places, repeats)
        return DocumentTopicCounts(pairs & 0xFFFF, pairs >> 16, repeats, *self._lengths)

    def _add_sample(self) -> None:
        sums, counts = self._word_sums, self._chain.word_topic_counts
        self._map(lambda rows: np.add(sums[rows], counts[rows], sums[rows]), self._word_rows)
        add_counts = partial(self._chain.add_document_counts, self._document_sums)
        self._map(add_counts, self._document_rows)
        self._samples += 1


def pseudocounts_of(
    topics: int, *tables: np.ndarray | None
) -> tuple[np.ndarray | None, np.ndarray]:
    """What the draws add to beta, topic by topic, and its sums over the words."""
    given = [table for table in tables if table is not None]
    if not given:
        return None, np.zeros(topics)
    counts = given[0] if len(given) == 1 else padded(np.add(*given))
    return counts, column_sums(counts, topics)
