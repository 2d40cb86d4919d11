"""The parts of the start from vectors against plain twins, and the prior against enumeration."""

import itertools

import numpy as np
import pytest
from scipy.special import gammaln, softmax

from tests.corpora import counts_of, settings_of
from topiccli.corpus.vectors.compact import compact, unit_rows
from topiccli.engines.embedding import discriminant as discriminants
from topiccli.engines.embedding.discriminant import Discriminant
from topiccli.engines.embedding.graph import WordVotes, graph_of, nearest_neighbours
from topiccli.engines.embedding.layout import agglomerate
from topiccli.engines.embedding.priors import EmbeddingPriors
from topiccli.engines.engine import Start, Workers
from topiccli.engines.gibbs.sampler import Gibbs
from topiccli.engines.start.sample import LAYOUT_DOCUMENTS, rows_for_layouts
from topiccli.kernels import portable
from topiccli.training.loop import iterate


def blobs(documents, classes, spread, dimensions=12):
    labels = np.arange(documents) % classes
    noise = np.random.default_rng(0).normal(0, spread, (documents, dimensions))
    return compact(np.eye(dimensions)[labels] + noise), labels


def test_a_portable_product_does_not_depend_on_the_order_of_its_sums():
    random = np.random.default_rng(0)
    left, right = random.normal(size=(2, 9, 3000)) * 10.0 ** random.integers(-9, 9, (2, 9, 1))
    found, order = portable.products(left, right), random.permutation(3000)
    scale = np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1))
    assert (np.abs(found - left @ right.T) / scale).max() < 1e-6
    assert np.array_equal(portable.products(left[:, order], right[:, order]), found)
    assert np.array_equal(portable.products(left[4:5], right), found[4:5])


def test_neighbours_are_the_best_by_cosine_and_by_the_words():
    random = np.random.default_rng(0)
    vectors, _ = blobs(80, 4, 0.5)
    votes = WordVotes(random.integers(0, 2, (80, 16)).astype("u2"), random.choice([0, 0.6], 80))
    together = (votes.clusters[:, None] == votes.clusters).mean(axis=2)
    scores = unit_rows(vectors) @ unit_rows(vectors).T + votes.weights[:, None] * together
    np.fill_diagonal(scores, -9)
    found = np.take_along_axis(scores, nearest_neighbours(vectors, votes), axis=1)
    assert found == pytest.approx(-np.sort(-scores)[:, : found.shape[1]], abs=3e-3)


def test_an_edge_goes_both_ways():
    graph = graph_of(np.array([[1, 2], [2, 0], [1, 0], [0, 1]]))
    table = np.zeros((4, 4))
    table[np.repeat(np.arange(4), np.diff(graph.offsets)), graph.neighbours] = graph.weights
    assert np.array_equal(table, table.T)
    assert table[0] == pytest.approx([0, 1, np.sqrt(2) - 0.5, 1])
    assert table[3] == pytest.approx([1, np.sqrt(0.5), 0, 0])


@pytest.mark.parametrize("apart", [0, 4])
def test_agglomeration_always_joins_the_cheapest_pair(apart):
    random = np.random.default_rng(apart)
    centres, sizes = random.normal(size=(24, 3)), random.integers(1, 50, 24)

    def cost(pair):
        if all(min(group) < apart for group in pair):
            return np.inf
        a, b = (sizes[group].sum() for group in pair)
        one, other = (np.average(centres[group], 0, sizes[group]) for group in pair)
        return np.sqrt(a * b / (a + b)) * np.square(one - other).sum()

    groups = [[cluster] for cluster in range(24)]
    while len(groups) > 5:
        kept, gone = min(itertools.combinations(groups, 2), key=cost)
        groups.remove(gone)
        kept += gone
    found = agglomerate(centres, sizes, 5, apart)
    assert [np.flatnonzero(found == n).tolist() for n in range(5)] == list(map(sorted, groups))


def test_the_discriminant_is_that_of_gaussians_with_one_shrunk_covariance(monkeypatch):
    monkeypatch.setattr(discriminants, "CONFIDENCE", 1.0)
    vectors, labels = blobs(90, 3, 0.6)
    points = unit_rows(vectors).astype(float)
    means = np.array([points[labels == label].mean(axis=0) for label in range(3)])
    covariance = np.cov((points - means[labels]).T, bias=True)
    covariance = (covariance + covariance.trace() / 12 * np.eye(12)) / 2
    gaps = points[:, None] - means
    expected = softmax(-((gaps @ np.linalg.inv(covariance)) * gaps).sum(axis=2) / 2, axis=1)
    found = Discriminant.fit(vectors, 2 * labels).probabilities(vectors, 5)
    assert found[:, ::2] == pytest.approx(expected, abs=1e-4)
    assert not found[:, 1::2].any()


def test_the_discriminant_is_tempered_and_its_topics_add_up():
    vectors, labels = blobs(90, 3, 0.1)
    fitted = Discriminant.fit(vectors, labels)
    found = fitted.probabilities(vectors, 3)
    assert found.max(axis=1).mean() == pytest.approx(discriminants.CONFIDENCE, abs=0.002)
    merged = fitted.regrouped([[1], [0, 2]]).probabilities(vectors, 2)
    assert merged == pytest.approx(np.c_[found[:, 1], found[:, 0] + found[:, 2]])
    assert np.array_equal(fitted.probabilities(vectors[7:8], 3), found[7:8])
    assert not fitted.probabilities(0 * vectors, 3).any()


def test_a_sample_is_bounded_and_keeps_rare_anchors():
    anchors = np.full(200_000, -1)
    anchors[[6, 70_001, 70_002, 199_998]] = [0, 1, 1, 1]
    rows = rows_for_layouts(np.arange(200_000) % 2 == 0, anchors, 5, seed=0)
    assert LAYOUT_DOCUMENTS <= len(rows) <= LAYOUT_DOCUMENTS + 3
    assert rows[anchors[rows] >= 0].tolist() == [6, 70_002, 199_998]
    assert not (rows % 2).any() and rows.mean() == pytest.approx(100_000, rel=0.02)


@pytest.mark.slow
def test_the_chain_reaches_the_exact_posterior_under_the_prior_of_vectors():
    """The third document has no word, and the last has no vector."""
    table = np.array([[2, 1, 0], [0, 1, 1], [0, 0, 0], [1, 0, 0]])
    documents, words = np.array([0, 0, 0, 1, 1, 3]), np.array([0, 0, 1, 1, 2, 0])
    vectors = compact(np.array([[1, 0], [0, 1], [3, 4], [0, 0]]))
    weights = np.array([[2, -1, 0], [0, 1.5, 0.2], [-1, 0, 0.5]], np.float32)
    alpha, lengths = np.array([0.2, 0.5, 0.3]), table.sum(axis=1, keepdims=True)
    chances = softmax(unit_rows(vectors) @ weights[:, :2].T + weights[:, 2], axis=1)
    priors = alpha + (lengths + 2) * chances * vectors.any(axis=1, keepdims=True)

    states = np.eye(3)[list(itertools.product(range(3), repeat=6))]
    by_document, by_word = np.eye(4)[documents].T @ states, np.eye(3)[words].T @ states

    def exact_theta(priors):
        joint = gammaln(by_document + priors).sum((1, 2)) + gammaln(by_word + 0.3).sum((1, 2))
        chances = softmax(joint - gammaln(by_word.sum(1) + 0.9).sum(1))
        posterior = np.tensordot(chances, by_document, 1) + priors
        return posterior / posterior.sum(axis=1, keepdims=True)

    own = EmbeddingPriors(
        topics=3,
        vectors=vectors,
        lengths=lengths[:, 0],
        is_learned=np.ones(4, bool),
        discriminant=Discriminant(weights, np.arange(3)),
    )
    settings = settings_of(3, 3, alpha, 0.3, iterations=20_000, document_priors=own)
    chain = Gibbs(counts_of(table), settings, Start(alpha), Workers())
    chain._measure = lambda *_: None  # The objective would take most of the time.
    iterate(chain, [], 0)
    theta = np.concatenate(list(chain.estimate().theta))
    assert theta == pytest.approx(exact_theta(priors), abs=0.03)
    assert theta[:3] == pytest.approx(exact_theta(priors)[:3], abs=0.01)
    assert theta[:3] != pytest.approx(exact_theta(priors[:, ::-1])[:3], abs=0.1)

    counts = by_document[100]
    evidence = (gammaln(counts + priors) - gammaln(priors)).sum()
    evidence -= (gammaln((counts + priors).sum(1)) - gammaln(priors.sum(1))).sum()
    assert own.measure(alpha, counts.astype(int)) == pytest.approx(evidence, rel=1e-5)
