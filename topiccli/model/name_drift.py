"""Whether a topic is still what its name was given for, after training has gone on from it."""

from collections.abc import Collection, Sequence

from msgspec import structs

from topiccli.corpus.vectorizer import Vectorizer
from topiccli.model.edits import Edits
from topiccli.model.provenance import NameBasis
from topiccli.model.regrouping import Sources
from topiccli.model.topics import Topics

LEAST_KEPT = 0.4
"""A name has come loose when the top words that it was given for keep less of their weight."""


def weight_of(words: Sequence[str], topic: int, topics: Topics, vectorizer: Vectorizer) -> float:
    """Return the probability of these words in a topic."""
    columns = sorted({column for word in words for column in vectorizer.columns_of(word)})
    return round(sum(topics.phi[topic, columns].tolist()), 6)


def loose_names(
    bases: Sequence[NameBasis], names: Sequence[str], topics: Topics, vectorizer: Vectorizer
) -> dict[int, NameBasis]:
    """Return, by topic, the basis of each of the `names` that has come loose."""
    listed = set(vectorizer.words) if bases else set()

    def holds(basis: NameBasis) -> bool:
        # The words that are spelled as before mostly settle it, and need no tokenizer.
        same = [word for word in basis.words if word in listed]
        weights = (weight_of(each, basis.topic, topics, vectorizer) for each in (same, basis.words))
        return any(weight >= LEAST_KEPT * basis.weight for weight in weights)

    return {
        each.topic: each for each in bases if names[each.topic] == each.name and not holds(each)
    }


def loose_label(name: str, found_name: str) -> str:
    """Return what is shown for a topic whose name has come loose."""
    return f"{found_name or 'drifted'} (was: {name})"


def bases_after(
    edits: Edits, sources: Sources, bases: Sequence[NameBasis], loose: Collection[int], topics: int
) -> tuple[NameBasis, ...]:
    """Return the bases that outlast an edit of a model with so many topics.

    A loose name stays so unless its topic is named again. One that held starts afresh if the edit
    changed its topic, since that is no drift.
    """
    renamed = {edits.number(topic, topics) for topic in edits.names}
    by_topic = {basis.topic: basis for basis in bases}
    kept = []
    for number, group in enumerate(sources):
        for basis in (by_topic[topic] for topic in group if topic in by_topic):
            is_changed = len(group) > 1 or basis.topic in edits.splits
            is_changed |= not set(basis.words).isdisjoint(edits.words)
            if number not in renamed and (basis.topic in loose or not is_changed):
                kept.append(structs.replace(basis, topic=number))
    return tuple(kept)
