import numpy as np
import pytest
from scipy.special import gammaln, softmax

from tests.corpora import counts_of
from tests.kernels.test_exact_posterior import fits
from topiccli.kernels.layout import aligned_zeros, frozen, padded, width_of
from topiccli.kernels.mixture import Mixture, sweep_documents


def swept(present, topics, size, beta, keys, most=100):
    """The documents' topics after one sweep from the same state, for each key."""
    counts, table = counts_of(present), padded(present.T @ np.eye(size)[topics])
    rows, is_topic = (frozen(counts.offsets), frozen(counts.words)), padded(np.ones(size))
    scratch = aligned_zeros((width_of(size),)), np.zeros(most, np.int64)
    for key in keys:
        state = Mixture(*rows, topics.astype("u2"), table.copy(), table.sum(0), is_topic)
        sweep_documents(state, beta.astype("f4"), beta.sum(), most, key << 32, *scratch)
        yield state


@pytest.mark.parametrize("size", [3, 17])
def test_a_document_is_drawn_from_its_exact_conditional(size):
    rng = np.random.default_rng(size)
    present, beta = (rng.random((30, 12)) < 0.5).astype(int), rng.uniform(0.3, 1.5, 12)
    topics, joints = rng.integers(size, size=30), []
    for topics[0] in range(size):
        cells = np.eye(size)[topics].T @ present + beta
        joints.append(gammaln(cells).sum() - gammaln(cells.sum(1)).sum())
    drawn = [state.topics[0] for state in swept(present, topics, size, beta, range(10_000))]
    observed = np.bincount(drawn, minlength=size)
    assert fits(observed, softmax(joints))
    assert not fits(observed, softmax(np.multiply(joints, 0.5)))


@pytest.mark.parametrize("most", [5, 100])
def test_long_documents_keep_the_counts_whole(most):
    rng = np.random.default_rng(0)
    present, topics = (rng.random((40, 2000)) < 0.2).astype(int), rng.integers(5, size=40)
    for state in swept(present, topics, 5, np.full(2000, 0.01), range(3), most):
        recount = padded(present.T @ np.eye(5)[state.topics])
        assert (state.topics != topics).any()
        assert (state.word_topic_counts == recount).all() and (state.totals == recount.sum(0)).all()
