"""Online variational LDA (Hoffman, Blei and Bach 2010). Memory does not grow with the corpus."""

import math

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.em.e_step import expect, shard_of, units_of
from topiccli.engines.em.topic_posterior import TopicPosterior
from topiccli.engines.engine import Engine, EngineSettings, Estimate, Start, Workers
from topiccli.engines.inference import even_start
from topiccli.engines.priors import improved_alpha
from topiccli.engines.state import State, StateToSave
from topiccli.kernels import portable
from topiccli.kernels.layout import aligned_empty, aligned_zeros, padded
from topiccli.kernels.randomness import key_of, shuffled

BATCHES, SMALLEST_BATCH, LARGEST_BATCH = 16, 64, 4096
"""By default a pass has 16 minibatches, within these sizes."""
STEPS, FEWEST_PASSES, MOST_PASSES = 80, 2, 40
"""By default a run has 80 steps, within these numbers of passes."""
_FAINTEST = 2.0**-10


def batch_size(documents: int, asked: int | None) -> int:
    default = int(np.clip(math.ceil(documents / BATCHES), SMALLEST_BATCH, LARGEST_BATCH))
    return min(asked or default, documents)


class Online(Engine):
    """A step is one minibatch, and an iteration one pass.

    The objective is a pass's running estimate of the bound. The counts are `_fade` x `_table`, so
    that a step touches only the words of its minibatch.
    """

    default_tolerance = 0.0

    def __init__(
        self,
        counts: Counts,
        settings: EngineSettings,
        start: Start,
        workers: Workers,
        state: State | None = None,
    ) -> None:
        self._corpus = counts
        self._settings = settings
        self._threads = workers.threads
        self._tokens = int(counts.word_totals().sum())
        self._posterior = TopicPosterior(settings, start, workers.threads, state)
        size = batch_size(counts.documents, settings.training.batch_size)
        self.steps_per_iteration = batches = math.ceil(counts.documents / size)
        if state is None:
            assert start.word_topic_counts is not None
            usual_passes = int(np.clip(math.ceil(STEPS / batches), FEWEST_PASSES, MOST_PASSES))
            self.steps = 0
            self.last_step = (settings.training.iterations or usual_passes) * batches
            self._table = start.word_topic_counts
            self._totals = self._posterior.totals(self._table)
            self._fade = 1.0
            self._bound = 0.0
        else:
            self._restore_steps(state)
            self._table = padded(state["table"])
            self._totals = np.array(state["totals"])
            self._fade = state["fade"].item()
            self._bound = state["bound"].item()

    def step(self) -> None:
        documents, batches = self._corpus.documents, self.steps_per_iteration
        passes, index = divmod(self.steps, batches)
        places = np.arange(index * documents // batches, (index + 1) * documents // batches)
        chosen = shuffled(key_of(self._settings.seed, "order", passes), documents, places)
        batch = self._corpus.gather(np.sort(chosen))
        if len(batch.words):
            self._learn_from(batch)
        self.steps += 1

        self.objective = None
        ends_pass = index == batches - 1
        if ends_pass or self._fade < _FAINTEST:
            self._apply_fade()
        if ends_pass:
            bound = self._bound + self._posterior.bound(self._table, self._totals)
            self.objective = bound / self._tokens
            self._bound = 0.0
            if self._settings.learn_priors:
                self._posterior.learn_beta_scale(self._table, self._totals)

    def _apply_fade(self) -> None:
        self._table *= np.float32(self._fade)
        np.maximum(self._table, 1e-20, out=self._table)  # Subnormal numbers are slow.
        self._table[:, self._settings.topics :] = 0
        self._fade = 1.0

    def _learn_from(self, batch: Counts) -> None:
        settings, posterior = self._settings, self._posterior
        # The E step, over a vocabulary of the batch's own words.
        word_totals = batch.word_totals()
        words = np.flatnonzero(word_totals)
        columns = (np.cumsum(word_totals > 0) - 1).astype(np.uint32)
        shard = shard_of(Counts(batch.offsets, columns[batch.words], batch.counts, len(words)))
        word_totals = word_totals[words]
        weights = aligned_empty((len(words), self._table.shape[1]))
        np.multiply(self._table[words], np.float32(self._fade), out=weights)
        shifts = posterior.weigh(weights, words, self._totals)
        units = units_of(word_totals)
        sums = aligned_zeros(weights.shape, np.int32)
        topic_counts = even_start(shard.lengths, settings.topics)
        result = expect(shard, posterior.task(), weights, units, topic_counts, sums, self._threads)
        self._bound += float(result.objective + (shifts * word_totals).sum())

        # The M step, of the size (τ + t)^-κ.
        tau, kappa = settings.training.tau, settings.training.kappa
        rate = float(portable.exp(-kappa * portable.log(tau + self.steps + 1)))
        self._fade *= 1 - rate
        # Scaled by tokens, not documents, so that the counts always sum to the corpus's size.
        gain = rate * self._tokens / int(word_totals.sum()) / self._fade
        np.multiply(sums, (gain / units[:, None]).astype(np.float32), out=weights, dtype=np.float32)
        self._table[words] += weights
        self._totals = (1 - rate) * self._totals + self._fade * posterior.totals(weights)
        if settings.learn_priors:
            target = improved_alpha(posterior.alpha, result.alpha_slopes)
            posterior.alpha = (1 - rate) * posterior.alpha + rate * target

    def state(self) -> StateToSave:
        return {
            **self._steps_state(),
            **self._posterior.state(),
            "table": self._table,
            "totals": self._totals,
            "fade": np.array([self._fade]),
            "bound": np.array([self._bound]),
        }

    def estimate(self) -> Estimate:
        posterior = self._posterior
        return Estimate(self._table, alpha=posterior.alpha, beta_scale=posterior.beta_scale)
