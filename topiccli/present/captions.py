"""The few words that stand for a topic wherever people read its number."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from topiccli.analysis.topics.ranking import largest
from topiccli.analysis.topics.top_words import top_spellings
from topiccli.model.topics import Topics
from topiccli.present.table import Table

EMPTY = "(empty topic)"


def caption(topics: Topics, topic: int) -> str:
    """What stands beside a topic's number: its label, or else its first words."""
    return topics.labels[topic] or " ".join(top_spellings(topics, topic, 3)) or EMPTY


def captions(topics: Topics) -> Callable[[int], str]:
    """`caption`, worked out once for each topic that is asked for."""
    return cache(partial(caption, topics))


def main_topics(shares: np.ndarray, top: int, caption: Callable[[int], str]) -> dict[int, str]:
    """For people: a line for each of the largest shares, less those under 1%."""
    return {k: f"{shares[k]:.0%} #{k} {caption(k)}" for k in largest(shares, top, 0.01)}


def without_blank_labels(table: Table, topics: Topics) -> Table:
    """For people: the table without its `label` column, if no topic has a label."""
    if any(topics.labels):
        return table
    at = [column.name for column in table.columns].index("label")
    columns = [*table.columns[:at], *table.columns[at + 1 :]]
    return table._replace(columns=columns, rows=([*r[:at], *r[at + 1 :]] for r in table.rows))
