"""The `topics` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.printing import choose_format, show
from topiccli.errors import InputError
from topiccli.messages import option

if TYPE_CHECKING:
    from topiccli.model.model import Model
    from topiccli.present.view import View

EXAMPLE = "topiccli topics model --topic 3 --relevance 0.6"

_VIEWS: dict[str | None, set[str]] = {
    None: {"wide", "rank", "relevance"},
    "word": set(),
    "topic": {"rank", "relevance"},
    "by": {"topic", "period", "date_order", "wide"},
    "summary": {"by", "period", "date_order"},
    "words": {"topic", "by", "period", "date_order", "cluster"},
    "skipped": set(),
    "removed": set(),
}
"""By the option that asks for a view: the other options that it takes, beside `--top`."""


def topics(
    model: Annotated[
        Path,
        typer.Argument(metavar="MODEL", help="A model, or a store to see its commonest words."),
    ],
    top: Annotated[
        int | None, options.count("--top", "Words a topic (10), or entries in another list.")
    ] = None,
    topic: Annotated[
        int | None,
        typer.Option("--topic", metavar="N", help="One topic: words, documents, nearest topics."),
    ] = None,
    summary: Annotated[
        bool | None, options.switch("--summary", help="Each topic's documents, counted and quoted.")
    ] = None,
    wide: Annotated[
        bool | None, options.switch("--wide", help="A row a topic; with --by, a column a group.")
    ] = None,
    rank: options.Rank = None,
    relevance: options.Relevance = None,
    word: Annotated[
        str | None, typer.Option("--word", metavar="WORD", help="The topics of one word.")
    ] = None,
    by: options.By = None,
    period: options.Period = None,
    date_order: options.DateOrder = None,
    words: Annotated[
        bool | None,
        options.switch("--words", help="With --topic and --by: how each group words the topic."),
    ] = None,
    cluster: Annotated[
        str | None, typer.Option("--cluster", metavar="COLUMN", help="For --words; as for effects.")
    ] = None,
    skipped: Annotated[
        bool | None, options.switch("--skipped", help="List skipped files and emptied documents.")
    ] = None,
    removed: Annotated[
        bool | None, options.switch("--removed", help="List the words that each filter removed.")
    ] = None,
    themes: options.Themes = False,
    format: options.Format = None,
    output: options.OutputFile = None,
    quiet: options.Quiet = False,
) -> None:
    """Show a model's topics, or a store's commonest words."""
    format = choose_format(format, output)
    asked = {
        "top": top,
        "topic": topic,
        "summary": summary,
        "wide": wide,
        "rank": rank,
        "relevance": relevance,
        "word": word,
        "by": by or None,
        "period": period,
        "date_order": date_order,
        "words": words,
        "cluster": cluster,
        "skipped": skipped,
        "removed": removed,
    }
    given = {name: value for name, value in asked.items() if value is not None}
    chosen = _choose_view(given.keys() - {"top"})
    if themes and chosen in ("skipped", "removed"):
        raise InputError(f"{option('themes')} does not go with {option(chosen)}. Leave one out.")
    with reporting(quiet):
        from topiccli.present.tables.themes import headed_as_themes

        view = _view(chosen, model, given, themes)
        show(headed_as_themes(view) if themes else view, format, output)


def _choose_view(given: set[str]) -> str | None:
    """Return the option of the one view that is asked for, which must take all the others."""
    asked_for = {view for view in given if view in _VIEWS}
    narrowing = {name for view in asked_for for name in _VIEWS[view]}  # as `--topic` with `--by`
    chosen = max(asked_for - narrowing, default=None)  # If there are several, the rest are refused.
    refused = min((name for name in given - _VIEWS[chosen] if name != chosen), default=None)
    if refused is None:
        return chosen
    if chosen:
        raise InputError(f"{option(refused)} does not go with {option(chosen)}. Leave one out.")
    needed = [option(view) for view in _VIEWS if view and refused in _VIEWS[view]]
    raise InputError(f"{option(refused)} needs {' or '.join(needed)} with it.")


def _view(chosen: str | None, path: Path, given: dict[str, Any], themes: bool) -> "View":
    """Return the chosen view. Its function takes the `given` options as keywords."""
    from topiccli.model.model import Model
    from topiccli.present.tables import documents
    from topiccli.present.tables.topics import topic_view, topics_view, word_view
    from topiccli.workflows.inputs import open_folder

    source = open_folder(path, themes)
    if chosen == "skipped":
        return documents.skipped_view(source, given.get("top"))
    if chosen == "removed":
        return documents.removed_view(source, given.get("top"))
    if not isinstance(source, Model):
        if of_models := sorted(given.keys() - {"top"}):
            raise InputError(
                f"{path} is a store, but {option(of_models[0])} needs a model."
                f" Make one with: topiccli train {path} -o MODEL"
            )
        return documents.commonest_words_view(source, **given)
    if chosen == "summary":
        return _summary(source, given)
    if chosen == "word":
        return word_view(source, **given)
    if chosen == "topic":
        return topic_view(source, **given)
    if chosen == "words":
        from topiccli.present.tables.wording import wording_view

        return wording_view(source, **{key: given[key] for key in given if key != chosen})
    if chosen == "by":
        from topiccli.present.tables.groups import groups_view

        return groups_view(source, **given)
    return topics_view(source, **given)


def _summary(model: "Model", given: dict[str, Any]) -> "View":
    from topiccli.present.tables.summary import summary_view

    if "top" in given:
        raise InputError(f"{option('top')} does not go with {option('summary')}. Leave one out.")
    return summary_view(model, given.get("by", ()), given.get("period"), given.get("date_order"))
