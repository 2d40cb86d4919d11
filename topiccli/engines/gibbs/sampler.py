"""One chain of collapsed Gibbs sampling (Griffiths and Steyvers 2004), run by its schedule."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.engine import Engine, EngineSettings, Estimate, Start, Workers
from topiccli.engines.gibbs.chain import DenseChain, chain_for, first_topics
from topiccli.engines.gibbs.partition import partition_tokens
from topiccli.engines.gibbs.pseudocounts import pseudocounts_of
from topiccli.engines.gibbs.schedule import Heat, Schedule
from topiccli.engines.priors import (
    DocumentTopicCounts,
    WordTopicCounts,
    improved_alpha,
    improved_scale,
    nonzero_word_counts,
)
from topiccli.engines.state import State, StateToSave
from topiccli.kernels.blocks import Priors, priors_of
from topiccli.kernels.layout import aligned_zeros
from topiccli.kernels.randomness import key_of
from topiccli.runtime.threads import row_slices, thread_map


class Gibbs(Engine):
    """A step is one sweep. The first topics are drawn from the start's counts, or uniformly."""

    default_tolerance = 0.0

    def __init__(
        self,
        counts: Counts,
        settings: EngineSettings,
        start: Start,
        workers: Workers,
        state: State | None = None,
        *,
        schedule: Schedule | None = None,
    ) -> None:
        self._settings = settings
        self._threads = workers.threads
        self._schedule = schedule or Schedule.of(settings, start.vote)
        self._alpha = start.alpha
        self._beta_scale = start.beta_scale
        self._prior_totals = settings.prior_totals()
        self._pseudocounts = pseudocounts_of(settings, start.vote)
        document_priors = start.document_priors or settings.document_priors
        self._document_priors = document_priors and document_priors.for_run(state)

        # Only the dense kernel takes an α for each document.
        chain_type = DenseChain if self._document_priors else chain_for(counts, settings.topics)
        partition = partition_tokens(counts, by_word=chain_type.by_word)
        if state is None:
            key = key_of(settings.seed, "start")
            assigned = first_topics(
                partition.words, settings.topics, key, start.word_topic_counts, self._threads
            )
        else:
            assigned = np.array(state["topics"])
        self._chain = chain = chain_type(partition, settings.topics, assigned, state)
        self._lengths, self._length_repeats = np.unique(chain.lengths, return_counts=True)
        self._word_rows = row_slices(counts.vocabulary_size, chain.width)
        self._document_rows = row_slices(counts.documents, chain.width)
        if self._document_priors:
            self._alpha_table = aligned_zeros((counts.documents, chain.width))
        self._tabled_alpha: np.ndarray | None = None
        """The shared α that `_alpha_table` was made from, while that is up to date."""

        self.steps = self._samples = 0
        largest = max(chain.lengths.max(), partition.word_totals.max())
        sum_type = np.int32 if int(largest) * self._schedule.sweeps < 2**31 else np.int64
        self._word_sums = np.zeros((counts.vocabulary_size, chain.width), sum_type)
        self._document_sums = np.zeros((counts.documents, chain.width), sum_type)
        if state is not None:
            self._restore(state)
        self.last_step = self._schedule.sweeps
        chain.load_kernel(self._priors(Heat()), self._pseudocounts.table)

    def step(self) -> None:
        settings, schedule = self._settings, self._schedule
        sweep = self.steps + 1
        priors = self._priors(schedule.heat(sweep, self._chain.lengths, settings))
        key = key_of(settings.seed, "sweep", self.steps)
        self._chain.sweep(priors, self._pseudocounts.table, key, self._threads)
        self.steps = sweep
        self.objective = None

        if settings.learn_priors and schedule.learns(sweep):
            self._measure(schedule.fixed_point_steps)
        elif schedule.measures(sweep):
            self._measure(0)
        if schedule.averages(sweep):
            self._add_sample()

    def stop_early(self) -> None:
        self._schedule = self._schedule.cut_short(self.steps)
        self.last_step = self._schedule.sweeps

    def state(self) -> StateToSave:
        state: StateToSave = {
            **self._steps_state(),
            "burn_in": np.array([self._schedule.burn_in]),
            "samples": np.array([self._samples]),
            "alpha": self._alpha,
            "beta_scale": np.array([self._beta_scale]),
            **self._chain.state(),
        }
        if self._samples:
            state |= {"word_sums": self._word_sums, "document_sums": self._document_sums}
        if self._document_priors:
            state.update(self._document_priors.state())
        return state

    def _restore(self, state: State) -> None:
        self._restore_steps(state)
        self._schedule = self._schedule._replace(
            burn_in=state["burn_in"].item(), sweeps=self.last_step
        )
        self._samples = state["samples"].item()
        self._alpha = np.array(state["alpha"])
        self._beta_scale = state["beta_scale"].item()
        if self._samples:
            self._word_sums[:] = state["word_sums"]
            self._document_sums[:] = state["document_sums"]

    def estimate(self) -> Estimate:
        return Estimate(
            word_topic_sums=self._word_sums,
            samples=self._samples,
            alpha=self._alpha,
            beta_scale=self._beta_scale,
            theta=self._theta(),
            document_priors=self._document_priors,
        )

    def _theta(self) -> Iterator[np.ndarray]:
        alpha = self._alpha
        for rows in self._document_rows:
            prior = self._document_priors.alphas(alpha, rows) if self._document_priors else alpha
            posterior = self._document_sums[rows, : len(alpha)] / self._samples + prior
            yield posterior / posterior.sum(axis=1, keepdims=True)

    def _priors(self, heat: Heat) -> Priors:
        """Return the priors of one sweep, as the kernel takes them."""
        alpha = self._alpha * heat.alpha
        beta = self._settings.beta * (self._beta_scale * heat.beta)
        priors = priors_of(alpha, beta, self._pseudocounts.totals)
        if not (self._document_priors and self._document_priors.is_informative):
            return priors
        if self._tabled_alpha is None or not np.array_equal(alpha, self._tabled_alpha):
            for rows in self._document_rows:
                self._alpha_table[rows, : len(alpha)] = self._document_priors.alphas(alpha, rows)
            self._tabled_alpha = alpha
        return priors._replace(alpha=self._alpha_table)

    def _measure(self, learning_steps: int) -> None:
        """Improve the priors in so many steps, and set the objective: log p(w, z) per token."""
        beta = self._settings.beta
        documents = self._document_counts()
        words = self._word_counts()
        topics = WordTopicCounts(beta.sum(), self._prior_totals, self._chain.topic_totals)
        for _ in range(learning_steps):
            self._alpha = improved_alpha(self._alpha, documents.slopes(self._alpha))
            scale = self._beta_scale
            self._beta_scale = improved_scale(scale, words.slope(scale), topics.slope(scale), beta)

        if self._document_priors:
            table = self._chain.document_counts
            by_document = self._document_priors.measure(self._alpha, table, learning_steps)
            if learning_steps:
                self._tabled_alpha = None
        else:
            by_document = documents.evidence(self._alpha)
        by_word = words.factorials(self._beta_scale).evidence()
        by_topic = topics.factorials(self._beta_scale).evidence()
        self.objective = (by_document + (by_word - by_topic)) / len(self._chain.tokens.topics)

    def _word_counts(self) -> WordTopicCounts:
        table = self._chain.word_topic_counts
        beta, prior_counts = self._settings.beta, self._settings.prior_counts

        def of_rows(rows: slice) -> WordTopicCounts:
            extra = None if prior_counts is None else prior_counts[rows]
            return nonzero_word_counts(table[rows], beta[rows], extra)

        return WordTopicCounts.joined(thread_map(of_rows, self._word_rows, self._threads))

    def _document_counts(self) -> DocumentTopicCounts:
        """Return the distinct pairs of a topic and its count in a document, with their repeats."""

        def of_rows(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            topics, counts = self._chain.nonzero_document_counts(rows)
            return np.unique(counts.astype(np.int64) << 16 | topics, return_counts=True)

        pieces = thread_map(of_rows, self._document_rows, self._threads)
        all_pairs = np.concatenate([pairs for pairs, _ in pieces])
        all_repeats = np.concatenate([repeats for _, repeats in pieces])
        pairs, places = np.unique(all_pairs, return_inverse=True)
        return DocumentTopicCounts(
            topics=pairs & 0xFFFF,
            counts=pairs >> 16,
            repeats=np.bincount(places, all_repeats),
            lengths=self._lengths,
            length_repeats=self._length_repeats,
        )

    def _add_sample(self) -> None:
        def add_word_counts(rows: slice) -> None:
            self._word_sums[rows] += self._chain.word_topic_counts[rows]

        add_document_counts = partial(self._chain.add_document_counts, self._document_sums)
        thread_map(add_word_counts, self._word_rows, self._threads)
        thread_map(add_document_counts, self._document_rows, self._threads)
        self._samples += 1
