"""PLSA by EM (Hofmann 1999)."""

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.em.e_step import Task, units_of
from topiccli.engines.em.passes import passes_for
from topiccli.engines.engine import Engine, EngineSettings, Estimate, Start, Workers, column_sums
from topiccli.engines.inference import normalized
from topiccli.engines.state import State, StateToSave
from topiccli.kernels.expectation import take_counts
from topiccli.kernels.layout import aligned_empty, padded, width_of
from topiccli.runtime.threads import row_slices, thread_map

PASSES = 200
FIRST_STEPS = 10
"""The starting θ is fitted to the starting φ in so many steps."""


class Plsa(Engine):
    """A step is one pass. Its objective is the log-likelihood of the parameters it began with."""

    default_tolerance = 5e-5

    def __init__(
        self,
        counts: Counts,
        settings: EngineSettings,
        start: Start,
        workers: Workers,
        state: State | None = None,
    ) -> None:
        self._topics = settings.topics
        self._threads = workers.threads
        word_totals = counts.word_totals()
        self._tokens = int(word_totals.sum())
        self._units = units_of(word_totals)
        self._sums = aligned_empty((len(word_totals), width_of(self._topics)), np.int32)
        self._passes = passes_for(workers, counts, self._topics)
        if state is None:
            assert start.word_topic_counts is not None
            self.steps = 0
            self.last_step = settings.training.iterations or PASSES
            self._phi = start.word_topic_counts
            self._phi[:, : self._topics] += settings.beta[:, None].astype(np.float32)
            self._totals = column_sums(self._phi, self._topics)
            self._phi *= padded(1 / self._totals)
            self._expect(FIRST_STEPS)
            # No rows: this loads the kernel, so that the first pass is like any other.
            self._take_counts(slice(0))
        else:
            self._restore_steps(state)
            self._phi = padded(state["phi"])
            self._totals = np.array(state["totals"])
            self._passes.restore(state["topic_counts"])

    def step(self) -> None:
        self.objective = self._expect(1) / self._tokens
        pieces = row_slices(*self._phi.shape, cells=2**17)
        totals = thread_map(self._take_counts, pieces, self._threads)
        self._totals = column_sums(np.array(totals), self._topics)
        inverse = padded(1 / self._totals)

        def normalize(rows: slice) -> None:
            self._phi[rows] *= inverse

        thread_map(normalize, pieces, self._threads)
        self.steps += 1

    def _expect(self, steps: int) -> float:
        """Improve θ in so many steps, sum the counts by word, and return the log-likelihood."""
        no_prior = np.zeros(self._topics)
        task = Task(self._topics, no_prior, variational=False, steps=steps, tolerance=0.0)
        return self._passes.run(task, self._phi, self._units, self._sums).objective

    def _take_counts(self, rows: slice) -> np.ndarray:
        """Put these words' summed counts into `_phi`, and return their totals by topic."""
        totals = np.zeros(self._phi.shape[1], np.float32)
        take_counts(self._sums[rows], self._units[rows], self._phi[rows], totals)
        return totals

    def state(self) -> StateToSave:
        return {
            **self._steps_state(),
            "phi": self._phi,
            "totals": self._totals,
            "topic_counts": self._passes.topic_counts(),
        }

    def estimate(self) -> Estimate:
        topics = self._topics
        theta = (normalized(block[:, :topics]) for block in self._passes.topic_counts())
        counts = np.multiply(self._phi, padded(self._totals), out=self._sums.view(np.float32))
        return Estimate(counts, theta=theta)
