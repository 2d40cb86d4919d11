"""The short chains that vote. They search for good topics, and sample no posterior.

A voter is a generator that yields after every sweep, so that it can be paused, and returns its
ballot. A ballot is all arrays, so that a checkpoint can hold it.
"""

from collections.abc import Generator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.engine import EngineSettings
from topiccli.engines.gibbs.chain import LocalChain
from topiccli.engines.gibbs.pseudocounts import pseudocounts_of
from topiccli.engines.gibbs.schedule import CorpusSize, Schedule
from topiccli.engines.gibbs.shards import ChainShard, StartingTopics, even_bounds
from topiccli.engines.gibbs.sweeps import DenseSweep, Priors, stale_sweep_for
from topiccli.engines.signatures import NonzeroCells, Signatures
from topiccli.engines.start.sample import DocumentSample
from topiccli.kernels import portable
from topiccli.kernels.layout import aligned_zeros, frozen, padded, width_of
from topiccli.kernels.mixture import Mixture, sweep_documents
from topiccli.kernels.randomness import key_of, random_bits

MOST_TURNS, _TABLE_CELLS_A_DRAW = 4, 16
MIXTURE_SWEEPS = 15
MIXTURE_COOLING_SWEEPS = 12
MIXTURE_BETA = (0.5, 0.28)
"""The mean β, as cooling starts and as it ends."""
MIXTURE_WORDS = (5, 100)
"""The most words of a document that a draw sees, as cooling starts and as it ends."""


class LdaBallot(NamedTuple):
    """The topics that an LDA voter found: their `Signatures`, and their `NonzeroCells`."""

    top_words: np.ndarray
    top_weights: np.ndarray
    words: np.ndarray
    topics: np.ndarray
    counts: np.ndarray
    document_topics: np.ndarray
    """The largest topic of each document of the sample."""

    @classmethod
    def of(
        cls, word_topic_counts: np.ndarray, topic_count: int, document_topics: np.ndarray
    ) -> "LdaBallot":
        cells = NonzeroCells.of(word_topic_counts)
        top = Signatures.of(cells, topic_count)
        return cls(
            top_words=top.words,
            top_weights=top.weights,
            document_topics=document_topics,
            **cells._asdict(),
        )


class MixtureBallot(NamedTuple):
    """The topics that a mixture voter found: their `Signatures`, and who belongs to each."""

    top_words: np.ndarray
    top_weights: np.ndarray
    document_topics: np.ndarray
    """The one topic of each document of the sample."""


def lda_voter(
    settings: EngineSettings, run: int, sample: DocumentSample
) -> Generator[None, None, LdaBallot]:
    """Run a chain of LDA that does nothing but cool.

    It moves a word's tokens in a document as one. That saves draws, and a word that a document
    repeats cannot hold itself in a topic.
    """
    counts, topics = sample.counts, settings.topics
    schedule = Schedule.of_voter(settings)
    pseudocounts = pseudocounts_of(settings)
    kind = stale_sweep_for(topics)
    bounds = even_bounds(counts, _turns(counts, topics) if kind is DenseSweep else 1)
    shards = [ChainShard.tied(counts.rows(start, stop), start) for start, stop in pairwise(bounds)]
    chain = LocalChain(shards, counts.vocabulary_size, topics, kind)
    key = key_of(settings.seed, f"voter {run}")
    chain.start(StartingTopics(topics, key, None, counts.vocabulary_size))
    size = CorpusSize(int(counts.counts.sum()), counts.documents)
    for sweep in range(1, schedule.sweeps + 1):
        heat = schedule.heat(sweep, size, settings)
        priors = Priors.of(settings.alpha * heat.alpha, settings.beta * heat.beta, *pseudocounts)
        for shard in chain.shards:
            chain.draw([shard], priors, key_of(settings.seed, f"voter {run}", sweep))
        yield
    largest = np.concatenate([table.argmax(axis=1) for table in chain.document_counts()])
    return LdaBallot.of(chain.word_counts.table, topics, largest.astype(np.uint16))


def _turns(counts: Counts, topics: int) -> int:
    """Return how often in a sweep φ is renewed: as often as that costs little beside the draws."""
    table_cells = counts.vocabulary_size * width_of(topics)
    return min(1 + _TABLE_CELLS_A_DRAW * len(counts.words) // table_cells, MOST_TURNS)


def mixture_voter(
    settings: EngineSettings, run: int, sample: DocumentSample
) -> Generator[None, None, MixtureBallot]:
    """Run a chain that gives each document one topic."""
    counts = sample.counts
    width = width_of(settings.topics)
    key = key_of(settings.seed, f"mixture {run}")
    bits = random_bits(key, np.arange(counts.documents))
    document_topics = (bits % np.uint64(settings.topics)).astype(np.uint16)
    table = aligned_zeros((counts.vocabulary_size, width))
    cells = counts.words * np.int64(width) + np.repeat(document_topics, np.diff(counts.offsets))
    np.add.at(table.reshape(-1), cells, np.float32(1))
    del cells
    mixture = Mixture(
        frozen(counts.offsets),
        frozen(counts.words),
        document_topics,
        table,
        table.sum(axis=0),
        padded(np.ones(settings.topics)),
    )

    # Commoner words get a little more smoothing.
    beta_shape = np.sqrt(np.sqrt(np.bincount(counts.words, minlength=len(table)) + 0.1))
    scratch = aligned_zeros((width,)), np.zeros(max(MIXTURE_WORDS), np.int64)
    first, last = portable.log([MIXTURE_BETA, MIXTURE_WORDS]).T
    for sweep in range(MIXTURE_SWEEPS):
        cooled = min(sweep / MIXTURE_COOLING_SWEEPS, 1)
        mean_beta, most_words = portable.exp(first + (last - first) * cooled)
        beta = (beta_shape * (mean_beta / beta_shape.mean())).astype(np.float32)
        key = key_of(settings.seed, f"mixture {run}", sweep + 1)
        sweep_documents(mixture, beta, mean_beta * len(beta), round(most_words), key, *scratch)
        yield
    top = Signatures.of(NonzeroCells.of(table), settings.topics)
    return MixtureBallot(top.words, top.weights, document_topics)
