"""The broad themes above a model's topics. A theme is a topic of the model's coarser self.

A document's theme is that of its largest topic, so the counts of documents add up in the tree.
"""

from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.coarsening import coarsened
from topiccli.model.model import Model
from topiccli.model.names import Names
from topiccli.model.regrouping import topics_by_theme
from topiccli.storage.layout import COHERENCE, FOUND_NAMES, THEME_COHERENCE, THEME_NAMES


class Theme(NamedTuple):
    number: int
    label: str


def theme_of_each_topic(model: Model) -> list[Theme] | None:
    """Return the theme that each topic lies in, or None if the model has one level."""
    if model.themes is None:
        return None
    found = list(model.results.records(THEME_NAMES, str))
    given = given_theme_names(model)
    return [Theme(theme, given[theme] or found[theme]) for theme in model.themes.tolist()]


def given_theme_names(model: Model) -> list[str]:
    """Return the user's name for each theme, with "" where there is none."""
    return [] if model.themes is None else model.names.of_themes(int(model.themes.max()) + 1)


def theme_model(model: Model) -> Model:
    """Return the model whose topics are this one's themes. It has the same record and folder."""
    if model.themes is None:
        raise InputError(f"{model.name} has no themes. Train it with {option('themes', 8)}.")
    coarse = coarsened(model, topics_by_theme(model.themes))
    results = coarse.results.without([THEME_COHERENCE, THEME_NAMES])
    results[COHERENCE] = model.results[THEME_COHERENCE]
    if THEME_NAMES in model.results:
        results[FOUND_NAMES] = model.results[THEME_NAMES]
    config = coarse.config.changed({"themes": None, "seed_words": {}})
    return replace(
        coarse,
        topics=replace(coarse.topics, labels=given_theme_names(model)),
        vectorizer=coarse.vectorizer.configured(config),
        results=results,
        provenance=structs.replace(model.provenance, named=(), growth=()),  # Those are of topics.
        names=Names(),
        earlier_names=(),
        path=model.path,
    )


def at_level(model: Model, themes: bool) -> Model:
    """Return the model of its themes if they are asked for, and else the model itself."""
    return theme_model(model) if themes else model
