"""LDA by batch variational EM (Blei, Ng and Jordan 2003)."""

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.em.e_step import units_of
from topiccli.engines.em.initialization import start_of
from topiccli.engines.em.passes import passes_for
from topiccli.engines.em.topic_posterior import TopicPosterior
from topiccli.engines.engine import Engine, EngineSettings, Estimate, Saved, State
from topiccli.engines.priors import improved_alpha
from topiccli.kernels.layout import aligned_empty, padded
from topiccli.runtime.cluster import Remote
from topiccli.runtime.threads import row_slices, thread_map

PASSES = 100


class Variational(Engine):
    default_tolerance = 2e-4

    def __init__(
        self,
        counts: Counts,
        settings: EngineSettings,
        state: State | None = None,
        threads: int = 1,
        remote: Remote | None = None,
    ) -> None:
        self._learn, self._threads = settings.learn_priors, threads
        self._word_totals = counts.word_totals()
        self._tokens, self._units = int(self._word_totals.sum()), units_of(self._word_totals)
        if state is None:
            self.steps, self.last_step = 0, settings.iterations or PASSES
            self._counts, alpha, scale = start_of(counts, self._tokens, settings, threads)
        else:
            self.steps, self.last_step = state["plan"].tolist()
            self._counts = padded(state["counts"])
            alpha, scale = np.array(state["alpha"]), float(state["scale"][0])
        self._posterior = TopicPosterior(settings, alpha, scale, threads)
        self._weights = aligned_empty(self._counts.shape)
        self._passes = passes_for(remote, counts, settings.topics, threads)

    def step(self) -> None:
        """The objective is the bound after the E step, at the λ that the step began with."""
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
        if self._learn:
            posterior.alpha = improved_alpha(posterior.alpha, result[1:])
            posterior.learn_scale(counts, posterior.totals(counts))
        self.objective = float(bound + result[0]) / self._tokens
        self.steps += 1

    def state(self) -> Saved:
        return {
            "plan": np.array([self.steps, self.last_step]),
            "counts": self._counts,
            "alpha": self._posterior.alpha,
            "scale": np.array([self._posterior.scale]),
        }

    def estimate(self) -> Estimate:
        return Estimate(self._counts, 1, self._posterior.alpha, self._posterior.scale, None)
