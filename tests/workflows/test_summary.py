"""`topics --summary`, on the sample's survey."""

import io

import numpy as np
import pandas as pd
import pytest

import topiccli
from topiccli import TopicModel

COLUMNS = ["topic", "label", "documents", "document_share", "quote_1", "quote_2", "quote_3"]
QUOTES = COLUMNS[-3:]


@pytest.fixture(scope="module")
def answers(sample):
    return pd.read_excel(sample / "survey/answers.xlsx", engine="openpyxl", keep_default_na=False)


@pytest.fixture(scope="module")
def model(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("survey") / "model"
    topiccli.train(sample / "survey/answers.xlsx", path, text_column="Answer", topics=8)
    return topiccli.load(path)


def test_every_row_is_counted_once(cli, model, answers):
    table = pd.read_csv(io.StringIO(cli("topics", model.path, "--summary", "--format=csv").out))
    assert list(table.columns) == COLUMNS
    assert table.documents.sum() == len(answers)
    assert np.allclose(table.document_share, table.documents / len(answers))
    leads = model.theta.argmax(axis=1)[model.model_.has_top_topic]
    assert table.documents[:-1].tolist() == np.bincount(leads).tolist()
    other = table.iloc[-1]
    assert other.label == "Other" and np.isnan(other.topic)
    assert other.documents > (answers.Answer == "").sum() > 0
    assert "share of documents" in cli("topics", model.path, "--summary").out


def test_each_group_adds_up_and_quotes_its_own(cli, model, answers):
    assert cli("topics", model.path, "--summary", "--by=area", "-o", "table.xlsx").code == 0
    table = pd.read_excel("table.xlsx", engine="openpyxl", keep_default_na=False)
    assert list(table.columns) == ["group", *COLUMNS]
    assert table.documents.tolist() == [row["documents"] for row in model.summary("Area")]
    for area, rows in table.groupby("group"):
        own = answers.Answer[answers.Area == area]
        assert rows.documents.sum() == len(own) and rows.label.iloc[-1] == "Other"
        assert rows.document_share.sum() == pytest.approx(1)
        assert set(rows[QUOTES].to_numpy().flat) <= {*own, ""}


def test_quotes_are_of_their_topic(model, answers):
    topic_of = dict(zip(answers.Answer, model.theta.argmax(axis=1), strict=True))
    for row in model.summary()[:-1]:
        assert [topic_of[row[quote]] for quote in QUOTES] == [row["topic"]] * 3


def test_quotes_are_typical_different_and_whole():
    filler = "We were away for a week, and it rained on every one of those days. " * 3
    texts = [
        *["The parcel arrived late and the box was wet."] * 5,
        *["the parcel arrived late, and the box was wet!"] * 4,
        *[f"{filler}The courier left my parcel with a neighbour. {filler}"] * 3,
        *["A refund for the broken parcel, to me@example.com"] * 2,
        *["I am owed a refund for the broken parcel."] * 2,
        "The parcel reminded me of a wet box of my youth.",
    ]
    stop_words = ["week", "rained", "days"]
    row, _ = TopicModel(1, max_share=1, extra_stopwords=stop_words).fit(texts).summary()
    assert [row[quote] for quote in QUOTES] == [
        "The parcel arrived late and the box was wet.",
        "I am owed a refund for the broken parcel.",
        "The courier left my parcel with a neighbour.",
    ]


def test_a_private_model_has_counts_and_no_quotes(answers):
    table = pd.DataFrame(TopicModel(8, excerpts=False).fit(answers.Answer).summary())
    assert table.documents.sum() == len(answers) and not table[QUOTES].any(axis=None)
