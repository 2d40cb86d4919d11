import datetime
import gzip
import json
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from topiccli.errors import InputError
from topiccli.readers import stream
from topiccli.text.entries import Skipped

CLEAN = [("007", "slow, late", {"team": "north"}), ("008", "", {"team": "south"})]
JSON_ROWS = '{"id": "007", "team": "north", "text": "slow, late"}', '{"ID": "008", "team": "south"}'


def rows(documents):
    return [document[:3] for document in documents]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", 'id,team,text\n007,north,"slow, late"\n008,south,\n'),
        (
            "t.CSV",
            "\ufeffExport;;\r\n;;\r\nID;team; Text \r\n007;north;slow, late\r\n;;\r\n008;south",
        ),
        ("t.csv", 'Report, March\nid, team, text\n007, north , "slow, late" \n\n008, south,\n'),
        ("t.csv", "sep=|\rid|team|text|\r007|north|slow, late|\rid|team|text|\r008|south||\r"),
        ("t.tsv", "id\tteam\ttext\n007\tnorth\tslow, late\n008\tsouth\t\n".encode("utf-16")),
        (
            "t.tsv.gz",
            gzip.compress(b"text\tid\tteam\nslow, late\t007\tnorth\n\t008\tsouth\n", mtime=0),
        ),
        ("t.jsonl", "\r\n\r\n".join(JSON_ROWS)),
        ("t.jsonl", f"[\n{','.join(JSON_ROWS)}\n]"),
        ("t.json", "\n".join(JSON_ROWS)),
        ("t.json", f"[\n{','.join(JSON_ROWS)}\n]"),
        ("t.json", f'{{"count": 2, "data": [{",".join(JSON_ROWS)}]}}'),
    ],
)
def test_tables_as_people_save_them(read, name, content):
    assert rows(read(name, content)) == CLEAN


def test_json_is_read_across_blocks(read, monkeypatch):
    table = [{"text": f"wörd {n} " * n, "n": [n, {"deep": True}]} for n in range(30)]
    original = stream.Stream.read
    monkeypatch.setattr(stream.Stream, "read", lambda self: original(self, 5))
    found = read("t.json", json.dumps(table, indent=1))
    assert [(d.text, json.loads(d.metadata["n"])) for d in found] == [(*r.values(),) for r in table]


def test_json_values_stay_as_typed(read):
    line = '{"id": 1, "text": "a\u2028b \\ud83d", "price": 1.50, "ok": true, "none": null}'
    metadata = {"price": "1.50", "ok": "true", "none": ""}
    assert rows(read("t.jsonl", line)) == [("1", "a\u2028b \ufffd", metadata)]


def test_the_only_column_is_the_text(read):
    found = read("t.csv", 'comment\nslow, late\n"two\nlines"\n"Fine" by me\n')
    assert [d.text for d in found] == ["slow, late", "two\nlines", '"Fine" by me']
    assert [d.id for d in found] == ["t.csv:1", "t.csv:2", "t.csv:3"]
    assert [d.text for d in read("t.json", '["one", "two"]')] == ["one", "two"]


ANSWERS = ["The parcel came late, and wet.", "Friendly driver", "Too dear for what it is"]


@pytest.mark.parametrize(
    "first",
    [
        "It came late.",
        "Slow, late, rude",
        "Too expensive",
        "Great",
        "No comment",
        "Slow response",
        "PayPal",
        "5",
        "Why is my parcel late?",
        "Awful. Who packs like that?",
        "Please fix the app",
        "服务很好",
        "这么贵还有人买？",
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_one_column_with_no_header_loses_no_row(read, first, gap):
    found = read("t.csv", gap.join([first, *ANSWERS]))
    assert [each.text for each in found] == [first, *ANSWERS]
    assert "no header" in found[0].notes[0].text
    assert [each.text for each in read("t.csv", header_rows=1)] == ANSWERS


@pytest.mark.parametrize(
    "header",
    [
        "Comment",
        "Customer feedback",
        "review_text",
        "ReviewText",
        "Q12",
        "0",
        "Bemerkung",
        "评论内容",
        "What could we do better?",
        "If you could change one thing, what would it be? (optional)",
        "Q3. Reasons for leaving",
        "Please tell us about your visit.",
        "您对我们有什么建议？",
        "Delivery survey\n\nComments",
        "Delivery survey\ntext",
        "# exported: 2024-03-01\n# rows: 3\nComment",
        "Delivery survey\nMarch\n\nHow was it?",
    ],
)
def test_one_column_with_a_header(read, header):
    assert [each.text for each in read("t.csv", "\n".join([header, *ANSWERS]))] == ANSWERS


def test_a_short_name_above_many_long_texts_is_a_header(read):
    texts = [f"The cough came back on day {n}." for n in range(10)]
    found = read("t.csv", "\n".join(["Symptoms", *texts]))
    assert [each.text for each in found] == texts
    assert "“Symptoms” was read as the header" in found[0].notes[0].text
    assert len(read("t.csv", columns="text")) == 11
    assert len(read("t.csv", "\n".join(["Too soon", *texts]))) == 11
    assert len(read("t.csv", "\n".join(["Headache", *texts, "Cough"]))) == 12


@pytest.mark.parametrize(
    "cells",
    [
        ["What is a tariff?", "Rates abroad", "Who sets the rate?"],
        ["Mail", "Phone", "Letter", "In person", "Text", "Mail"],
        ["Mail", "Text", "Phone"],
        ["One row alone"],
    ],
)
def test_a_cell_like_the_others_is_no_header(read, tmp_path, cells):
    book = openpyxl.Workbook()
    for cell in cells:
        book.active.append([None, cell])
    book.save(tmp_path / "t.xlsx")
    for found in (read("t.xlsx"), read("t.csv", "\n".join(cells))):
        assert [each.text for each in found] == cells


def test_named_columns(read):
    table = "Key,Title,Body,id\nk,head,rest,9\n"
    found = read("t.csv", table, text_column=["title", "BODY"], id_column="key")
    assert rows(found) == [("k", "head\n\nrest", {"id": "9"})]
    assert read("t.csv", table, text_column="body", id_column="")[0].id == "t.csv:1"
    with pytest.raises(InputError, match=r"'nr'.*'Key'.*--id-column"):
        read("t.csv", table, text_column="body", id_column="nr")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "Title\na;b\n1;2\n3;4\n", r"'a', 'b'.*--text-column"),
        ("t.csv", "name,kind\nnotes,text\nphoto,image\n", "'name', 'kind'"),
        ("t.csv", 'id,text\n1,"open\n2,next\n', "line 2: a quote"),
        ("t.csv", "id,text\n1,slow, late\n", "line 2: the row has 3 cells"),
        ("t.csv", b"id,text\n1,caf\xe9\n", "--encoding"),
        ("t.jsonl", '{"a": "x", "b": "y"}', "'a', 'b'"),
        ("t.jsonl", '{"text": "x"}\n{"text": \n', "line 2: not valid JSON"),
        ("t.json", '[{"text": "x"}', "ends inside an array"),
        ("t.json", "[1, 2]", "must be a JSON object"),
        ("t.json", '{"text": ' + "[" * 70 + "]" * 70 + "}", "64 levels"),
        ("t.json", "[" * 9999, "64 levels"),
        ("t.xlsx", "no workbook", "spreadsheet"),
        ("t.parquet", "no table", "Parquet"),
    ],
)
def test_a_refusal_names_its_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content)


def test_skip_passes_only_the_bad_row(read):
    found = read("t.jsonl", '{"text": "a"}\nnonsense\n{"text": "c"}\n', on_error="skip")
    assert [entry.id for entry in found] == ["t.jsonl:1", "t.jsonl", "t.jsonl:3"]
    assert found[1].reason.startswith("line 2: not valid JSON")


def test_workbooks(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    for row in (["Title"], [], ["Id", "TEXT", "day"], [1, "tea", datetime.date(2024, 3, 1)]):
        sheet.append(row)
    book.create_sheet("More").append(["id", "text"])
    book["More"].append(["007", 2.5])
    book.save(tmp_path / "t.xlsx")
    skipped, *found = read("t.xlsx")
    assert skipped == Skipped("t.xlsx:Sheet", "a sheet without the text column")
    assert rows(found) == [("1", "tea", {"day": "2024-03-01"}), ("007", "2.5", {})]


def test_parquet(read, tmp_path, monkeypatch):
    table = pa.table({"ID": [1, 2], "Text": ["tea", None], "score": [0.5, None]})
    pq.write_table(table, tmp_path / "t.parquet")
    assert rows(read("t.parquet")) == [("1", "tea", {"score": "0.5"}), ("2", "", {"score": ""})]
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"extra 'parquet'"):
        read("t.parquet", on_error="skip")
