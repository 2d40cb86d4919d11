"""What a model takes over from its parent besides settings: names, edits and restrictions."""

import logging
from dataclasses import replace

from msgspec import structs

from topiccli.analysis.topics.top_words import TOP_WORDS, top_spellings
from topiccli.model.model import Model
from topiccli.model.name_drift import weight_of
from topiccli.model.provenance import NameBasis

log = logging.getLogger(__name__)

_WORDS_SHOWN = 6


def inheriting(parent: Model, model: Model) -> Model:
    """Return the model with its parent's names and record. Warn of names that have come loose."""
    provenance = structs.replace(
        model.provenance,
        edits=parent.provenance.edits,
        named=_name_bases(parent),
        growth=parent.provenance.growth,
    )
    model = replace(
        model.named_after(parent.found_names),
        provenance=provenance,
        names=parent.names._replace(problem=""),
        restrictions=model.restrictions | parent.restrictions,
    )
    for topic, basis in model.loose_names.items():
        log.warning(
            "Topic %d has drifted, and its name '%s' may no longer fit. It was %s; it is %s."
            " Until you name it again, that name is shown as a former one.",
            topic,
            basis.name,
            ", ".join(basis.words[:_WORDS_SHOWN]),
            ", ".join(top_spellings(model.topics, topic, _WORDS_SHOWN)),
        )
    return model


def _name_bases(model: Model) -> tuple[NameBasis, ...]:
    """Return what each named topic was about when its name was first passed on."""
    recorded = {(basis.topic, basis.name): basis for basis in model.provenance.named}
    bases = []
    for topic, name in enumerate(model.given_names):
        if (topic, name) in recorded:
            bases.append(recorded[topic, name])
        elif name:
            words = top_spellings(model.topics, topic, TOP_WORDS)
            weight = weight_of(words, topic, model.topics, model.vectorizer)
            bases.append(NameBasis(topic, name, words, weight))
    return tuple(bases)
