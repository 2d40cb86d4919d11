import io
import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import topiccli
from tests.corpora import files_of
from topiccli import TopiccliError, TopicModel

QUICK = {"topics": 6, "iterations": 30}


@pytest.fixture(scope="module")
def frame(sample):
    files = sorted((sample / "en").glob("*/*"))
    rows = [
        (file.read_text("utf-8"), file.parent.name, 2000 + n % 2) for n, file in enumerate(files)
    ]
    return pd.DataFrame(rows, columns=["text", "subject", "year"])


@pytest.fixture(scope="module")
def fitted(frame):
    return TopicModel(topics=6).fit(frame.text, metadata=frame[["subject", "year"]])


def test_fit_gives_the_commands_bytes_and_opens_no_file_to_write(
    frame, sample_model, fitted, monkeypatch
):
    assert fitted.phi.tobytes() == np.load(sample_model / "phi.npy").tobytes()
    assert fitted.theta.tobytes() == np.load(sample_model / "theta.npy").tobytes()
    modes, model = [], TopicModel(**QUICK, max_perplexity=1e9, phrases=True)
    model.fit(frame.text)  # The kernels' cache is filled.

    def watched(file, mode="r", *more, real=io.open, **named):
        modes.append(mode)
        return real(file, mode, *more, **named)

    monkeypatch.setattr(io, "open", watched)
    monkeypatch.setattr(Path, "mkdir", None)
    model.fit(frame.text)
    assert set(modes) <= {"r", "rb"} and modes


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["plsa", "lda-vb", "lda-online"])
def test_so_do_the_other_algorithms(algorithm, frame, sample, tmp_path):
    settings = {"topics": 3, "iterations": 2, "algorithm": algorithm}
    trained = topiccli.train(sample / "en", tmp_path / "m", **settings)
    assert np.array_equal(TopicModel(**settings).fit(frame.text).phi, trained.phi)


@pytest.mark.slow
def test_every_container_gives_the_same_model(frame):
    texts = [*frame.text, None]
    expected = TopicModel(**QUICK).fit_transform([*frame.text, ""])
    for data in (
        texts,
        iter(texts),
        np.array([*frame.text, np.nan], object)[:, None],
        pd.Series(texts, dtype="string"),
        pd.DataFrame({"body": texts}),
        pl.Series(texts),
        pl.DataFrame({"Text": texts, "n": range(85)}),
    ):
        assert np.array_equal(TopicModel(**QUICK).fit_transform(data), expected)


@pytest.mark.slow
def test_token_lists_and_counts_give_the_same_model(frame):
    counter = CountVectorizer()
    counts, lists = counter.fit_transform(frame.text), [*map(counter.build_analyzer(), frame.text)]
    expected = TopicModel(**QUICK).fit(lists)
    for vocabulary in (counter.vocabulary_, counter.get_feature_names_out()):
        model = TopicModel(**QUICK).fit(counts, vocabulary=vocabulary)
        assert np.array_equal(model.phi, expected.phi)
    assert np.array_equal(TopicModel(**QUICK).fit(pl.Series(lists)).phi, expected.phi)
    assert np.array_equal(model.transform(counts[:3].toarray()), expected.transform(lists[:3]))
    spaced = TopicModel(2, min_docs=1, max_share=1).fit([["New York", "U.S."], ["new"], None])
    assert (sorted(spaced.vocabulary), len(spaced.theta)) == (["New York", "U.S.", "new"], 3)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: TopicModel(topcs=3), "Did you mean 'topics'"),
        (lambda: TopicModel(topics=0).fit(["a b"]), "^topics cannot be 0"),
        (lambda: TopicModel(lines=True).fit(["a b"]), "reading files"),
        (lambda: TopicModel().fit("one text"), "list of texts"),
        (lambda: TopicModel().fit(["text", ["token"]]), "one kind"),
        (lambda: TopicModel().fit(["a", "b"], metadata={"year": [1]}), "1 rows for 2 texts"),
        (lambda: TopicModel().fit(np.array([[0.5, 1]])), "whole counts"),
        (lambda: TopicModel().fit(np.ones((2, 2)), vocabulary=["a"]), "2 columns"),
        (lambda: TopicModel().fit({"a": ["x"], "b": ["y"]}), "text_column"),
        (lambda: TopicModel().fit([]), "no documents"),
        (lambda: TopicModel().transform(["a"]), "not fitted"),
    ],
)
def test_slips_are_named(attempt, message):
    with pytest.raises(TopiccliError, match=message):
        attempt()


@pytest.mark.slow
def test_in_a_grid_search_over_a_pipeline(frame):
    pipeline = make_pipeline(TopicModel(iterations=60), LogisticRegression())
    search = GridSearchCV(pipeline, {"topicmodel__topics": [1, 6]}, cv=2).fit(
        frame.text, frame.subject
    )
    assert search.best_params_ == {"topicmodel__topics": 6}
    assert search.best_score_ > 0.6
    assert search.best_estimator_[:-1].get_feature_names_out()[5] == "topic_5"
    alone = GridSearchCV(
        TopicModel(iterations=30), {"topics": [1, 6]}, cv=[(range(0, 84, 2), range(1, 84, 2))]
    )
    assert alone.fit(frame.text).best_params_ == {"topics": 6}


def test_as_columns_of_a_frame(frame):
    columns = make_column_transformer((TopicModel(**QUICK), "text"), ("passthrough", ["year"]))
    table = columns.set_output(transform="pandas").fit_transform(frame[::2])
    assert (table.shape, table.index[1], table.columns[0]) == ((42, 7), 2, "topicmodel__topic_0")


def test_a_clone_has_the_settings_and_no_model(frame, tmp_path):
    model = TopicModel(**QUICK, stopwords="de", extra_stopwords=["moon"], stem="en").fit(frame.text)
    copy = clone(model)
    assert (copy.get_params(), copy.topics, copy.min_docs) == (model.get_params(), 6, 2)
    assert not hasattr(copy, "phi")
    loaded = topiccli.load(model.save(tmp_path / "m"))
    assert np.array_equal(clone(loaded).fit(frame.text).phi, model.phi)


@pytest.mark.slow
def test_a_pickle_outlives_its_folder(sample_model, tmp_path):
    (shutil.copytree(sample_model, tmp_path / "m") / "names.txt").write_text("0: Mine")
    model = topiccli.load(tmp_path / "m")
    expected = model.transform(["the moon"]).tolist(), model.top_documents(1)
    joblib.dump(pickle.loads(pickle.dumps(model)), tmp_path / "m.joblib")
    shutil.rmtree(tmp_path / "m")
    script = (
        "import sys, joblib; m = joblib.load(sys.argv[1]); m.save(sys.argv[2]);"
        "print((m.transform(['the moon']).tolist(), m.top_documents(1)), 'sklearn' in sys.modules)"
    )
    command = [sys.executable, "-Xutf8", "-c", script, tmp_path / "m.joblib", tmp_path / "again"]
    assert subprocess.check_output(command, encoding="utf-8") == f"{expected} False\n"
    saved, first = files_of(tmp_path / "again"), files_of(sample_model)
    assert {name for name in saved if saved[name] != first.get(name)} == {
        "names.txt",
        "topics.md",
        "topics.csv",
        "manifest.json",
    }


def test_methods_give_the_records_of_the_commands(fitted, frame, cli, sample):
    def printed(*arguments, format="csv"):
        out = cli(*arguments, f"--format={format}").out
        return pd.read_csv(io.StringIO(out)) if format == "csv" else json.loads(out.splitlines()[0])

    def same(records, table):
        pd.testing.assert_frame_equal(
            pd.read_csv(io.StringIO(pd.DataFrame(records).to_csv(index=False))), table
        )

    pickle.loads(pickle.dumps(fitted)).save("m")
    assert cli("verify", "m").code == 0
    same(fitted.top_words(3, 0.6), printed("topics", "m", "--top=3", "--relevance=.6"))
    same(fitted.shares_by("year"), printed("topics", "m", "--by=year"))
    same(fitted.removed(), printed("topics", "m", "--removed"))
    assert fitted.topic(2) == printed("topics", "m", "--topic=2", format="jsonl")
    assert fitted.word_topics("Moon")[0] == printed("topics", "m", "--word=moon", format="jsonl")
    assert fitted.compare(fitted)[0] == printed("compare", "m", "m", format="jsonl")
    assert fitted.evaluate(frame.text)[0] == printed("evaluate", "m", sample / "en", format="jsonl")
    Path("0").write_text(frame.text[0])
    assert fitted.infer(frame.text[:1], explain=True) == [
        printed("infer", "m", "0", "--explain", format="jsonl")
    ]
    best = fitted.top_documents(1)[0]
    assert frame.text[int(best["id"])].startswith(best["excerpt"][:20])
    fitted.report("r.html")
    fitted.export("tables")
    assert "telescope" in Path("r.html").read_text("utf-8") and Path("tables/phi.csv").exists()


def test_a_sweep_gives_records(frame):
    rows = TopicModel(iterations=20).sweep(frame.text, [6, 1], seeds=1)
    assert [(row["topics"], row["recommended"]) for row in rows] == [(1, 6), (6, 6)]


def test_transform_from_several_threads(fitted, frame):
    model = pickle.loads(pickle.dumps(fitted))
    with ThreadPoolExecutor(4) as pool:
        rows = np.vstack([*pool.map(lambda text: model.transform([text]), frame.text)])
    assert np.array_equal(rows, fitted.transform(frame.text))
    assert fitted.transform([]).shape == (0, 6)


def test_passages_are_trained_and_texts_transformed(frame):
    model = TopicModel(**QUICK, chunk=30)
    assert len(model.fit_transform(frame.text)) == 84 < len(model.theta)


def test_building_on_a_model(fitted, frame):
    grown = pickle.loads(pickle.dumps(fitted)).partial_fit(["moon star"]).partial_fit(["soil"])
    assert grown.theta.shape == (86, 6)
    assert grown.topics.mass.sum() == pytest.approx(fitted.topics.mass.sum() + 3)
    with pytest.raises(TopiccliError, match="update keeps"):
        grown.set_params(topics=7).partial_fit(["piano"])
    again = TopicModel(seed=3, iterations=30).fit(frame.text, start_from=fitted)
    assert all(row["topic_a"] == row["topic_b"] for row in fitted.compare(again))


def test_it_shows_itself_and_keeps_text_as_text():
    assert repr(TopicModel(topics=2)) == "TopicModel(topics=2)"
    model = TopicModel(1, min_docs=1, max_share=1).fit([["<b>", "tea"]])
    assert "1 topics, 1 documents, 2 words" in repr(model)
    assert "&lt;b&gt;, tea</td>" in model._repr_html_()
