from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from benchmarks import scorer
from tests.handmade import counts_of
from topiccli.analysis.quality.perplexity import halves, hash_words, perplexity
from topiccli.corpus.batches import Batch
from topiccli.model.model import load
from topiccli.model.topics import Topics

WORDS = [f"w{number:03}" for number in range(120)]


def dense_of(counts):
    shape = counts.documents, counts.vocabulary_size
    return sparse.csr_array((counts.counts, counts.words, counts.offsets), shape).toarray()


def topics_of(phi, alpha=0.2, words=WORDS):
    size = len(phi)
    alpha = None if alpha is None else np.full(size, alpha)
    ones = np.ones(size)
    return Topics(words, phi.astype(np.float32), alpha, None, ones, ones / size, [""] * size)


def batch_of(counts):
    size = counts.documents
    return Batch([""] * size, counts.lengths(), counts, np.zeros(size, np.uint64), [{}] * size)


@pytest.fixture
def score(sample_model):
    def score(topics, parts, threads=1):
        model = replace(load(sample_model), topics=topics)
        return perplexity(model, map(batch_of, parts), threads)

    return score


@pytest.fixture(scope="module")
def drawn():
    rng = np.random.default_rng(0)
    phi = 0.99 * rng.dirichlet(np.full(len(WORDS), 0.1), 5) + 0.01 / len(WORDS)
    mixtures = rng.dirichlet(np.full(5, 0.2), 1500) @ phi
    return phi, np.array([rng.multinomial(rng.integers(0, 120), row) for row in mixtures])


@pytest.mark.parametrize("alpha", [0.2, None])
def test_a_uniform_phi_scores_the_vocabulary_size(drawn, alpha, score):
    uniform = topics_of(np.full((3, len(WORDS)), 1 / len(WORDS)), alpha)
    assert score(uniform, [counts_of(drawn[1])]) == pytest.approx(len(WORDS), rel=1e-5)


def test_doubling_reordering_and_batching_change_nothing(drawn, score):
    topics, dense = topics_of(drawn[0]), drawn[1]
    once = score(topics, [counts_of(dense)])
    twice = [counts_of(dense[::-1]), counts_of(dense[:7]), counts_of(dense[7:])]
    assert score(topics, twice, threads=2) == pytest.approx(once, rel=1e-12)


def test_the_order_of_the_columns_changes_nothing(drawn, score):
    phi, dense = drawn
    turned = topics_of(phi[:, ::-1], words=WORDS[::-1])
    expected = score(topics_of(phi), [counts_of(dense)])
    assert score(turned, [counts_of(dense[:, ::-1])]) == pytest.approx(expected, rel=1e-4)


def test_it_agrees_with_the_benchmarks_scorer(drawn, score):
    phi, dense = drawn
    documents = [list(np.repeat(WORDS, row)) for row in dense]
    expected = scorer.score(phi, WORDS, 0.2, scorer.make_split([WORDS], documents)).perplexity
    assert score(topics_of(phi), [counts_of(dense)]) == pytest.approx(expected, rel=0.015)


def test_halves_hold_every_token():
    dense = np.array([[3, 0, 4], [0, 0, 0], [1, 1, 0], [4_000_000_001, 2, 0], [0, 1, 0]])
    observed, scored = map(dense_of, halves(counts_of(dense), hash_words(WORDS[:3])))
    assert observed.sum(axis=1).tolist() == [3, 0, 1, 2_000_000_001, 0]
    assert (observed + scored)[:4].tolist() == dense[:4].tolist()
    assert not scored[4].any()


@pytest.mark.slow
def test_the_scored_half_is_unseen(score):
    # Topics of one word each would score about 2 if theta were fitted on the scored token too.
    size = len(WORDS)
    topics = topics_of(0.99 * np.eye(size) + 0.01 / size, alpha=0.001)
    pairs = np.eye(size, dtype=int) + np.roll(np.eye(size, dtype=int), 1, axis=1)
    assert score(topics, [counts_of(pairs)]) > size


def test_nothing_to_score_is_none(drawn, score):
    single = np.zeros((2, len(WORDS)), int)
    single[0, 5] = 1
    assert score(topics_of(drawn[0]), [counts_of(single)]) is None
    assert score(topics_of(drawn[0]), []) is None
