import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import gammaln

from tests.corpora import counts_of, planted, settings_of
from topiccli.corpus.counts import Counts
from topiccli.engines.engine import Start, StartKind, Workers
from topiccli.engines.gibbs.chain import DenseChain, SparseChain, chain_for, first_topics
from topiccli.engines.gibbs.partition import groups_for, partition_tokens
from topiccli.engines.gibbs.sampler import Gibbs
from topiccli.engines.gibbs.schedule import Schedule
from topiccli.engines.priors import (
    DocumentTopicCounts,
    improved_alpha,
    improved_scale,
    nonzero_word_counts,
)
from topiccli.kernels.blocks import Priors
from topiccli.kernels.layout import padded
from topiccli.runtime.ragged import offsets_of
from topiccli.training.loop import iterate


def log_evidence(counts, prior):
    """Σ over rows of log Δ(counts + prior) / Δ(prior)."""
    prior = np.broadcast_to(prior, counts.shape)
    cells = gammaln(counts + prior) - gammaln(prior)
    return cells.sum() - (gammaln((counts + prior).sum(1)) - gammaln(prior.sum(1))).sum()


def recount(rows, assigned, shape):
    table = np.zeros(shape, int)
    np.add.at(table, (rows, assigned), 1)
    return table


@pytest.mark.parametrize("kind", [DenseChain, SparseChain])
@pytest.mark.parametrize(("topics", "groups"), [(1, 1), (16, 2), (40, 4), (40, 1)])
def test_counts_equal_a_recount_after_each_sweep(kind, topics, groups):
    table = planted(40, length=80)
    table[[0, 7, 39]] = 0
    blocks = partition_tokens(counts_of(table), groups, by_word=kind.by_word)
    chain = kind(blocks, topics, first_topics(blocks.words, topics, 1))
    mass = padded(np.full(topics, 30.0))
    mass[topics:] = 1
    priors = Priors(padded(np.full(topics, 0.5)), np.full(300, 0.1, "f4"), mass)
    documents, words, assigned, _ = chain.tokens
    assert (recount(documents, words, table.shape) == table).all()
    for key in range(5):
        before, found = assigned.copy(), np.zeros((40, chain.width), np.int32)
        chain.sweep(priors, None, key << 32, 3)
        chain.add_document_counts(found, slice(0, 40))
        assert topics == 1 or (assigned != before).any()
        assert (found == recount(documents, assigned, found.shape)).all()
        assert (chain.word_topic_counts == recount(words, assigned, (300, chain.width))).all()
        assert (chain.topic_totals == np.bincount(assigned, minlength=topics)).all()


def test_blocks_of_a_round_share_no_document_or_word():
    partition = partition_tokens(counts_of(planted(200)), 4, by_word=False)
    assert (partition.stops - partition.starts).sum() == len(partition.words)
    for starts, stops in zip(
        partition.starts.reshape(4, 4), partition.stops.reshape(4, 4), strict=True
    ):
        for rows in (partition.documents, partition.words):
            seen = [set(rows[start:stop]) for start, stop in zip(starts, stops, strict=True)]
            assert sum(map(len, seen)) == len(set().union(*seen))


def test_the_partition_grows_with_the_corpus():
    assert [groups_for(n) for n in (60_000, 700_000, 53_000_000, 2**40)] == [1, 4, 32, 128]


def test_a_document_too_long_for_a_topic_list_gets_the_dense_kernel():
    def one_document(tokens):
        return Counts(np.array([0, 1]), np.zeros(1, "u4"), np.array([tokens], "u4"), 1)

    assert chain_for(one_document(70_000), 2000) is SparseChain
    assert chain_for(one_document(2**20), 2000) is DenseChain


def test_offsets_and_counts_hold_past_32_bits():
    assert offsets_of(np.full(3, 2**31, "u4")).tolist() == [0, 2**31, 2**32, 3 * 2**31]
    big = Counts(np.array([0, 2, 3]), np.array([0, 1, 0], "u4"), np.full(3, 2**32 - 1, "u4"), 2)
    assert big.lengths().tolist() == big.word_totals().tolist() == [2**33 - 2, 2**32 - 1]
    cells = np.broadcast_to(np.uint32(1), 2**33)  # No memory is behind these.
    far = Counts(np.array([0, 2**33 - 2, 2**33]), cells, cells, 2)
    assert far.take(np.array([1])).lengths().tolist() == [2]
    assert far.bounds(2**19, 10) == [0, 1, 2]


@pytest.mark.parametrize("uneven", [False, True])
def test_objective_and_estimate_follow_from_the_assignments(uneven):
    table, rng = planted(30), np.random.default_rng(0)
    beta = rng.uniform(0.01, 0.3, 300) if uneven else np.full(300, 0.05)
    extra = rng.poisson(0.1, (300, 3)) * 1.5 * uneven
    alpha, prior_counts = np.array([0.2, 0.5, 1.0]), padded(extra) if uneven else None
    settings = settings_of(3, 300, alpha, beta, iterations=10, prior_counts=prior_counts)
    schedule = Schedule(forming=0, burn_in=7, sweeps=10, average_every=1)
    engine = Gibbs(counts_of(table), settings, Start(alpha), Workers(), schedule=schedule)
    partition = partition_tokens(counts_of(table), 1, by_word=False)
    by_document, by_word = [], []
    for _ in range(10):
        engine.step()
        by_document.append(recount(partition.documents, engine.state()["topics"], (30, 3)))
        by_word.append(recount(partition.words, engine.state()["topics"], (300, 3)))
    joint = log_evidence(by_document[-1], alpha) + log_evidence(by_word[-1].T, beta + extra.T)
    assert engine.objective == pytest.approx(joint / table.sum(), rel=1e-9)

    estimate, burn_in = engine.estimate(), 7
    assert estimate.word_topic_sums[:, :3] / estimate.samples == pytest.approx(
        np.mean(by_word[burn_in:], 0)
    )
    posterior = np.mean(by_document[burn_in:], 0) + alpha
    assert np.vstack(list(estimate.theta)) == pytest.approx(posterior / posterior.sum(1)[:, None])


@pytest.mark.slow
@pytest.mark.parametrize("tolerance", [0, 1e6])
@pytest.mark.parametrize(
    ("kind", "tables"),
    [
        (StartKind.FRESH, []),
        (StartKind.SEEDED, ["prior_counts", "guide_counts"]),
        (StartKind.FROM_MODEL, ["guide_counts"]),
        (StartKind.UPDATE, ["prior_counts"]),
    ],
)
def test_priors_are_learned_in_any_number_of_sweeps(kind, tables, tolerance):
    counts = counts_of(planted(8, 30))
    given = {"start_kind": kind} | dict.fromkeys(tables, padded(np.eye(30, 3)))
    for sweeps in (*range(1, 15), 20, 28, 39, 42, 57, 100):
        settings = settings_of(3, 30, learn_priors=True, iterations=sweeps, **given)
        engine = Gibbs(counts, settings, Start(settings.alpha), Workers())
        iterate(engine, [], tolerance)
        assert (engine.estimate().alpha != settings.alpha).all(), sweeps
        assert engine.estimate().beta_scale != 1, sweeps


def test_learned_alpha_is_the_maximum_of_the_evidence():
    rng = np.random.default_rng(0)
    table = rng.multinomial(rng.integers(5, 60, 300), rng.dirichlet([0.1, 0.4, 1.5], 300))
    cells = DocumentTopicCounts(np.nonzero(table)[1], table[table > 0], 1, table.sum(1), 1)
    alpha, evidence = np.ones(3), []
    for _ in range(400):
        alpha = improved_alpha(alpha, cells.slopes(alpha))
        evidence.append(cells.evidence(alpha))
    best = minimize(lambda x: -log_evidence(table, np.exp(x)), np.zeros(3))
    assert alpha == pytest.approx(np.exp(best.x), rel=1e-3)
    assert np.diff(evidence).min() > -1e-8


def test_learned_beta_scale_is_the_maximum_of_the_evidence():
    table, beta = planted(20, length=400).T.copy(), np.resize([0.5, 1.0, 2.0], 300)
    cells, scale = nonzero_word_counts(table, beta, None), 1.0
    topics = cells._replace(beta=beta.sum(), counts=table.sum(0))
    for _ in range(200):
        scale = improved_scale(scale, cells.slope(scale), topics.slope(scale), beta)
    best = minimize(lambda x: -log_evidence(table.T, np.exp(x) * beta), [0.0])
    assert scale == pytest.approx(np.exp(best.x[0]), rel=1e-3)
