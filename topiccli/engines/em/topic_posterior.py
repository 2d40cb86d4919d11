"""The variational posterior of the topics, Dir(λ[k]) with λ = n + prior, and its terms."""

import numpy as np

from topiccli.engines.em.e_step import NEGLIGIBLE, Task
from topiccli.engines.engine import EngineSettings, Start, column_sums
from topiccli.engines.priors import WordTopicCounts, improved_scale, nonzero_word_counts
from topiccli.engines.state import State
from topiccli.kernels.expectation import weigh_words
from topiccli.kernels.layout import padded
from topiccli.kernels.portable import digamma
from topiccli.runtime.threads import row_slices, thread_map

GAMMA_STEPS, GAMMA_TOLERANCE = 100, 2e-3


class TopicPosterior:
    """Holds the priors as learned so far. The counts n[w,k] and their totals are the caller's."""

    def __init__(
        self, settings: EngineSettings, start: Start, threads: int, state: State | None
    ) -> None:
        self._settings = settings
        self._threads = threads
        self._prior_totals = settings.prior_totals()
        self.alpha = start.alpha if state is None else np.array(state["alpha"])
        self.beta_scale = start.beta_scale if state is None else state["beta_scale"].item()

    def state(self) -> dict[str, np.ndarray]:
        return {"alpha": self.alpha, "beta_scale": np.array([self.beta_scale])}

    def task(self) -> Task:
        return Task(
            topics=len(self.alpha),
            alpha=self.alpha,
            variational=True,
            steps=GAMMA_STEPS,
            tolerance=GAMMA_TOLERANCE,
        )

    def totals(self, counts: np.ndarray) -> np.ndarray:
        """Return n[k]."""

        def add_up(rows: slice) -> np.ndarray:
            return column_sums(counts[rows], len(self.alpha))

        return np.sum(thread_map(add_up, row_slices(*counts.shape), self._threads), axis=0)

    def weigh(self, table: np.ndarray, words: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Turn these words' counts into exp(E log φ - shift), in place, and return the shifts."""
        settings = self._settings
        topics = self._topics(totals).factorials(self.beta_scale)
        offsets = padded(digamma(topics.prior + totals))
        offsets[len(totals) :] = 1e30
        is_topic = padded(np.ones(len(totals)))
        shifts = np.empty(len(table), np.float32)

        def weigh_rows(rows: slice) -> None:
            table[rows] += (settings.beta[words[rows], None] * self.beta_scale).astype(np.float32)
            if settings.prior_counts is not None:
                table[rows] += settings.prior_counts[words[rows]]
            weigh_words(table[rows], offsets, is_topic, shifts[rows])

        thread_map(weigh_rows, row_slices(*table.shape, cells=2**16), self._threads)
        return shifts.astype(np.float64)

    def bound(self, counts: np.ndarray, totals: np.ndarray) -> float:
        """Return the topics' terms of the bound: minus the divergence of Dir(λ) from the prior."""

        def terms(cells: WordTopicCounts) -> float:
            term = cells.factorials(self.beta_scale)
            return term.evidence() - float((term.counts * digamma(term.prior + term.counts)).sum())

        pieces = row_slices(*counts.shape)
        by_word = thread_map(lambda rows: terms(self._cells(counts, rows)), pieces, self._threads)
        return float(np.sum(by_word)) - terms(self._topics(totals))

    def learn_beta_scale(self, counts: np.ndarray, totals: np.ndarray) -> None:
        scale = self.beta_scale

        def slope_of(rows: slice) -> float:
            return self._cells(counts, rows).slope(scale)

        cell_slope = float(np.sum(thread_map(slope_of, row_slices(*counts.shape), self._threads)))
        topic_slope = self._topics(totals).slope(scale)
        self.beta_scale = improved_scale(scale, cell_slope, topic_slope, self._settings.beta)

    def _cells(self, counts: np.ndarray, rows: slice) -> WordTopicCounts:
        prior_counts = self._settings.prior_counts
        extra = None if prior_counts is None else prior_counts[rows]
        return nonzero_word_counts(counts[rows], self._settings.beta[rows], extra, NEGLIGIBLE)

    def _topics(self, totals: np.ndarray) -> WordTopicCounts:
        return WordTopicCounts(self._settings.beta.sum(), self._prior_totals, totals)
