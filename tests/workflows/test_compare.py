import json

import pytest

import topiccli
from tests.handmade import topics_of, write_model

OIL, CORN = {"oil": 40, "gas": 9, "rig": 1}, {"corn": 20, "rye": 10}


@pytest.fixture(autouse=True)
def models(tmp_path):
    write_model(tmp_path / "a", topics_of(OIL, CORN, {"yen": 20}))
    later = topics_of(CORN, {"golf": 45}, {"oil": 19, "gas": 4, "opec": 2}, labels=["", "", "Oil"])
    write_model(tmp_path / "b", later)


def compared(cli, *arguments):
    return json.loads(cli("compare", *arguments, "--format", "json").out)["topics"]


def pairs(rows):
    return [(row["status"], row["topic_a"], row["topic_b"]) for row in rows]


def test_pairs_changes_and_topics_with_no_match(cli):
    rows = compared(cli, "a", "b")
    assert pairs(rows) == [
        ("matched", 0, 2),
        ("matched", 1, 0),
        ("only_a", 2, None),
        ("only_b", None, 1),
    ]
    cosine = (40 * 19 + 9 * 4) / ((40**2 + 9**2 + 1) * (19**2 + 4**2 + 2**2)) ** 0.5
    assert rows[0]["similarity"] == pytest.approx(cosine, abs=1e-3)
    assert (rows[0]["gained"], rows[0]["lost"], rows[0]["label_b"]) == (["opec"], ["rig"], "Oil")
    assert [row["share_change"] for row in rows] == [-0.25, 0, -0.2, 0.45]
    assert (rows[2]["lost"], rows[3]["gained"]) == (["yen"], ["golf"])


def test_the_bar_for_a_match_can_be_moved(cli):
    assert pairs(compared(cli, "a", "b", "--min-similarity", 0))[2:] == [("matched", 2, 1)]
    same = compared(cli, "a", "a", "--min-similarity", 1)
    assert pairs(same) == [("matched", k, k) for k in range(3)]


def test_another_spelling_of_a_stem_is_no_change(cli, tmp_path):
    write_model(tmp_path / "c", topics_of({"banks": 5}), stems=["bank"])
    write_model(tmp_path / "d", topics_of({"banking": 5}), stems=["bank"])
    [row] = compared(cli, "c", "d")
    assert (row["similarity"], row["gained"], row["lost"]) == (1, [], [])
    write_model(tmp_path / "unstemmed", topics_of({"banks": 5}))
    assert pairs(compared(cli, "c", "unstemmed")) == [("matched", 0, 0)]


def test_the_table_for_people(cli):
    lines = [" ".join(line.split()) for line in cli("compare", "a", "b").out.splitlines()]
    assert lines[0] == "Matched: 2 of 3 topics, 0 under the same number"
    assert lines[2] == "0 2 Oil 0.99 25.0% -25.0% opec rig"
    assert lines[-4:] == ["No match", "A B share of words top words", "2 20.0% yen", "1 45.0% golf"]


@pytest.mark.slow
@pytest.mark.parametrize("stem", [None, "en"])
@pytest.mark.parametrize(
    ("setting", "value"), [("max_share", 0.9), ("extra_stopwords", ["reports"])]
)
def test_a_word_that_a_filter_removed_is_neither_lost_nor_gained(cli, setting, value, stem):
    texts = ["reports oil oil oil gas gas rig"] * 3 + ["reports reports oil"] * 2 + ["reports"]
    settings = {"topics": 1, "min_docs": 1, "max_share": 1.0, "algorithm": "plsa"}
    topiccli.TopicModel(**settings).fit(texts).save("all")
    topiccli.TopicModel(**settings | {setting: value, "stem": stem}).fit(texts).save("filtered")
    [row] = compared(cli, "all", "filtered", "--top", 2)
    assert (row["gained"], row["lost"], row["removed_b"]) == ([], [], ["reports"])
    [row] = compared(cli, "filtered", "all", "--top", 2)
    assert (row["gained"], row["lost"], row["removed_a"]) == ([], [], ["reports"])
    flag = "--max-share" if setting == "max_share" else "--stopwords"
    assert cli("compare", "all", "filtered").out.split()[-3:] == ["B", flag, "reports"]
