"""Each topic's share within the groups that a metadata column makes."""

import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from topiccli.corpus.dates import periods_of
from topiccli.corpus.ordering import in_order
from topiccli.errors import InputError
from topiccli.metrics.ranking import largest, theta_blocks
from topiccli.model.folder import Model
from topiccli.model.names import named_topics
from topiccli.present.captions import captions, main_topics
from topiccli.present.table import FOR_PEOPLE, Column, Table, bars, short
from topiccli.present.topic_views import check_topic

log = logging.getLogger(__name__)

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
    at = _position(model, column)
    column, codes = model.columns[at], dict[str, int]()
    cells = (
        (int(row[1]), codes.setdefault(row[at].strip(), len(codes)) if row[1] != "0" else 0)
        for row in model.documents()
    )
    tokens, coded = np.fromiter(cells, np.dtype((np.int64, 2))).T
    periods = _periods([value for value in codes if value], period, order, column)
    groups = [periods.get(value, "") for value in codes] if periods else list(codes)
    values = in_order(set(groups))
    topics = model.theta.shape[1]
    if len(values) * topics > MAX_CELLS:
        raise InputError(
            f"'{column}' has {len(values):,} different values; with {topics:,} topics, at most"
            f" {MAX_CELLS // topics:,} can be shown. Name a column that groups the documents."
        )
    place = {value: number for number, value in enumerate(values)}
    group_of = np.array([place[group] for group in groups])[coded]
    sums = np.zeros(len(values) * topics)
    for numbers, theta in theta_blocks(model.theta, tokens):
        targets = group_of[numbers, None] * topics + np.arange(topics)
        np.add.at(sums, targets.ravel(), (theta * tokens[numbers, None]).ravel())
    shares = sums.reshape(-1, topics)
    shares /= shares.sum(axis=1, keepdims=True)
    return Groups(column, bool(periods), values, np.bincount(group_of[tokens > 0]), shares)


def _position(model: Model, column: str) -> int:
    metadata = model.columns[2:]
    for spelled in (str, lambda name: name.strip().casefold()):
        if spelled(column) in (names := [*map(spelled, metadata)]):
            return 2 + names.index(spelled(column))
    if not metadata:
        raise InputError(
            f"{model.path} has no metadata, so no column '{column}'. Train on subfolders, on a"
            " table with more columns, or with --metadata FILE."
        )
    raise InputError(f"{model.path} has no column '{column}'. It has: {', '.join(metadata)}.")


def _periods(
    values: list[str], period: str | None, order: str | None, column: str
) -> dict[str, str]:
    periods = periods_of(values, period, order, column)
    others = [value for value in values if value not in periods]
    if not periods and (period or order):
        example = f", such as {others[0]!r}," if others else ""
        raise InputError(
            f"The values of '{column}'{example} do not give a {period or 'date'}."
            " Leave out --period and --date-order to group by the values as they are."
        )
    if periods and others:
        message = "'%s': %d of its values, such as %r, give no date and count as blank."
        log.warning(message, column, len(others), others[0])
    return periods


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
    topics, groups = named_topics(model), shares_by(model, by, period, date_order)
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
