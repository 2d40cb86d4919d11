"""PLSA by EM (Hofmann 1999)."""

from operator import imul

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.em.e_step import Task, units_of
from topiccli.engines.em.initialization import start_of
from topiccli.engines.em.passes import passes_for
from topiccli.engines.engine import Engine, EngineSettings, Estimate, Saved, State, column_sums
from topiccli.engines.inference import normalized
from topiccli.kernels.expectation import take_counts
from topiccli.kernels.layout import aligned_empty, padded
from topiccli.runtime.cluster import Remote
from topiccli.runtime.threads import row_slices, thread_map

PASSES = 200
FIRST_STEPS = 10
"""The starting θ is fitted to the starting φ in so many steps."""


class Plsa(Engine):
    default_tolerance = 5e-5

    def __init__(
        self,
        counts: Counts,
        settings: EngineSettings,
        state: State | None = None,
        threads: int = 1,
        remote: Remote | None = None,
    ) -> None:
        self._topics, self._threads = settings.topics, threads
        word_totals = counts.word_totals()
        self._tokens, self._units = int(word_totals.sum()), units_of(word_totals)
        if state is None:
            self.steps, self.last_step = 0, settings.iterations or PASSES
            self._phi = start_of(counts, self._tokens, settings, threads).word_topic_counts
            self._phi[:, : self._topics] += settings.beta[:, None].astype(np.float32)
            self._totals = column_sums(self._phi, self._topics)
            self._phi *= padded(1 / self._totals)
        else:
            self.steps, self.last_step = state["plan"].tolist()
            self._phi, self._totals = padded(state["phi"]), np.array(state["totals"])
        self._sums = aligned_empty(self._phi.shape, np.int32)
        self._passes = passes_for(remote, counts, self._topics, threads)
        if state is None:
            self._expect(FIRST_STEPS)
            # No rows: this loads the kernel, so that the first pass is like any other.
            self._take_counts(slice(0))
        else:
            self._passes.restore(state["topic_counts"])

    def step(self) -> None:
        """The objective is the log-likelihood of the parameters that the step began with."""
        self.objective = self._expect(1) / self._tokens
        pieces = row_slices(*self._phi.shape, cells=2**17)
        totals = thread_map(self._take_counts, pieces, self._threads)
        self._totals = column_sums(np.array(totals), self._topics)
        inverse = padded(1 / self._totals)
        thread_map(lambda rows: imul(self._phi[rows], inverse), pieces, self._threads)
        self.steps += 1

    def _expect(self, steps: int) -> float:
        task = Task(self._topics, np.zeros(self._topics), False, steps, 0.0)
        return float(self._passes.run(task, self._phi, self._units, self._sums)[0])

    def _take_counts(self, rows: slice) -> np.ndarray:
        totals = np.zeros(self._phi.shape[1], np.float32)
        take_counts(self._sums[rows], self._units[rows], self._phi[rows], totals)
        return totals

    def state(self) -> Saved:
        return {
            "plan": np.array([self.steps, self.last_step]),
            "phi": self._phi,
            "totals": self._totals,
            "topic_counts": self._passes.topic_counts(),
        }

    def estimate(self) -> Estimate:
        topics, blocks = self._topics, self._passes.topic_counts()
        theta = (normalized(block[:, :topics]) for block in blocks)
        counts = np.multiply(self._phi, padded(self._totals), out=self._sums.view(np.float32))
        return Estimate(counts, 1, None, None, theta)
