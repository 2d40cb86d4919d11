"""The sentences on a model's themes."""

from collections.abc import Iterator

from topiccli.model.model import Model
from topiccli.model.themes import given_theme_names
from topiccli.present.methods.wording import Settings


def levels(model: Model, given: Settings) -> Iterator[str]:
    if not given.themes:
        return
    first = f"A model with {given.themes} topics was fitted as the broad level"
    if model.provenance.themes == "divided":
        yield (
            f"{first}; the tokens of each of these themes were then modelled on their own, and the"
            " topics of those models were the start of the final run."
        )
    else:
        yield f"{first}, and each topic was put under the theme that led most of its text."
    names = given_theme_names(model)
    if len(names) < given.themes:
        yield f"After the edits, {len(names)} of the themes were left."
    if named := sum(map(bool, names)):
        yield f"We named {named} of the themes."


def level_shown(model: Model) -> str:
    """Return the sentence for a model of themes."""
    return f"Results are for the {len(model.topics)} themes, each the sum of its topics."
