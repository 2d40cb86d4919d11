"""The `topics` command."""

from typing import TYPE_CHECKING

from topiccli.cli.options import ModelPath
from topiccli.cli.tables import show

if TYPE_CHECKING:
    from topiccli.model.folder import Model

EXAMPLE = "topiccli topics model --top 15"


def topics(model: ModelPath) -> None:
    """Show a model's topics."""
    from topiccli.model.folder import load

    print_topics(load(model))


def print_topics(model: "Model") -> None:
    from topiccli.analysis.words import topics_table
    from topiccli.model.names import named_topics

    show([topics_table(named_topics(model), "table")], "table")
