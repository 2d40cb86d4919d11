"""Fitting two levels. The broad one is a model in its own right, and never a merge of words."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from topiccli.analysis.topics.matching import best_pairs
from topiccli.corpus.corpus import Corpus
from topiccli.model.model import Model
from topiccli.runtime.threads import row_slices
from topiccli.training.coding.coded_fit import fit_with_codes
from topiccli.training.request import Request
from topiccli.training.resources import Resources
from topiccli.training.themes.assignment import with_themes
from topiccli.training.themes.division import divided, flat_model


def fit_with_themes(request: Request, corpus: Corpus, resources: Resources) -> Model:
    """Return a model with themes above its topics, if any are asked for."""
    parent, asked = request.parent, request.config.model
    if asked.themes is None:
        return fit_with_codes(request, corpus, resources)

    if parent and parent.themes is not None and request.keeps_themes:
        model = fit_with_codes(request, corpus, resources)
        themes, method = parent.themes, parent.provenance.themes
    else:
        broad = flat_model(request, asked.themes, corpus, resources.within("themes"))
        if parent or asked.seed_words or request.is_coded:  # The topics can only be grouped.
            model = fit_with_codes(request, corpus, resources)
            themes, method = _grouped(model, broad), "grouped"
        else:
            model, themes = divided(request, broad, corpus, resources)
            method = "divided"
    model = replace(model, provenance=structs.replace(model.provenance, themes=method))
    return with_themes(model, themes, corpus.batches_of(corpus.documents.is_learned))


def _grouped(model: Model, broad: Model) -> np.ndarray:
    """Return for each topic the broad one that leads most of its text. Each gets at least one.

    They are numbered from the largest down.
    """
    is_learned = model.documents.is_learned
    overlaps = np.zeros((len(broad.topics), len(model.topics)))
    for rows in row_slices(*model.theta.shape):
        leaders = broad.theta[rows].argmax(axis=1)
        np.add.at(overlaps, leaders, model.theta[rows] * is_learned[rows, None])
    themes = overlaps.argmax(axis=0)
    for match in best_pairs(overlaps - overlaps.max(axis=0)):
        themes[match.b] = match.a
    by_size = np.argsort(-np.bincount(themes, model.topics.shares), kind="stable")
    return np.argsort(by_size)[themes]
