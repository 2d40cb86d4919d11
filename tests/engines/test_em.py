"""PLSA, variational LDA and inference against dense NumPy twins."""

import sys

import numpy as np
import pytest
from scipy.special import digamma, gammaln

from tests.corpora import counts_of, planted, settings_of
from topiccli.engines.em import e_step, topic_posterior
from topiccli.engines.em.online import Online
from topiccli.engines.em.plsa import Plsa
from topiccli.engines.em.variational import Variational
from topiccli.engines.engine import Start, Workers
from topiccli.engines.inference import Inference, even_start
from topiccli.engines.start.short_chain import short_chain_start
from topiccli.kernels.expectation import Build, build_for
from topiccli.kernels.layout import padded

TABLE = planted(60, words=80)
TABLE[3] = 0
TABLE = TABLE[:, TABLE.any(0)]
DOCUMENTS, WORDS = TABLE.shape
COUNTS = counts_of(TABLE)
STEPS = {"steps": np.array([1]), "last_step": np.array([100])}
GAMMA_STEPS = 8


@pytest.fixture(autouse=True)
def several_shards(monkeypatch):
    monkeypatch.setattr(e_step, "SHARD_CELLS", 300)


@pytest.fixture
def fixed_gamma_steps(monkeypatch):
    monkeypatch.setattr(topic_posterior, "GAMMA_STEPS", GAMMA_STEPS)
    monkeypatch.setattr(topic_posterior, "GAMMA_TOLERANCE", 0.0)


def unit_rows(table):
    return table / np.maximum(table.sum(-1, keepdims=True), 1e-300)


def started(engine, settings):
    return engine(COUNTS, settings, short_chain_start(COUNTS, settings, Workers()), Workers())


def resumed(engine, settings, state, threads=1):
    return engine(COUNTS, settings, Start(settings.alpha), Workers(threads), state)


def objectives(engine, steps):
    return [engine.step() or engine.objective for _ in range(steps)]


@pytest.mark.parametrize("topics", [3, 17])
def test_twin_of_plsa(topics):
    rng = np.random.default_rng(0)
    phi, theta = rng.dirichlet(np.ones(WORDS), topics), rng.dirichlet(np.ones(topics), DOCUMENTS)
    state = {**STEPS, "phi": phi.T, "totals": np.ones(topics), "topic_counts": theta}
    engine = resumed(Plsa, settings_of(topics, WORDS), state, 2)
    engine.step()

    expected = TABLE[:, :, None] * unit_rows(theta[:, None, :] * phi.T)
    estimate = engine.estimate()
    assert engine.objective == pytest.approx((TABLE * np.log(theta @ phi)).sum() / TABLE.sum())
    assert estimate.word_topic_sums[:, :topics] == pytest.approx(
        expected.sum(0), rel=1e-4, abs=1e-6
    )
    new_theta = unit_rows(expected.sum(1))
    new_theta[3] = 1 / topics
    assert np.vstack(list(estimate.theta)) == pytest.approx(new_theta, abs=1e-6)


def test_the_likelihood_never_falls():
    flat = padded(np.random.default_rng(0).uniform(1, 2, (WORDS, 4)))
    start = Start(np.zeros(4), word_topic_counts=flat)
    found = objectives(Plsa(COUNTS, settings_of(4, WORDS), start, Workers()), 40)
    assert np.diff(found).min() > -1e-6
    assert found[-1] > found[0] + 0.3


def test_one_plsa_topic_is_the_word_frequencies():
    engine = started(Plsa, settings_of(1, WORDS))
    engine.step()
    assert engine.estimate().word_topic_sums[:, 0] == pytest.approx(TABLE.sum(0), rel=1e-6)


def expected_log(dirichlet):
    return digamma(dirichlet) - digamma(dirichlet.sum(-1, keepdims=True))


def minus_divergence(posterior, prior):
    prior = np.broadcast_to(prior, posterior.shape)
    cells = (prior - posterior) * expected_log(posterior) + gammaln(posterior) - gammaln(prior)
    return cells.sum() + (gammaln(prior.sum(1)) - gammaln(posterior.sum(1))).sum()


def variational_twin(lambdas, alpha, prior, steps=GAMMA_STEPS):
    """Σ_d n(d,w) r[w,k], and the bound."""
    gamma = alpha + TABLE.sum(1, keepdims=True) / len(alpha)
    for _ in range(steps):
        r = unit_rows(np.exp(expected_log(gamma)[:, None, :] + expected_log(lambdas).T))
        gamma = alpha + (TABLE[:, :, None] * r).sum(1)
    logs = expected_log(gamma)[:, None, :] + expected_log(lambdas).T - np.log(r)
    bound = (TABLE[:, :, None] * r * logs).sum()
    bound += minus_divergence(gamma, alpha) + minus_divergence(lambdas, prior)
    return (TABLE[:, :, None] * r).sum(0), bound / TABLE.sum()


def variational_case(topics, **more):
    rng = np.random.default_rng(1)
    alpha, beta = rng.uniform(0.2, 1, topics), rng.uniform(0.1, 0.5, WORDS)
    extra, counts = rng.poisson(0.3, (WORDS, topics)), rng.gamma(0.5, 8, (WORDS, topics))
    settings = settings_of(topics, WORDS, alpha, beta, prior_counts=padded(extra), **more)
    return settings, counts, beta + extra.T


@pytest.mark.slow
@pytest.mark.parametrize("topics", [3, 17])
def test_twin_of_variational(topics, fixed_gamma_steps):
    settings, counts, prior = variational_case(topics)
    state = {**STEPS, "counts": counts, "alpha": settings.alpha, "beta_scale": np.ones(1)}
    engine = resumed(Variational, settings, state, 2)
    engine.step()
    expected, bound = variational_twin(counts.T + prior, settings.alpha, prior)
    assert engine.estimate().word_topic_sums[:, :topics] == pytest.approx(
        expected, rel=1e-3, abs=1e-4
    )
    assert engine.objective == pytest.approx(bound, rel=1e-5)


def test_twin_of_online(fixed_gamma_steps):
    settings, counts, prior = variational_case(3, batch_size=DOCUMENTS, tau=2.0, kappa=0.6)
    state = {**STEPS, "table": counts * 4, "totals": counts.sum(0), "alpha": settings.alpha}
    state |= {"beta_scale": np.ones(1), "fade": np.array([0.25]), "bound": np.zeros(1)}
    engine = resumed(Online, settings, state)
    for step in (2, 3):
        engine.step()
        rate = (2 + step) ** -0.6
        counts = (1 - rate) * counts + rate * variational_twin(
            counts.T + prior, settings.alpha, prior
        )[0]
        assert engine.estimate().word_topic_sums[:, :3] == pytest.approx(counts, rel=1e-3, abs=1e-4)


def test_the_bound_never_falls_from_a_given_gamma(monkeypatch):
    """More steps on γ never lower it, and nor does the M step with its priors."""
    monkeypatch.setattr(topic_posterior, "GAMMA_TOLERANCE", 0.0)
    settings, counts, _ = variational_case(3, learn_priors=True)
    state, found = (
        {**STEPS, "counts": counts, "alpha": settings.alpha, "beta_scale": np.ones(1)},
        [],
    )
    for steps in (1, 2, 3, 5, 10, 300):
        monkeypatch.setattr(topic_posterior, "GAMMA_STEPS", steps)
        engine = resumed(Variational, settings, state)
        found += objectives(engine, 1)
    assert np.diff(found + objectives(engine, 10)).min() > -1e-6


def test_with_one_topic_the_bound_is_the_evidence():
    totals, beta = TABLE.sum(0), 0.05
    evidence = (gammaln(totals + beta) - gammaln(beta)).sum()
    evidence -= gammaln(totals.sum() + WORDS * beta) - gammaln(WORDS * beta)
    found = objectives(started(Variational, settings_of(1, WORDS, beta=beta)), 2)
    assert found[-1] == pytest.approx(evidence / TABLE.sum(), rel=1e-6)


@pytest.mark.parametrize("alpha", [None, np.array([0.1, 0.5, 1.0])])
def test_inference_ends_at_a_fixed_point_whatever_the_batch(alpha):
    phi = np.random.default_rng(0).dirichlet(np.full(WORDS, 0.3), 3).astype("f4") + 1e-9
    inference = Inference(phi, alpha)
    theta = inference.theta(COUNTS, 2)
    again = (TABLE[:, :, None] * unit_rows(theta[:, None, :] * phi.T)).sum(1)
    again = again + (1e-9 if alpha is None else alpha)
    assert theta == pytest.approx(unit_rows(again), abs=2e-3)
    for document in (0, 3, 59):
        assert (inference.theta(COUNTS.rows(document, document + 1)) == theta[document]).all()


@pytest.mark.slow
@pytest.mark.parametrize("topics", [1, 3, 16, 100])
@pytest.mark.parametrize("prior", ["none", "shared", "own"])
def test_a_few_documents_get_the_kernels_bits_without_it(topics, prior, monkeypatch):
    rng, table = np.random.default_rng(topics), planted(10, length=200)
    table[4] = 0
    phi = rng.dirichlet(np.full(300, 0.05), topics).astype("f4") + np.float32(1e-12)
    alpha = None if prior == "none" else rng.uniform(0.001, 1, topics)
    priors = rng.uniform(0.001, 1, (10, topics)) if prior == "own" else None
    expected = Inference(phi, alpha).theta(counts_of(table), 1, priors)
    with monkeypatch.context() as patch:
        patch.delitem(sys.modules, "numba")
        cold = Inference(phi, alpha)
    monkeypatch.setattr(Inference, "_kernel", None)
    assert cold.theta(counts_of(table), 1, priors).tobytes() == expected.tobytes()


@pytest.mark.slow
@pytest.mark.parametrize("variational", [False, True])
def test_the_build_for_one_width_has_the_bits_of_the_shared_one(variational, monkeypatch):
    counts = counts_of(planted(30))
    shard, units = e_step.shard_of(counts), e_step.units_of(counts.word_totals())
    weights = padded(np.random.default_rng(0).dirichlet(np.ones(300), 20).T)
    task = e_step.Task(20, np.full(20, 0.1), variational, steps=3, tolerance=0.0)

    def step(build):
        monkeypatch.setattr(e_step, "build_for", lambda *_: build)
        topic_counts, sums = even_start(shard.lengths, 20), np.zeros((300, 32), np.int32)
        e_step.expect(shard, task, weights, units, topic_counts, sums, threads=1)
        return topic_counts.tobytes(), sums.tobytes()

    assert step(Build(32, is_unrolled=True)) == step(Build(1024, is_unrolled=False))


def test_a_width_gets_its_own_build_only_after_enough_work():
    assert build_for(3200, 1000) == build_for(3216, 1000) == Build(4096, is_unrolled=False)
    assert build_for(3200, 10**6) == build_for(3200, 1) == Build(3200, is_unrolled=True)
