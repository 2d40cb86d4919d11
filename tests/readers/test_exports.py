"""Tables as survey tools, databases and APIs export them."""

import gzip
import json
import sys

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from topiccli.errors import InputError
from topiccli.readers.tables import nested
from topiccli.readers.tables.cells import MISSING
from topiccli.text.entries import Document, Skipped


def texts(found):
    return [each.text for each in found if isinstance(each, Document)]


@pytest.mark.parametrize(
    "cells",
    [
        ['"Best ever', "died fast", 'it is 6"', "fine"],
        ["fine", '"never closed', "more"],
        ['"one', '"two" too', '"three'],
        ["fine", '"last'],
        ['"open', *["row"] * 150, 'shut"'],
    ],
)
@pytest.mark.parametrize("row", ["{n}\t{cell}\tx", "{cell}\t{n}\tx", "x\t{n}\t{cell}"])
def test_tabs_need_no_quotes(read, cells, row):
    lines = [row.format(n=n, cell=cell) for n, cell in enumerate(["text", *cells])]
    assert texts(read("a.tsv", "\n".join(lines))) == cells


def test_tabs_may_have_quotes(read, tmp_path):
    cells = ['say "hi"', "two\n\tlines", "a\tb", "one\n\nmore"]
    pd.DataFrame({"text": cells}).to_csv(tmp_path / "a.tsv", sep="\t")
    assert texts(read("a.tsv")) == cells
    either = 'id\ttext\n1\t"a\n2\tb"\n'
    assert "--input-format csv" in str(read("b.tsv", either)[0].notes)
    assert texts(read("b.tsv", input_format="csv")) == ["a\n2\tb"]


@pytest.mark.parametrize(
    "headers",
    [
        ["When,Who,Say why", '"{""ImportId"":""a""}","{""ImportId"":""b""}",'],
        ["Start Date,Response ID,Say why"],
        [",,Open-Ended Response"],
        [",Response,Other (please specify)"],
    ],
)
def test_further_header_rows(read, headers):
    table = "\n".join(["StartDate,ResponseId,Q2", *headers, "2024-01-10,R1,desks", ""])
    found = read("a.csv", table * 2, text_column="Q2")
    assert texts(found) == ["desks"] * 2
    assert len(found) == 2 * (1 + len(headers))


def test_a_header_row_that_cannot_be_told(read):
    table = "n,text\nNumber,Your view\n" + "".join(f"{n},tea\n" for n in range(4))
    assert "--header-rows 2" in str(read("a.csv", table)[0].notes)
    assert texts(read("a.csv", header_rows=2)) == ["tea"] * 4
    assert not read("a.csv", header_rows=1)[0].notes


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "d1\t2016\ttea, hot\nd2\t2017\tcake\n"),
        ("a.dat", 'd1;2016;"tea, hot"\n\nd2;2017;cake\n'),
        ("a.csv", 'id,year,text\nd1,2016,"tea, hot"\nd2,2017,cake\n'),
        ("a.json", '[["d1",2016,"tea, hot"],["d2",2017,"cake"]]'),
        ("a.jsonl", '["d1",2016,"tea, hot"]\n["d2",2017,"cake"]'),
    ],
)
def test_no_header(read, name, content):
    found = [each[:3] for each in read(name, content, columns="id, year,text")]
    assert found == [("d1", "tea, hot", {"year": "2016"}), ("d2", "cake", {"year": "2017"})]
    with pytest.raises(InputError, match="Name every column in --columns"):
        read(name, columns="id,year,text,more")


@pytest.mark.parametrize("name", ["a.txt", "a.dat", "a", "a.txt.gz"])
@pytest.mark.parametrize(
    "table", ["UT\tAB\nk\ttea\n", '{"UT": "k", "AB": "tea"}', '[\n{"UT": "k",\n"AB": "tea"}]']
)
def test_a_column_flag_makes_a_table(read, tmp_path, name, table):
    data = gzip.compress(table.encode()) if name.endswith("gz") else table
    assert read(name, data, text_column="AB", id_column="UT") == [Document("k", "tea", {})]
    (tmp_path / "notes.txt").write_text("Read the AB column, please")
    assert texts(read("", text_column="AB")) == ["tea", "Read the AB column, please"]


def test_a_table_read_as_text_is_reported(read):
    assert "--text-column" in str(read("a.txt", "id\ttext\t2024\n1\ttea\t5")[0].notes)
    assert "starts like a table" in str(read("a.txt", '{"said": "tea"}')[0].notes)
    assert not read("a.txt", "text, as they say")[0].notes


def test_mail_read_as_text_is_reported(read):
    (document,) = read("a.txt", "From: a@example.org\nTo: b\n\ntea")
    assert "starts like eml" in str(document.notes)


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json", "a.html", "a.eml"])
@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"PK\x03\x04tea", "xlsx"),
        (b"%PDF-1.4", "pdf"),
        (gzip.compress(b"tea", mtime=0), r"\w+\.gz"),
    ],
    ids=["zip", "pdf", "gz"],
)
def test_a_file_of_another_kind_than_its_name(read, name, content, kind):
    with pytest.raises(InputError, match=f"starts like {kind}.*--input-format"):
        read(name, content, encoding="latin-1")


@pytest.mark.parametrize("text", ["café", "don’t", "вода"])
def test_text_in_the_wrong_encoding_is_reported(read, text):
    assert "garbled" in str(read("a.txt", text, encoding="latin-1")[0].notes)
    assert "garbled" in str(read("a.json", json.dumps([text.encode().decode("latin-1")]))[0].notes)
    assert not read("a.txt", f"«IRMÃ» {text}")[0].notes
    with pytest.raises(InputError, match="--encoding utf-16le"):
        read("a.csv", f"id,text\n1,{text}".encode("utf-16le"))


@pytest.mark.parametrize("hint", ["sep=;", '"sep=;"', "SEP=,,"])
def test_excels_hint_is_no_header(read, hint):
    assert texts(read("a.csv", f"{hint}\nanswer\ntea\ncake\n")) == ["tea", "cake"]


def test_rows_may_be_named_by_their_whole_path(read):
    hits = json.dumps({"hits": {"hits": [{"doc": {"text": text}} for text in ("tea", "cake")]}})
    assert texts(read("a.json", hits, text_column="hits.hits.doc.text")) == ["tea", "cake"]
    assert texts(read("a.json", text_column="doc.text")) == ["tea", "cake"]


def test_marks_for_no_text(read):
    marks = ["NA", "nan", "#N/A", "NULL", "None", "\\N", "[deleted]", "[No abstract available]"]
    found = read("a.csv", "land,text\n" + "".join(f"NA,{each}\n" for each in [*marks, "null set"]))
    marked = [(each.text, each.metadata, each.notes) for each in found[:-1]]
    assert marked == [("", {"land": "NA"}, (MISSING,))] * len(marks)
    assert found[-1].text == "null set"


@pytest.mark.parametrize(
    "cell",
    [
        "['tea', \"it's\", 'é']",
        "['tea' \"it's\"\n 'é']",
        '["tea", "it\'s", "\\u00e9"]',
        'c("tea", "it\'s", "é")',
        "[['tea'], ['it\\'s', u'\\xe9']]",
    ],
)
def test_token_lists(read, tmp_path, cell):
    pd.DataFrame({"text": [cell, "[]", "[sic]"]}).to_csv(tmp_path / "a.csv")
    assert texts(read("a.csv")) == ["tea\nit's\né", "", "[sic]"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("[tea, cake]", "tea\ncake"),
        ("{tea,cake}", "tea\ncake"),
        ('{"body": "tea", "n": 1.5, "more": [{"key": "cake"}]}', "tea\ncake"),
        (r"tea\r\ncake", "tea\ncake"),
        (r"b'caf\xc3\xa9\ncake'", "café\ncake"),
        (r"['it\'s\xa0é', '茶\t\\n', 'C:\new\Users']", "it's\xa0é\n茶\t\\n\nC:\\new\\Users"),
        ("b'café'", None),
        ("tea_x000D_\ncake", "tea\r\ncake"),
        (r"caf<U+00E9> <U+0001F600> th\u00e9 \ud83d", "café 😀 thé \ufffd"),
        (r"\user <U+12> a_x0041_", None),
        (r"in C:\new", None),
        (r"if $\nu$ is small", None),
        (r"\alpha \newline", None),
        ("[see this, and that]", None),
    ],
)
def test_values_that_a_program_wrote(read, tmp_path, cell, text):
    pd.DataFrame({"text": [cell]}).to_csv(tmp_path / "a.csv")
    (found,) = read("a.csv")
    assert (found.text, bool(found.notes)) == (text or cell, bool(text))


def test_joined_files_with_byte_order_marks(read):
    assert texts(read("a.csv", '\ufeff"id","text"\n1,tea\n' * 2)) == ["tea", "tea"]


def test_a_line_break_without_quotes_is_reported(read):
    assert "lacked quotes" in str(read("a.tsv", "id\ttext\tyear\n1\ttea\ncake\t2020\n")[1].notes)
    assert not read("a.tsv", "id\ttext\tyear\n1\ttea\n2\tcake\t2020\n")[1].notes


def test_row_names_as_r_writes_them(read):
    with pytest.raises(InputError, match="--columns and --header-rows 1"):
        read("a.tsv", '"text"\t"year"\n"1"\t"tea"\t2020\n"2"\t"cake"\tNA\n')
    assert texts(read("a.tsv", columns="id,text,year", header_rows=1)) == ["tea", "cake"]


def test_text_beside_a_list_of_texts_is_reported(read):
    chat = '{"text": "about", "messages": [{"text": "tea"}, 1]}'
    assert "--text-column messages.text" in str(read("a.json", chat)[0].notes)


FRAME = pd.DataFrame({"text": ["tea", "cake"], "year": [2020, 2021]})


@pytest.mark.parametrize("orient", ["columns", "index", "split", "records", "table", "list"])
@pytest.mark.parametrize("index", [[0, 1], [3, 7], ["x", "y"]])
def test_the_layouts_of_pandas(read, orient, index):
    frame = FRAME.set_axis(index)
    text = json.dumps(frame.to_dict("list")) if orient == "list" else frame.to_json(orient=orient)
    found = read("a.json", text)
    assert [(d.text, d.metadata["year"]) for d in found] == [("tea", "2020"), ("cake", "2021")]
    if index[0] == "x" and orient in ("columns", "index", "split"):
        assert [each.id for each in found] == index


@pytest.mark.parametrize(
    ("value", "column"),
    [
        ([{"a": {"b": {"text": "tea"}}}, {"a": {"b": {"text": "cake"}}}], "A.b.text"),
        ({"data": {"children": [{"data": {"body": x}} for x in ("tea", "cake")]}}, "data.body"),
        ({"people": [{"name": "x"}], "messages": [{"text": "tea"}, {"text": "cake"}]}, "text"),
        ([{"text": ["t", {"type": "bold", "text": "ea"}]}, {"text": "cake"}], "text"),
        ([{"a": [{"type": "text", "text": x}]} for x in ("tea", "cake")], None),
        ([{"n": 1, "turns": [{"who": "x", "said": x}]} for x in ("tea", "cake")], "turns.said"),
        ({"0": "tea", "1": "cake"}, None),
        ({"texts": ["tea", "cake"]}, None),
        ({"text": ["tea", "cake"]}, None),
    ],
)
def test_nested_json(read, value, column):
    assert texts(read("a.json", json.dumps(value), text_column=column)) == ["tea", "cake"]


def test_a_key_is_never_a_word(read):
    with pytest.raises(InputError, match=r"--text-column: 'post\.key', 'post\.words'"):
        read("a.jsonl", '{"post": {"key": "k", "words": "tea"}}', text_column="post")
    with pytest.raises(InputError, match="'full_text'"):
        read("a.jsonl", '{"full_text": "tea", "entities": {"tags": [{"text": "x"}]}}')


def test_keys_that_are_data_stop_making_columns(read, monkeypatch):
    monkeypatch.setattr(nested, "MAX_DOTTED", 2)
    rows = (json.dumps({"text": "tea", "user": {"n": 1}, "media": {key: 1}}) for key in "ab")
    assert [each.metadata for each in read("a.jsonl", "\n".join(rows))] == [
        {"user.n": "1", "media.a": "1"},
        {"user.n": "1", "media": '{"b": 1}'},
    ]


def test_hidden_sheets_and_impossible_dates(read, tmp_path, capfd):
    book = openpyxl.Workbook()
    for sheet, word in ((book.active, "tea"), (book.create_sheet("old"), "cake")):
        sheet.append(["text", "day"])
        sheet.append([word])
    book["old"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    skipped, document = read("a.xlsx")
    assert (skipped, document.text) == (Skipped("a.xlsx:old", "a hidden sheet"), "tea")
    book.active.cell(2, 2, -1e20).number_format = "yyyy-mm-dd"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"a\.xlsx: cannot be read"):
        read("a.xlsx")
    assert not capfd.readouterr().err


def test_parquet_types_without_pandas(read, tmp_path, monkeypatch):
    times = pa.array([1_700_000_000_123_456_789], pa.timestamp("ns"))
    post = pa.StructArray.from_arrays([times, pa.array([b"tea"])], ["at", "body"])
    pq.write_table(pa.table({"post": post, "png": [b"\x89PNG"]}), tmp_path / "a.parquet")
    monkeypatch.setitem(sys.modules, "pandas", None)
    (found,) = read("a.parquet", text_column="post.body")
    assert found[1:3] == ("tea", {"post.at": "2023-11-14 22:13:20.123456", "png": ""})


def test_partitioned_parquet(read, tmp_path):
    table = pa.table({"text": ["tea", "cake"], "place": ["a/b c", None]})
    pq.write_to_dataset(table, tmp_path / "set", ["place"])
    (tmp_path / "set/_SUCCESS").touch()
    skipped, *found = read("set")
    assert skipped.id == "_SUCCESS"
    assert {d.text: d.metadata["place"] for d in found} == {"tea": "a/b c", "cake": ""}


def test_a_gensim_dictionary(read, tmp_path):
    (tmp_path / "vocab.txt").write_text("6\n1\tbank\t1\n0\tmoney\t2\n")
    market = "%%MatrixMarket matrix coordinate real general\n1 2 2\n1 1 3\n1 2 1\n"
    assert read("a.mm", market)[0].counts == {"money": 3, "bank": 1}
    (tmp_path / "vocab.txt").write_text("money\t2\nbank\t1\n")
    with pytest.raises(InputError, match="several columns"):
        read("a.mm")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("latin-1", "café"),
        ("cp936", "银行"),
        ("cp932", "①銀行"),
        ("utf-8-sig", "é"),
        ("UTF_16_LE", "é"),
        ("cp850", "é"),
        ("mac-roman", "é"),
    ],
)
def test_encodings_by_their_usual_names(read, encoding, text):
    assert texts(read("a.txt", text.encode(encoding), encoding=encoding)) == [text]
    assert texts(read("a.txt", encoding=encoding, lines=True)) == [text]
