"""Choosing what `topics` shows of a model or a store."""

from pathlib import Path
from typing import NamedTuple

from topiccli.corpus.contents import Contents
from topiccli.errors import InputError
from topiccli.folders.snapshot import Snapshot
from topiccli.model.folder import Model
from topiccli.present.document_views import commonest_words, left_out
from topiccli.present.table import Table
from topiccli.present.topic_views import topic_tables, topics_table, word_table

SKIPPED, REMOVED = "skipped.csv", "removed.csv"
_VIEWS = {  # The option that picks a view, the first that is given; and those that go with it.
    "skipped": (),
    "removed": (),
    "word": (),
    "by": ("topic", "period", "date_order"),
    "topic": ("relevance",),
    "relevance": (),
}


class View(NamedTuple):
    """The options of `topics`, each None unless given."""

    skipped: bool | None = None
    removed: bool | None = None
    word: str | None = None
    by: str | None = None
    topic: int | None = None
    relevance: float | None = None
    period: str | None = None
    date_order: str | None = None

    def given(self) -> list[str]:
        return [name for name, value in self._asdict().items() if value is not None]


def topics(path: Path, view: View, format: str, top: int | None) -> list[Table]:
    _check_combination(view.given())
    snapshot = Snapshot(path)
    if view.skipped or view.removed:
        return [left_out(Contents(snapshot), SKIPPED if view.skipped else REMOVED, top)]
    if snapshot.manifest.kind == "model":
        return _model_tables(Model(snapshot), view, format, top)
    if given := view.given():
        raise InputError(
            f"{path} is a store, but {_flag(given[0])} needs a model."
            f" Make one with: topiccli train {path} -o MODEL"
        )
    return [commonest_words(Contents(snapshot), top)]


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _check_combination(given: list[str]) -> None:
    if not given:
        return
    first, *others = given
    if first not in _VIEWS:
        raise InputError(f"{_flag(first)} needs --by COLUMN, naming a column of dates.")
    for other in others:
        if other not in _VIEWS[first]:
            raise InputError(f"{_flag(other)} does not go with {_flag(first)}. Leave one out.")


def _model_tables(model: Model, view: View, format: str, top: int | None) -> list[Table]:
    relevance = 1.0 if view.relevance is None else view.relevance
    if view.word is not None:
        return [word_table(model, _column_of(model, view.word), top, format)]
    if view.by is not None:
        from topiccli.present.groups import groups_table

        return [groups_table(model, view.by, view.period, view.date_order, top, view.topic, format)]
    if view.topic is not None:
        return topic_tables(model, view.topic, top, relevance, format)
    return [topics_table(model, top, relevance, format)]


def _column_of(model: Model, word: str) -> int:
    """Find a word as the model spells it, or else as it would be read in a document."""
    if word in model.vocabulary:
        return model.vocabulary.index(word)

    from difflib import get_close_matches

    from topiccli.workflows.reading import words_of

    keys = words_of(model, word)
    if len(keys) == 1 and keys[0] in model.keys:
        return model.keys.index(keys[0])
    removed = {row[0]: row[1] for row in left_out(model, REMOVED, None).rows}
    reasons = [removed[form] for form in (word, word.lower(), *keys[:1]) if form in removed]
    if len(keys) > 1:
        cause = f"It is read as {len(keys)} words: {', '.join(keys)}. Ask for one of them."
    elif reasons:
        cause = f"It was removed by {_flag(reasons[0])}."
    elif not keys:
        cause = "It is a stop word, or is not read as a word."
    else:
        near = get_close_matches(keys[0], model.vocabulary, n=1, cutoff=0.75)
        cause = f"Did you mean '{near[0]}'?" if near else "The training text did not have it."
    raise InputError(f"'{word}' is not among the words of {model.path}. {cause}")
