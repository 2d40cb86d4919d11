import numpy as np

from tests.handmade import topics_of, write_model
from topiccli.analysis.topics import ranking
from topiccli.analysis.topics.top_documents import top_documents
from topiccli.present.tables.documents import top_documents_view
from topiccli.present.tables.groups import groups_view
from topiccli.present.tables.topics import topics_view


def test_top_documents_equal_a_full_sort_without_the_empty(tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "_BLOCK_CELLS", 20)
    rng = np.random.default_rng(0)
    theta = rng.dirichlet([1, 1, 1], 100).round(1).astype(np.float32)  # with many ties
    tokens = rng.integers(0, 3, 100)
    rows = [(f"={d}", tokens[d], theta[d]) for d in range(100)]
    model = write_model(tmp_path / "m", topics_of({"a": 1}, {"b": 1}, {}), rows)
    for top in (4, 500):
        order = [d for d in np.argsort(-theta[:, 1], kind="stable") if tokens[d]][:top]
        expected = [(f"={d}", theta[d, 1], f"text of ={d}") for d in order]
        assert top_documents(model, [2, 1], top) == [[], expected]


def test_a_view_gives_plain_records(tmp_path):
    rows = [("a", 3, [0.25, 0.75], "x"), ("b", 1, [1, 0], "y")]
    model = write_model(tmp_path / "m", topics_of({"oil": 1}, {"corn": 3}), rows, ["party"])
    assert top_documents_view(model, 1).records() == [
        {"topic": 0, "label": "", "rank": 1, "id": "b", "share": 1.0, "excerpt": "text of b"},
        {"topic": 1, "label": "", "rank": 1, "id": "a", "share": 0.75, "excerpt": "text of a"},
    ]
    assert [row["word"] for row in topics_view(model).records()] == ["oil", "corn"]
    shares = [row["share"] for row in groups_view(model, "party").records()]
    assert [round(share, 1) for share in shares] == [0.2, 0.8, 1, 0]
