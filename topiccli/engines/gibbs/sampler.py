"""One chain of collapsed Gibbs sampling (Griffiths and Steyvers 2004), run by its schedule."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.engine import Engine, EngineSettings, Estimate, Start, Workers
from topiccli.engines.gibbs.chain import Chain, LocalChain, Tallies, state_of
from topiccli.engines.gibbs.pseudocounts import pseudocounts_of
from topiccli.engines.gibbs.remote import RemoteChain
from topiccli.engines.gibbs.schedule import CorpusSize, Heat, Schedule
from topiccli.engines.gibbs.shards import ChainShard, Histogram, StartingTopics, shard_bounds
from topiccli.engines.gibbs.sweeps import ExactSweep, Priors, sweep_for
from topiccli.engines.priors import (
    DocumentTopicCounts,
    WordTopicCounts,
    improved_alpha,
    improved_scale,
    nonzero_word_counts,
)
from topiccli.engines.signatures import NonzeroCells
from topiccli.engines.state import State, StateToSave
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
        self._alpha = start.alpha
        self._beta_scale = start.beta_scale
        self._prior_totals = settings.prior_totals()
        self._pseudocounts = pseudocounts_of(settings, start.vote)
        document_priors = start.document_priors or settings.document_priors
        self._document_priors = document_priors and document_priors.for_run(state)

        self._chain = chain = self._new_chain(counts, workers)
        self._lengths = lengths = chain.lengths()
        self._size = CorpusSize(
            tokens=int((lengths.values * lengths.repeats).sum()),
            documents=int(lengths.repeats[lengths.values > 0].sum()),
        )
        self._schedule = schedule or Schedule.of(settings, start.vote, self._size)
        words, width = chain.word_counts.table.shape
        self._word_rows = row_slices(words, width)
        if self._document_priors:
            self._alpha_table = aligned_zeros((counts.documents, width))
        self._tabled_alpha: np.ndarray | None = None
        """The shared α that `_alpha_table` was made from, while that is up to date."""

        self.steps = self._samples = 0
        if state is None:
            table = start.word_topic_counts
            cells = None if table is None else NonzeroCells.of(table)
            key = key_of(settings.seed, "start")
            chain.start(StartingTopics(settings.topics, key, cells, words))
        else:
            chain.restore(state)
        largest = max(lengths.values.max(), chain.word_counts.table.sum(axis=1).max())
        self._sum_type = np.int32 if int(largest) * self._schedule.sweeps < 2**31 else np.int64
        self._word_sums = np.zeros((words, width), self._sum_type)
        if state is not None:
            self._restore(state)
        self.last_step = self._schedule.sweeps

    def _new_chain(self, counts: Counts, workers: Workers) -> Chain:
        """Return a chain on the cluster, if there is one and every document has the same prior."""
        topics = self._settings.topics
        sweep = sweep_for(counts, topics, has_document_priors=bool(self._document_priors))
        if workers.remote and sweep is not ExactSweep and not self._document_priors:
            return RemoteChain(workers.remote, counts, topics, sweep)
        bounds = pairwise(shard_bounds(counts, sweep, workers.threads))
        shards = [ChainShard.of(counts.rows(start, stop), start) for start, stop in bounds]
        return LocalChain(shards, counts.vocabulary_size, topics, sweep, workers.threads)

    def step(self) -> None:
        settings, schedule = self._settings, self._schedule
        sweep = self.steps + 1
        learns = settings.learn_priors and schedule.learns(sweep)
        tallies = Tallies(
            pairs=learns or schedule.measures(sweep),
            sum_type=self._sum_type if schedule.averages(sweep) else None,
        )
        priors = self._priors(schedule.heat(sweep, self._size, settings))
        pairs = self._chain.sweep(priors, key_of(settings.seed, "sweep", self.steps), tallies)
        self.steps = sweep
        self.objective = None
        if pairs is not None:
            self._measure(pairs, schedule.fixed_point_steps if learns else 0)
        if tallies.sum_type:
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
            **state_of(self._chain, has_samples=self._samples > 0),
        }
        if self._samples:
            state["word_sums"] = self._word_sums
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
        alpha, first = self._alpha, 0
        for sums in self._chain.document_sums():
            for block in row_slices(*sums.shape):
                rows = slice(first + block.start, first + block.stop)
                own = self._document_priors.alphas(alpha, rows) if self._document_priors else alpha
                posterior = sums[block, : len(alpha)] / self._samples + own
                yield posterior / posterior.sum(axis=1, keepdims=True)
            first += len(sums)

    def _priors(self, heat: Heat) -> Priors:
        """Return the priors of one sweep, as the kernel takes them."""
        alpha = self._alpha * heat.alpha
        beta = self._settings.beta * (self._beta_scale * heat.beta)
        priors = Priors.of(alpha, beta, *self._pseudocounts)
        if not (self._document_priors and self._document_priors.is_informative):
            return priors
        if self._tabled_alpha is None or not np.array_equal(alpha, self._tabled_alpha):
            for rows in row_slices(*self._alpha_table.shape):
                self._alpha_table[rows, : len(alpha)] = self._document_priors.alphas(alpha, rows)
            self._tabled_alpha = alpha
        return priors._replace(alpha=self._alpha_table)

    def _measure(self, pairs: Histogram, learning_steps: int) -> None:
        """Improve the priors in so many steps, and set the objective: log p(w, z) per token."""
        beta = self._settings.beta
        documents = DocumentTopicCounts(
            topics=pairs.values & 0xFFFF,
            counts=pairs.values >> 16,
            repeats=pairs.repeats,
            lengths=self._lengths.values,
            length_repeats=self._lengths.repeats,
        )
        words = self._word_counts()
        totals = self._chain.word_counts.totals[: self._settings.topics]
        topics = WordTopicCounts(beta.sum(), self._prior_totals, totals)
        for _ in range(learning_steps):
            self._alpha = improved_alpha(self._alpha, documents.slopes(self._alpha))
            scale = self._beta_scale
            self._beta_scale = improved_scale(scale, words.slope(scale), topics.slope(scale), beta)

        if self._document_priors:
            assert isinstance(self._chain, LocalChain)
            table = np.concatenate(list(self._chain.document_counts()))
            by_document = self._document_priors.measure(self._alpha, table, learning_steps)
            if learning_steps:
                self._tabled_alpha = None
        else:
            by_document = documents.evidence(self._alpha)
        by_word = words.factorials(self._beta_scale).evidence()
        by_topic = topics.factorials(self._beta_scale).evidence()
        self.objective = (by_document + (by_word - by_topic)) / self._size.tokens

    def _word_counts(self) -> WordTopicCounts:
        table = self._chain.word_counts.table
        beta, prior_counts = self._settings.beta, self._settings.prior_counts

        def of_rows(rows: slice) -> WordTopicCounts:
            extra = None if prior_counts is None else prior_counts[rows]
            return nonzero_word_counts(table[rows], beta[rows], extra)

        return WordTopicCounts.joined(thread_map(of_rows, self._word_rows, self._threads))

    def _add_sample(self) -> None:
        def add_word_counts(rows: slice) -> None:
            self._word_sums[rows] += self._chain.word_counts.table[rows]

        thread_map(add_word_counts, self._word_rows, self._threads)
        self._samples += 1
