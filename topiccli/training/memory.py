"""Refusing a run that cannot fit, before it starts."""

from bisect import bisect_right
from typing import NamedTuple

from topiccli.corpus.corpus import Corpus
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.engines.gibbs.plan import runs_for
from topiccli.engines.start.sample import (
    MOST_DOCUMENT_TOPIC_CELLS,
    SHORT_CHAIN_TOKENS,
    VOTER_NONZEROS,
)
from topiccli.errors import InputError
from topiccli.kernels.layout import width_of
from topiccli.runtime.machine import usable_memory
from topiccli.training.request import Request

MOST_TOPICS = 65_535
"""A token's topic is kept in 16 bits."""
MOST_WORD_TOKENS = 2**31 - 1
"""The tokens of one word, or of one document, are counted in 32 bits. Totals have 64."""
_BASE = 220 * 2**20


class Job(NamedTuple):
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
    runs: int | None = None


def memory_needed(job: Job) -> int:
    """Bytes at the peak."""
    row, growth = 4 * width_of(job.topics), ALGORITHMS[job.algorithm].memory_grows_with
    by_word = row * job.words * (2 + job.extra_tables) + 300 * job.words
    if growth == "tokens":
        by_document = (2 + 11 * job.has_prevalence) * row + 24  # if no two share their metadata
        chain = by_document * job.documents + 10 * job.tokens + 8 * job.nonzeros
        runs = runs_for(job.topics, job.runs)
        vote = 4 * (runs * job.topics) ** 2 + 10 * runs * min(job.nonzeros, VOTER_NONZEROS)
        return _BASE + by_word + max(chain, vote * (runs > 1))
    sampled = min(job.documents, MOST_DOCUMENT_TOPIC_CELLS // job.topics + 1)
    start = 2 * row * sampled + 30 * min(job.tokens, SHORT_CHAIN_TOKENS)
    if growth == "words" or job.on_cluster:
        return _BASE + by_word + start
    kept = row * job.documents if growth == "documents" else 0
    return _BASE + by_word + max(start, kept + 18 * job.nonzeros + 24 * job.documents)


def check_fits(request: Request, corpus: Corpus, *, on_cluster: bool) -> None:
    model, sizes = request.config.model, corpus.sizes
    tables = 2 * bool(request.parent or model.seed_words)
    shape = (sizes[name] for name in ("documents", "words", "tokens", "nonzeros"))
    runs = request.config.training.runs if request.has_vote else 1
    job = Job._make(
        [model.algorithm, model.topics, *shape, tables, on_cluster, bool(model.prevalence), runs]
    )
    check_size(job, usable_memory())
    if sizes["tokens"] > MOST_WORD_TOKENS:
        largest = max(corpus.vectorizer.frequencies[:, 0].max(), corpus.counts.lengths().max())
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
            f"There are more topics ({job.topics:,}) than words ({job.words:,}). Lower -k, or keep"
            " more words with --min-docs and --max-share."
        )
    if job.topics > MOST_TOPICS:
        raise InputError(f"A model can have at most {MOST_TOPICS:,} topics. Lower -k.")


def _what_fits(job: Job, memory: int) -> str:
    counts = range(1, min(job.words, MOST_TOPICS) + 1)
    most = bisect_right(counts, memory, key=lambda k: memory_needed(job._replace(topics=k)))
    ways = [f"-k {most}"] if most else []
    ways += ["--runs 1"] * (memory_needed(job._replace(runs=1)) <= memory)
    for name, algorithm in ALGORITHMS.items():
        streams = algorithm.memory_grows_with == "words"
        if streams and memory_needed(job._replace(algorithm=name)) <= memory:
            ways.append(f"-a {name}")
    return f"What would fit: {', or '.join(ways)}." if ways else "Keep fewer words (--max-words)."


def _size(count: int) -> str:
    return f"{count / 2**30:,.1f} GB" if count >= 2**30 else f"{count / 2**20:,.0f} MB"
