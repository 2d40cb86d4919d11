"""What a new model records of how far its topics can be relied on."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from topiccli.analysis.quality.stability import stability
from topiccli.analysis.quality.structure import has_structure
from topiccli.analysis.topics.matching import likeness_by_number
from topiccli.corpus.alignment import align
from topiccli.corpus.counts import Counts
from topiccli.engines.engine import Vote
from topiccli.model.model import Model
from topiccli.training.request import Request


def with_stability(model: Model, request: Request, counts: Counts, vote: Vote | None) -> Model:
    """Return the model with its topics' stability, and with whether `counts` have any structure.

    Without structure no topic is stable. An update adds to text that may have shown one already.
    Where the text has only now grown enough to show one, the zeros of the parent say nothing.
    """
    parent, updated = request.parent, request.updated
    has_shown_one = request.is_structured or bool(updated and updated.provenance.has_structure)
    is_structured = has_shown_one or has_structure(counts)
    figures = None
    if parent is None and vote:
        figures = stability(model.topics, model.theta, vote)
    elif parent and (parent.provenance.has_structure or not is_structured):
        figures = _carried_over(parent, model)
    if figures is not None:
        for added in request.added:
            figures[added.topic] = added.stability
    if figures is not None and not is_structured:
        figures = np.zeros(len(figures))
    provenance = structs.replace(
        model.provenance,
        has_structure=is_structured,
        is_stability_by_words=bool(parent and parent.provenance.is_stability_by_words),
    )
    return replace(model, topics=replace(model.topics, stability=figures), provenance=provenance)


def _carried_over(parent: Model, model: Model) -> np.ndarray | None:
    """Return the parent's stability, but for no topic more than it is still like the parent's.

    Chains that start from the parent's topics would find them again, whatever they are worth.
    """
    if parent.topics.stability is None:
        return None
    alignment = align(parent.vectorizer, model.vectorizer)
    likeness = likeness_by_number(parent.topics, model.topics, alignment)
    return np.minimum(parent.topics.stability, likeness)
