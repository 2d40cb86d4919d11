"""The variational posterior of the topics, Dir(λ[k]) with λ = n + prior, and its terms."""

import numpy as np

from topiccli.engines.em.e_step import NEGLIGIBLE, Task
from topiccli.engines.engine import EngineSettings, column_sums
from topiccli.engines.priors import WordTopicCounts, improved_scale, nonzero_word_counts
from topiccli.kernels.expectation import weigh_words
from topiccli.kernels.layout import padded
from topiccli.kernels.portable import digamma
from topiccli.runtime.threads import row_slices, thread_map

GAMMA_STEPS, GAMMA_TOLERANCE = 100, 2e-3


class TopicPosterior:
    """Holds the priors as learned so far. The counts n[w,k] are the caller's."""

    def __init__(
        self, settings: EngineSettings, alpha: np.ndarray, scale: float, threads: int
    ) -> None:
        self._settings, self._threads = settings, threads
        self._prior_totals = settings.prior_totals()
        self.alpha, self.scale = alpha, scale

    def task(self) -> Task:
        return Task(len(self.alpha), self.alpha, True, GAMMA_STEPS, GAMMA_TOLERANCE)

    def totals(self, counts: np.ndarray) -> np.ndarray:
        def add_up(rows: slice) -> np.ndarray:
            return column_sums(counts[rows], len(self.alpha))

        return np.sum(thread_map(add_up, row_slices(*counts.shape), self._threads), axis=0)

    def weigh(self, table: np.ndarray, words: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Turn these words' counts into exp(E log φ - shift), in place, and give the shifts."""
        settings, topics = self._settings, self._topics(totals).factorials(self.scale)
        offsets, present = padded(digamma(topics.prior + totals)), padded(np.ones(len(totals)))
        offsets[len(totals) :] = 1e30
        shifts = np.empty(len(table), np.float32)

        def weigh_rows(rows: slice) -> None:
            table[rows] += (settings.beta[words[rows], None] * self.scale).astype(np.float32)
            if settings.prior_counts is not None:
                table[rows] += settings.prior_counts[words[rows]]
            weigh_words(table[rows], offsets, present, shifts[rows])

        thread_map(weigh_rows, row_slices(*table.shape, cells=2**16), self._threads)
        return shifts.astype(np.float64)

    def bound(self, counts: np.ndarray, totals: np.ndarray) -> float:
        """The topics' terms of the bound: minus the divergence of Dir(λ) from the prior."""

        def terms(cells: WordTopicCounts) -> float:
            term = cells.factorials(self.scale)
            return term.evidence() - float((term.counts * digamma(term.prior + term.counts)).sum())

        pieces = row_slices(*counts.shape)
        by_word = thread_map(lambda rows: terms(self._cells(counts, rows)), pieces, self._threads)
        return float(np.sum(by_word)) - terms(self._topics(totals))

    def learn_scale(self, counts: np.ndarray, totals: np.ndarray) -> None:
        scale, pieces = self.scale, row_slices(*counts.shape)
        slopes = thread_map(
            lambda rows: self._cells(counts, rows).slope(scale), pieces, self._threads
        )
        topic_slope = self._topics(totals).slope(scale)
        self.scale = improved_scale(scale, float(np.sum(slopes)), topic_slope, self._settings.beta)

    def _cells(self, counts: np.ndarray, rows: slice) -> WordTopicCounts:
        beta, extra = self._settings.beta, self._settings.prior_counts
        return nonzero_word_counts(
            counts[rows], beta[rows], None if extra is None else extra[rows], NEGLIGIBLE
        )

    def _topics(self, totals: np.ndarray) -> WordTopicCounts:
        return WordTopicCounts(self._settings.beta.sum(), self._prior_totals, totals)
