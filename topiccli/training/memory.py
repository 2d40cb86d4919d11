"""Refusing a run that cannot fit, before it starts."""

from bisect import bisect_right
from typing import NamedTuple

from topiccli.corpus.corpus import Corpus
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.engines.gibbs.chain import MOST_KEPT_WORDS
from topiccli.engines.gibbs.sweeps import MOST_DENSE_TOPICS, MOST_KEPT_ORDER
from topiccli.engines.start.plan import LAYOUT_RUNS, runs_for
from topiccli.engines.start.sample import (
    MOST_DOCUMENT_TOPIC_CELLS,
    SHORT_CHAIN_TOKENS,
    VOTER_NONZEROS,
    layout_documents,
)
from topiccli.errors import InputError
from topiccli.kernels.layout import width_of
from topiccli.messages import option
from topiccli.runtime.machine import usable_memory
from topiccli.training.request import Request

MOST_TOPICS = 65_535
"""A token's topic is kept in 16 bits."""
MOST_WORD_TOKENS = 2**31 - 1
"""The tokens of one word, or of one document, are counted in 32 bits. Totals have 64."""
_PROGRAM_BYTES = 220 * 2**20
_BYTES_A_WORD = 300
"""A word's spelling, and its entries in the vocabulary's tables."""


class Job(NamedTuple):
    """All that the memory of a fit depends on."""

    algorithm: str
    topics: int
    documents: int
    words: int
    tokens: int
    nonzeros: int
    extra_tables: int = 0
    """Words x topics tables of an earlier model or of seed words."""
    on_cluster: bool = False
    has_prevalence: bool = False
    dimensions: int = 0  # of the documents' vectors
    runs: int | None = None

    @property
    def row_bytes(self) -> int:
        """The size of one word's or one document's row in a table of topics."""
        return 4 * width_of(self.topics)


def memory_needed(job: Job) -> int:
    """Return the bytes that the fit holds at its peak."""
    by_word = job.words * (job.row_bytes * (2 + job.extra_tables) + _BYTES_A_WORD)
    growth = ALGORITHMS[job.algorithm].memory_grows_with
    if growth == "tokens":
        start, steps = _vote_bytes(job), _chain_bytes(job)
    elif growth == "words" or job.on_cluster:
        start, steps = _short_chain_bytes(job), 0
    else:
        start, steps = _short_chain_bytes(job), 18 * job.nonzeros + 24 * job.documents
        if growth == "documents":
            steps += job.row_bytes * job.documents
    return _PROGRAM_BYTES + by_word + max(start, steps)


def _layout_bytes(job: Job) -> int:
    """Fitting the discriminant holds a few float64 copies of the sample and its covariance."""
    documents = min(job.documents, layout_documents(job.topics))
    cosines = 4 * (runs_for(job.topics, job.runs, LAYOUT_RUNS) * job.topics) ** 2
    return cosines + 40 * job.dimensions * (documents + job.dimensions)


def _vote_bytes(job: Job) -> int:
    if job.dimensions:
        return _layout_bytes(job)
    runs = runs_for(job.topics, job.runs)
    if runs == 1:
        return 0
    cosines = 4 * (runs * job.topics) ** 2
    ballots = 10 * runs * min(job.nonzeros, VOTER_NONZEROS)
    return cosines + ballots


def _chain_bytes(job: Job) -> int:
    """It has a table of φ, each token's topic, and the sums of n[d,k]."""
    if job.on_cluster and not (job.has_prevalence or job.dimensions):
        return 0
    # Prevalence needs most if no two documents share their metadata.
    tables = 13 if job.has_prevalence else 1
    if job.dimensions:
        tables += 3  # what the vectors add to α, the sum that the kernel takes, and n[d,k]
    by_token = 2 * job.tokens
    if job.tokens <= MOST_KEPT_WORDS:
        by_token += 4 * job.tokens
    if job.topics > MOST_DENSE_TOPICS:
        by_token += 2 * job.tokens  # the topics as they were, until the counts have followed
        by_token += 8 * min(job.tokens, MOST_KEPT_ORDER)
    return job.words * job.row_bytes + job.documents * (tables * job.row_bytes + 24) + by_token


def _short_chain_bytes(job: Job) -> int:
    documents = min(job.documents, MOST_DOCUMENT_TOPIC_CELLS // job.topics + 1)
    return 2 * job.row_bytes * documents + 30 * min(job.tokens, SHORT_CHAIN_TOKENS)


def check_fits(request: Request, corpus: Corpus, *, on_cluster: bool) -> None:
    """Raise InputError if the fit would pass this machine's memory, or a limit of the engines."""
    model, sizes = request.config.model, corpus.sizes
    vectors = corpus.documents.vectors
    job = Job(
        algorithm=model.algorithm,
        topics=model.topics,
        documents=sizes["documents"],
        words=sizes["words"],
        tokens=sizes["tokens"],
        nonzeros=sizes["nonzeros"],
        extra_tables=2 if request.parent or model.seed_words else 0,
        on_cluster=on_cluster,
        has_prevalence=bool(model.prevalence),
        dimensions=0 if vectors is None else vectors.shape[1],
        runs=request.config.training.runs if request.has_vote else 1,
    )
    check_size(job, usable_memory())
    if sizes["tokens"] > MOST_WORD_TOKENS:
        largest = max(corpus.vectorizer.term_frequencies.max(), corpus.counts.lengths().max())
        if largest > MOST_WORD_TOKENS:
            raise InputError(
                f"One word or document has {largest:,} tokens; the limit is {MOST_WORD_TOKENS:,}."
            )


def check_size(job: Job, memory: int) -> None:
    needed = memory_needed(job)
    if needed > memory:
        raise InputError(
            f"{job.topics:,} topics over {job.documents:,} documents and {job.words:,} words need"
            f" about {_size(needed)} of memory, and this process may use {_size(memory)}."
            f" {_what_fits(job, memory)}"
        )
    if job.topics > job.words:
        raise InputError(
            f"There are more topics ({job.topics:,}) than words ({job.words:,}). Lower"
            f" {option('topics')}, or keep more words with {option('min_docs')} and"
            f" {option('max_share')}."
        )
    if job.topics > MOST_TOPICS:
        raise InputError(
            f"A model can have at most {MOST_TOPICS:,} topics. Lower {option('topics')}."
        )


def _what_fits(job: Job, memory: int) -> str:
    """Return a sentence that names the changes of one option with which the job would fit."""
    counts = range(1, min(job.words, MOST_TOPICS) + 1)
    most = bisect_right(counts, memory, key=lambda k: memory_needed(job._replace(topics=k)))
    ways = [option("topics", most)] if most else []
    if memory_needed(job._replace(runs=1)) <= memory:
        ways.append(option("runs", 1))
    for name, algorithm in ALGORITHMS.items():
        streams = algorithm.memory_grows_with == "words"
        if streams and memory_needed(job._replace(algorithm=name)) <= memory:
            ways.append(option("algorithm", name))
    if not ways:
        return f"Keep fewer words with {option('max_words')}."
    return f"What would fit: {', or '.join(ways)}."


def _size(count: int) -> str:
    return f"{count / 2**30:,.1f} GB" if count >= 2**30 else f"{count / 2**20:,.0f} MB"
