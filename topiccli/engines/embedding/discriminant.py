"""How likely each topic is for a vector, by linear discriminant analysis (Fisher 1936).

Each class is a Gaussian, and all share one covariance. So a direction in which the documents of
every topic vary, such as their style, counts for less than one that tells topics apart.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topiccli.corpus.vectors.compact import unit_rows
from topiccli.kernels import portable
from topiccli.runtime.threads import row_slices

LEAST_SHRINKAGE = 0.5
"""The covariance is at least this much a sphere (Friedman 1989), and more for few documents."""
CONFIDENCE = 0.9
"""Gaussians in hundreds of dimensions are far too sure. So the scores are scaled down until the
likeliest class of a training document has this probability on average."""
_SOLVING_STEPS = 30
_HALVINGS = 12
_TEMPERED_DOCUMENTS = 2**10
_LEAST_SCORE = -40.0
"""Against the best class's 0. It keeps products of probabilities clear of subnormal numbers."""


class Discriminant(NamedTuple):
    """A class belongs to one topic. A merged topic has several, and an empty one has none."""

    weights: np.ndarray  # float32, classes x (dimensions + 1); the last column is the intercept
    topics: np.ndarray  # int64: the topic of each class

    @classmethod
    def fit(cls, vectors: np.ndarray, topics: np.ndarray) -> "Discriminant":
        """Return one with a class for each of the `topics` that these compact vectors have."""
        present, classes = np.unique(topics, return_inverse=True)
        points = unit_rows(vectors)
        middle = points.mean(axis=0, dtype=np.float64)
        points = points - middle
        means = class_sums(points, classes, len(present)) / np.bincount(classes)[:, None]
        directions = _solved(_shrunk_covariance(points - means[classes]), means)
        intercepts = -(directions * (middle + means / 2)).sum(axis=1)
        weights = np.column_stack([directions, intercepts])

        every = 1 + len(vectors) // _TEMPERED_DOCUMENTS
        weights *= _tempering(cls(weights, present).scores(vectors[::every]))
        return cls(weights.astype(np.float32), present.astype(np.int64))

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """Return log p(class | vector) plus a constant of the row, documents x classes."""
        return portable.products(unit_rows(vectors), self.weights[:, :-1]) + self.weights[:, -1]

    def probabilities(self, vectors: np.ndarray, topic_count: int) -> np.ndarray:
        """Return p(topic | vector) as float32. A row depends on its vector alone; zeros give 0."""
        result = np.zeros((len(vectors), topic_count), np.float32)
        if not len(self.topics):
            return result
        for rows in row_slices(len(vectors), max(self.weights.shape)):
            by_class = _softmax(self.scores(vectors[rows]))
            by_topic = class_sums(by_class.T, self.topics, topic_count).T
            result[rows] = by_topic * vectors[rows].any(axis=1, keepdims=True)
        return result

    def regrouped(self, sources: Sequence[Sequence[int]]) -> "Discriminant":
        """Return it for topics that are made of these old ones. Classes of any other are gone."""
        new_topic = {old: new for new, group in reversed([*enumerate(sources)]) for old in group}
        topics = np.array([new_topic.get(old, -1) for old in self.topics.tolist()], np.int64)
        return Discriminant(self.weights[topics >= 0], topics[topics >= 0])


def class_sums(rows: np.ndarray, classes: np.ndarray, size: int) -> np.ndarray:
    """Return the sum of the rows of each of `size` classes."""
    sums = np.zeros((size, rows.shape[1]))
    order = np.argsort(classes, kind="stable")
    present, starts = np.unique(classes[order], return_index=True)
    for number, members in zip(present, np.split(order, starts[1:]), strict=False):
        sums[number] = np.ascontiguousarray(rows[members]).sum(axis=0, dtype=np.float64)
    return sums


def _shrunk_covariance(residuals: np.ndarray) -> np.ndarray:
    documents, dimensions = residuals.shape
    covariance = portable.products(residuals.T, residuals.T) / documents
    variance = max(covariance.diagonal().mean(), 1e-3 / dimensions)
    shrinkage = max(LEAST_SHRINKAGE, dimensions / (dimensions + documents))
    return (1 - shrinkage) * covariance + shrinkage * variance * np.eye(dimensions)


def _solved(matrix: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return x with x @ matrix = targets, by conjugate gradients. LAPACK's bits vary by CPU."""

    def dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.maximum((left * right).sum(axis=1, keepdims=True), 1e-100)

    solution = np.zeros(targets.shape)
    residual = direction = targets
    for _ in range(_SOLVING_STEPS):
        image = portable.products(direction, matrix)
        before = dot(residual, residual)
        step = before / dot(direction, image)
        solution += step * direction
        residual = residual - step * image
        direction = residual + dot(residual, residual) / before * direction
    return solution


def _tempering(scores: np.ndarray) -> float:
    """Return the factor of the scores, at most 1, that gives `CONFIDENCE`."""
    low, high = 2.0**-16, 1.0
    for _ in range(_HALVINGS):
        middle = float(np.sqrt(low * high))
        if _softmax(middle * scores).max(axis=1).mean() > CONFIDENCE:
            high = middle
        else:
            low = middle
    return high


def _softmax(scores: np.ndarray) -> np.ndarray:
    weights = portable.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _LEAST_SCORE))
    return weights / weights.sum(axis=1, keepdims=True)
