"""A small file that stands for a huge one is refused before it is unpacked, or else is read."""

import gzip
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from topiccli.errors import InputError
from topiccli.readers import limits
from topiccli.readers.tables.grids import workbook_size
from topiccli.text.entries import Document


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    for name, value in {"FREE_BYTES": 2**21, "FREE_DOCUMENT": 2**18, "FREE_ROWS": 10_000}.items():
        monkeypatch.setattr(limits, name, value)


def package(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def refusal(read, name, content=None, **settings):
    *before, last = read(name, content, on_error="skip", **settings)
    assert len(before) < 1000
    return last.reason


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("a.mm", "%%MatrixMarket matrix coordinate real general\n2000000000 2 1\n1 1 1", "rows"),
        ("a.uci", "2000000000\n2\n1\n1 1 1", "10,000 rows"),
        ("a.txt.gz", "\n" * 2**20, "10,000 rows"),
        ("a.txt.gz", "\r" * 2**20, "10,000 rows"),
        ("a.txt.gz", ("a" * 999 + "\n") * 2**12, "2 MB and 100 times"),
        ("a.txt.gz", "a," * 2**19, "times its file's size"),
        ("a.json.gz", '{"text": [' + f'"{"a" * 61}",' * 2**14 + "[]]}", "times its file's size"),
        ("a.html.gz", "<p>" * 2**15, "10,000 rows or elements"),
    ],
    ids=range(8),
)
def test_text_that_stands_for_too_much(read, name, content, limit):
    data = gzip.compress(content.encode()) if name.endswith(".gz") else content
    assert limit in refusal(read, name, data, lines=".txt" in name)


def test_a_plain_file_may_have_any_number_of_rows(read):
    assert len(read("a.txt", "\n" * 20_000, lines=True)) == 20_000


def test_rows_are_counted_as_they_come(read):
    with pytest.raises(InputError, match="10,000 rows"):
        read("a.json.gz", gzip.compress(b"[" + b'"a",' * 20_000 + b'"a"]'))


SHARED = pa.DictionaryArray.from_arrays([0] * 256, ["word " * 10_000])


@pytest.mark.parametrize(
    ("column", "limit"),
    [
        (SHARED, "100 times"),
        (pa.ListArray.from_arrays([0, 256], SHARED), "100 times"),
        (pa.StructArray.from_arrays([SHARED], ["body"]), "100 times"),
        (pa.nulls(10**6, pa.string()), "10,000 rows"),
    ],
    ids=range(4),
)
def test_parquet_that_stands_for_too_much(read, tmp_path, column, limit):
    options = {"compression": "zstd", "store_schema": False, "write_statistics": False}
    pq.write_table(pa.table({"text": column}), tmp_path / "a.parquet", **options)
    assert limit in refusal(read, "a.parquet")


@pytest.mark.parametrize(
    ("filling", "limit"), [("<p/>" * 50_000, "elements"), (" " * 2**22, "MB")], ids=range(2)
)
def test_a_word_file_that_stands_for_too_much(read, tmp_path, filling, limit):
    package(tmp_path / "a.docx", {"word/document.xml": f"<body>{filling}</body>"})
    assert limit in refusal(read, "a.docx")


def workbook(path, *strays):
    book = openpyxl.Workbook()
    for row in (["id", "text"], [1, "tea"], [2, "cake"]):
        book.active.append(row)
    for row, column in strays:
        book.active.cell(row, column, "x")
    book.save(path)


def open_document(path, *rows):
    def cell(text, times):
        content = f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        return (
            f'<table:table-cell table:number-columns-repeated="{times}"{content if text else "/>"}'
        )

    table = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">'
        f"{''.join(cell(*each) for each in cells)}</table:table-row>"
        for times, *cells in rows
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f'<a><table:table table:name="S">{table}</table:table></a>',
    }
    package(path, parts)


def test_a_stray_cell_costs_nothing(read, tmp_path):
    workbook(tmp_path / "a.xlsx", (2**20, 2**14))
    rows = [(1, (text, 1)) for text in ("text", "tea", "cake")]
    open_document(tmp_path / "a.ods", *rows, (10**6, ("", 95)), (1, ("", 94), ("x", 1)))
    for name in ("a.xlsx", "a.ods"):
        found = read(name)
        assert [each.text for each in found if isinstance(each, Document)] == ["tea", "cake"]
        assert found[-1].reason == "cells outside the table"


def test_workbooks_that_stand_for_too_much(read, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_size, "FREE_CELLS", 1000)
    workbook(tmp_path / "a.xlsx", *((n, n) for n in range(4, 100)))
    assert "scattered past the limit" in refusal(read, "a.xlsx")
    open_document(tmp_path / "a.ods", (10**6, ("tea", 90)))
    assert "100 times" in refusal(read, "a.ods")
    parts = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'tea ' * 10**4}</t></si></sst>",
        "xl/worksheets/sheet1.xml": '<c t="s"><v>0</v></c>' * 100,
    }
    package(tmp_path / "b.xlsx", parts)
    assert "100 times" in refusal(read, "b.xlsx")


@pytest.mark.parametrize(
    ("name", "setting"),
    [("a.csv", {"lines": True}), ("a.html", {"text_column": "a"}), ("a.md", {"id_column": "a"})],
)
def test_a_flag_that_no_file_can_use(read, name, setting):
    with pytest.raises(InputError, match="has no effect"):
        read(name, "words", **setting)
