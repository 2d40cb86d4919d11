import csv
import io
from datetime import date, timedelta

import numpy as np
import pytest

import topiccli
from tests.corpora import files_of
from tests.streams import (
    SETTINGS,
    night,
    subject_of,
    subjects_of,
    texts_of,
    vectors_of,
    word,
    write_night,
)
from topiccli import TopicModel

HISTORY = night(1000, 0)
COLUMNS = "kind,topic,label,documents,share,expected,words,example_id"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alerts")
    write_night(folder / "text/old.txt", HISTORY)
    topiccli.train(folder / "text", folder / "model", lines=True, **SETTINGS)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return topiccli.load(folder / "model")


def told(alerts):
    return [(alert["kind"], subject_of(alert["words"][0])) for alert in alerts]


def test_an_ordinary_night_prints_nothing(folder, cli, tmp_path):
    path = write_night(tmp_path / "night.txt", night(300, 1))
    assert cli("alerts", folder / "model", path) == (0, "", "")
    assert cli("alerts", folder / "model", path, "--format=csv") == (0, f"{COLUMNS}\n", "")


def test_a_new_subject_and_a_spike_are_told_and_nothing_changes(folder, model, cli, tmp_path):
    before = files_of(folder / "model")
    texts = night(300, 2, s6=30, s5=35)
    path = write_night(tmp_path / "night.txt", texts)
    code, out, _ = cli("alerts", folder / "model", path, "--format=csv")
    new, spike = csv.DictReader(io.StringIO(out))
    assert (code, ",".join(new)) == (3, COLUMNS)
    assert (new["kind"], new["topic"], new["documents"], new["share"]) == ("new", "", "30", "0.1")
    assert word(6, 0) in new["words"] and subject_of(new["label"]) == 6
    assert 1 <= int(new["example_id"].removeprefix("night.txt:")) <= 30
    assert subject_of(spike["words"]) == 5 and float(spike["expected"]) < 0.04
    assert spike["label"] == model.model_.named_topics.labels[int(spike["topic"])]
    assert files_of(folder / "model") == before

    code, mail, _ = cli("alerts", folder / "model", path)
    assert code == 3 and f"New subject: {new['label']}, in 30 of 300 documents (10.0%)" in mail
    assert texts[int(new["example_id"].removeprefix("night.txt:")) - 1] in mail
    assert [each["documents"] for each in model.alerts(texts)] == [30, int(spike["documents"])]


def test_a_store_and_a_growing_folder_tell_the_same_as_the_night_alone(folder, cli, tmp_path):
    write_night(tmp_path / "text/old.txt", HISTORY)
    assert cli("alerts", folder / "model", "text") == (0, "", "")
    path = write_night(tmp_path / "text/new.txt", night(300, 2, s6=30))
    topiccli.prepare(path, "store", lines=True, min_docs=1)
    for source in (path, "text", "store"):
        assert "in 30 of 300 documents" in cli("alerts", folder / "model", source).out


def test_two_subjects_are_told_apart(model):
    assert told(model.alerts(night(300, 3, s6=20, s7=30))) == [("new", 7), ("new", 6)]


def test_a_large_new_subject_hides_no_spike(model):
    assert told(model.alerts(night(900, 8, s6=600, s5=35))) == [("new", 6), ("spike", 5)]
    assert told(model.alerts(texts_of([6] * 100, 8))) == [("new", 6)]


def test_a_known_topic_is_never_new_however_busy(model):
    for seed, size in enumerate((35, 35, 35, 60, 250)):
        assert told(model.alerts(night(300, seed, s5=size))) == [("spike", 5)]


def test_noise_and_repeats_are_no_subject(model):
    rng = np.random.default_rng(0)
    noise = [" ".join(word(*rng.integers(10, 90, 2)) for _ in range(10)) for _ in range(40)]
    repeats = texts_of([6, 7], 0) * 20
    chain = [
        " ".join(word(20 + story + part, n) for part in (0, 1) for n in range(5 * part, 9))
        + f" {word(90, copy)}"
        for story in range(5)
        for copy in range(3)
    ]
    assert model.alerts(night(300, 5) + noise + repeats + chain) == []
    assert model.alerts(["", "the"]) == model.alerts(night(1, 5)) == []


def test_a_broad_subject_is_told_though_no_word_is_in_six_of_its_documents(model):
    steps = (0, 1, 4, 9, 11)  # No two documents share more than one word.
    broad = [" ".join(word(30, (first + step) % 24) for step in steps) for first in range(24)]
    (alert,) = model.alerts(broad + night(400, 5))
    assert (alert["kind"], alert["documents"]) == ("new", 24)


def test_the_example_has_the_words_that_the_subject_shares(model):
    rare = " ".join(word(40, number) for number in range(12))
    copies = [f"{word(6, 0)} {rare} {word(41, copy)}" for copy in range(5)]
    (alert,) = model.alerts(copies + night(400, 5, s6=30))
    assert 5 <= int(alert["example_id"]) < 35


def test_the_passages_of_two_texts_are_no_subject_and_no_spike():
    chunked = TopicModel(chunk=10, **SETTINGS).fit(HISTORY)
    assert chunked.alerts(night(100, 6) + texts_of([6, 5], 0, length=300)) == []
    assert told(chunked.alerts(night(100, 6, s6=20))) == [("new", 6)]


def test_usual_allows_for_how_much_dated_nights_vary():
    """Subject 4 swings between 4% and 34% from day to day, and subject 5 is steady."""
    swings = [(0.4 - swing, 0.2, 0.19, 0.18, swing, 0.03) for swing in (0.04, 0.1, 0.34, 0.16)]
    texts = [text for day in range(12) for text in night(150, day, swings[day % 4])]
    days = [str(date(2024, 3, 1) + timedelta(row // 150)) for row in range(len(texts))]
    busy = night(300, 20, swings[2], s5=30)
    undated = TopicModel(**SETTINGS).fit(texts)
    assert sorted(told(undated.alerts(busy))) == [("spike", 4), ("spike", 5)]
    dated = TopicModel(**SETTINGS).fit(texts, metadata={"day": days})
    assert told(dated.alerts(busy)) == [("spike", 5)]


@pytest.mark.slow
def test_vectors_find_a_subject_that_has_no_words_of_its_own():
    old = subjects_of(600, 0)
    model = TopicModel(runs=2, **SETTINGS).fit(texts_of(old, 0), embeddings=vectors_of(old, 0))
    new = subjects_of(300, 1, s6=30)
    disguised = texts_of(subjects_of(300, 2), 1)
    alerts = model.alerts(disguised, embeddings=vectors_of(new, 1))
    assert [each["kind"] for each in alerts] == ["new"]
    assert 27 <= alerts[0]["documents"] <= 38 and int(alerts[0]["example_id"]) < 30
    busy = subjects_of(300, 3, s5=100)
    assert told(model.alerts(texts_of(busy, 3), embeddings=vectors_of(busy, 3))) == [("spike", 5)]
    with pytest.raises(topiccli.TopiccliError, match="embeddings"):
        model.alerts(disguised)


def test_a_private_model_of_some_rows_reads_only_such_rows_and_quotes_none(cli, tmp_path):
    def table(name, rows):
        write_night(tmp_path / name, ["desk,text", *(f"{desk},{text}" for desk, text in rows)])

    table("old.csv", [("home", text) for text in HISTORY])
    topiccli.train("old.csv", "model", where="desk=home", excerpts=False, **SETTINGS)
    texts = night(300, 7, s6=30)
    table("away.csv", [("away", text) for text in texts])
    assert cli("alerts", "model", "away.csv") == (0, "", "")
    assert cli("alerts", "model", "away.csv", "--where=desk=abroad").code == 2
    code, mail, _ = cli("alerts", "model", "away.csv", "--where=desk=away")
    assert code == 3 and not any(text in mail for text in texts)
