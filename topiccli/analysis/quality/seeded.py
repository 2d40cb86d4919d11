"""Seeded topics whose subject the text hardly has."""

from topiccli.model.model import Model

SMALL_BELOW = 0.25  # of an even share, 1/K


def scarce_topics(model: Model) -> list[int]:
    """Return the seeded topics that have stayed small or empty."""
    topics, seeds = model.topics, model.config.model.seed_words
    is_small = topics.shares < SMALL_BELOW / len(topics)
    return [
        topic for topic, label in enumerate(topics.labels) if label in seeds and is_small[topic]
    ]
