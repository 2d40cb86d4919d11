"""Tables to hand in: wide, by two columns, as workbooks, and beside the user's own columns."""

import csv
import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import rankdata

import topiccli
from tests.handmade import topics_of, write_model
from topiccli.analysis.topics.top_words import frex

TOPICS = topics_of({"said": 30, "oil": 20, "gas": 10}, {"said": 25, "corn": 15}, labels=["Oil", ""])
DOCUMENTS = [
    ("a", 30, [0.9, 0.1], "Whig", "1841"),
    ("b", 10, [0.5, 0.5], "Whig", "1849"),
    ("c", 20, [0.2, 0.8], "Whig", "1850"),
    ("d", 40, [0.4, 0.6], "=Tory", "1841"),
]
OWN = [
    ["No.", "Answer", "status", "id"],
    ["007", 'A comet, and the "moon"\nin the telescope', "new", "b"],
    ["3", "", "old", "b"],
    ["4", "Butter and salt in a hot pan with onions", "", "a"],
]


@pytest.fixture
def model(tmp_path):
    return topiccli.load(write_model(tmp_path / "m", TOPICS, DOCUMENTS, ["party", "year"]).path)


def rows(result):
    assert result.code == 0, result.err
    return list(csv.reader(io.StringIO(result.out)))


def test_wide_has_a_row_a_topic(cli, model):
    assert rows(cli("topics", "m", "--wide", "--format=csv")) == [
        ["topic", "label", "share", "words"],
        ["0", "Oil", "0.6", "said, oil, gas"],
        ["1", "", "0.4", "said, corn"],
    ]
    assert model.top_words(1, wide=True)[0]["words"] == ["said"]
    assert model.shares_by("party", wide=True)[0] == {
        "topic": 0,
        "label": "Oil",
        "=Tory": pytest.approx(0.4, abs=0.01),
        "Whig": pytest.approx(0.6, abs=0.01),
    }


def test_frex_is_the_harmonic_mean_of_two_quantiles(cli, model):
    phi = np.random.default_rng(0).dirichlet(np.ones(40), 3)
    ranks = [rankdata(each[0]) / 40 for each in (phi, phi / phi.sum(axis=0))]
    assert frex(phi[0], phi.sum(axis=0)) == pytest.approx(1 / (0.5 / ranks[0] + 0.5 / ranks[1]))
    assert [word["word"] for word in model.topic(1, rank="frex")["words"]] == ["corn", "said"]
    assert "oil, said, gas" in cli("topics", "m", "--rank", "FREX").out
    assert cli("topics", "m", "--rank=frex", "--relevance=0.5").code == 2


def test_party_by_decade(cli, model):
    by = ["topics", "m", "--by=party", "--by=year", "--period=decade", "--format=csv"]
    header, *groups = rows(cli(*by, "--topic=0"))
    assert header == ["group", "group_2", "documents", "topic", "label", "share"]
    assert [[*row[:-1], round(float(row[-1]), 1)] for row in groups] == [
        ["'=Tory", "1840s", "1", "0", "Oil", 0.4],
        ["Whig", "1840s", "2", "0", "Oil", 0.8],
        ["Whig", "1850s", "1", "0", "Oil", 0.2],
    ]
    assert rows(cli(*by, "--wide"))[0][3:] == ["Whig, 1840s", "Whig, 1850s"]
    assert model.shares_by(["year", "party"], "decade")[2]["share"] == float(groups[1][-1])
    assert "do not give an hour" in cli(*by[:4], "--period=hour").err


@pytest.mark.parametrize(
    "command",
    [
        "topics M",
        "topics M --topic 1",
        "topics M --by folder --wide",
        "infer M NEW --top 2 --predict 1",
        "evaluate M NEW",
        "compare M M",
    ],
)
def test_a_workbook_has_the_cells_of_csv(cli, sample, sample_model, command):
    arguments = [{"M": sample_model, "NEW": sample / "new"}.get(a, a) for a in command.split()]
    assert cli(*arguments, "-o", "t.XLSX").code == cli(*arguments, "-o", "t.csv").code == 0
    book = pd.read_excel("t.XLSX", engine="openpyxl", dtype={"item": str})
    pd.testing.assert_frame_equal(book, pd.read_csv("t.csv"), check_dtype=False)


def test_workbooks_of_several_sheets(cli, sample_model, model):
    assert cli("export", sample_model, "-o", "all.xlsx").code == 0
    sheets = pd.read_excel("all.xlsx", None, engine="openpyxl")
    assert list(sheets) == ["topics", "theta", "phi"]
    assert sheets["theta"].filter(like="topic_").values == pytest.approx(
        topiccli.load(sample_model).theta, abs=1e-6
    )
    model.to_excel("two.xlsx", words=model.top_words(1), parties=model.shares_by("party"))
    assert openpyxl.load_workbook("two.xlsx")["parties"]["A2"].value == "=Tory"
    assert "needs a file" in cli("topics", "m", "--format=xlsx").err


def test_the_users_table_comes_back_with_a_row_for_each_of_theirs(cli, sample):
    model = topiccli.train(sample / "en", "m", topics=6, chunk=4, iterations=5)
    with Path("own.csv").open("w", newline="") as file:
        csv.writer(file).writerows(OWN)
    Path("rest.jsonl").write_text('{"Answer": "moon", "extra": 1}')
    command = ["infer", "m", "own.csv", "rest.jsonl", "--text-column=answer", "--keep-columns"]
    found = rows(cli(*command))
    assert [row[:4] for row in found] == [*OWN, ["", "moon", "", ""]]
    assert found[0][4:10] == ["extra", "top_topic", "top_label", "top_share", "status_2", "topic_0"]
    top = model.transform([OWN[1][1]]).argmax()
    name = model.top_words(wide=True)[top]["label"]
    assert (found[1][5:7], found[2][5:9]) == ([str(top), name], ["", "", "", "empty"])

    frame = pd.DataFrame({"n": [7, 8], "text": [OWN[1][1], None]})
    first, second = model.infer(frame, keep_columns=True)
    assert (first["n"], first["top_topic"], second["text"]) == (7, top, None)
    assert rows(cli("infer", "m", "-", "--lines", "--keep-columns", stdin="moon"))[1][1] == "moon"
