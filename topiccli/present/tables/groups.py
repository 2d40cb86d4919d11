"""Each topic's share within the groups that one or two metadata columns make."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from topiccli.analysis.effects.shares import observed_shares
from topiccli.analysis.topics.ranking import largest
from topiccli.errors import InputError
from topiccli.metadata.column import groupings_of
from topiccli.metadata.groups import crossed
from topiccli.model.model import Model
from topiccli.present.captions import captions, main_topics
from topiccli.present.table import FOR_PEOPLE, Column, Table, bars, distinct, round7
from topiccli.present.tables.topics import check_topic

MAX_CELLS = 50_000_000
BLANK = "(blank)"
_MAIN_TOPICS = 3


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
    topics = model.named_topics
    given = [model.documents.column(name) for name in ([by] if isinstance(by, str) else by)]
    groupings = groupings_of(given, period, date_order)
    column_names = [each.name for each in groupings]
    keys, codes = crossed(groupings)
    if len(keys) * len(topics) > MAX_CELLS:
        raise InputError(
            f"'{', '.join(column_names)}' has {len(keys):,} different values; with"
            f" {len(topics):,} topics, at most {MAX_CELLS // len(topics):,} can be shown. Name a"
            " column that groups the documents."
        )
    shares = observed_shares(model, codes, len(keys))
    documents = np.bincount(codes[codes >= 0]).tolist()
    caption = captions(topics)
    chosen = range(len(topics)) if only is None else [only]
    shown = [[value or BLANK for value in key] for key in keys]
    if wide:
        names = distinct((", ".join(key) for key in shown), ["topic", "label"])
        columns = [Column("topic", "d"), Column("label"), *(Column(n, ".1%") for n in names)]
        return Table(
            "topics", columns, ([k, caption(k), *map(round7, shares[:, k])] for k in chosen)
        )
    if format not in FOR_PEOPLE:

        def rows() -> Iterator[list[Any]]:
            for key, count, row in zip(keys, documents, shares, strict=True):
                for topic in largest(row, top) if top else chosen:
                    yield [*key, count, topic, topics.labels[topic], round7(row[topic])]

        columns = [Column(name, is_metadata=True) for name in ("group", "group_2")[: len(shown[0])]]
        columns += map(Column, ("documents", "topic", "label", "share"))
        return Table("groups", columns, rows())

    columns = [*map(Column, column_names), Column("documents", ",")]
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
