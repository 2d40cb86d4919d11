import csv
import io
import json
from decimal import Decimal
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from topiccli.present.table import Column, Table, Vector, bars
from topiccli.present.view import View
from topiccli.present.writers import text as writers
from topiccli.storage.csv_text import unguard

TEXTS = st.text(st.sampled_from("ab \t\n\r,;\"'=+-@%1|\\中\u2028\x1b"), max_size=8)


WRITERS = {
    "csv": writers.delimited,
    "tsv": partial(writers.delimited, delimiter="\t"),
    "json": writers.json_document,
    "jsonl": writers.json_lines,
    "markdown": writers.markdown,
}


def text_of(rows, format, names=("name", "n")):
    columns = [Column(name) if isinstance(name, str) else name for name in names]
    return "".join(WRITERS[format](Table("rows", columns, rows)))


def shares(topics):
    return Vector([f"t{topic}" for topic in range(topics)], sums_to_one=True)


@pytest.mark.slow
@settings(derandomize=True, database=None, max_examples=60)
@given(TEXTS, TEXTS)
def test_any_text_survives_every_format_for_programs(header, text):
    rows, names = [[text, -2.5], ["last", None]], ("x" + header, "n")
    for format, mark in (("csv", ","), ("tsv", "\t")):
        read = csv.reader(io.StringIO(text_of(rows, format, names), newline=""), delimiter=mark)
        assert [[*map(unguard, row)] for row in read] == [[*names], [text, "-2.5"], ["last", ""]]
    records = [dict(zip(names, row, strict=True)) for row in rows]
    assert json.loads(text_of(rows, "json", names)) == {"rows": records}
    assert [*map(json.loads, text_of(rows, "jsonl", names).split("\n")[:-1])] == records


def test_no_cell_is_a_formula():
    assert text_of([["=1+1", ["@a", "b"]]], "csv", ("+x", "n")) == "'+x,n\n'=1+1,\"'@a, b\"\n"


def test_no_rows_is_still_json():
    assert json.loads(text_of([], "json")) == {"rows": []}


@pytest.mark.parametrize(
    "text",
    [
        "a|b",
        "<img src=x>",
        "*a* _b_ `c` ~~d~~",
        "[a](b) ![c](d)",
        "&amp;",
        "a\\|b\\",
        "__x__",
        "a_b",
    ],
)
def test_markdown_renders_text_as_typed(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(text_of([[text, 1]], "markdown"))
    cells = [[(c.type, c.content) for c in token.children] for token in tokens if token.children]
    assert cells[2:] == [[("text", text)], [("text", "1")]]


def test_markdown_keeps_a_row_on_one_line_and_phrases_readable():
    lines = text_of([["interest_rate\r\nx\x1b", ("a", "b")]], "markdown").splitlines()
    assert lines[2:] == ["| interest_rate x\\\\x1b | a; b |"]


@pytest.mark.parametrize("topics", [1, 3, 7, 2000])
def test_printed_shares_sum_to_exactly_one_and_stay_close(topics):
    rng = np.random.default_rng(0)
    rows = [rng.dirichlet(np.full(topics, alpha)) for alpha in (1e-4, 0.05, 100)]
    theta = np.array([*rows, np.full(topics, 1 / topics), np.eye(topics)[-1]], np.float32)
    cells, columns = [[row] for row in theta], [shares(topics)]
    printed = [line.split(",") for line in text_of(cells, "csv", columns).splitlines()[1:]]
    records = View(Table("rows", columns, cells)).records()
    assert json.loads(text_of(cells, "json", columns))["rows"] == records
    assert [list(record.values()) for record in records] == np.array(printed, float).tolist()
    assert [sum(map(Decimal, row)) for row in printed] == [1] * len(theta)
    np.testing.assert_allclose(np.array(printed, float), theta, rtol=2e-7, atol=1e-8)


def test_shares_fill_a_column_each_and_none_leaves_them_blank():
    rows, names = [["d", np.array([0.25, 0.75])], ["e", None]], ("id", shares(2))
    assert text_of(rows, "tsv", names) == "id\tt0\tt1\nd\t0.25000000\t0.75000000\ne\t\t\n"
    assert json.loads(text_of(rows, "json", names))["rows"] == [
        {"id": "d", "t0": 0.25, "t1": 0.75},
        {"id": "e", "t0": None, "t1": None},
    ]


def test_bars_are_in_proportion():
    assert bars([48, 3, 0]) == ["█" * 24, "█▌", ""]
    assert bars([0]) == [""]
