"""`search`: what is found, in what order, and with which passage."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest

import topiccli
from topiccli.analysis import own_text
from topiccli.corpus.vectors import sources
from topiccli.corpus.vectors.compact import compact

FORMATS = Path(__file__).parent.parent / "formats"
FILLER = "The harbour was calm and the crew waited for news of the cargo. "
NOTES = {
    "sugar": "Sugar prices rose, and sugar mills hired.",
    "peanuts": "Peanut prices rose, and mills hired.",
    "long": FILLER * 12 + "Gunboats attacked a tanker at dawn. " + FILLER * 12,
    "code": "Order 4471 failed in our C++ client.",
    "near": "Order 44710 and order 4471.5 went through in C.",
    "phrase": "They raised the interest rate again.",
    "apart": "Again they rate interest, raised.",
    "private": "Write to ann@example.com or call (202) 555-0143 about the parcel.",
    "mail": "Your email never came.",
    "hamlet": "To be or not to be.",
    "hotel": "這家大酒店的房間隔音很差。",
    "sweet": "白糖价格上涨。",
    **{f"calm{n}": f"{FILLER} Ship {n}." for n in range(6)},
}
YEARS = {"year": [2000 + number for number in range(len(NOTES))], "id": list(NOTES)}


def fitted(embeddings=None, **settings):
    model = topiccli.TopicModel(topics=2, runs=1, iterations=10, **settings)
    return model.fit(list(NOTES.values()), metadata=YEARS, embeddings=embeddings)


@pytest.fixture(scope="module")
def model():
    return fitted(extra_stopwords="prices")


def found(model, query, **options):
    return [match["id"] for match in model.search(query, **options)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SUGAR", ["sugar"]),
        ("sugar prices", ["sugar", "peanuts"]),
        ("prices", ["peanuts", "sugar"]),
        ("sugar peanut peanut", ["peanuts", "sugar"]),
        ("attacks on tankers", ["long"]),
        ("4471", ["code"]),
        ("c++", ["code"]),
        ("interest_rate", ["phrase", "apart"]),
        ("not to be", ["hamlet", "private"]),
        ("email", ["mail"]),
        ("ann@example.com", []),
        ("555-0143", []),
        ("房间隔音", ["hotel"]),
        ("酒店", ["hotel"]),
        ("糖", ["sweet"]),
        ("zebra", []),
    ],
)
def test_what_a_query_finds(model, query, expected):
    assert found(model, query) == expected


def test_the_passage_is_the_one_that_matched(model):
    (match,) = model.search("attacks on tankers")
    assert "Gunboats attacked a tanker" in match["text"]
    assert match["text"][0] == match["text"][-1] == "…" and len(match["text"]) < 400
    assert "[email] or call [phone]" in model.search("parcel")[0]["text"]
    assert model.search("房间")[0]["text"] == NOTES["hotel"]


def test_the_models_own_stems_and_words_count(tmp_path):
    (tmp_path / "words.txt").write_text("interest rate")
    assert found(fitted(stem="en"), "hiring") == ["peanuts", "sugar"]
    whole = fitted(user_words=tmp_path / "words.txt", phrases=True)
    assert found(whole, "interest rate") == ["phrase"]
    assert set(found(whole, "rate")) == set(found(whole, "raised")) == {"phrase", "apart"}


def test_filters_and_blocks_change_no_score(model, monkeypatch):
    everything = model.search("calm prices", top=99)
    assert len(everything) == 9
    monkeypatch.setattr(own_text, "BLOCK_DOCUMENTS", 4)
    assert model.search("calm prices", top=99) == everything
    early = model.search("calm prices", where="year<2002")
    assert {(m["id"], m["score"]) for m in early} == {
        (m["id"], m["score"]) for m in everything if m["id"] in ("sugar", "peanuts")
    }
    for topic in (0, 1):
        own = [match["id"] for match in everything if match["top_topic"] == topic]
        assert found(model, "calm prices", topic=topic) == own


def test_meaning_finds_a_text_with_none_of_the_words(monkeypatch, caplog):
    vectors = np.eye(len(NOTES))
    model = fitted(vectors)
    with caplog.at_level("INFO"):
        assert found(model, "sugar") == ["sugar"]
    assert "by words alone" in caplog.text
    monkeypatch.setattr(sources, "encode_texts", lambda *_: compact(vectors[[1]] + 0.5))
    assert found(model, "groundnuts")[0] == "peanuts"
    assert found(model, "4471")[:2] == ["code", "peanuts"]


def test_a_model_with_no_text_says_what_it_can_do(sample, caplog):
    texts = [path.read_text("utf-8") for path in sorted(sample.glob("en/[ab]*/*"))]
    model = topiccli.TopicModel(topics=2, runs=1, iterations=30, excerpts=False).fit(texts)
    matches = model.search("telescope")
    assert len(matches) == 10 and all(int(m["id"]) < 14 and not m["text"] for m in matches)
    assert "ranked by their topics alone" in caplog.text
    with pytest.raises(topiccli.TopiccliError, match="Only the words of its topics"):
        model.search("zebra")


def test_a_text_that_is_cut_short_is_told(caplog):
    texts = [FILLER * 400 + "zebra", "calm moon", "moon soup", "soup salt", "salt pan"]
    assert topiccli.TopicModel(topics=2, runs=1, iterations=2).fit(texts).search("zebra") == []
    assert "Of 1 document the model holds only the first 20,000 characters" in caplog.text


@pytest.mark.parametrize("folder", ["v1/lda", "v2/lda", "v2/plsa"])
def test_a_model_of_an_earlier_release(folder):
    old = topiccli.load(FORMATS / folder)
    word = old.vocabulary[0]
    assert word[:4] in old.search(word)[0]["text"].lower()


def test_the_command(cli, model):
    model.save("model")
    code, out, _ = cli("search", "model", "sugar prices", "--top", 1, "--format", "csv")
    header, row = csv.reader(io.StringIO(out))
    assert (code, header) == (0, ["rank", "id", "score", "top_topic", "text"])
    assert (row[1], row[4]) == ("sugar", NOTES["sugar"])
    assert "No document has 'zebra'" in cli("search", "model", "zebra").err
    assert cli("search", "model", "sugar " * 300, "-o", "found.csv").code == 0
    for arguments in ([" "], ["?!"], ["x" * 2001], ["a", "--topic", 2], ["a", "--where", "y=1"]):
        assert cli("search", "model", *arguments).code == 2
