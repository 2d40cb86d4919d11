"""Whatever holds the texts, each row gets its own text, id and metadata, or is refused."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from topiccli import TopiccliError, TopicModel

QUICK = {"topics": 2, "iterations": 10, "runs": 1}
SUBJECTS = {"sky": "moon stars comet night orbit", "food": "soup salt onion pan stew"}
FRAME = pd.DataFrame(
    {"who": f"p{n}", "title": text[:10], "text": f"{text} {n}", "subject": subject}
    for n, (subject, text) in enumerate(list(SUBJECTS.items()) * 20)
)
SHUFFLED = FRAME.sample(frac=1, random_state=0)


@pytest.fixture(scope="module")
def fitted():
    return TopicModel(**QUICK).fit(FRAME.text)


def subjects(model):
    column = model.columns.index("subject")
    return [row[column] for row in model.documents()]


@pytest.mark.parametrize(
    "metadata", [FRAME[["subject"]], FRAME.subject, {"subject": FRAME.subject}]
)
@pytest.mark.parametrize("rows", [SHUFFLED, SHUFFLED[:25]])
def test_metadata_is_aligned_by_index(rows, metadata):
    for data in (rows.text, rows[["text"]], {"text": rows.text}):
        assert subjects(TopicModel(**QUICK).fit(data, metadata=metadata)) == list(rows.subject)


def test_a_dict_of_columns_is_aligned_too():
    model = TopicModel(**QUICK).fit({"text": SHUFFLED.text, "subject": FRAME.subject})
    assert subjects(model) == list(SHUFFLED.subject)


def test_so_is_the_metadata_of_new_text():
    model = TopicModel(**QUICK, prevalence="subject").fit(FRAME[["text", "subject"]])
    blank = pd.Series("", SHUFFLED.index)
    expected = model.transform(list(blank), metadata=SHUFFLED[["subject"]])
    assert len(np.unique(expected, axis=0)) == 2
    assert np.array_equal(model.transform(blank, metadata=FRAME[["subject"]]), expected)


@pytest.mark.parametrize("index", [range(1, 41), [0] * 40])
def test_an_index_that_does_not_match_is_refused(index):
    metadata = FRAME[["subject"]].set_axis(index)
    with pytest.raises(TopiccliError, match="pandas index"):
        TopicModel(**QUICK).fit(FRAME.text, metadata=metadata)
    for texts in (list(FRAME.text), FRAME.text.set_axis(index)):
        assert subjects(TopicModel(**QUICK).fit(texts, metadata=metadata)) == list(FRAME.subject)


def test_rows_of_several_texts_are_read_as_text(fitted):
    array = FRAME[["title", "text"]].to_numpy()
    expected = fitted.transform(FRAME.title + " " + FRAME.text)
    assert expected.max(axis=1).min() > 0.9
    for data in (array, array.astype(str), array.tolist()):
        assert np.array_equal(fitted.transform(data), expected)
    both = TopicModel(**QUICK, text_column=["title", "text"]).fit(FRAME)
    assert np.array_equal(TopicModel(**QUICK).fit(array).phi, both.phi)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.array([1, 0, 2]), "numbers, not texts"),
        (np.ones((2, 10), object), "numbers, not texts"),
        (FRAME.to_dict("records"), "data frame"),
        (FRAME[["text", "text"]], "Two columns"),
    ],
)
def test_what_is_no_text_is_refused(data, message, fitted):
    with pytest.raises(TopiccliError, match=message):
        fitted.transform(data)


def test_a_generator_is_read_once():
    model = TopicModel(**QUICK, chunk=3)
    theta = model.fit_transform(iter(FRAME.text), metadata={"subject": iter(FRAME.subject)})
    assert np.array_equal(theta, model.transform(FRAME.text))


def test_infer_takes_the_ids_of_the_id_column():
    model = TopicModel(**QUICK, id_column="who").fit(FRAME)
    for rows in (model.infer(SHUFFLED), model.infer(SHUFFLED.text, metadata=FRAME[["who"]])):
        assert [row["id"] for row in rows] == list(SHUFFLED.who)
    assert model.infer(["moon"])[0]["id"] == "0"


@pytest.mark.parametrize("kind", [pa.table, pa.record_batch, pl.LazyFrame])
def test_arrow_tables_and_lazy_frames(kind, fitted):
    table = kind(FRAME.to_dict("list"))
    model = TopicModel(**QUICK).fit(table)
    assert np.array_equal(model.phi, fitted.phi)
    assert subjects(model) == subjects(TopicModel(**QUICK).fit(list(FRAME.text), metadata=table))
    assert model.infer(table, keep_columns=True)[3]["who"] == "p3"


def test_a_sweep_searches_as_the_command_does(cli):
    FRAME[["who", "text"]].to_csv("a.csv", index=False)
    flags = ["--id-column=who", "--iterations=5", "--runs=1", "--seeds=1", "--format=csv"]
    printed = cli("sweep", "a.csv", "-k", "auto", *flags).out.splitlines()[1:]
    model = TopicModel(id_column="who", iterations=5, runs=1)
    rows = model.sweep(FRAME, counts="auto", seeds=1)
    assert len(rows) > 1
    assert [f"{row['topics']},{row['perplexity']}" for row in rows] == [
        ",".join(line.split(",")[:2]) for line in printed
    ]
    with pytest.raises(TopiccliError, match="counts='many': give two or more"):
        model.sweep(FRAME, counts="many")


def test_the_global_output_setting_is_honoured(fitted):
    with sklearn.config_context(transform_output="pandas"):
        assert fitted.transform(SHUFFLED.text).index.equals(SHUFFLED.index)
        own = clone(fitted).set_output(transform="default")
        assert isinstance(own.fit_transform(FRAME.text), np.ndarray)
    with sklearn.config_context(transform_output="polars"):
        assert fitted.transform(["moon"]).columns == ["topic_0", "topic_1"]


def test_metadata_is_routed():
    model, metadata = TopicModel(**QUICK, prevalence="subject"), FRAME[["subject"]]
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(model, LogisticRegression())
        pipeline.fit(FRAME.text, FRAME.subject, metadata=metadata)
        assert list(pipeline.predict(["", ""], metadata=metadata[:2])) == ["sky", "food"]
        model.set_fit_request(metadata="about").set_score_request(metadata="about")
        search = GridSearchCV(model, {"topics": [1, 2]}, cv=2).fit(FRAME.text, about=metadata)
    assert search.best_params_ == {"topics": 2}
    assert subjects(search.best_estimator_) == list(FRAME.subject)
