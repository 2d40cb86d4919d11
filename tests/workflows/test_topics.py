"""`topics` on a model with chosen numbers. test_topics_text.py starts from text."""

import csv
import json
import subprocess
import sys

import pytest

from tests.handmade import topics_of, write_model
from topiccli.present.tables import groups

TOPICS = topics_of({"said": 30, "oil": 20, "gas": 10}, {"said": 25, "corn": 15}, {}, beta=1e-9)
DOCUMENTS = [
    ("a", 30, [0.9, 0.1, 0], "desk 10", "2024-01-05", "03/04/2024"),
    ("b", 10, [0.5, 0.5, 0], "desk 10 ", "5 Jan 2024", "03/05/2024"),
    ("c", 20, [0.2, 0.8, 0], "desk 9", "2023-12-31", "03/05/2024"),
    ("empty", 0, [1, 0, 0], "other", "1999-01-01", ""),
    ("d", 40, [0.4, 0.6, 0], "", "unknown", ""),
]


@pytest.fixture(autouse=True)
def model(tmp_path):
    return write_model(tmp_path / "m", TOPICS, DOCUMENTS, ["Team", "date", "slashed"]).path


def lines(result):
    assert result.code == 0, result.err
    return [" ".join(line.split()) for line in result.out.splitlines()]


def records(cli, *options):
    return [*map(json.loads, lines(cli("topics", "m", *options, "--format", "jsonl")))]


def test_the_default_table_flags_an_empty_topic(cli):
    result = cli("topics", "m")
    header = "topic name share of words top words"
    expected = [header, "0 60.0% said, oil, gas", "1 40.0% said, corn"]
    assert (lines(result), result.err) == ([*expected, "2 0.0% (empty topic)"], "")


def test_json_has_the_promised_shape(cli, tmp_path):
    assert cli("topics", "m", "--top", 1, "-o", "new/t.json") == (0, "", "")
    assert json.loads((tmp_path / "new/t.json").read_text()) == {
        "topics": [
            {"id": 0, "label": "", "share": 0.6, "words": [{"word": "said", "probability": 0.5}]},
            {"id": 1, "label": "", "share": 0.4, "words": [{"word": "said", "probability": 0.625}]},
            {"id": 2, "label": "", "share": 0.0, "words": []},
        ]
    }


def test_relevance_makes_a_common_word_give_way(cli):
    assert lines(cli("topics", "m", "--relevance", 0.2))[2] == "1 40.0% corn, said"
    assert records(cli, "--topic", 1, "--relevance", 0)[0]["words"][0]["word"] == "corn"


def test_one_topic_in_depth(cli):
    assert lines(cli("topics", "m", "--topic", 0, "--top", 2)) == [
        "Topic 0: 60.0% of all words",
        "word probability",
        "said 50.00% " + "█" * 24,
        "oil 33.33% " + "█" * 16,
        "",
        "Top documents",
        "id share of its words excerpt",
        "a 90% text of a",
        "b 50% text of b",
        "",
        "Nearest topics",
        "topic cosine words",
        "1 0.69 said, corn",
    ]
    assert lines(cli("topics", "m", "--topic", 1, "--top", 1, "--format", "csv"))[:3] == [
        "topic,label,part,rank,item,value,text",
        "1,,words,1,said,0.625,",
        "1,,documents,1,c,0.8,text of c",
    ]
    assert lines(cli("topics", "m", "--topic", 2)) == ["Topic 2: 0.0% of all words (empty topic)"]


def test_a_words_topics_are_those_that_drew_it(cli):
    found = [(row["topic"], row["share"]) for row in records(cli, "--word", "said")]
    assert found == [(0, pytest.approx(30 / 55)), (1, pytest.approx(25 / 55))]
    [row] = records(cli, "--word", "corn")
    assert (row["topic"], row["probability"], row["rank"]) == (1, 0.375, 2)


def shares(cli, *options):
    rows = records(cli, "--topic", 0, "--by", *options)
    return [(row["group"], row["documents"], round(row["share"], 1)) for row in rows]


def test_shares_by_a_column_weigh_tokens_and_leave_out_empty_documents(cli):
    assert shares(cli, "team") == [("desk 9", 1, 0.2), ("desk 10", 2, 0.8), ("", 1, 0.4)]
    rows = list(csv.DictReader(lines(cli("topics", "m", "--by", "Team", "--format", "csv"))))
    assert [float(row["share"]) for row in rows[:3]] == pytest.approx([0.2, 0.8, 0], abs=0.01)
    assert lines(cli("topics", "m", "--by", "team", "--top", 1))[-1] == "(blank) 1 60% #1 said corn"


def test_shares_by_date(cli):
    assert shares(cli, "date") == [("2023-12", 1, 0.2), ("2024-01", 2, 0.8), ("", 1, 0.4)]
    assert [row[0] for row in shares(cli, "date", "--period", "Year")] == ["2023", "2024", ""]
    assert "'unknown'" in cli("topics", "m", "--by", "date").err
    assert shares(cli, "slashed", "--date-order", "mdy")[0] == ("2024-03", 3, 0.6)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["table", "csv", "tsv", "json", "jsonl", "markdown"])
@pytest.mark.parametrize(
    "view",
    [[], ["--topic", 1], ["--topic", 0], ["--word", "corn"], ["--by", "team"]],
    ids=str,
)
def test_every_view_uses_the_names_in_every_format(cli, model, view, format):
    (model / "names.txt").write_text("1: 谷物\n", "utf-8")
    assert "谷物" in cli("topics", "m", *view, "--format", format).out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--topic", 3], "topics 0 to 2"),
        (["--topic", -1], "topics 0 to 2"),
        (["--by", "author"], "It has: Team, date, slashed"),
        (["--by", "slashed"], "--date-order"),
        (["--by", "team", "--period", "year"], "do not give a year"),
        (["--period", "year"], "needs --by"),
        (["--by", "team", "--topic", 0, "--rank", "frex"], "--rank does not go with"),
        (["--wide", "--skipped"], "--wide does not go with --skipped"),
        (["--word", "oil", "--topic", 0], "--topic does not go with --word"),
    ],
)
def test_bad_requests_name_their_cause(cli, options, cause):
    code, out, err = cli("topics", "m", *options)
    assert (code, out) == (2, "")
    assert cause in err


def test_too_many_groups_are_refused(cli, monkeypatch):
    monkeypatch.setattr(groups, "MAX_CELLS", 6)
    assert "at most 2 can be shown" in cli("topics", "m", "--by", "team").err


def test_topics_loads_no_slow_library(model):
    command = [sys.executable, "-X", "importtime", "-m", "topiccli", "topics", model]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"numba", "scipy", "yaml", "filelock"}
