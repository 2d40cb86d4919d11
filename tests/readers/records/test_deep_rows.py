"""Rows that lie somewhere in XML or JSON."""

import json

import pytest

from topiccli.errors import InputError
from topiccli.readers.records import xml_records
from topiccli.text.entries import Document, Skipped

ONE, TWO = "Moss grows where rain lingers", "Drivers ring their bells less"


def texts(found):
    return [" ".join(each.text.split()) for each in found if isinstance(each, Document)]


@pytest.mark.parametrize(
    ("around", "record"),
    [
        ("<a>{}</a>", "<review><id>{0}</id><stars>4</stars><text>{1}</text></review>"),
        ("<posts>{}</posts>", '<row Id="{0}" stars="4" Body="{1}"/>'),
        ("<a><day>{}</day><day/></a>", '<speech id="{0}" stars="4">{1}</speech>'),
        ("<a>{}</a>", '<doc id="{0}" stars="4"><p>{1}</p></doc><hr/>'),
        ("<a>{}</a>", '<kind{0} id="{0}" stars="4"><text>{1}</text></kind{0}>'),
        ("<a>{}</a>", '<b id="{0}"><x:stars>4</x:stars><Antwort><![CDATA[{1}]]></Antwort></b>'),
    ],
)
def test_repeated_records(read, around, record):
    found = read("a.xml", around.format(record.format(1, ONE) + record.format(2, TWO)))
    assert texts(found) == [ONE, TWO]
    assert [each.id for each in found] == ["1", "2"]
    assert found[0].metadata["stars"] == "4"


def test_a_feed(read):
    items = (f"<item><title>News</title><description>{x}</description></item>" for x in (ONE, TWO))
    feed = f"<rss><channel><description>About us</description>{''.join(items)}</channel></rss>"
    assert texts(read("a.rss", feed)) == [f"News {ONE}", f"News {TWO}"]
    assert texts(read("a.rss", text_column="title")) == ["News"] * 2
    with pytest.raises(InputError, match=r"no column is named 'body'.*'description'"):
        read("a.rss", text_column="body")


def test_named_fields_at_any_depth_and_replies(read):
    reply = "<post><k><n>b</n></k><v><say>cake</say></v></post>"
    post = f"<post><k><n>a</n></k><v><say>t<i>e</i>a</say><say>hot</say></v>{reply}</post>"
    last = "<post><k><n>c</n></k></post>"
    found = read("a.xml", f'<a><t by="x">{post}{last}</t></a>', text_column="v.say", id_column="n")
    assert texts(found) == ["cake", "tea hot", ""]
    assert [(each.id, each.metadata) for each in found] == [(n, {"t.by": "x"}) for n in "bac"]


def test_a_folder_with_a_record_a_file(read, tmp_path):
    (tmp_path / "map.xml").write_text(
        "<map><url>https://example.com/a/long/way</url></map>", "utf-8"
    )
    article = f"<article><front><title>Moss</title><year>2019</year></front><body><sec><p>{ONE}</p>"
    read("a.xml", f"{article}<p>{TWO}</p></sec></body></article>")
    document, skipped = read("")
    assert (texts([document]), document.metadata["front.year"]) == ([f"Moss {ONE} {TWO}"], "2019")
    assert isinstance(skipped, Skipped)


def test_much_text_outside_the_records_is_reported(read):
    replies = f"<reply><text>{TWO * 30}</text></reply>" * 2
    *found, skipped = read("a.xml", f"<thread><text>{ONE * 30}</text>{replies}</thread>")
    assert texts(found) == [TWO * 30] * 2
    assert skipped == Skipped("a.xml", "the text outside its 'reply' elements", is_fault=True)


def test_records_beyond_the_sample(read, monkeypatch):
    monkeypatch.setattr(xml_records, "_SAMPLE_BLOCKS", 2)
    found = read("a.xml", "<a>" + f"<b><text>{ONE * 20}</text></b>" * 400 + "</a>")
    assert [each.text for each in found] == [ONE * 20] * 400


ITEMS = [
    {"DOI": "10.0/a", "title": ["A"], "issued": {"date-parts": [[2019, 3]]}, "abstract": ONE},
    {"DOI": "10.0/b", "title": ["B"], "issued": {"date-parts": [[None]]}, "abstract": TWO},
]
PAGE = json.dumps({"status": "ok", "message": {"total-results": 2, "items": ITEMS}})


@pytest.mark.parametrize("column", ["abstract", "message.items.abstract"])
def test_crossref(read, column):
    assert texts(read("a.json", PAGE)) == [f"A {ONE}", f"B {TWO}"]
    for name, pages in (("a.json", 1), ("", 1), ("b.jsonl", 2)):
        found = read(name, f"{PAGE}\n" * pages if name else None, text_column=column)
        assert texts(found) == [ONE, TWO] * pages
        assert (found[0].metadata["DOI"], found[0].metadata["issued"]) == ("10.0/a", "2019-03")


@pytest.mark.parametrize(
    "value",
    [
        {"a": {"b": {"c": {"d": {"e": [{"text": ONE}, {"text": TWO}]}}}}},
        [{"name": "x", "posts": [{"date": "2019", "text": text}]} for text in (ONE, TWO)],
    ],
)
def test_rows_at_any_depth(read, value):
    assert texts(read("a.json", json.dumps(value))) == [ONE, TWO]


def test_the_pieces_of_one_row_are_no_rows(read):
    paper = {"paper_id": "p", "body": [{"text": ONE}, {"text": TWO}]}
    assert texts(read("a.json", json.dumps(paper), text_column="body.text")) == [f"{ONE} {TWO}"]
    post = {"full_text": ONE, "entities": {"hashtags": [{"text": "moss"}, {"text": "rain"}]}}
    with pytest.raises(InputError, match="'full_text'"):
        read("a.json", json.dumps(post))
