"""A document may fit no topic: about 5% of the model's own kind are refused, and most others."""

import csv
import io
from copy import copy
from dataclasses import replace

import numpy as np
import pytest

import topiccli
from topiccli import TopicModel
from topiccli.model.coarsening import coarsened
from topiccli.storage import layout

WORDS = 3000
POLITICS = "The prime minister is a rising star in the ruling party."


def texts(count, seed, lengths=(4, 40), subjects=range(5)):
    """Texts on one subject each, with a long tail of rare words, as real text has."""
    rng = np.random.default_rng(seed)
    zipf = 1 / np.arange(1, WORDS + 1) ** 1.15
    made = []
    for subject in rng.choice(list(subjects), count):
        ranks = rng.choice(WORDS, rng.integers(*lengths), p=zipf / zipf.sum())
        owners = np.where(rng.random(len(ranks)) < 0.4, 99, subject)
        made.append(" ".join(f"s{owner}w{rank}" for owner, rank in zip(owners, ranks, strict=True)))
    return made


OWN, NEW, OTHER = texts(600, 0), texts(800, 1), texts(200, 2, subjects=[7, 8])
SETTINGS = {"topics": 5, "pretokenized": True, "max_share": 1.0, "iterations": 30, "threads": 1}


def refused(model, some=None):
    return float(np.mean(model.document_fit(some) < 0.05))


def assert_calibrated(model, new=NEW):
    assert 0.02 <= refused(model, new) <= 0.085
    assert refused(model, OTHER) > 0.6


@pytest.fixture(scope="module")
def model():
    return TopicModel(**SETTINGS).fit(OWN)


def test_a_twentieth_of_new_and_of_own_text_is_refused_and_most_of_another_subject(model):
    assert_calibrated(model)
    assert refused(model) == pytest.approx(0.05, abs=0.02)
    assert np.median(model.document_fit(NEW)) == pytest.approx(0.5, abs=0.07)


@pytest.mark.slow
@pytest.mark.parametrize("lengths", [(5, 6), (12, 14), (35, 40)])
def test_the_rate_holds_at_any_length_even_if_training_had_only_long_texts(lengths):
    model = TopicModel(**SETTINGS).fit(texts(400, 3, (35, 45)))
    assert 0.02 <= refused(model, texts(600, 4, lengths)) <= 0.085


@pytest.mark.slow
@pytest.mark.parametrize(
    "more",
    [
        {"algorithm": "plsa"},
        {"algorithm": "lda-vb"},
        {"algorithm": "lda-online", "iterations": 5},
        {"max_count": 1},
        {"min_docs": 6},
    ],
    ids=str,
)
def test_the_rate_holds_under_other_settings(more):
    assert_calibrated(TopicModel(**SETTINGS | more).fit(OWN))


def test_copies_do_not_flatter_the_model():
    model = TopicModel(**SETTINGS, dedupe=True).fit(OWN + OWN[:300])
    assert_calibrated(model)
    fit = model.document_fit()
    assert np.abs(fit[600:] - fit[:300]).mean() < 0.02


def test_the_rate_holds_after_an_update_a_warm_start_and_an_edit(model):
    more = texts(600, 5)
    updated = TopicModel(**SETTINGS).fit(OWN).partial_fit(more[:595]).partial_fit(more[595:])
    assert_calibrated(updated)
    assert np.array_equal(updated.document_fit()[:600], model.document_fit())
    assert_calibrated(TopicModel(threads=1).fit(more, start_from=model))
    assert_calibrated(model.edit(OWN, merge=[0, 1], drop_words="s99w1"))


def test_a_text_that_was_trained_on_keeps_the_fit_that_it_got_then(model):
    assert np.array_equal(model.document_fit(OWN), model.document_fit())


def test_themes_refuse_the_rows_that_their_topics_do(model):
    coarse = TopicModel.of(coarsened(model.model_, [[0, 1, 2], [3, 4]]))
    assert np.array_equal(coarse.document_fit(NEW), model.document_fit(NEW))
    assert np.array_equal(coarse.model_.has_top_topic, model.model_.has_top_topic)


def test_a_model_saved_without_a_scale_judges_by_its_word_frequencies(model):
    results = model.model_.results.without([layout.FIT, layout.FIT_SCALE])
    old = TopicModel.of(replace(model.model_, results=results))
    assert refused(old, NEW) < 0.05
    assert refused(old, OTHER) > 0.3
    assert np.isnan(old.document_fit()).all()
    assert old.model_.has_top_topic.sum() == np.count_nonzero(old.model_.documents.tokens)

    fit = old.partial_fit(texts(100, 6)).document_fit()
    assert np.isnan(fit).tolist() == [True] * 600 + [False] * 100


def vectors_of(some, seed):
    """Noisy vectors that point to the subject of each text."""
    subjects = [int(min(text.split())[1]) for text in some]
    return np.eye(24)[subjects] + np.random.default_rng(seed).normal(0, 0.15, (len(some), 24))


def test_vectors_refuse_what_the_words_let_through_and_place_what_they_do_not_know():
    more = texts(10, 7)
    model = TopicModel(**SETTINGS).fit(OWN, embeddings=vectors_of(OWN, 0))
    near, far = vectors_of(NEW, 1), np.roll(vectors_of(NEW, 1), 12, axis=1)
    updated = copy(model).partial_fit(more, embeddings=vectors_of(more, 2))
    for each in (model, updated, model.edit(OWN, merge=[3, 4])):
        assert 0.02 <= np.mean(each.document_fit(NEW, embeddings=near) < 0.05) <= 0.085
        assert np.mean(each.document_fit(NEW, embeddings=far) < 0.05) > 0.8

    rows = model.infer(["other words"] * 2, embeddings=np.eye(24)[[0, 20]])
    assert [row["status"] for row in rows] == ["ok", "no_fit"]


@pytest.mark.parametrize("options", [[], ["--keep-columns"]])
def test_politics_is_not_astronomy_but_keeps_its_shares(cli, sample_model, options):
    lines = f"{POLITICS}\nThe telescope showed a comet near the planet.\n"
    result = cli("infer", sample_model, "-", "--lines", *options, stdin=lines)
    politics, comet = csv.DictReader(io.StringIO(result.out))
    assert (politics["status"], politics["top_topic"]) == ("no_fit", "")
    assert float(politics["fit"]) < 0.05 < float(comet["fit"])
    assert max(float(politics[f"topic_{topic}"]) for topic in range(6)) > 0.5
    assert comet["status"] == "ok"
    assert "1 with no topic that fits" in result.err


def test_an_export_has_the_fit_of_the_training_documents(cli, sample_model, tmp_path):
    assert cli("export", sample_model, "-o", "out").code == 0
    rows = csv.DictReader(io.StringIO((tmp_path / "out/theta.csv").read_text()))
    stored = topiccli.load(sample_model).document_fit()
    assert [float(row["fit"]) for row in rows] == stored.tolist()


def test_a_store_keeps_count_of_its_rare_words_through_where_and_an_update(tmp_path):
    def store(name, some):
        rows = (f"{number % 2},{text}\n" for number, text in enumerate(some))
        (tmp_path / f"{name}.csv").write_text("half,text\n" + "".join(rows))
        return topiccli.prepare(tmp_path / f"{name}.csv", tmp_path / name, pretokenized=True)

    more = texts(200, 8)
    model = topiccli.train(store("a", OWN), tmp_path / "m", topics=5, iterations=20, where="half=0")
    model = topiccli.train(store("b", more), tmp_path / "n", update=model, where="half=0")
    written = [len(text.split()) for text in OWN[::2] + more[::2]]
    assert model.model_.documents.unfiltered_tokens.tolist() == written
