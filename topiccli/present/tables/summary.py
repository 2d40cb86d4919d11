"""The table to hand in: each topic's name, how many documents are about it, and a few quotes."""

import logging
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from topiccli.analysis.topics.quotes import Quoted, quotes_of
from topiccli.analysis.topics.ranking import theta_blocks
from topiccli.corpus.removals import empty_counts, in_words
from topiccli.errors import InputError
from topiccli.messages import counted, option
from topiccli.metadata.column import groupings_of
from topiccli.metadata.groups import crossed
from topiccli.model.model import Model
from topiccli.model.themes import theme_of_each_topic
from topiccli.present.captions import OF_DOCUMENTS, caption, marked_topics
from topiccli.present.table import Column, Row, Table, round7
from topiccli.present.tables.groups import BLANK
from topiccli.present.tables.themes import THEME_COLUMNS, tree
from topiccli.present.view import View

log = logging.getLogger(__name__)
OTHER = "Other"
MAX_LINES = 100_000
_QUOTES = 3


class SummaryLine(NamedTuple):
    group: Sequence[str]  # its value of each column that the documents are grouped by
    topic: int | None  # None for the documents that are empty or fit no topic
    label: str
    documents: int
    share: float  # of the group's documents
    quotes: list[str]


def summary_view(
    model: Model,
    by: str | Sequence[str] = (),
    period: str | None = None,
    date_order: str | None = None,
) -> View:
    """Return a row for each topic and a last one for the rest, for each group if there are any.

    A document counts once, for its largest topic, so the counts add up to the documents.
    """
    names = [by] if isinstance(by, str) else list(by)
    lines = _lines(model, *_groups(model, names, period, date_order))
    columns = [Column(name, is_metadata=True) for name in ["group", "group_2"][: len(names)]]
    columns += [Column("topic", "d"), Column("label"), Column("documents", ",")]
    columns.append(Column("document_share", ".1%"))
    columns += [Column(f"quote_{rank}", wraps=True) for rank in range(1, _QUOTES + 1)]
    themes = theme_of_each_topic(model)
    if themes:
        columns += THEME_COLUMNS

    def row(line: SummaryLine) -> Row:
        blanks = [""] * (_QUOTES - len(line.quotes))
        figures = [line.documents, round7(line.share)]
        cells = [*line.group, line.topic, line.label, *figures, *line.quotes, *blanks]
        if themes:
            cells += [None, OTHER] if line.topic is None else themes[line.topic]
        return cells

    labels = marked_topics(model).labels
    marked = [
        line if line.topic is None else line._replace(label=labels[line.topic] or line.label)
        for line in lines
    ]

    def for_people() -> Iterator[Table]:
        if causes := in_words(empty_counts(each.reason for each in model.documents.skipped())):
            log.info("Documents with no word: %s.", causes)
        for table in _for_people(marked, names):
            yield tree(table, themes) if themes else table

    return View(Table("summary", columns, map(row, lines)), for_people=for_people)


def summary_lines(model: Model) -> list[SummaryLine]:
    """Return the lines of `summary_view` for all the documents together."""
    return _lines(model, *_groups(model, [], None, None))


def _groups(
    model: Model, by: list[str], period: str | None, date_order: str | None
) -> tuple[Sequence[Sequence[str]], np.ndarray]:
    """Return each group's values, and each document's group. Empty documents have one too."""
    if not by:
        if period or date_order:
            given = option("period" if period else "date_order")
            raise InputError(f"{given} needs {option('by')} with it.")
        return [()], np.zeros(len(model.documents), np.int64)
    columns = [model.documents.column(name, with_empty=True) for name in by]
    keys, codes = crossed(groupings_of(columns, period, date_order))
    most = MAX_LINES // (len(model.topics) + 1)
    if len(keys) > most:
        raise InputError(
            f"'{', '.join(by)}' has {len(keys):,} different values, and a summary of this model"
            f" holds at most {most:,}. Name a column that groups the documents."
        )
    return keys, codes


def main_topics_of(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Return the topic that each document counts for, or K for none, and its share of that."""
    other = len(model.topics)
    top_topics = np.full(len(model.documents), other)
    top_shares = model.has_shares.astype(np.float32)
    # Among themes, a document counts for that of its largest topic.
    finer, numbers = model, np.arange(other)
    if model.finer and model.finer.themes is not None:
        finer, numbers = model.finer, model.finer.themes
    for rows, theta in theta_blocks(finer.theta, model.has_top_topic):
        top_topics[rows] = numbers[theta.argmax(axis=1)]
        top_shares[rows] = theta.max(axis=1)
    return top_topics, top_shares


def _lines(model: Model, keys: Sequence[Sequence[str]], codes: np.ndarray) -> list[SummaryLine]:
    topics = model.named_topics
    other = len(topics)
    top_topics, top_shares = main_topics_of(model)
    cells = codes * (other + 1) + top_topics
    counts = np.bincount(cells, minlength=len(keys) * (other + 1))
    members = np.split(np.lexsort((-top_shares, cells)), np.cumsum(counts)[:-1])
    places = [(group, topic) for group in range(len(keys)) for topic in [*range(other), None]]
    sets = [Quoted(topic, rows) for (_, topic), rows in zip(places, members, strict=True)]
    sizes = np.bincount(codes, minlength=len(keys)).tolist()
    return [
        SummaryLine(
            group=keys[group],
            topic=topic,
            label=OTHER if topic is None else caption(topics, topic),
            documents=count,
            share=count / max(sizes[group], 1),
            quotes=quotes,
        )
        for (group, topic), count, quotes in zip(
            places, counts.tolist(), quotes_of(model, sets, _QUOTES), strict=True
        )
    ]


def _for_people(lines: list[SummaryLine], by: list[str]) -> Iterator[Table]:
    """Yield a table for each group. It leaves out the topics that the group has nothing of."""
    columns = [Column("topic", "d"), Column("name"), Column("documents", ",")]
    columns += [Column(OF_DOCUMENTS, ".1%"), Column("quotes")]
    has_quotes = any(line.quotes for line in lines)
    for group, of_group in groupby(lines, key=lambda line: line.group):
        shown = [line for line in of_group if line.documents or not by]
        rows = [
            [line.topic, line.label, line.documents, line.share, tuple(map(_quoted, line.quotes))]
            for line in shown
        ]
        values = [f"{name} {value or BLANK}" for name, value in zip(by, group, strict=True)]
        total = counted(sum(line.documents for line in shown), "document")
        title = f"{', '.join(values)}: {total}" if by else f"{total}, each under its main topic"
        table = Table("summary", columns, rows, title)
        yield table if has_quotes else table.without("quotes")


def _quoted(text: str) -> str:
    return f"“{text}”"
