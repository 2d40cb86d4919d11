"""What a model takes over from its parent besides settings: names, edits and restrictions."""

import logging
from dataclasses import replace

from msgspec import structs

from topiccli.analysis.topics.top_words import TOP_WORDS, top_spellings
from topiccli.model.model import Model
from topiccli.model.provenance import NameBasis

log = logging.getLogger(__name__)

LEAST_KEPT = 0.4
"""A name may no longer fit when the top words that it was given for keep less of their weight."""
_WORDS_SHOWN = 6


def inheriting(parent: Model, model: Model) -> Model:
    """Return the model with its parent's names and record. Warn of names that have come loose."""
    named = _name_bases(parent)
    for basis in named:
        if _weight(model, basis.topic, basis.words) < LEAST_KEPT * basis.weight:
            log.warning(
                "Topic %d has drifted, and its name '%s' may no longer fit. It was %s; it is %s.",
                basis.topic,
                basis.name,
                ", ".join(basis.words[:_WORDS_SHOWN]),
                ", ".join(top_spellings(model.topics, basis.topic, _WORDS_SHOWN)),
            )
    return replace(
        model.named_after(parent.found_names),
        provenance=structs.replace(model.provenance, edits=parent.provenance.edits, named=named),
        names=parent.names._replace(problem=""),
        restrictions=model.restrictions | parent.restrictions,
    )


def _name_bases(model: Model) -> tuple[NameBasis, ...]:
    """Return what each named topic was about when its name was first passed on."""
    recorded = {(basis.topic, basis.name): basis for basis in model.provenance.named}
    bases = []
    for topic, name in enumerate(model.given_names):
        if (topic, name) in recorded:
            bases.append(recorded[topic, name])
        elif name:
            words = top_spellings(model.topics, topic, TOP_WORDS)
            bases.append(NameBasis(topic, name, words, _weight(model, topic, words)))
    return tuple(bases)


def _weight(model: Model, topic: int, words: list[str]) -> float:
    """Return the probability of these words in a topic."""
    columns = sorted({column for word in words for column in model.vectorizer.columns_of(word)})
    return round(sum(model.topics.phi[topic, columns].tolist()), 6)
