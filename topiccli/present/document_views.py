"""Views of the training documents and their words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topiccli.metrics.ranking import Leaders, theta_blocks
from topiccli.model.folder import Model


class TopDocument(NamedTuple):
    id: str
    share: float
    excerpt: str


def document_tokens(model: Model) -> np.ndarray:
    return np.fromiter((int(row[1]) for row in model.documents()), np.int64)


def top_documents(model: Model, topics: Sequence[int], top: int) -> list[list[TopDocument]]:
    """For each of `topics`, the documents in which its share is highest. An empty one has none."""
    leaders = Leaders(len(topics), top)
    for numbers, theta in theta_blocks(model.theta, document_tokens(model)):
        leaders.add(numbers, theta[:, topics].T)
    ranked = [
        [] if model.topics.is_empty(topic) else entries
        for topic, entries in zip(topics, leaders.ranked(), strict=True)
    ]
    wanted = {number for entries in ranked for number, _ in entries}
    found = {
        number: (row[0], excerpt)
        for number, (row, excerpt) in enumerate(
            zip(model.documents(), model.excerpts(), strict=True)
        )
        if number in wanted
    }
    return [
        [TopDocument(found[number][0], share, found[number][1]) for number, share in entries]
        for entries in ranked
    ]
