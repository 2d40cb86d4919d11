"""LDA by batch variational EM (Blei, Ng and Jordan 2003)."""

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.em.e_step import units_of
from topiccli.engines.em.passes import passes_for
from topiccli.engines.em.topic_posterior import TopicPosterior
from topiccli.engines.engine import Engine, EngineSettings, Estimate, Start, Workers
from topiccli.engines.priors import improved_alpha
from topiccli.engines.state import State, StateToSave
from topiccli.kernels.layout import aligned_empty, padded
from topiccli.runtime.threads import row_slices, thread_map

PASSES = 100


class Variational(Engine):
    """A step is one pass. Its objective is the bound after the E step, before λ changes."""

    default_tolerance = 2e-4

    def __init__(
        self,
        counts: Counts,
        settings: EngineSettings,
        start: Start,
        workers: Workers,
        state: State | None = None,
    ) -> None:
        self._learns_priors = settings.learn_priors
        self._threads = workers.threads
        self._word_totals = counts.word_totals()
        self._tokens = int(self._word_totals.sum())
        self._units = units_of(self._word_totals)
        self._posterior = TopicPosterior(settings, start, workers.threads, state)
        if state is None:
            assert start.word_topic_counts is not None
            self.steps = 0
            self.last_step = settings.training.iterations or PASSES
            self._counts = start.word_topic_counts
        else:
            self._restore_steps(state)
            self._counts = padded(state["counts"])
        self._weights = aligned_empty(self._counts.shape)
        self._passes = passes_for(workers, counts, settings.topics)

    def step(self) -> None:
        posterior, counts = self._posterior, self._counts
        totals = posterior.totals(counts)
        self._weights[:] = counts
        shifts = posterior.weigh(self._weights, np.arange(len(counts)), totals)
        bound = posterior.bound(counts, totals) + (shifts * self._word_totals).sum()

        sums = counts.view(np.int32)  # The new counts take the memory of the old.
        result = self._passes.run(posterior.task(), self._weights, self._units, sums)

        def take_counts(rows: slice) -> None:
            counts[rows] = sums[rows].astype(np.float32) / self._units[rows, None]

        thread_map(take_counts, row_slices(*counts.shape), self._threads)
        if self._learns_priors:
            posterior.alpha = improved_alpha(posterior.alpha, result.alpha_slopes)
            posterior.learn_beta_scale(counts, posterior.totals(counts))
        self.objective = float(bound + result.objective) / self._tokens
        self.steps += 1

    def state(self) -> StateToSave:
        return {**self._steps_state(), **self._posterior.state(), "counts": self._counts}

    def estimate(self) -> Estimate:
        posterior = self._posterior
        return Estimate(self._counts, alpha=posterior.alpha, beta_scale=posterior.beta_scale)
