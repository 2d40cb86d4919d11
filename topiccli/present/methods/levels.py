"""The sentences on a model's themes."""

from collections.abc import Iterator

from topiccli.locales.translation import say
from topiccli.model.model import Model
from topiccli.model.themes import given_theme_names
from topiccli.present.methods.wording import Settings


def levels(model: Model, given: Settings) -> Iterator[str]:
    if not given.themes:
        return
    if model.provenance.themes == "divided":
        yield say(
            "A model with {n} topics was fitted as the broad level; the tokens of each of"
            " these themes were then modelled on their own, and the topics of those models"
            " were the start of the final run.",
            n=given.themes,
        )
    else:
        yield say(
            "A model with {n} topics was fitted as the broad level, and each topic was put"
            " under the theme that led most of its text.",
            n=given.themes,
        )
    names = given_theme_names(model)
    if len(names) < given.themes:
        yield say("After the edits, {n} of the themes were left.", n=len(names))
    if len(names) > given.themes:
        yield say("With those of new subjects, there are {n} themes.", n=len(names))
    if named := sum(map(bool, names)):
        yield say("We named {n} of the themes.", n=named)


def level_shown(model: Model) -> str:
    """Return the sentence for a model of themes."""
    return say("Results are for the {n} themes, each the sum of its topics.", n=len(model.topics))
