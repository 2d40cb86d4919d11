"""The sentences on what came after the fit: edits, names, scores and the software."""

import json
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from topiccli.analysis.quality.diagnostics import UNSTABLE_BELOW
from topiccli.locales.translation import say
from topiccli.model.edits import Edits
from topiccli.model.fit.scale import LEAST_FIT
from topiccli.model.model import Model
from topiccli.present.methods.corpus import libraries
from topiccli.present.methods.wording import Settings, listed, quoted
from topiccli.storage.manifest import RUN
from topiccli.storage.publish import versions

FINGERPRINT_DIGITS = 12
_LIBRARIES = {"python": "Python", "numpy": "NumPy", "scipy": "SciPy", "numba": "Numba"}


def edits_and_names(model: Model, given: Settings) -> Iterator[str]:
    """Yield the sentences on edits, in the numbers of the model that each round started from."""
    changes = (list(_changes(record.edits)) for record in model.provenance.edits)
    if rounds := [listed(own) for own in changes if own]:
        yield say(
            "After reading the topics, we {edits}, which left {n} {n|topic|topics}.",
            edits=say("; then ").join(rounds),
            n=given.topics,
        )
    seeded = {*given.seed_words, *(model.codes.names if model.codes else ())}
    if named := sum(bool(name) and name not in seeded for name in model.given_names):
        yield say("We named {n} {n|topic|topics} after fitting.", n=named)
    if all(model.given_names):
        return
    basis = say("their most distinctive words")
    if model.documents.has_text:
        basis = say("a phrase that is common in their documents and rare in the others")
    if any(model.given_names):
        yield say("The other topics were named automatically, by {basis}.", basis=basis)
    else:
        yield say("Topics were named automatically, by {basis}.", basis=basis)


def _changes(edits: Edits) -> Iterator[str]:
    for group in edits.merges:
        yield say("merged topics {topics}", topics=listed(map(str, group)))
    for topic in edits.splits:
        yield say("split topic {topic}", topic=str(topic))
    for topic in edits.drops:
        yield say("dropped topic {topic}", topic=str(topic))
    if edits.words:
        yield say("dropped the words {words}", words=quoted(edits.words))


def results(model: Model) -> Iterator[str]:
    """Yield the sentences on coherence, fit and stability."""
    yield say(
        "The mean coherence of the topics' ten top words in the training text was {npmi}"
        " (NPMI; Lau, Newman and Baldwin, 2014).",
        npmi=f"{np.nanmean(model.npmi):.3f}",
    )
    if unfit := int(np.count_nonzero(model.has_shares & ~model.has_top_topic)):
        yield say(
            "Counts of documents by topic leave out {n} {n|document|documents} whose"
            " leave-one-out fit was in the lowest {share} for their length.",
            n=unfit,
            share=f"{LEAST_FIT:.0%}",
        )
    if not model.provenance.has_structure:
        yield say(
            "Words shared documents no more than in shuffled copies of the text, so the"
            " topics may reflect chance alone."
        )
    if (stability := model.topics.stability) is None:
        return
    chains = say("the short chains")
    if model.provenance.runs is None:
        chains = say("the short chains of the first training")
    measure = say(
        "its agreement with {chains} on documents and on distinctive words", chains=chains
    )
    if model.provenance.is_stability_by_words:
        measure = say("the share of {chains} that found it, by top words alone", chains=chains)
    yield say(
        "A topic's stability, {measure}, had a mean of {mean}, with {n} {n|topic|topics}"
        " below {least}.",
        measure=measure,
        mean=f"{stability.mean():.2f}",
        n=int(np.count_nonzero(stability < UNSTABLE_BELOW)),
        least=UNSTABLE_BELOW,
    )


def software(model: Model) -> str:
    """Return the sentence on the versions and the fingerprint."""
    used = _versions(model)
    names = _LIBRARIES | {name: name for name in libraries(model)}
    known = [f"{name} {used[key]}" for key, name in names.items() if key in used]
    release = model.manifest.release if model.manifest else used["topiccli"]
    return say(
        "We used topiccli {release}{libraries}; the model's fingerprint is {fingerprint}.",
        release=release,
        libraries=say(" with {libraries}", libraries=listed(known)) if known else "",
        fingerprint=model.fingerprint[:FINGERPRINT_DIGITS],
    )


def _versions(model: Model) -> dict[str, str]:
    """Return the versions of the libraries that made the model, as far as they are on record."""
    if model.path is None:
        return versions()
    with suppress(OSError, ValueError, LookupError, TypeError):
        return dict(json.loads((model.path / RUN).read_bytes())["versions"])
    return {}
