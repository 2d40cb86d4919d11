"""Tables as spreadsheets, statistics programs and web sites save them."""

import datetime
import io
import os
import sqlite3
import struct
import zipfile
from contextlib import closing

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from topiccli.errors import InputError
from topiccli.readers.tables import statistics
from topiccli.readers.tables.grids.workbook_size import measured
from topiccli.runtime.processes import process_map
from topiccli.text.entries import Document


def rows(found, *columns):
    documents = (each for each in found if isinstance(each, Document))
    return [(each.text, *map(each.metadata.get, columns)) for each in documents]


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_statistics_files_with_their_labels(read, tmp_path, kind):
    day = datetime.date(2024, 3, 25)
    frame = pd.DataFrame({"id": [1, 2, 3], "q1": ["thé", "cake", ""], "region": [1, 7, None]})
    getattr(pyreadstat, f"write_{kind}")(
        frame.assign(day=day),
        str(tmp_path / f"a.{kind}"),
        column_labels={"q1": "Why?"},
        variable_value_labels={"region": {1: "North"}},
    )
    expected = [("thé", "North"), ("cake", "7"), ("", "")]
    found = read(f"a.{kind}", text_column="q1")
    assert rows(found, "region") == expected
    assert (found[0].id, found[0].metadata["day"]) == ("1", "2024-03-25")
    data = (tmp_path / f"a.{kind}").read_bytes()
    assert rows(read("a.dat", data, text_column="why?"), "region") == expected
    with pytest.raises(InputError, match=r"cannot be read as an? (SPSS|Stata) file"):
        read(f"a.{kind}", data[:200])


def test_an_spss_file_that_claims_too_many_cases(read, tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"text": ["tea"]}), str(tmp_path / "a.sav"))
    data = bytearray((tmp_path / "a.sav").read_bytes())
    struct.pack_into("<i", data, 80, 10**8)
    struct.pack_into("<q", data, len(data) - 24, 10**8)  # The count is there twice.
    with pytest.raises(InputError, match="past the limit"):
        read("a.sav", bytes(data))


def test_a_crash_of_the_library_is_a_fault_of_the_file(read, monkeypatch):
    def crashing_map(function, items, processes):
        return process_map(os._exit, [1], processes)

    monkeypatch.setattr(statistics, "process_map", crashing_map)
    (skipped,) = read("a.sav", b"$FL2", on_error="skip")
    assert "damaged" in skipped.reason


def test_jira_repeats_the_names_of_columns(read):
    table = (
        "Summary,Issue key,Labels,Labels,Comment,Comment\n"
        "Moss,A-1,x,y,25/Mar/24 9:05 PM;5f:0a;[~accountid:5f] tea,"
        "25/Mar/24 21:05;me;{code}a; b{code}\n"
        "Tram,A-2,,,,\n"
    )
    found = rows(read("a.csv", table, text_column=["Summary", "Comment"]), "Labels", "Labels_4")
    assert found == [("Moss\n\ntea\n\na; b", "x", "y"), ("Tram\n\n", "", "")]


@pytest.mark.parametrize(
    "headers",
    ["d\tstring\nclass\t", "one two\ts\nclass\tmeta include=True", "discrete\tstring\n\t"],
)
def test_oranges_header_rows(read, headers):
    found = read("a.tab", f"Kind\tText\n{headers}\none\ttea\ntwo\tcake\n")
    assert rows(found, "Kind") == [("tea", "one"), ("cake", "two")]


@pytest.mark.parametrize("stray", [None, "XFD90000"])
def test_merged_cells_and_shown_zeros(read, tmp_path, stray):
    book = openpyxl.Workbook()
    sheet = book.active
    table = [["team", "zip", "text"], ["A", 501, "tea"], [None, 12345678, "cake"], [None, 7, "jam"]]
    for number, row in enumerate([*table, [None, 7.5, "bun"]], 9):
        for column, value in enumerate(row, 5):
            sheet.cell(number, column, value)
    sheet.merge_cells("E10:E12")
    for place, code in {"F10": "00000", "F11": "000\\-00", "F12": "0.00", "F13": "000"}.items():
        sheet[place].number_format = code
    if stray:
        sheet[stray] = "x"
    book.save(tmp_path / "a.xlsx")
    assert rows(read("a.xlsx"), "team", "zip") == [
        ("tea", "A", "00501"),
        ("cake", "A", "123456-78"),
        ("jam", "A", "7"),
        ("bun", "", "7.5"),
    ]


def test_merged_cells_and_shown_zeros_in_opendocument(read, tmp_path):
    def cell(text, more='office:value-type="string"'):
        return f"<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>"

    number = cell("00501", 'office:value-type="float" office:value="501"')
    lines = [
        cell("team") + cell("zip") + cell("text"),
        cell("A", 'office:value-type="string" table:number-rows-spanned="2"')
        + number
        + cell("tea"),
        "<table:covered-table-cell/>" + number + cell("cake"),
    ]
    table = '<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>'
    table += "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr("content.xml", f'<a><table:table table:name="S">{table}</table:table></a>')
    assert rows(read("a.ods"), "team", "zip") == [("tea", "A", "00501"), ("cake", "A", "00501")]


def test_an_xls_that_embeds_a_zip_is_handed_on_whole():
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w") as package:
        package.writestr("xl/worksheets/sheet1.xml", '<c r="A1"></c><c r="XFD90000"></c>')
    file = io.BytesIO(b"\xd0\xcf\x11\xe0" + bytes(508) + inner.getvalue())
    assert zipfile.is_zipfile(file)
    file.seek(0)
    assert measured(file, 1000).file is file


def excel_xml(*lines):
    cells = ("".join(f"<Cell{more}><Data>{x}</Data></Cell>" for more, x in line) for line in lines)
    table = "".join(f"<Row>{row}</Row>" for row in cells)
    root = '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">'
    return f"{root}<Worksheet><Table>{table}</Table></Worksheet></Workbook>"


EXCEL_XML = excel_xml(
    [("", "Year"), ("", "x"), ("", "Text")],
    [(' ss:MergeAcross="1"', "2019"), ("", "green tea")],
    [("", "2019"), (' ss:Index="3"', "cake")],
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.xls",
            "<table><tr><td colspan=2>Report<tr><td><table><tr><th>Year<th>Text"
            "<tr><td rowspan=2>2019<td>gr<b>ee</b>n\n tea<tr><td>cake</table></table>",
        ),
        ("a.xls", "Year\tText\n2019\tgreen tea\n2019\tcake\n".encode("utf-16")),
        ("a.xls", "Year,Text\n2019,green tea\n2019,cake\n"),
        ("a.xls", EXCEL_XML),
        ("a.xml", EXCEL_XML),
    ],
    ids=range(5),
)
def test_text_under_a_workbooks_name(read, name, content):
    assert rows(read(name, content), "Year") == [("green tea", "2019"), ("cake", "2019")]


@pytest.mark.parametrize("content", ["<html><p>Please log in", "MIME-Version: 1.0\n\t\t<table>"])
def test_a_page_without_a_table_names_its_format(read, content):
    with pytest.raises(InputError, match=r"but HTML.*save it as xlsx"):
        read("a.xls", content)


@pytest.mark.parametrize("settings", [{}, {"text_column": "text"}])
def test_sqlite_names_the_way_out(read, tmp_path, settings):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.execute("create table notes (text)")
    (skipped,) = read("a.db", **settings)
    assert skipped.reason == "an SQLite database" and "CSV" in skipped.advice
