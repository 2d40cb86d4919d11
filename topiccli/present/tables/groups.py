"""Each topic's share within the groups that one or two metadata columns make."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from topiccli.analysis.topics.ranking import largest
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.column import groupings_of
from topiccli.metadata.groups import crossed
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.captions import OF_WORDS, caption, captions, main_topics, marked_topics
from topiccli.present.table import Column, Row, Table, bars, distinct, round7
from topiccli.present.tables.topics import check_topic
from topiccli.present.view import View

MAX_CELLS = 50_000_000
BLANK = "(blank)"
_MAIN_TOPICS = 3


class _GroupShares(NamedTuple):
    columns: list[str]  # of the metadata, as the model spells them
    keys: Sequence[Sequence[str]]  # each group's value of each column
    documents: list[int]
    shares: np.ndarray  # groups x topics


def groups_view(
    model: Model,
    by: str | Sequence[str],
    period: str | None = None,
    date_order: str | None = None,
    top: int | None = None,
    topic: int | None = None,
    wide: bool = False,
) -> View:
    """Return every topic's share of each group, or that of one `topic`, or of the `top` largest.

    People see each group's main topics. If `wide`, a topic has a row and a group a column.
    """
    if top and (topic is not None or wide):
        other = option("wide" if wide else "topic")
        raise InputError(
            f"{option('top')} does not go with {option('by')} and {other} together. Leave one out."
        )
    check_topic(model, topic)
    topics = model.named_topics
    groups = _shares_by(model, [by] if isinstance(by, str) else by, period, date_order)
    chosen = range(len(topics)) if topic is None else [topic]
    if wide:
        return View(_wide_table(topics, groups, chosen))

    def rows() -> Iterator[Row]:
        for key, count, shares in zip(groups.keys, groups.documents, groups.shares, strict=True):
            for each in largest(shares, top) if top else chosen:
                yield [*key, count, each, topics.labels[each], round7(shares[each])]

    def for_people() -> list[Table]:
        if topic is None:
            return [_main_topics_table(marked_topics(model), groups, top or _MAIN_TOPICS)]
        return [_one_topic_table(marked_topics(model), groups, topic)]

    names = ["group"] if len(groups.columns) == 1 else ["group", "group_2"]
    columns = [Column(name, is_metadata=True) for name in names]
    columns += map(Column, ("documents", "topic", "label", "share"))
    return View(Table("groups", columns, rows()), for_people=for_people)


def _shares_by(
    model: Model, by: Sequence[str], period: str | None, date_order: str | None
) -> _GroupShares:
    from topiccli.analysis.effects.shares import group_shares  # It loads SciPy.

    groupings = groupings_of([model.documents.column(name) for name in by], period, date_order)
    columns = [each.name for each in groupings]
    keys, codes = crossed(groupings)
    topics = len(model.topics)
    if len(keys) * topics > MAX_CELLS:
        raise InputError(
            f"'{', '.join(columns)}' has {len(keys):,} different values; with {topics:,} topics, at"
            f" most {MAX_CELLS // topics:,} can be shown. Name a column that groups the documents."
        )
    return _GroupShares(
        columns=columns,
        keys=keys,
        documents=np.bincount(codes[codes >= 0]).tolist(),
        shares=group_shares(model, codes, len(keys)),
    )


def _wide_table(topics: Topics, groups: _GroupShares, chosen: Iterable[int]) -> Table:
    names = distinct((", ".join(_shown(key)) for key in groups.keys), ["topic", "label"])
    columns = [Column("topic", "d"), Column("label"), *(Column(name, ".1%") for name in names)]
    rows = ([k, caption(topics, k), *map(round7, groups.shares[:, k])] for k in chosen)
    return Table("topics", columns, rows, "Each topic's share of each group's words")


def _main_topics_table(topics: Topics, groups: _GroupShares, top: int) -> Table:
    caption_of = captions(topics)
    rows = (
        [*_shown(key), count, tuple(main_topics(shares, top, caption_of).values())]
        for key, count, shares in zip(groups.keys, groups.documents, groups.shares, strict=True)
    )
    columns = [
        *map(Column, groups.columns),
        Column("documents", ","),
        Column(f"main topics, by {OF_WORDS}"),
    ]
    return Table("groups", columns, rows)


def _one_topic_table(topics: Topics, groups: _GroupShares, topic: int) -> Table:
    shares = groups.shares[:, topic].tolist()
    cells = zip(groups.keys, groups.documents, shares, bars(shares), strict=True)
    rows = ([*_shown(key), count, share, bar] for key, count, share, bar in cells)
    figures = [Column("documents", ","), Column(OF_WORDS, ".1%"), Column("")]
    title = f"Topic {topic}: {caption(topics, topic)}"
    return Table("groups", [*map(Column, groups.columns), *figures], rows, title)


def _shown(key: Sequence[str]) -> list[str]:
    return [value or BLANK for value in key]
