"""The few words that stand for a topic or a flag wherever people read of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from topiccli.analysis.quality.diagnostics import Flag, unsound_topics
from topiccli.analysis.quality.seeded import scarce_topics
from topiccli.analysis.topics.ranking import largest
from topiccli.analysis.topics.top_words import shown_words
from topiccli.locales.translation import say
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.text.languages.plurals import without_number

EMPTY = "(empty topic)"
OF_WORDS, OF_DOCUMENTS = "share of words", "share of documents"
"""The headings of the two kinds of share. People never see one that does not say which it is."""
_CAPTION_WORDS = 3
_LEAST_SHARE = 0.01


def caption(topics: Topics, topic: int) -> str:
    """Return what stands beside a topic's number where there is little room: its name."""
    return (
        topics.labels[topic] or " ".join(shown_words(topics, topic, _CAPTION_WORDS)) or say(EMPTY)
    )


def marked_topics(model: Model) -> Topics:
    """Return the named topics as people see them beside a verdict: `[unstable] card arrival`.

    The mark comes first, so that it stays where a long name is cut short.
    """
    topics = model.named_topics
    labels = list(topics.labels)
    marks = unsound_topics(model) | dict.fromkeys(scarce_topics(model), "scarce")
    for topic, kind in marks.items():
        labels[topic] = f"[{say(kind)}] {caption(topics, topic)}"
    return replace(topics, labels=labels)


def stability_meaning(model: Model) -> str:
    """Return what a model's figures for stability are, to follow a colon or fill a cell."""
    if model.provenance.is_stability_by_words:
        return "by top words alone, which common words can flatter; train afresh to measure it"
    return "how far a topic comes back with another seed, 0 to 1"


def full_caption(topics: Topics, topic: int) -> str:
    """Return a topic's name. One that nobody chose has the top words that it lacks beside it."""
    name = caption(topics, topic)
    if topic not in topics.unnamed or not topics.labels[topic]:
        return name
    in_name = set(map(without_number, name.lower().replace("-", " ").split()))
    words = [
        word
        for word in shown_words(topics, topic, 2 * _CAPTION_WORDS)
        if without_number(word) not in in_name and (word.isascii() or word not in name)
    ]
    return f"{name} ({', '.join(words[:_CAPTION_WORDS])})" if words else name


def captions(topics: Topics) -> Callable[[int], str]:
    """Return `full_caption` as a function of a topic's number, which works each out only once."""
    return cache(partial(full_caption, topics))


def description(topics: Topics, topic: int, top: int) -> str:
    """Return a topic's top words, after its label if it has one."""
    label = topics.labels[topic]
    words = ", ".join(shown_words(topics, topic, top)) or EMPTY
    return f"{label}: {words}" if label else words


def main_topics(shares: np.ndarray, top: int, caption: Callable[[int], str]) -> dict[int, str]:
    """Return a line for each of the topics with the largest shares, less those under 1%."""
    topics = largest(shares, top, _LEAST_SHARE)
    return {topic: f"{shares[topic]:.0%} #{topic} {caption(topic)}" for topic in topics}


def flag_text(flag: Flag) -> str:
    return flag.kind if flag.twin is None else f"{flag.kind} of {flag.twin}"
