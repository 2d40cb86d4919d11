import json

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
from topiccli.training.gate import drift

pytestmark = pytest.mark.slow

OLD, NEW = subjects_of(600, 0), subjects_of(200, 1, s6=25)
OLD_TEXTS, NEW_TEXTS = texts_of(OLD, 0), texts_of(NEW, 1)
WAYS = ["from", "update"]


def side_by(kind, subjects, seed):
    """Return the keywords of `fit` that give what a kind of model needs beside the text."""
    if kind == "embeddings":
        return {"embeddings": vectors_of(subjects, seed)}
    codes = [f"s{each}" if each < 6 and row % 3 == 0 else "" for row, each in enumerate(subjects)]
    return {"metadata": {"code": codes, "side": ["a", "b"] * (len(subjects) // 2)}}


def grown(way, kind="words", **settings):
    old = TopicModel(**SETTINGS | settings).fit(OLD_TEXTS, **side_by(kind, OLD, 0))
    before = old.model_
    if way == "update":
        return before, old.partial_fit(NEW_TEXTS, **side_by(kind, NEW, 1)).model_
    side = side_by(kind, np.concatenate([OLD, NEW]), 0)
    new = TopicModel(**SETTINGS | settings).fit(OLD_TEXTS + NEW_TEXTS, start_from=old, **side)
    return before, new.model_


def subjects(model):
    return [subject_of(model.topics.vocabulary[row.argmax()]) for row in model.topics.phi]


KINDS = {
    "plsa": {"algorithm": "plsa", "iterations": 10},
    "lda-vb": {"algorithm": "lda-vb", "iterations": 10},
    "themes": {"themes": 2},
    "prevalence": {"prevalence": "side"},
    "codes": {"labels": "code"},
    "alphas": {"alpha": [0.1, 0.1, 0.2, 0.2, 0.1, 0.1], "fixed_priors": True},
    "embeddings": {"runs": 2},
}


@pytest.mark.parametrize(
    ("way", "kind"),
    [
        *(("from", kind) for kind in ("plsa", "themes", "alphas", "embeddings")),
        *(("update", kind) for kind in ("lda-vb", "prevalence", "codes", "embeddings")),
    ],
)
def test_a_new_subject_gets_a_topic_at_the_end(way, kind, tmp_path):
    old, new = grown(way, kind, **KINDS[kind])
    assert subjects(new) == [*subjects(old), 6]
    assert new.fingerprints.parent == old.fingerprint == new.provenance.added_topics[6].parent
    is_new = np.concatenate([OLD, NEW]) == 6
    assert np.mean(new.theta[is_new].argmax(axis=1) == 6) > 0.85
    assert new.theta[~is_new, 6].mean() < 0.02
    assert new.topics.stability is None or new.topics.stability[6] > 0.8

    saved = TopicModel.of(new).save(tmp_path / "model")
    assert subject_of(saved.model_.found_names[6]) == 6
    later = subjects_of(200, 2, s6=25)
    side = side_by(kind, later, 2)
    assert np.mean(saved.transform(texts_of(later, 2), **side)[:25].argmax(axis=1) == 6) > 0.85
    assert saved.alerts(texts_of(later, 2), **side) == []
    if kind == "themes":
        assert new.themes.tolist() == [*old.themes, 2]
        assert len(saved.as_themes().topics) == 3


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("growth")
    write_night(folder / "text/1.txt", OLD_TEXTS)
    topiccli.train(folder / "text", folder / "model", lines=True, **SETTINGS)
    return folder / "model"


@pytest.fixture
def text(cli, tmp_path):
    write_night(tmp_path / "text/1.txt", OLD_TEXTS)
    write_night(tmp_path / "text/2.txt", night(200, 1, s6=25, s7=15))
    return tmp_path / "text"


def test_new_topics_caps_the_number(first, text, cli):
    for flags, added in (([], [6, 7]), (["--new-topics=1"], [6]), (["--new-topics=0"], [])):
        assert cli("train", text, "--update", first, "-o", "new", *flags).code == 0
        assert subjects(topiccli.load("new").model_)[6:] == added
    code, _, said = cli("train", text, "-o", "fresh", "--new-topics=1")
    assert code == 2 and "--from" in said


@pytest.mark.parametrize("way", WAYS)
def test_a_job_keeps_its_growth_and_its_gate(way, first, text, cli, tmp_path):
    config = "model: {topics: 6}\ngate: {max_drift: 0.1}"
    (tmp_path / "job.yaml").write_text(config)
    job = ["train", text, "-c", "job.yaml", "-o", "model", f"--{way}"]
    topiccli.load(first).save("model")
    assert "Added topic 6 for a new subject in 25 documents" in cli(*job, "model").err
    assert "is up to date" in cli(*job, "model").err
    before = topiccli.load("model").save("before").model_
    assert before.found_names[:6] == topiccli.load(first).model_.found_names

    write_night(text / "3.txt", night(200, 2, s7=40))
    assert cli(*job, "model").code == 0
    model = topiccli.load("model").model_
    assert subjects(model)[6:] == [6, 7] and list(model.provenance.added_topics) == [6, 7]

    assert drift(before, model)[7] == 0 < drift(before, model)[0]

    rows = json.loads(cli("compare", first, "model", "--format=json").out)["topics"]
    assert [(row["status"], row["added"]) for row in rows[5:]] == [
        ("matched", False),
        *[("only_b", True)] * 2,
    ]
    assert "6 under the same number; 2 added" in cli("compare", first, "model").out
    cli("export", "model", "--format=methods", "-o", "methods.txt")
    methods = (tmp_path / "methods.txt").read_text("utf-8")
    assert "with 6 topics" in methods and "added the topics 6 and 7" in methods


def test_growth_gives_equal_bytes(first, text, cli, tmp_path):
    for threads in (1, 3):
        cli("train", text, "--from", first, "-o", threads, "--threads", threads)
    assert files_of(tmp_path / "1") == files_of(tmp_path / "3")
    assert "is up to date" in cli("train", text, "--from", first, "-o", 1).err


def test_the_record_follows_edits(first, text, cli):
    cli("train", text, "--from", first, "-o", "grown")
    cli("edit", "grown", text, "--merge=0,6", "-o", "edited")
    edited = topiccli.load("edited").model_
    assert list(edited.provenance.added_topics) == [6] and subjects(edited)[6] == 7
    assert cli("train", text, "--from", "edited", "-k", 6, "-o", "next").code == 0


def test_the_record_has_the_latest_date():
    model = TopicModel(**SETTINGS).fit(OLD_TEXTS)
    model.partial_fit(NEW_TEXTS, metadata={"date": ["9 March 2024", "10 March 2024"] * 100})
    assert model.model_.provenance.added_topics[6].date == "2024-03-10"


def test_a_subject_that_seed_words_ask_for_gets_no_second_topic():
    old = TopicModel(**SETTINGS).fit(OLD_TEXTS)
    seeds = {"asked": sorted({word for text in NEW_TEXTS[:25] for word in text.split()[:3]})}
    new = TopicModel(seed_words=seeds).fit(OLD_TEXTS + NEW_TEXTS, start_from=old)
    assert len(new.topics) == 6


@pytest.mark.parametrize("way", WAYS)
def test_the_gate_scores_what_its_limits_were_set_for(way, first, text, cli, tmp_path):
    """The new subject has ten times the words of any other, and so a far higher perplexity."""
    rng = np.random.default_rng(0)
    wide = [
        " ".join([word(6, 0), *map(word, rng.integers(10, 13, 20), rng.integers(99, size=20))])
        for _ in range(100)
    ]
    write_night(text / "2.txt", wide + night(200, 1))
    job = ["train", text, f"--{way}", first, "-o", "new", "--max-perplexity=85"]
    assert cli(*job, "--new-topics=0").code == 3
    assert cli(*job, "--min-coherence=-1").code == 0
    model = topiccli.load("new").model_
    figures = json.loads((tmp_path / "new/run.json").read_text("utf-8"))["gate"]
    assert len(model.topics) == 7 and figures["coherence"] == model.npmi[:6].mean()
