"""Choosing what `topics` shows of a model or a store."""

from pathlib import Path
from typing import NamedTuple

from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.present.table import Table
from topiccli.present.tables.documents import commonest_words, removed_table, skipped_table
from topiccli.present.tables.topics import topic_tables, topics_table, word_table
from topiccli.workflows.inputs import open_folder

_VIEWS = {  # The option that picks a view, the first that is given; and those that go with it.
    "skipped": (),
    "removed": (),
    "word": (),
    "by": ("topic", "period", "date_order", "wide"),
    "topic": ("rank", "relevance"),
    "wide": ("rank", "relevance"),
    "rank": ("relevance",),
    "relevance": (),
}


class View(NamedTuple):
    """The options of `topics`, each None unless given."""

    skipped: bool | None = None
    removed: bool | None = None
    word: str | None = None
    by: list[str] | None = None
    topic: int | None = None
    wide: bool | None = None
    rank: str | None = None
    relevance: float | None = None
    period: str | None = None
    date_order: str | None = None

    def given(self) -> list[str]:
        return [name for name, value in self._asdict().items() if value is not None]


def topics(path: Path, view: View, format: str, top: int | None) -> list[Table]:
    _check_combination(view.given())
    source = open_folder(path)
    if view.skipped or view.removed:
        return [(skipped_table if view.skipped else removed_table)(source, top)]
    if isinstance(source, Model):
        return _model_tables(source, view, format, top)
    if given := view.given():
        raise InputError(
            f"{path} is a store, but {_flag(given[0])} needs a model."
            f" Make one with: topiccli train {path} -o MODEL"
        )
    return [commonest_words(source, top)]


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
    rank, wide = view.rank or "probability", bool(view.wide)
    if view.word is not None:
        return [word_table(model, view.word, top, format)]
    if view.by is not None:
        from topiccli.present.tables.groups import groups_table

        dates = view.period, view.date_order
        return [groups_table(model, view.by, *dates, top, view.topic, format, wide)]
    if view.topic is not None:
        return topic_tables(model, view.topic, top, relevance, format, rank)
    return [topics_table(model, top, relevance, format, rank, wide)]
