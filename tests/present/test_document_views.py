import numpy as np

from tests.handmade import topics_of, write_model
from topiccli.metrics import ranking
from topiccli.present.document_views import top_documents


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
