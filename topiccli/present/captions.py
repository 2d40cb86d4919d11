"""The few words that stand for a topic or a flag wherever people read of it."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from topiccli.analysis.quality.diagnostics import Flag
from topiccli.analysis.topics.ranking import largest
from topiccli.analysis.topics.top_words import top_spellings
from topiccli.model.topics import Topics
from topiccli.present.table import Table

EMPTY = "(empty topic)"
_CAPTION_WORDS = 3
_LEAST_SHARE = 0.01


def caption(topics: Topics, topic: int) -> str:
    """Return what stands beside a topic's number: its label, or else its first words."""
    return topics.labels[topic] or " ".join(top_spellings(topics, topic, _CAPTION_WORDS)) or EMPTY


def captions(topics: Topics) -> Callable[[int], str]:
    """Return `caption` as a function of a topic's number, which works each out only once."""
    return cache(partial(caption, topics))


def description(topics: Topics, topic: int, top: int) -> str:
    """Return a topic's top words, after its label if it has one."""
    label = topics.labels[topic]
    words = ", ".join(top_spellings(topics, topic, top)) or EMPTY
    return f"{label}: {words}" if label else words


def main_topics(shares: np.ndarray, top: int, caption: Callable[[int], str]) -> dict[int, str]:
    """Return a line for each of the topics with the largest shares, less those under 1%."""
    topics = largest(shares, top, _LEAST_SHARE)
    return {topic: f"{shares[topic]:.0%} #{topic} {caption(topic)}" for topic in topics}


def without_blank_labels(table: Table, topics: Topics) -> Table:
    """Return the table without its `label` column if no topic has a label."""
    return table if any(topics.labels) else table.without("label")


def flag_text(flag: Flag) -> str:
    return flag.kind if flag.twin is None else f"{flag.kind} of {flag.twin}"
