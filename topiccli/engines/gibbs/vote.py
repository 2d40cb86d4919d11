"""From ballots to one table of counts n[w,k], and to how often each topic was found."""

from collections.abc import Sequence

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.gibbs.voters import Ballot, Signatures
from topiccli.kernels.clustering import add_products, join_nearest
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices

FOUND_FROM = 0.4
"""A chain found a topic if one of its own has this cosine with it, by their `Signatures`."""
REFINING_STEPS = 8


def vote_on_topics(ballots: Sequence[Ballot], words: int, seeded: int) -> np.ndarray:
    """Pool the voters' topics that are alike. The first `seeded` are alike by their number."""
    signatures, size = signatures_of(ballots), len(ballots[0].weights)
    groups = np.tile(np.arange(size), len(ballots))
    is_free = (groups >= seeded) & signatures.weights.any(axis=1)
    free = Signatures(*(array[is_free] for array in signatures))
    groups[is_free] = seeded + ward(_cosines(free), size - seeded)
    table = np.zeros((words, size), np.int64)
    for ballot, own in zip(ballots, groups.reshape(-1, size), strict=True):
        cells = ballot.words * np.int64(size) + own[ballot.topics]
        np.add.at(table.reshape(-1), cells, ballot.counts.astype(np.int64))
    return table


def vote_on_documents(ballots: Sequence[Ballot], counts: Counts) -> np.ndarray:
    """Pool the clusters that share documents (Strehl and Ghosh 2002), and count their words."""
    size = len(ballots[0].weights)
    votes = np.stack([each.topics + np.int32(run * size) for run, each in enumerate(ballots)], 1)
    members = np.bincount(votes.ravel())
    votes, members = offsets_of(members > 0)[votes].astype(np.int32), members[members > 0]
    weights = (1 / np.sqrt(members)).astype(np.float32)[votes.ravel()]
    offsets = np.arange(len(votes) + 1) * len(ballots)
    groups = ward(_products(offsets, votes.ravel(), weights, len(members)), size)

    # Each document joins the group of most of its votes, and then that of the nearest mean.
    means = np.equal.outer(groups, np.arange(size)).astype(np.float32)
    topics = _nearest(votes, means, np.zeros(size, np.float32))
    for _ in range(REFINING_STEPS):
        sizes = np.bincount(topics, minlength=size)
        tallies = np.bincount((votes * np.int64(size) + topics[:, None]).ravel(), None, means.size)
        means = (tallies.reshape(means.shape) / np.maximum(sizes, 1)).astype(np.float32)
        topics, before = _nearest(votes, means, -np.square(means).sum(axis=0) / 2), topics
        if (topics == before).all():
            break
    cells = counts.words * np.int64(size) + np.repeat(topics, np.diff(counts.offsets))
    table = np.bincount(cells, counts.counts, counts.vocabulary_size * size)
    return table.astype(np.int64).reshape(-1, size)


def _nearest(votes: np.ndarray, means: np.ndarray, bias: np.ndarray) -> np.ndarray:
    topics = np.empty(len(votes), np.int64)
    for rows in row_slices(len(votes), len(bias), cells=2**16):
        topics[rows] = sum((means.take(run, 0) for run in votes[rows].T), bias).argmax(axis=1)
    return topics


def signatures_of(ballots: Sequence[Ballot]) -> Signatures:
    """Of every voter's topics in turn."""
    return Signatures(*map(np.concatenate, zip(*(ballot[:2] for ballot in ballots), strict=True)))


def stability(topics: Signatures, voted: Signatures) -> np.ndarray:
    """For each topic, the share of the voters that found it."""
    size, found = len(topics.words), []
    for start in range(0, len(voted.words), size):
        pairs = zip(topics, voted, strict=True)
        both = Signatures(*(np.vstack([own, all_[start : start + size]]) for own, all_ in pairs))
        found.append(_cosines(both)[:size, size:].max(axis=1) >= FOUND_FROM)
    return np.mean(found, axis=0)


def ward(products: np.ndarray, groups: int) -> np.ndarray:
    """Each unit vector's group, by Ward's method. It uses up their inner `products`."""
    size = len(products)
    products *= -2
    products += 2
    chain, into = np.zeros((2, size), np.int64)
    join_nearest(products, np.ones(size, np.float32), chain, into)
    costs = np.append(np.inf, products.diagonal()[1:])
    roots = np.sort(np.argsort(-costs, kind="stable")[:groups])[:size]
    into[roots] = roots
    while (into != into[into]).any():
        into = into[into]
    return np.searchsorted(roots, into)


def _cosines(signatures: Signatures) -> np.ndarray:
    topics, places = np.nonzero(signatures.weights)
    words, weights = signatures.words[topics, places], signatures.weights[topics, places]
    order, offsets = np.argsort(words, kind="stable"), offsets_of(np.bincount(words))
    return _products(offsets, topics[order].astype(np.int32), weights[order], len(signatures.words))


def _products(
    offsets: np.ndarray, vectors: np.ndarray, values: np.ndarray, size: int
) -> np.ndarray:
    products = np.zeros((size, size), np.float32)
    add_products(offsets, vectors, values, products)
    return products
