"""The short chains that vote. They search for good topics, and sample no posterior.

Each is a generator that yields after every sweep and returns its ballot.
"""

from collections.abc import Generator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts, joined
from topiccli.engines.engine import EngineSettings
from topiccli.engines.gibbs.chain import DenseChain, first_topics
from topiccli.engines.gibbs.partition import Partition, partition_cells
from topiccli.engines.gibbs.sampler import pseudocounts_of
from topiccli.engines.gibbs.schedule import OF_A_VOTER, Schedule
from topiccli.kernels import portable
from topiccli.kernels.blocks import priors_of
from topiccli.kernels.layout import aligned_zeros, frozen, padded, width_of
from topiccli.kernels.mixture import Mixture, sweep_documents
from topiccli.kernels.randomness import key_of, random_bits

SAMPLE_CELLS, SAMPLE_TABLE, SAMPLE_DOCUMENTS_A_TOPIC = 2**22, 2**24, 30
"""Voters see at most about so many counts, and documents x topics, but never too few documents."""
MIXTURE_SWEEPS, MIXTURE_COOLING = 15, 12
MIXTURE_BETA, MIXTURE_WORDS = (0.5, 0.28), (5, 100)
"""The mean β, and the most words of a document that a draw sees, as cooling starts and ends."""
SIGNATURE_WORDS = 100


class Sample:
    """What the voters see: documents with words, and no count above 255."""

    def __init__(self, counts: Counts) -> None:
        self.counts = counts

    @classmethod
    def of(cls, counts: Counts, settings: EngineSettings) -> "Sample":
        most = max(SAMPLE_TABLE // settings.topics, SAMPLE_DOCUMENTS_A_TOPIC * settings.topics)
        used = np.count_nonzero(np.diff(counts.offsets))
        share, parts = min(SAMPLE_CELLS / len(counts.words), most / used), []
        for start, batch in counts.batches():
            bits = random_bits(key_of(settings.seed, "voters"), start + np.arange(batch.documents))
            is_chosen = (bits * 2.0**-64 <= share) & (np.diff(batch.offsets) > 0)
            parts.append(batch.take(np.flatnonzero(is_chosen)).capped(255))
        return cls(joined(parts))

    @cached_property
    def cells(self) -> Partition:
        return partition_cells(self.counts)


class Signatures(NamedTuple):
    """Each topic's commonest words, as a unit vector of √n[w,k]. Spare places have weight 0."""

    words: np.ndarray  # uint32, topics x SIGNATURE_WORDS
    weights: np.ndarray  # float32

    @classmethod
    def of(
        cls, words: np.ndarray, topics: np.ndarray, counts: np.ndarray, size: int
    ) -> "Signatures":
        """From the non-zero cells of a table of whole counts with `size` topics."""
        order = np.argsort((topics.astype(np.int64) << 47) - counts.astype(np.int64), kind="stable")
        topics = topics[order]
        ranks = np.arange(len(order)) - np.searchsorted(topics, np.arange(size))[topics]
        is_top, shape = ranks < SIGNATURE_WORDS, (size, SIGNATURE_WORDS)
        top, tallies = np.zeros(shape, np.uint32), np.zeros(shape)
        places, order = (topics[is_top], ranks[is_top]), order[is_top]
        top[places], tallies[places] = words[order], counts[order]
        tallies /= np.maximum(tallies.sum(axis=1, keepdims=True), 1)
        return cls(top, np.sqrt(tallies).astype(np.float32))


class Ballot(NamedTuple):
    """What a voter found. It is all arrays, so that a checkpoint can hold it."""

    top_words: np.ndarray  # these two are its `Signatures`
    weights: np.ndarray
    words: np.ndarray  # of an LDA voter, these three are its non-zero n[w,k]
    topics: np.ndarray  # of a mixture voter, this alone is filled: each document's topic
    counts: np.ndarray


Voter = Generator[None, None, Ballot]


def nonzero_cells(table: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cells = np.flatnonzero(table.reshape(-1) != 0)
    words, topics = np.divmod(cells, table.shape[1])
    return words.astype(np.uint32), topics.astype(np.uint16), table.reshape(-1)[cells]


def lda_voter(settings: EngineSettings, sweeps: int, run: int, sample: Sample) -> Voter:
    """A chain of LDA that does nothing but cool.

    It moves a word's tokens in a document as one. That saves draws, and a word that a document
    repeats cannot hold itself in a topic.
    """
    size, blocks = settings.topics, sample.cells
    schedule = Schedule(sweeps, sweeps, sweeps, OF_A_VOTER if settings.is_fresh else None)
    assigned = first_topics(blocks.words, size, key_of(settings.seed, f"voter {run}"))
    chain = DenseChain(blocks, size, assigned)
    tables = [settings.prior_counts, settings.parent_counts]
    seeds, totals = pseudocounts_of(size, *[settings.seed_context] if settings.is_fresh else tables)
    for sweep in range(1, sweeps + 1):
        alpha, beta = schedule.heat(sweep, blocks.lengths, settings)
        priors = priors_of(settings.alpha * alpha, settings.beta * beta, totals)
        chain.sweep(priors, seeds, key_of(settings.seed, f"voter {run}", sweep), 1)
        yield
    cells = nonzero_cells(chain.word_topic_counts)
    return Ballot(*Signatures.of(*cells, size), *cells)


def mixture_voter(settings: EngineSettings, run: int, sample: Sample) -> Voter:
    """A chain that gives each document one topic. Commoner words get a little more smoothing."""
    size, width, counts = settings.topics, width_of(settings.topics), sample.counts
    topics = first_topics(counts.offsets[1:], size, key_of(settings.seed, f"mixture {run}"))
    table = aligned_zeros((counts.vocabulary_size, width))
    cells = counts.words * np.int64(width) + np.repeat(topics, np.diff(counts.offsets))
    np.add.at(table.reshape(-1), cells, np.float32(1))
    del cells
    rows, totals = (frozen(counts.offsets), frozen(counts.words)), table.sum(axis=0)
    mixture = Mixture(*rows, topics, table, totals, padded(np.ones(size)))
    shape = np.sqrt(np.sqrt(np.bincount(counts.words, minlength=len(table)) + 0.1))
    scratch = aligned_zeros((width,)), np.zeros(max(MIXTURE_WORDS), np.int64)
    first, last = portable.log([MIXTURE_BETA, MIXTURE_WORDS]).T
    for sweep in range(MIXTURE_SWEEPS):
        mean, most = portable.exp(first + (last - first) * min(sweep / MIXTURE_COOLING, 1))
        beta = (shape * (mean / shape.mean())).astype(np.float32)
        key = key_of(settings.seed, f"mixture {run}", sweep + 1)
        sweep_documents(mixture, beta, mean * len(beta), round(most), key, *scratch)
        yield
    nothing = np.empty(0, np.uint32)
    return Ballot(*Signatures.of(*nonzero_cells(table), size), nothing, topics, nothing)
