"""Coding a sample from a few examples, by learning again from its own guesses (Nigam et al. 2000).

With vectors, the codes also spread over the graph of nearest neighbours (Zhou et al. 2004).
"""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.vectors.compact import unit_rows
from topiccli.engines.coding.words import GUESS_WEIGHT, Features, Weighted, WordCoder, softmax
from topiccli.engines.embedding.graph import Graph, WordVotes, graph_of, nearest_neighbours
from topiccli.kernels import portable

ROUNDS = 8
GUESSES = 3
"""A document counts for so many of its likeliest topics."""
WORD_WEIGHT, CENTRE_WEIGHT = 0.6, 5
"""Beside vectors, the factor of the words' score, and that of the cosine to a topic's centre."""
SPREAD, SPREADING_STEPS = 0.9, 20
STAND_INS = 10
"""The documents that stand in for a topic's examples where those have no vector."""
_GRID = 2.0**20
"""Numbers on it have exact products and sums, so that SciPy gives the same bits on every CPU."""


class Meanings(NamedTuple):
    """What the vectors of a sample say, whatever its codes are."""

    points: np.ndarray  # centred and of unit length, or zeros
    rows: np.ndarray  # those that have a vector
    graph: Graph  # of those rows

    @classmethod
    def of(cls, vectors: np.ndarray, threads: int) -> "Meanings":
        rows = np.flatnonzero(vectors.any(axis=1))
        own = unit_rows(vectors[rows]).astype(np.float64)
        points = np.zeros(vectors.shape)
        points[rows] = _unit(own - own.mean(axis=0))
        nearest = nearest_neighbours(vectors[rows], WordVotes.none(len(rows)), threads)
        return cls(points, rows, graph_of(nearest))

    def cosines(self, weights: np.ndarray) -> np.ndarray:
        """Return each document's cosine to each weighted centre, less its own part in that."""
        sums = portable.products(weights.T, self.points.T)
        lengths = np.sqrt(np.square(sums).sum(axis=1)) + 1e-9
        own = weights * self.points.any(axis=1, keepdims=True)
        return (portable.products(self.points, sums) - own) / lengths


class Sample(NamedTuple):
    features: Features
    text: Weighted
    meanings: Meanings | None


class Coded(NamedTuple):
    chances: np.ndarray  # documents x topics; an example's are what the other documents say of it
    table: np.ndarray  # for a `WordCoder`


def self_trained(sample: Sample, examples: np.ndarray, bias: np.ndarray) -> Coded:
    """Return every document's chances of each topic. `examples` has each one's topic, or -1."""
    known = example_weights(examples, len(bias))
    spread = None
    if sample.meanings:
        spread = _spread(sample.meanings, _with_stand_ins(sample, examples, known, bias))
    weights = known
    for _ in range(ROUNDS):
        scores, table = _word_scores(sample, weights)
        if sample.meanings and spread is not None:
            scores = (
                WORD_WEIGHT * scores + CENTRE_WEIGHT * sample.meanings.cosines(weights) + spread
            )
        chances = softmax(scores + bias)
        weights = np.where(examples[:, None] >= 0, known, GUESS_WEIGHT * chances)
    return Coded(chances, table)


def example_weights(examples: np.ndarray, topics: int) -> np.ndarray:
    """Return documents x topics, with 1 at each example's topic."""
    return (examples[:, None] == np.arange(topics)).astype(np.float64)


def feature_sums(sample: Sample, topics: np.ndarray, shares: np.ndarray, size: int) -> np.ndarray:
    """Return features x `size` topics, where each document gives a share of itself to one topic."""
    text, features = sample.text, len(sample.features.background)
    cells = text.features * size + topics[text.documents]
    sums = np.bincount(cells, shares[text.documents] * text.values, features * size)
    return sums.reshape(features, size).astype(np.float64)


def likeness(sample: Sample, groups: np.ndarray, size: int) -> np.ndarray:
    """Return each document's cosine to the centre of each group, by words plus by vectors.

    `groups` has -1 for a document in none. A member's own part in a centre is left out.
    """
    weights = example_weights(groups, size)
    sums = feature_sums(sample, np.maximum(groups, 0), groups >= 0, size)
    has_words = np.bincount(sample.text.documents, minlength=len(groups)) > 0
    products = sample.text.sums(sums) - weights * has_words[:, None]
    cosines = products / (np.sqrt(np.square(sums).sum(axis=0)) + 1e-9)
    return cosines + sample.meanings.cosines(weights) if sample.meanings else cosines


def _word_scores(sample: Sample, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's scores by the words of all the others, and the table of their sums."""
    rows, size = np.arange(len(weights)), weights.shape[1]
    rest = weights.copy()
    guesses = []
    for _ in range(min(GUESSES, size)):
        topics = rest.argmax(axis=1)
        guesses.append((topics, rest[rows, topics]))
        rest[rows, topics] = 0
    table = np.sum([feature_sums(sample, *guess, size) for guess in guesses], axis=0)
    coder = WordCoder(sample.features, table, np.zeros(size))
    scores = coder.scores(sample.text)
    for topics, shares in guesses:
        scores[rows, topics] -= coder.own_gain(sample.text, topics, shares)
    return scores, table


def _with_stand_ins(
    sample: Sample, examples: np.ndarray, known: np.ndarray, bias: np.ndarray
) -> np.ndarray:
    """Return the examples' weights, where a topic that has none with a vector gets stand-ins."""
    assert sample.meanings
    rows = sample.meanings.rows
    lacking = np.flatnonzero(~known[rows].any(axis=0))
    if not len(lacking):
        return known
    chances = self_trained(sample._replace(meanings=None), examples, bias).chances
    scores = likeness(sample._replace(meanings=None), examples, len(bias))
    weights = known.copy()
    for topic in lacking:
        own = rows[(chances[rows].argmax(axis=1) == topic) & (scores[rows, topic] > 0)]
        weights[own[np.argsort(-scores[own, topic], kind="stable")[:STAND_INS]], topic] = 1
    return weights


def _spread(meanings: Meanings, known: np.ndarray) -> np.ndarray:
    """Return the log of each topic's share in what reaches a document from other examples."""
    from scipy.sparse import csr_array

    graph, size = meanings.graph, len(meanings.rows)
    heads = np.repeat(np.arange(size), np.diff(graph.offsets))
    degrees = np.bincount(heads, graph.weights, size)
    edges = SPREAD * graph.weights / np.sqrt(degrees[heads] * degrees[graph.neighbours])
    matrix = csr_array((_on_grid(edges), graph.neighbours, graph.offsets), shape=(size, size))
    sources = known[meanings.rows]
    reached = np.zeros(sources.shape)
    for _ in range(SPREADING_STEPS):
        reached = _on_grid(matrix @ (reached + sources))
    reached = reached / np.maximum(reached.sum(axis=0), 1) + 1e-8
    result = np.zeros(known.shape)
    result[meanings.rows] = portable.log(reached / reached.sum(axis=1, keepdims=True))
    return result


def _on_grid(values: np.ndarray) -> np.ndarray:
    return np.rint(values * _GRID) / _GRID


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.sqrt(np.square(rows).sum(axis=1, keepdims=True)) + 1e-9)
