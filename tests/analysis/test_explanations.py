import numpy as np
import pytest

from tests.handmade import counts_of, topics_of, write_model
from topiccli.analysis.topics import explanations
from topiccli.analysis.topics.explanations import Explainer, neighbours


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setattr(explanations, "_BLOCK_CELLS", 64)
    rng = np.random.default_rng(0)
    topics = topics_of(*({f"w{w}": rng.uniform(1, 99) for w in range(50)} for _ in range(5)))
    rows = [(f"d{d}", d % 4, rng.dirichlet(np.ones(5))) for d in range(80)]
    return write_model(tmp_path / "m", topics, rows)


@pytest.fixture
def theta():
    return np.random.default_rng(1).dirichlet(np.ones(5), 9).astype(np.float32)


def check(found, scores, prefix):
    for entries, row in zip(found, scores, strict=True):
        best = np.argsort(-row)[:4]
        assert entries == [(f"{prefix}{n}", pytest.approx(row[n], abs=1e-6)) for n in best]


def test_predictions_are_the_mixture(model, theta):
    check(Explainer(model.topics).predictions(theta, 4), theta @ model.topics.phi, "w")


def test_neighbours_are_the_nearest_documents_that_have_tokens(model, theta):
    scores = np.sqrt(theta) @ np.sqrt(model.theta).T
    scores[:, ::4] = 0
    found = neighbours(theta, model.theta, np.arange(80) % 4, 4)
    check([[(f"d{d}", score) for d, score in row] for row in found], scores, "d")


def test_a_row_has_the_same_bits_alone_as_in_a_batch(model, theta):
    for search in (
        Explainer(model.topics).predictions,
        lambda rows, top: neighbours(rows, model.theta, np.ones(80), top),
    ):
        assert search(theta, 6) == [search(row[None], 6)[0] for row in theta]


def test_equally_likely_words_go_by_spelling(tmp_path):
    model = write_model(tmp_path / "m", topics_of({"pear": 1, "fig": 1, "apple": 1}))
    assert [w for w, _ in Explainer(model.topics).predictions(np.ones((1, 1)), 2)[0]] == [
        "apple",
        "fig",
    ]


def test_reasons_are_the_documents_own_words_by_the_tokens_they_give():
    topics = topics_of({"oil": 90, "gas": 9, "rig": 1}, {"corn": 50, "rye": 50}, {"yen": 9})
    document = counts_of(np.array([[1, 0, 3, 0, 2, 0]]))
    explainer = Explainer(topics)
    found = explainer.reasons(document, np.array([0.6, 0.35, 0.05]))
    assert found == [(0, ["rig", "oil"]), (1, ["rye"])]
