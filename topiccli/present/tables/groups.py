"""Each topic's share within the groups that one or two metadata columns make."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from topiccli.analysis.topics.ranking import largest, theta_blocks
from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn
from topiccli.model.model import Model
from topiccli.present.captions import captions, main_topics
from topiccli.present.table import FOR_PEOPLE, Column, Table, bars, distinct, round7
from topiccli.present.tables.topics import check_topic

MAX_CELLS = 50_000_000
BLANK = "(blank)"
_MAIN_TOPICS = 3


class Grouping(NamedTuple):
    columns: list[str]  # as the model spells them
    dated: list[bool]  # whether each column's values are periods
    keys: list[tuple[str, ...]]  # each group's values, in natural order; "" comes last
    codes: np.ndarray  # each document's place in `keys`; -1 if it has no tokens


def dated_columns(
    model: Model, by: str | Sequence[str], period: str | None
) -> list[tuple[MetadataColumn, bool]]:
    """The columns of `--by`, and whether a period is meant for each."""
    names = [by] if isinstance(by, str) else by
    given = [*{column.name: column for column in map(model.documents.column, names)}.values()]
    if len(given) not in (1, 2):
        raise InputError(f"--by takes one column or two, but is given {len(given)}.")
    meant = [len(given) > 1 and column.has_dates(period) for column in given]
    meant[-1] |= not any(meant)  # With no dates, a period is then refused, with the reason.
    return list(zip(given, meant, strict=True))


def grouping(
    model: Model, by: str | Sequence[str], period: str | None = None, order: str | None = None
) -> Grouping:
    """The combinations of values that occur. Of two columns, `period` cuts those with dates."""
    given = dated_columns(model, by, period)
    periods = [column.by_period(period, order) if is_meant else None for column, is_meant in given]
    columns = [dates or column for dates, (column, _) in zip(periods, given, strict=True)]
    names = [column.name for column in columns]
    sizes, codes = [len(column.values) for column in columns], columns[0].codes.copy()
    counted = codes >= 0
    crossed = np.ravel_multi_index([column.codes[counted] for column in columns], sizes)
    found, codes[counted] = np.unique(crossed, return_inverse=True)
    places = zip(columns, np.unravel_index(found, sizes), strict=True)
    keys = [*zip(*([column.values[at] for at in ats] for column, ats in places), strict=True)]
    if len(keys) * (topics := len(model.topics)) > MAX_CELLS:
        raise InputError(
            f"'{', '.join(names)}' has {len(keys):,} different values; with {topics:,} topics, at"
            f" most {MAX_CELLS // topics:,} can be shown. Name a column that groups the documents."
        )
    return Grouping(names, [*map(bool, periods)], keys, codes)


def _shares(model: Model, groups: Grouping) -> tuple[np.ndarray, np.ndarray]:
    tokens, topics = model.documents.tokens, len(model.topics)
    sums = np.zeros(len(groups.keys) * topics)
    for numbers, theta in theta_blocks(model.theta, tokens):
        targets = groups.codes[numbers, None] * topics + np.arange(topics)
        np.add.at(sums, targets.ravel(), (theta * tokens[numbers, None]).ravel())
    shares = sums.reshape(-1, topics)
    shares /= shares.sum(axis=1, keepdims=True)
    return np.bincount(groups.codes[tokens > 0]), shares


def groups_table(
    model: Model,
    by: str | Sequence[str],
    period: str | None = None,
    date_order: str | None = None,
    top: int | None = None,
    only: int | None = None,
    format: str = "csv",
    wide: bool = False,
) -> Table:
    """People see each group's main topics, or one topic's course; programs get every share."""
    if top and (only is not None or wide):
        other = "--wide" if wide else "--topic"
        raise InputError(f"--top does not go with --by and {other} together. Leave one out.")
    check_topic(model, only)
    topics, groups = model.named_topics, grouping(model, by, period, date_order)
    counts, shares = _shares(model, groups)
    documents, caption = counts.tolist(), captions(topics)
    chosen = range(len(topics)) if only is None else [only]
    shown = [[value or BLANK for value in key] for key in groups.keys]
    if wide:
        names = distinct((", ".join(key) for key in shown), ["topic", "label"])
        columns = [Column("topic", "d"), Column("label"), *(Column(n, ".1%") for n in names)]
        return Table(
            "topics", columns, ([k, caption(k), *map(round7, shares[:, k])] for k in chosen)
        )
    if format not in FOR_PEOPLE:

        def rows() -> Iterator[list[Any]]:
            for key, count, row in zip(groups.keys, documents, shares, strict=True):
                for topic in largest(row, top) if top else chosen:
                    yield [*key, count, topic, topics.labels[topic], round7(row[topic])]

        columns = [Column(name, is_metadata=True) for name in ("group", "group_2")[: len(shown[0])]]
        columns += map(Column, ("documents", "topic", "label", "share"))
        return Table("groups", columns, rows())

    columns = [*map(Column, groups.columns), Column("documents", ",")]
    facts = [[*key, count] for key, count in zip(shown, documents, strict=True)]
    if only is None:
        main = (tuple(main_topics(row, top or _MAIN_TOPICS, caption).values()) for row in shares)
        cells = ([*fact, lines] for fact, lines in zip(facts, main, strict=True))
        return Table("groups", [*columns, Column("main topics")], cells)
    course = shares[:, only].tolist()
    return Table(
        "groups",
        [*columns, Column("share", ".1%"), Column("")],
        ([*fact, *rest] for fact, *rest in zip(facts, course, bars(course), strict=True)),
        f"Topic {only}: {caption(only)}",
    )
