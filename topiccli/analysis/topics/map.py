"""Placing topics as circles in the unit square, similar ones close and none overlapping."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from topiccli.analysis.topics.matching import Match, similarities
from topiccli.model.topics import Topics

_COVERED = 0.36  # the part of the square that the circles fill
_SMALLEST_RADIUS, _LARGEST_RADIUS = 0.003, 0.25
_GOLDEN_ANGLE = 2.4  # Its multiples spread evenly around a circle.
_STEPS = 250
_MOST_MAPPED = 300


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    is_mapped: bool  # whether it is among the largest topics, which alone are laid out


def map_topics(topics: Topics, closest: list[list[Match]]) -> list[Circle]:
    """Return each topic's circle. A small topic lies at the edge of the closest mapped one."""
    largest = np.sort(np.argsort(-topics.shares, kind="stable")[:_MOST_MAPPED])
    subset = replace(topics, phi=topics.phi[largest])
    placed = place_circles(similarities(subset, subset), topics.shares[largest])
    mapped = {
        topic: Circle(x, y, radius, is_mapped=True)
        for topic, (x, y, radius) in zip(largest.tolist(), placed.tolist(), strict=True)
    }

    def beside_closest(topic: int) -> Circle:
        host = mapped[next((match.b for match in closest[topic] if match.b in mapped), max(mapped))]
        x = host.x + host.radius * math.cos(_GOLDEN_ANGLE * topic)
        y = host.y + host.radius * math.sin(_GOLDEN_ANGLE * topic)
        return Circle(x, y, _SMALLEST_RADIUS, is_mapped=False)

    return [mapped.get(topic) or beside_closest(topic) for topic in range(len(topics))]


def place_circles(similarity: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return topics x 3: x, y and radius, given topics x topics similarities from 0 to 1."""
    radii = np.clip(np.sqrt(_COVERED * shares / np.pi), _SMALLEST_RADIUS, _LARGEST_RADIUS)
    points = _embed(similarity)
    points -= points.mean()
    points *= np.exp(-0.5j * np.angle((points**2).sum()))  # the long axis level, not diagonal
    # Halfway to an even spread on each axis, so that an outlier cannot crowd the rest together.
    for axis in (points.real, points.imag):
        ranks = np.argsort(np.argsort(axis, kind="stable"))
        even = (ranks + 0.5) / len(axis) - 0.5
        axis[:] = 0.5 + 0.45 * (even + (axis - (axis.max() + axis.min()) / 2) / (np.ptp(axis) or 1))
    points = _separate(points, radii.astype(np.float32))
    return np.column_stack([points.real, points.imag, radii])


def _embed(similarity: np.ndarray) -> np.ndarray:
    """Return complex points, by t-SNE on squared similarities (van der Maaten and Hinton, 2008)."""
    size = len(similarity)
    weights = (similarity.astype(np.float32) ** 2 + 1e-6) * (1 - np.eye(size, dtype=np.float32))
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
    weights = (weights + weights.T) / 2
    turns = np.arange(size)
    points = (0.1 * np.sqrt(turns / size) * np.exp(1j * _GOLDEN_ANGLE * turns)).astype(np.complex64)
    velocity = np.zeros_like(points)
    for step in range(_STEPS if size > 1 else 0):
        nearness = 1 / (1 + np.abs(points[:, None] - points) ** 2)
        np.fill_diagonal(nearness, 0)
        exaggeration = 3 if step < _STEPS // 4 else 1
        pull = (exaggeration * weights - nearness * (size / nearness.sum())) * nearness
        velocity = 0.8 * velocity + 0.2 * (pull @ points - pull.sum(axis=1) * points)
        points += velocity
    return points


def _separate(points: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Return the points pushed apart, until their circles are clear of each other."""
    wanted = radii[:, None] + radii + 0.04 / len(radii) ** 0.5
    np.fill_diagonal(wanted, 0)
    for _ in range(_STEPS):
        x = np.clip(points.real, radii, 1 - radii)
        y = np.clip(points.imag, radii, 1 - radii)
        points = x + 1j * y
        distance = np.abs(points[:, None] - points)
        first, second = np.nonzero(distance < wanted - 1e-3)
        if not len(first):
            break
        overlap = wanted[first, second] / np.maximum(distance[first, second], 1e-6) - 1
        np.add.at(points, first, 0.5 * overlap * (points[first] - points[second]))
    return points
