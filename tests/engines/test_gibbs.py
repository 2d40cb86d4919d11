from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import gammaln

from tests.corpora import counts_of, planted, settings_of
from topiccli.corpus.counts import Counts
from topiccli.engines.engine import Start, StartKind, Vote, Workers
from topiccli.engines.gibbs import chain as chains
from topiccli.engines.gibbs import sampler
from topiccli.engines.gibbs.chain import LocalChain, Tallies
from topiccli.engines.gibbs.sampler import Gibbs
from topiccli.engines.gibbs.schedule import CorpusSize, Schedule
from topiccli.engines.gibbs.shards import ChainShard, StartingTopics, even_bounds
from topiccli.engines.gibbs.sweeps import DenseSweep, ExactSweep, Priors, SparseSweep, sweep_for
from topiccli.engines.priors import (
    DocumentTopicCounts,
    improved_alpha,
    improved_scale,
    nonzero_word_counts,
)
from topiccli.engines.signatures import NonzeroCells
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


def tokens_of(counts):
    """Return the document and the word of each token."""
    return np.repeat(counts.cell_documents(), counts.counts), np.repeat(counts.words, counts.counts)


def started_chain(counts, topics, kind, parts, threads=1, table=None):
    bounds = pairwise(even_bounds(counts, parts))
    shards = [ChainShard.of(counts.rows(start, stop), start) for start, stop in bounds]
    chain = LocalChain(shards, counts.vocabulary_size, topics, kind, threads)
    cells = None if table is None else NonzeroCells.of(table)
    chain.start(StartingTopics(topics, 1, cells, counts.vocabulary_size))
    return chain


def flat_priors(topics, words):
    return Priors.of(np.full(topics, 0.5), np.full(words, 0.1), None, np.zeros(topics))


def topics_of(chain):
    return np.concatenate(list(chain.topics()))


@pytest.mark.parametrize("topics", [1, 16, 40])
@pytest.mark.parametrize(
    ("kind", "parts"), [(ExactSweep, 1), (DenseSweep, 1), (DenseSweep, 39), (SparseSweep, 4)]
)
def test_counts_equal_a_recount_after_each_sweep(kind, parts, topics):
    table = planted(40, length=80)
    table[[0, 7, 39]] = 0
    table[3] = np.arange(300) == 5  # Fewer tokens than there are streams.
    documents, words = tokens_of(counts_of(table))
    chain = started_chain(counts_of(table), topics, kind, parts, threads=3)
    width = len(chain.word_counts.totals)
    for key in range(5):
        before = topics_of(chain)
        pairs = chain.sweep(flat_priors(topics, 300), key << 48, Tallies(pairs=True))
        assigned = topics_of(chain)
        by_document = recount(documents, assigned, (40, width))
        assert topics == 1 or (assigned != before).any()
        assert (np.vstack(list(chain.document_counts())) == by_document).all()
        assert (chain.word_counts.table == recount(words, assigned, (300, width))).all()
        assert (chain.word_counts.totals == np.bincount(assigned, minlength=width)).all()
        expected = (by_document << 16 | np.arange(width))[by_document > 0]
        assert (np.repeat(*pairs) == np.sort(expected)).all()


def test_neither_threads_nor_kept_words_nor_sparse_shards_change_a_draw(monkeypatch):
    counts = counts_of(planted(400, 30, length=100))  # So few words that threads get own tables.

    def drawn(kind, parts, threads):
        chain = started_chain(counts, 20, kind, parts, threads)
        for key in range(3):
            chain.sweep(flat_priors(20, 30), key << 48, Tallies())
        return topics_of(chain).tobytes(), chain.word_counts.table.tobytes()

    dense, sparse = drawn(DenseSweep, 7, 1), drawn(SparseSweep, 1, 1)
    monkeypatch.setattr(chains, "MOST_KEPT_WORDS", 0)
    monkeypatch.setattr("topiccli.engines.gibbs.sweeps.MOST_KEPT_ORDER", 10_000)
    assert drawn(DenseSweep, 7, 4) == dense
    assert drawn(SparseSweep, 5, 4) == sparse


def test_first_topics_follow_their_word_or_else_are_uniform():
    counts = counts_of(np.full((100, 3), 100))
    table = np.array([[3, 0, 1, 0], [0, 0, 0, 0], [0, 0, 0, 7]])
    chain = started_chain(counts, 4, DenseSweep, 3, table=table)
    expected = [[0.75, 0, 0.25, 0], [0.25] * 4, [0, 0, 0, 1]]
    assert chain.word_counts.table[:, :4] / 10_000 == pytest.approx(np.array(expected), abs=0.02)


def test_the_sweep_suits_the_corpus():
    def chosen(tokens, topics, has_document_priors=False):
        counts = Counts(np.array([0, 1]), np.zeros(1, "u4"), np.array([tokens], "u4"), 1)
        return sweep_for(counts, topics, has_document_priors=has_document_priors)

    assert chosen(60_000, 20) is chosen(60_000, 2000) is ExactSweep
    assert chosen(70_000, 20) is chosen(70_000, 2000, has_document_priors=True) is DenseSweep
    assert chosen(70_000, 2000) is SparseSweep


@pytest.mark.slow
@pytest.mark.parametrize("kind", [DenseSweep, SparseSweep])
def test_at_the_smallest_size_that_has_them_stale_counts_change_little(kind, monkeypatch):
    """Two exact chains with other seeds show how far apart chance alone puts the estimates."""
    table = planted(820, length=80)
    counts = counts_of(table)
    first = started_chain(counts, 6, ExactSweep, 1)
    for key in range(60):
        first.sweep(flat_priors(6, 300), key << 48, Tallies())

    def run(sweep, seed):
        monkeypatch.setattr(sampler, "sweep_for", lambda *_, **__: sweep)
        settings = settings_of(6, 300, np.full(6, 0.5), np.full(300, 0.1))
        settings = replace(settings, seed=seed)
        start = Start(settings.alpha, word_topic_counts=first.word_counts.table)
        schedule = Schedule(forming=0, burn_in=30, sweeps=100, average_every=1)
        engine, history = Gibbs(counts, settings, start, Workers(), schedule=schedule), []
        iterate(engine, history, 0)
        sums = engine.estimate().word_topic_sums[:, :6]
        return sums / sums.sum(axis=0), np.mean([objective for _, objective in history[3:]])

    (exact, joint), (again, _), (stale, stale_joint) = (
        run(ExactSweep, 1),
        run(ExactSweep, 2),
        run(kind, 3),
    )
    by_chance = np.abs(again - exact).sum(axis=0).mean() / 2
    assert np.abs(stale - exact).sum(axis=0).mean() / 2 < 1.5 * by_chance
    assert stale_joint == pytest.approx(joint, rel=0.002)


@pytest.mark.parametrize(
    ("voters", "expected"),
    [("lda", [100, 200, 134, 100, 40, 30]), ("mixture", [100, 100, 100, 100, 40, 30])],
)
def test_the_sweeps_after_a_vote_follow_the_size_of_the_corpus(voters, expected):
    settings, vote = settings_of(5, 30, learn_priors=True), Vote(voters, *[None] * 4)
    sizes = [CorpusSize(n, 100) for n in (60_000, 10**5, 500_000, 5 * 10**6, 5 * 10**7, 10**9)]
    assert [Schedule.of(settings, vote, size).sweeps for size in sizes] == expected
    assert {Schedule.of(settings_of(5, 30, iterations=7), vote, n).sweeps for n in sizes} == {7}


@pytest.mark.parametrize(("tokens", "prior_mass"), [(10**6, 200), (10**7, 80)])
def test_a_large_corpus_is_heated_less_after_a_vote(tokens, prior_mass):
    settings, size = settings_of(5, 30, learn_priors=True), CorpusSize(tokens, tokens // 100)
    heat = Schedule.of(settings, Vote("lda", *[None] * 4), size).heat(1, size, settings)
    assert heat.alpha * settings.alpha.sum() == pytest.approx(prior_mass, rel=1e-4)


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
    documents, words = tokens_of(counts_of(table))
    by_document, by_word = [], []
    for _ in range(10):
        engine.step()
        (assigned,) = engine.state()["topics"]
        by_document.append(recount(documents, assigned, (30, 3)))
        by_word.append(recount(words, assigned, (300, 3)))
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
