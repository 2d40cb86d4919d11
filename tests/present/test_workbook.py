import io
import logging
from datetime import datetime

import numpy as np
import openpyxl
import pytest

from topiccli.errors import InputError
from topiccli.present.table import Column, Table, Vector
from topiccli.present.writers import workbook


def written(*tables):
    workbook.write_workbook(tables, file := io.BytesIO())
    return file


def column(*cells, is_metadata=False):
    table = Table("t", [Column("c", is_metadata=is_metadata)], [[cell] for cell in cells])
    return [cell for (cell,) in openpyxl.load_workbook(written(table)).active][1:]


def test_numbers_are_numbers_under_a_frozen_header():
    columns = [Column("=n", "d"), Column("p", ".1%"), Vector(["a", "b"], True), Column("words")]
    table = Table("topics", columns, [[0, 0.1234, np.array([0.25, 0.75]), ["oil", "石油"]]])
    sheet = openpyxl.load_workbook(written(table))["topics"]
    assert list(sheet.values) == [
        ("=n", "p", "a", "b", "words"),
        (0, 0.1234, 0.25, 0.75, "oil, 石油"),
    ]
    assert (sheet.freeze_panes, sheet["A1"].data_type, sheet["B2"].number_format) == (
        "A2",
        "s",
        "0.0%",
    )
    assert written(table).getvalue() == written(table).getvalue()


@pytest.mark.parametrize("is_metadata", [False, True])
def test_text_stays_text(is_metadata):
    texts = ["=1+1", "{=A1}", "@x", "-x", "http://a.b", "<r><t>x</t></r>", "007", "1e5", " a\nb "]
    cells = column(*texts, is_metadata=is_metadata)
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["2024", "", "NA", "-1.50", "0"], [2024, None, "NA", -1.5, 0]),
        (["TRUE", "FALSE"], [True, False]),
        (["02134", "94110"], None),
        (["1234567890123456789", "1"], None),
        (["2024-03-05", "2024-03-05T10:30"], [datetime(2024, 3, 5), datetime(2024, 3, 5, 10, 30)]),
        (["1790-01-08", "2024-03-05"], None),
        (["2024-02-30"], None),
    ],
)
def test_the_users_numbers_and_dates_are_typed_where_nothing_is_lost(texts, values):
    assert [cell.value for cell in column(*texts, is_metadata=True)] == (values or texts)


@pytest.mark.parametrize("is_metadata", [False, True])
def test_no_number_loses_a_digit(is_metadata):
    long = [1234567890123456789, np.int64(1234567890123456788), -(10**15), 10**400]
    cells = column(*long, 10**15 - 1, float("nan"), float("inf"), is_metadata=is_metadata)
    assert [cell.value for cell in cells] == [*map(str, long), 10**15 - 1, None, "inf"]


def test_what_outgrows_a_sheet(monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("topiccli"), "propagate", True)
    monkeypatch.setattr(workbook, "MAX_ROWS", 3)
    book = openpyxl.load_workbook(written(Table("t", [Column("n")], [[n] for n in range(5)])))
    assert [[n for (n,) in sheet.values] for sheet in book] == [["n", 0, 1], ["n", 2, 3], ["n", 4]]
    assert len(column("x" * 40_000)[0].value) == 32_767
    assert "takes 3" in caplog.text and "Cells cut" in caplog.text
    with pytest.raises(InputError, match="16,384"):
        written(Table("t", [Column("n")] * 16_385, []))
