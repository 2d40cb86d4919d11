"""The training documents in which each topic's share is highest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topiccli.analysis.topics.ranking import TopK, theta_blocks
from topiccli.model.model import Model


class TopDocument(NamedTuple):
    id: str
    share: float
    excerpt: str


def top_documents(model: Model, topics: Sequence[int], top: int) -> list[list[TopDocument]]:
    """Return the top documents of each of `topics`, copies aside. An empty topic has none."""
    table = model.documents
    top_k = TopK(len(topics), top)
    for numbers, theta in theta_blocks(model.theta, np.where(table.is_copy, 0, table.tokens)):
        top_k.add(numbers, theta[:, topics].T)
    ranked = [
        [] if model.topics.is_empty(topic) else entries
        for topic, entries in zip(topics, top_k.ranked(), strict=True)
    ]
    wanted = {number for entries in ranked for number, _ in entries}
    ids = {}
    excerpts = {}
    for number, (name, excerpt) in enumerate(zip(table.ids(), table.excerpts(), strict=True)):
        if number in wanted:
            ids[number] = name
            excerpts[number] = excerpt
    return [
        [TopDocument(id=ids[row], share=share, excerpt=excerpts[row]) for row, share in entries]
        for entries in ranked
    ]
