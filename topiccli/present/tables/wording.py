"""The words of one topic that are distinctive of each group or period."""

import logging
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from topiccli.analysis.effects.units import Compared, unit_for, why_the_unit
from topiccli.analysis.own_text import has_words, why_no_text
from topiccli.analysis.topics.ranking import best
from topiccli.analysis.topics.top_words import TOP_WORDS
from topiccli.analysis.topics.wording import distinctive_words, wording_units
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.column import groupings_of
from topiccli.model.model import Model
from topiccli.present.captions import caption
from topiccli.present.table import Column, Number, Table, round7
from topiccli.present.tables.groups import BLANK
from topiccli.present.tables.topics import check_topic
from topiccli.present.view import View

log = logging.getLogger(__name__)

_NOTHING = "(none beyond chance)"


class GroupWord(NamedTuple):
    group: str
    topic: Number
    label: str
    rank: Number
    word: str
    score: Annotated[float, ".1f"]


def wording_view(
    model: Model,
    topic: int | None = None,
    by: str | Sequence[str] = (),
    period: str | None = None,
    date_order: str | None = None,
    top: int = TOP_WORDS,
    cluster: str | None = None,
) -> View:
    """Return up to `top` words for each group. A group that words it like the rest has none."""
    names = [by] if isinstance(by, str) else by
    if topic is None or len(names) != 1:
        raise InputError(
            f"The words of groups need one {option('topic')} and one column after {option('by')}."
        )
    check_topic(model, topic)
    column = model.documents.column(names[0])
    (groups,) = groupings_of([column], period, date_order)
    if not has_words(model.documents):
        raise InputError(
            f"{model.name} {why_no_text(model.documents)}. The words of each group are counted in"
            " the text, so they cannot be shown."
        )
    unit = unit_for(model, [Compared(column)], cluster)
    if unit.constant:
        log.info("%s", why_the_unit(unit.name, unit.constant))
    units = wording_units(unit, groups, is_named=cluster is not None)
    found = distinctive_words(model, topic, groups, units)
    if not len(found.words):
        log.info("No group of '%s' words topic %d otherwise than chance would.", groups.name, topic)

    label = model.named_topics.labels[topic]
    records = []
    for group in np.unique(found.groups).tolist():
        is_own = found.groups == group
        words = [model.topics.vocabulary[word] for word in found.words[is_own].tolist()]
        scores = found.scores[is_own]
        records += [
            GroupWord(groups.values[group], topic, label, rank, words[at], round7(scores[at]))
            for rank, at in enumerate(best(scores, top, words), 1)
        ]

    def for_people() -> list[Table]:
        words_of: dict[str, list[str]] = {value: [] for value in groups.values}
        for record in records:
            words_of[record.group].append(record.word)
        rows = [[value or BLANK, words or _NOTHING] for value, words in words_of.items()]
        title = f"Topic {topic}: {caption(model.named_topics, topic)}"
        return [Table("words", [Column(groups.name), Column("distinctive words")], rows, title)]

    table = Table.of("words", GroupWord, records)
    columns = [Column("group", is_metadata=True), *table.columns[1:]]
    return View(table._replace(columns=columns), for_people=for_people)
