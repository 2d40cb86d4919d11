"""The view of new documents' topics, alone or added to the user's own columns."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from topiccli.analysis.topics.explanations import MAIN_TOPICS, Explanations, Extras
from topiccli.analysis.topics.ranking import largest
from topiccli.model.inferred import Inferred, InferredBatch
from topiccli.model.model import Model
from topiccli.model.themes import theme_of_each_topic
from topiccli.model.topics import Topics
from topiccli.present.captions import caption, captions, main_topics
from topiccli.present.table import AnyColumn, Column, Entries, Pages, Row, Table, Vector, round7
from topiccli.present.view import View


class InferredPage(NamedTuple):
    """All that is shown of one batch."""

    inferred: InferredBatch
    explanations: Explanations
    own_cells: Sequence[Row] = ()  # the user's own, for each document


class TopTopic(NamedTuple):
    topic: int
    share: float
    label: str


class Reason(NamedTuple):
    topic: int
    words: list[str]
    label: str


class Prediction(NamedTuple):
    word: str
    probability: float


class SimilarDocument(NamedTuple):
    id: str
    similarity: float


def theta_column(topics: Topics) -> Vector:
    return Vector([f"topic_{topic}" for topic in range(len(topics))], sums_to_one=True)


def inferred_view(
    model: Model,
    extras: Extras,
    pages: Iterable[InferredPage],
    own_columns: Sequence[str] | None = None,
) -> View:
    """Return a record for each document. One with no known word has no shares and no entries.

    After the user's `own_columns`, a record has no id, and leads with the main topic.
    """
    layout = _Layout(model, extras, own_columns)
    records = Table("documents", layout.columns(), Pages(map(layout.rows, pages)))
    shown = Table("documents", layout.shown_columns(), Pages(map(layout.shown_rows, pages)))
    return View(records, for_people=lambda: [shown])


class _Layout:
    """The columns of the view, and the rows that fill them."""

    def __init__(self, model: Model, extras: Extras, own_columns: Sequence[str] | None) -> None:
        topics = self._topics = model.named_topics
        self._themes = theme_of_each_topic(model)
        self._extras = extras
        self._caption = captions(topics)
        self._keeps_columns = own_columns is not None
        self._own_columns = [Column(name, is_metadata=True) for name in own_columns or ()]
        self._has_top_label = any(topics.given_labels) and not self._keeps_columns

    def columns(self) -> list[AnyColumn]:
        extras = self._extras
        if self._keeps_columns:
            names = ["top_topic", "top_label", "top_share", "status"]
        else:
            names = ["id", "status", "tokens", "known_tokens", "top_topic"]
        columns: list[AnyColumn] = [*self._own_columns, *map(Column, names)]
        if not extras.top:
            columns.append(theta_column(self._topics))
        if self._has_top_label:
            columns.append(Column("top_label"))
        label = ["label"] if any(self._topics.given_labels) else []
        if extras.top:
            columns.append(Entries("top", ["topic", "share", *label], extras.top))
        if extras.explain:
            most = min(MAIN_TOPICS, len(self._topics))
            columns.append(Entries("explain", ["topic", "words", *label], most))
        if extras.predict:
            columns.append(Entries("predict", Prediction._fields, extras.predict))
        if extras.similar:
            columns.append(Entries("similar", SimilarDocument._fields, extras.similar))
        if self._themes:
            columns += [Column("top_theme"), Column("top_theme_label")]
        return [*columns, Column("fit")]

    def rows(self, page: InferredPage) -> list[Row]:
        has_entries = any(self._extras)
        rows: list[Row] = []
        for at, found in enumerate(page.inferred.documents()):
            top_topic = found.top_topic
            if self._keeps_columns:
                row = [*page.own_cells[at], *self._main_topic(found), found.status]
            else:
                row = [found.id, found.status, found.tokens, found.known_tokens, top_topic]
            if not self._extras.top:
                row.append(found.theta if found.has_shares else None)
            if self._has_top_label:
                row.append(None if top_topic is None else self._topics.labels[top_topic])
            if has_entries:
                row += self._entries(found, page.explanations, at)
            if self._themes:
                row += [None, None] if top_topic is None else self._themes[top_topic]
            rows.append([*row, found.fit])
        return rows

    def _main_topic(self, found: Inferred) -> list[Any]:
        if (topic := found.top_topic) is None:
            return [None, None, None]
        return [topic, caption(self._topics, topic), round7(found.theta[topic])]

    def _entries(self, found: Inferred, explained: Explanations, at: int) -> list[list[Any]]:
        """Return the document's list for each of the extras that are asked for."""
        extras = self._extras
        labels = self._topics.labels
        lists: list[list[Any]] = []
        if extras.top:
            main = largest(found.theta, extras.top) if found.has_shares else []
            lists.append([TopTopic(k, round7(found.theta[k]), labels[k]) for k in main])
        if extras.explain:
            lists.append(
                [Reason(k, words, labels[k]) for k, words in explained.reasons.get(at, ())]
            )
        if extras.predict:
            likeliest = explained.predictions.get(at, ())
            lists.append([Prediction(word, round7(chance)) for word, chance in likeliest])
        if extras.similar:
            nearest = explained.similar.get(at, ())
            lists.append([SimilarDocument(name, round7(score)) for name, score in nearest])
        return lists

    def shown_columns(self) -> list[Column]:
        first = self._own_columns if self._keeps_columns else [Column("id")]
        return [*first, Column("known", ","), Column("topics, by share of words")]

    def shown_rows(self, page: InferredPage) -> list[Row]:
        return [
            [
                *(page.own_cells[at] if self._keeps_columns else [found.id]),
                f"{found.known_tokens:,}/{found.tokens:,}",
                tuple(self._lines(found, page.explanations, at)),
            ]
            for at, found in enumerate(page.inferred.documents())
        ]

    def _lines(self, found: Inferred, explained: Explanations, at: int) -> list[str]:
        """Return the lines of one cell, because several wide columns fit no terminal."""
        if not found.has_shares:
            return [f"({found.status})"]
        reasons = dict(explained.reasons.get(at, ()))
        main = main_topics(found.theta, self._extras.top or MAIN_TOPICS, self._caption)
        lines = [
            f"{line} ← {', '.join(reasons[topic])}" if reasons.get(topic) else line
            for topic, line in main.items()
        ]
        if found.status == "no_fit":
            lines.insert(0, f"(no_fit: its fit is {found.fit:.3f}; the nearest topics follow)")
        if self._themes and found.top_topic is not None:
            theme = self._themes[found.top_topic]
            lines.append(f"theme {theme.number}: {theme.label}")
        if likeliest := explained.predictions.get(at):
            lines.append("likeliest: " + ", ".join(word for word, _ in likeliest))
        if nearest := explained.similar.get(at):
            lines.append(
                "similar: " + ", ".join(f"{name} ({score:.2f})" for name, score in nearest)
            )
        return lines
