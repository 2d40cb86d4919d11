from typing import NamedTuple

import numpy as np

from topiccli.present.table import Column, Entries, Pages, Share, Table, Vector
from topiccli.present.view import View
from topiccli.present.writers.text import delimited


class Word(NamedTuple):
    word: str
    weight: float


class Topic(NamedTuple):
    id: int
    share: Share
    words: list[Word]


TOPICS = [Topic(0, 0.75, [Word("oil", 2), Word("gas", 1)]), Topic(1, 0.25, [])]


def lines(view):
    return "".join(delimited(view.flat())).splitlines()


def test_a_list_is_nested_or_gets_a_row_for_each_entry():
    view = View(Table.of("topics", Topic, TOPICS), flat_names={"id": "topic"})
    assert view.table.columns[1] == Column("share", ".1%")
    assert view.nested_records()[0]["words"][1] == {"word": "gas", "weight": 1}
    assert lines(view) == [
        "topic,share,rank,word,weight",
        "0,0.75,1,oil,2",
        "0,0.75,2,gas,1",
        "1,0.25,,,",
    ]


def test_a_bounded_list_gets_numbered_columns():
    columns = [Column("id"), Column("share"), Entries("best", ["word"], most=2)]
    assert lines(View(Table("topics", columns, TOPICS))) == [
        "id,share,best_1_word,best_2_word",
        "0,0.75,oil,gas",
        "1,0.25,,",
    ]


def test_a_summary_is_on_every_row_or_once_in_the_document():
    view = View(Table("rows", [Column("n")], [[1], [2]]), summary={"sum": 3}, remarks={"why": "x"})
    assert view.records() == view.nested_records() == [{"n": 1, "sum": 3}, {"n": 2, "sum": 3}]
    assert view.document() == {"sum": 3, "rows": [{"n": 1}, {"n": 2}], "why": "x"}


def test_the_users_columns_keep_their_names_in_every_form():
    own = [Column(name, is_metadata=True) for name in ("T0", "top", "top_1_word")]
    columns = [*own, Vector(["t0"], sums_to_one=True), Entries("top", ["word"], most=1)]
    view = View(Table("rows", columns, [["a", "b", "c", np.ones(1), [Word("oil", 1)]]]))
    assert list(view.records()[0])[3:] == ["t0_2", "top_1_word_2"]
    assert list(view.nested_records()[0])[3:] == ["t0_2", "top_2"]


def test_a_page_is_written_before_the_next_is_asked_for():
    pages = iter([TOPICS[:1], TOPICS[1:]])
    text = delimited(View(Table.of("topics", Topic, Pages(pages))).flat())
    assert next(text).startswith("id,") and next(text).endswith("gas,1\n")
    assert list(pages) == [TOPICS[1:]]
