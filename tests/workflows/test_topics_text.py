"""What `topics` tells about the text behind a store or model."""

import json

import pytest

TEXTS = [
    "news banks loans",
    "news banks loans loans",
    "news banks zebra",
    "the of",
    "news corn",
    "corn",
    "loans",
]


@pytest.fixture(autouse=True)
def store(cli, tmp_path):
    (tmp_path / "texts").mkdir()
    for number, text in enumerate(TEXTS):
        (tmp_path / "texts" / f"={number}.txt").write_text(text)
    (tmp_path / "texts" / "picture.png").write_bytes(b"\x89PNG\0")
    assert cli("prepare", "texts", "-o", "store").code == 0


def listed(cli, *arguments):
    return [*map(json.loads, cli("topics", *arguments, "--format", "jsonl").out.splitlines())]


def test_a_stores_commonest_words(cli):
    assert cli("topics", "store", "--top", 2, "--format", "csv").out.splitlines() == [
        "word,documents,share,tokens",
        "banks,3,0.4285714,3",
        "loans,3,0.4285714,4",
    ]
    assert "needs a model" in cli("topics", "store", "--topic", 0).err


def test_a_store_and_its_model_list_what_was_left_out(cli):
    cli("train", "store", "-k", 2, "-o", "model")
    for folder in ("store", "model"):
        skipped = listed(cli, folder, "--skipped")
        assert {row["id"] for row in skipped if row["reason"]} == {"picture.png", "=3.txt"}
        removed = {row["word"]: row["documents"] for row in listed(cli, folder, "--removed")}
        assert (removed["news"], removed["zebra"]) == (4, 1)


def test_a_word_is_looked_up_as_text_would_be_read(cli):
    cli("train", "texts", "-k", 1, "--stem", "en", "-o", "model")
    assert [row["rank"] for row in listed(cli, "model", "--word", "Banking")] == [2]
    causes = {
        "zebra": "by --min-docs",
        "The": "by --stopwords",
        "42": "not read as a word",
        "cornn": "'corn'?",
        "corn loans": "2 words",
    }
    for word, cause in causes.items():
        result = cli("topics", "model", "--word", word)
        assert result.code == 2
        assert cause in result.err
