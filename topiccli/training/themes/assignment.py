"""Recording which theme each topic lies in, and what the themes are called."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from topiccli.analysis.quality.coherence import coherence
from topiccli.corpus.counts import Counts
from topiccli.model.edits import Edits
from topiccli.model.model import Model
from topiccli.model.regrouping import merged_topics, topics_by_theme
from topiccli.model.themes import given_theme_names, theme_model
from topiccli.storage.blobs import Draft
from topiccli.storage.layout import THEME_COHERENCE, THEME_NAMES, THEMES

log = logging.getLogger(__name__)


def with_themes(model: Model, themes: np.ndarray, learned: Iterable[Counts]) -> Model:
    """Return the model with each topic's theme, and the themes' coherence in the learned text."""
    merged = merged_topics(model.topics, topics_by_theme(themes))
    results = Draft(files=model.results)
    results.write_array(THEMES, themes.astype(np.int64))
    results.write_array(THEME_COHERENCE, coherence(merged, learned))
    return replace(model, results=results.files)


def with_theme_names(model: Model, kept_from: Model | None) -> Model:
    """Return a newly trained model with names for its themes, if it has any.

    `kept_from` is the parent if the themes are the parent's. Otherwise no name is carried over.
    """
    if kept_from:
        return _named(model, list(kept_from.results.records(THEME_NAMES, str)))
    names = model.names.with_themes([])
    if names != model.names:
        log.warning("The themes are not those of the earlier model, so their names are let go.")
    model = replace(model, names=names)
    return model if model.themes is None else _named(model, ())


def with_edited_themes(old: Model, new: Model, edits: Edits, learned: Iterable[Counts]) -> Model:
    """Return the edited model with the themes of the old one, less any that is left with no topic.

    Both halves of a split stay in their theme, and a merge joins that of its largest part.
    """
    if old.themes is None:
        return new
    sources = edits.sources(len(old.topics))
    largest = [max(group, key=lambda topic: old.topics.shares[topic]) for group in sources]
    kept, themes = np.unique(old.themes[largest], return_inverse=True)
    if edits.needs_text:
        new = with_themes(new, themes, learned)
    given = given_theme_names(old)
    found = list(old.results.records(THEME_NAMES, str))
    names = [edits.theme_names.get(theme, given[theme]) for theme in kept.tolist()]
    if names != given:
        new = replace(new, names=new.names.with_themes(names))
    return _named(new, [found[theme] for theme in kept])


def _named(model: Model, earlier: Sequence[str]) -> Model:
    """Return the model with names from its themes' text. Earlier ones stay if they hold."""
    results = Draft(files=model.results)
    results.write_records(THEME_NAMES, theme_model(model).named_after(earlier).found_names)
    return replace(model, results=results.files)
