"""From ballots to one table of counts n[w,k]."""

from collections.abc import Sequence

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.signatures import Signatures
from topiccli.engines.start.voters import LdaBallot, MixtureBallot
from topiccli.engines.ward import sparse_products, ward
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices

REFINING_STEPS = 8


def signatures_of(ballots: Sequence[LdaBallot | MixtureBallot]) -> Signatures:
    """Return those of every voter's topics in turn."""
    return Signatures.joined([Signatures(each.top_words, each.top_weights) for each in ballots])


def pool_topics(ballots: Sequence[LdaBallot], vocabulary_size: int, pinned: int) -> np.ndarray:
    """Return n[w,k], summed over the voters' topics that are alike.

    The first `pinned` topics mean the same to every voter, and so are pooled by their number.
    """
    topic_count = len(ballots[0].top_words)
    signatures = signatures_of(ballots)
    groups = np.tile(np.arange(topic_count), len(ballots))
    is_free = (groups >= pinned) & signatures.weights.any(axis=1)
    groups[is_free] = pinned + ward(cosines_of(signatures.take(is_free)), topic_count - pinned)
    table = np.zeros((vocabulary_size, topic_count), np.int64)
    for ballot, group_of in zip(ballots, groups.reshape(-1, topic_count), strict=True):
        cells = ballot.words * np.int64(topic_count) + group_of[ballot.topics]
        np.add.at(table.reshape(-1), cells, ballot.counts.astype(np.int64))
    return table


def pool_documents(clusterings: Sequence[np.ndarray], topic_count: int) -> np.ndarray:
    """Return one topic for each document, given the cluster that each voter put it in.

    Clusters that share documents are pooled (Strehl and Ghosh 2002).
    """
    # `votes` is documents x voters, and numbers the clusters that have members across all voters.
    numbered = [clusters + np.int32(run * topic_count) for run, clusters in enumerate(clusterings)]
    votes = np.stack(numbered, axis=1)
    del numbered
    members = np.bincount(votes.ravel())
    votes = offsets_of(members > 0)[votes].astype(np.int32)
    members = members[members > 0]
    weights = (1 / np.sqrt(members)).astype(np.float32)[votes.ravel()]
    offsets = np.arange(len(votes) + 1) * len(clusterings)
    groups = ward(sparse_products(offsets, votes.ravel(), weights, len(members)), topic_count)

    # Each document joins the group of most of its votes, and then that of the nearest mean.
    means = np.equal.outer(groups, np.arange(topic_count)).astype(np.float32)
    topics = _best_topics(votes, means, np.zeros(topic_count, np.float32))
    for _ in range(REFINING_STEPS):
        sizes = np.bincount(topics, minlength=topic_count)
        cells = (votes * np.int64(topic_count) + topics[:, None]).ravel()
        tallies = np.bincount(cells, minlength=means.size).reshape(means.shape)
        del cells
        means = (tallies / np.maximum(sizes, 1)).astype(np.float32)
        before = topics
        topics = _best_topics(votes, means, -np.square(means).sum(axis=0) / 2)
        if (topics == before).all():
            break
    return topics


def count_words(counts: Counts, document_topics: np.ndarray, topic_count: int) -> np.ndarray:
    """Return n[w,k] of documents that each lie wholly in one topic."""
    cells = counts.words * np.int64(topic_count)
    cells += np.repeat(document_topics, np.diff(counts.offsets))
    table = np.bincount(cells, counts.counts, counts.vocabulary_size * topic_count)
    return table.astype(np.int64).reshape(-1, topic_count)


def _best_topics(votes: np.ndarray, means: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Return for each document the topic with the largest `bias` + `means` of its clusters."""
    topics = np.empty(len(votes), np.int64)
    for rows in row_slices(len(votes), len(bias), cells=2**16):
        scores = sum((means.take(clusters, axis=0) for clusters in votes[rows].T), start=bias)
        topics[rows] = scores.argmax(axis=1)
    return topics


def cosines_of(signatures: Signatures, rows: int | None = None) -> np.ndarray:
    """Return the cosine of each, or of the first so many, with each."""
    topics, places = np.nonzero(signatures.weights)
    words = signatures.words[topics, places]
    weights = signatures.weights[topics, places]
    by_word = np.argsort(words, kind="stable")
    offsets = offsets_of(np.bincount(words))
    size = len(signatures.words)
    return sparse_products(offsets, topics[by_word].astype(np.int32), weights[by_word], size, rows)
