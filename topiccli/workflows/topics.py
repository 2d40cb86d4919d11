"""Choosing what `topics` shows of a model or a store."""

import csv
import sys
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from topiccli.corpus.contents import Contents
from topiccli.errors import InputError
from topiccli.folders.csv_text import unguard
from topiccli.folders.snapshot import Snapshot
from topiccli.metrics.ranking import best
from topiccli.metrics.top_words import TOP_WORDS
from topiccli.model.folder import Model
from topiccli.model.names import named_topics
from topiccli.present.table import Column, Table, short
from topiccli.present.topic_views import topics_table

SKIPPED, REMOVED = "skipped.csv", "removed.csv"
_STORE_WORDS = 50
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
    if top and view.by is not None and view.topic is not None:
        raise InputError("--top does not go with --by and --topic together. Leave one out.")
    if view.relevance is not None and not 0 <= view.relevance <= 1:
        raise InputError("--relevance must be a number from 0 to 1.")
    snapshot = Snapshot(path)
    if view.skipped or view.removed:
        return [_left_out(Contents(snapshot), SKIPPED if view.skipped else REMOVED, top)]
    if snapshot.manifest.kind == "model":
        return _model_tables(Model(snapshot), view, format, top)
    if given := view.given():
        raise InputError(
            f"{path} is a store, but {_flag(given[0])} needs a model."
            f" Make one with: topiccli train {path} -o MODEL"
        )
    return [_commonest_words(Contents(snapshot), top or _STORE_WORDS)]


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
    topics = named_topics(model)
    relevance = 1.0 if view.relevance is None else view.relevance
    if view.given() in ([], ["relevance"]):
        return [topics_table(topics, format, top or TOP_WORDS, relevance)]

    # The plain list is the common case, and starts sooner without these.
    from topiccli.present.groups import groups_table, shares_by
    from topiccli.present.topic_views import topic_tables, word_table

    if view.topic is not None and not 0 <= view.topic < len(topics):
        raise InputError(f"--topic {view.topic}: {model.path} has topics 0 to {len(topics) - 1}.")
    if view.word is not None:
        return [word_table(topics, _column_of(model, view.word), format, top or TOP_WORDS)]
    if view.by is not None:
        groups = shares_by(model, view.by, view.period, view.date_order)
        return [groups_table(topics, groups, format, top, view.topic)]
    assert view.topic is not None
    return topic_tables(model, topics, view.topic, format, top, relevance)


def _column_of(model: Model, word: str) -> int:
    """Find a word as the model spells it, or else as it would be read in a document."""
    if word in model.vocabulary:
        return model.vocabulary.index(word)

    from difflib import get_close_matches

    from topiccli.workflows.reading import words_of

    keys = words_of(model, word)
    if len(keys) == 1 and keys[0] in model.keys:
        return model.keys.index(keys[0])
    removed = {row[0]: row[1] for row in _left_out(model, REMOVED, None).rows}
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


def _commonest_words(store: Contents, top: int) -> Table:
    tokens, documents = store.frequencies.T
    total = store.manifest.sizes["documents"]
    rows = (
        [store.vocabulary[w], int(documents[w]), short(documents[w] / total), int(tokens[w])]
        for w in best(documents, top, store.vocabulary)
    )
    figures = [Column("documents", ","), Column("share", ".1%"), Column("tokens", ",")]
    return Table("words", [Column("word"), *figures], rows)


def _left_out(contents: Contents, name: str, top: int | None) -> Table:
    """`skipped.csv` or `removed.csv`: two columns of text, and in the second file a count."""
    rows = csv.reader(contents.snapshot.text(name))
    header = next(rows)
    columns = [*map(Column, header[:2]), *(Column(count, ",") for count in header[2:])]
    chosen = islice(rows, min(top or sys.maxsize, sys.maxsize))
    cells = ([*map(unguard, row[:2]), *map(int, row[2:])] for row in chosen)
    return Table(Path(name).stem, columns, cells)
