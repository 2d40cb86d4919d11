"""Online variational LDA (Hoffman, Blei and Bach 2010). Memory does not grow with the corpus."""

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.em.e_step import expect, shard_of, units_of
from topiccli.engines.em.initialization import start_of
from topiccli.engines.em.topic_posterior import TopicPosterior
from topiccli.engines.engine import Engine, EngineSettings, Estimate, Saved, State
from topiccli.engines.inference import even_start
from topiccli.engines.priors import improved_alpha
from topiccli.kernels import portable
from topiccli.kernels.layout import aligned_empty, aligned_zeros, padded
from topiccli.kernels.randomness import key_of, shuffled

BATCHES, SMALLEST_BATCH, LARGEST_BATCH = 16, 64, 4096
"""By default a pass has 16 minibatches, within these sizes."""
STEPS, FEWEST_PASSES, MOST_PASSES = 80, 2, 40
"""By default a run has 80 steps, within these numbers of passes."""
_FAINTEST = 2.0**-10


def batch_size(documents: int, asked: int | None) -> int:
    default = int(np.clip(-(-documents // BATCHES), SMALLEST_BATCH, LARGEST_BATCH))
    return min(asked or default, documents)


class Online(Engine):
    """A step is one minibatch, and an iteration one pass.

    The counts are `fade` x `table`, so that a step touches only the words of its minibatch.
    """

    default_tolerance = 0.0

    def __init__(
        self, counts: Counts, settings: EngineSettings, state: State | None = None, threads: int = 1
    ) -> None:
        self._corpus, self._settings, self._threads = counts, settings, threads
        self._tokens = int(counts.word_totals().sum())
        batches = -(-counts.documents // batch_size(counts.documents, settings.batch_size))
        self.steps_per_iteration = batches
        if state is None:
            passes = settings.iterations or int(
                np.clip(-(-STEPS // batches), FEWEST_PASSES, MOST_PASSES)
            )
            self.steps, self.last_step = 0, passes * batches
            self._table, alpha, scale = start_of(counts, self._tokens, settings, threads)
            self._fade, self._bound = 1.0, 0.0
        else:
            self.steps, self.last_step = state["plan"].tolist()
            self._table, alpha = padded(state["table"]), np.array(state["alpha"])
            scale, self._fade, self._bound = state["numbers"].tolist()
        self._posterior = TopicPosterior(settings, alpha, scale, threads)
        self._totals = (
            self._posterior.totals(self._table) if state is None else np.array(state["totals"])
        )

    def step(self) -> None:
        """The objective is a pass's running estimate of the bound."""
        documents, batches = self._corpus.documents, self.steps_per_iteration
        done, index = divmod(self.steps, batches)
        places = np.arange(index * documents // batches, (index + 1) * documents // batches)
        chosen = shuffled(key_of(self._settings.seed, "order", done), documents, places)
        batch = self._corpus.gather(np.sort(chosen))
        if len(batch.words):
            self._learn_from(batch)
        self.steps += 1

        self.objective = None
        if self._fade < _FAINTEST or index == batches - 1:
            self._table *= np.float32(self._fade)
            np.maximum(self._table, 1e-20, out=self._table)  # Subnormal numbers are slow.
            self._table[:, self._settings.topics :], self._fade = 0, 1.0
        if index == batches - 1:
            bound = self._bound + self._posterior.bound(self._table, self._totals)
            self.objective, self._bound = bound / self._tokens, 0.0
            if self._settings.learn_priors:
                self._posterior.learn_scale(self._table, self._totals)

    def _learn_from(self, batch: Counts) -> None:
        settings, posterior = self._settings, self._posterior
        word_totals = batch.word_totals()
        words = np.flatnonzero(word_totals)
        columns = (np.cumsum(word_totals > 0) - 1).astype(np.uint32)
        shard = shard_of(Counts(batch.offsets, columns[batch.words], batch.counts, len(words)))
        word_totals = word_totals[words]

        weights = aligned_empty((len(words), self._table.shape[1]))
        np.multiply(self._table[words], np.float32(self._fade), out=weights)
        shifts = posterior.weigh(weights, words, self._totals)
        units, sums = units_of(word_totals), aligned_zeros(weights.shape, np.int32)
        fresh = even_start(shard.lengths, settings.topics)
        result = expect(shard, posterior.task(), weights, units, fresh, sums, self._threads)
        self._bound += float(result[0] + (shifts * word_totals).sum())

        rate = float(portable.exp(-settings.kappa * portable.log(settings.tau + self.steps + 1)))
        self._fade *= 1 - rate
        # Scaled by tokens, not documents, so that the counts always sum to the corpus's size.
        gain = rate * self._tokens / int(word_totals.sum()) / self._fade
        np.multiply(sums, (gain / units[:, None]).astype(np.float32), out=weights, dtype=np.float32)
        self._table[words] += weights
        self._totals = (1 - rate) * self._totals + self._fade * posterior.totals(weights)
        if settings.learn_priors:
            target = improved_alpha(posterior.alpha, result[1:])
            posterior.alpha = (1 - rate) * posterior.alpha + rate * target

    def state(self) -> Saved:
        return {
            "plan": np.array([self.steps, self.last_step]),
            "table": self._table,
            "totals": self._totals,
            "alpha": self._posterior.alpha,
            "numbers": np.array([self._posterior.scale, self._fade, self._bound]),
        }

    def estimate(self) -> Estimate:
        return Estimate(self._table, 1, self._posterior.alpha, self._posterior.scale, None)
