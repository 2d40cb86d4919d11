"""What a model takes over from its parent's record: the edits, and what its names stood for."""

import logging
from typing import Any

from topiccli.analysis.topics.top_words import TOP_WORDS, top_spellings
from topiccli.model.model import Model

log = logging.getLogger(__name__)

LEAST_KEPT = 0.4
"""A name may no longer fit when the top words that it was given for keep less of their weight."""


def inherited_record(parent: Model, model: Model) -> dict[str, Any]:
    """For `model.details`. Names are checked against their first sight, so slow drift shows too."""
    known = {(each["topic"], each["name"]): each for each in parent.details.get("named", ())}
    named = []
    for topic, name in enumerate(parent.named_topics.labels):
        if not name:
            continue
        words = top_spellings(parent.topics, topic, TOP_WORDS)
        first = known.get((topic, name)) or {
            "topic": topic,
            "name": name,
            "words": words,
            "weight": _weight(parent, topic, words),
        }
        named.append(first)
        if _weight(model, topic, first["words"]) < LEAST_KEPT * first["weight"]:
            log.warning(
                "Topic %d has drifted, and its name '%s' may no longer fit. It was %s; it is %s.",
                topic,
                name,
                ", ".join(first["words"][:6]),
                ", ".join(top_spellings(model.topics, topic, 6)),
            )
    record = {"edits": parent.details.get("edits"), "named": named}
    return {key: value for key, value in record.items() if value}


def _weight(model: Model, topic: int, words: list[str]) -> float:
    columns = sorted({column for word in words for column in model.vectorizer.columns_of(word)})
    return round(sum(model.topics.phi[topic, columns].tolist()), 6)
