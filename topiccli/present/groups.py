"""Each topic's share within the groups that a metadata column makes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from topiccli.errors import InputError
from topiccli.metrics.ranking import largest, theta_blocks
from topiccli.model.model import Model
from topiccli.present.captions import captions, main_topics
from topiccli.present.table import FOR_PEOPLE, Column, Table, bars, short
from topiccli.present.topic_views import check_topic

MAX_CELLS = 50_000_000
_MAIN_TOPICS = 3


class Groups(NamedTuple):
    column: str  # as the model spells it
    dated: bool  # whether the values are years or months
    values: list[str]  # in natural order; "" comes last, for documents that have no value
    documents: np.ndarray  # in each group
    shares: np.ndarray  # groups x topics: the share of the group's tokens


def shares_by(
    model: Model, column: str, period: str | None = None, order: str | None = None
) -> Groups:
    """Group the documents that have tokens by a column's values, or its dates' year or month."""
    given, tokens = model.documents.column(column), model.documents.tokens
    periods = given.by_period(period, order)
    column, values, group_of = periods or given
    topics = model.theta.shape[1]
    if len(values) * topics > MAX_CELLS:
        raise InputError(
            f"'{column}' has {len(values):,} different values; with {topics:,} topics, at most"
            f" {MAX_CELLS // topics:,} can be shown. Name a column that groups the documents."
        )
    sums = np.zeros(len(values) * topics)
    for numbers, theta in theta_blocks(model.theta, tokens):
        targets = group_of[numbers, None] * topics + np.arange(topics)
        np.add.at(sums, targets.ravel(), (theta * tokens[numbers, None]).ravel())
    shares = sums.reshape(-1, topics)
    shares /= shares.sum(axis=1, keepdims=True)
    return Groups(column, bool(periods), values, np.bincount(group_of[tokens > 0]), shares)


def groups_table(
    model: Model,
    by: str,
    period: str | None = None,
    date_order: str | None = None,
    top: int | None = None,
    only: int | None = None,
    format: str = "csv",
) -> Table:
    """People see each group's main topics, or one topic's course; programs get every share."""
    if top and only is not None:
        raise InputError("--top does not go with --by and --topic together. Leave one out.")
    check_topic(model, only)
    topics, groups = model.named_topics, shares_by(model, by, period, date_order)
    documents = groups.documents.tolist()
    if format not in FOR_PEOPLE:

        def rows() -> Iterator[list[Any]]:
            for value, count, shares in zip(groups.values, documents, groups.shares, strict=True):
                chosen = largest(shares, top) if top else range(len(topics))
                for topic in chosen if only is None else [only]:
                    yield [value, count, topic, topics.labels[topic], short(shares[topic])]

        names = ("group", "documents", "topic", "label", "share")
        return Table("groups", [*map(Column, names)], rows())

    caption = captions(topics)
    columns = [Column(groups.column), Column("documents", ",")]
    values = [value or "(blank)" for value in groups.values]
    if only is None:
        size = top or _MAIN_TOPICS
        main = (tuple(main_topics(shares, size, caption).values()) for shares in groups.shares)
        columns.append(Column("main topics"))
        return Table("groups", columns, zip(values, documents, main, strict=True))
    course = groups.shares[:, only].tolist()
    return Table(
        "groups",
        [*columns, Column("share", ".1%"), Column("")],
        zip(values, documents, course, bars(course), strict=True),
        f"Topic {only}: {caption(only)}",
    )
