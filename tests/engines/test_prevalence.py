"""The regression against a plain twin, and the whole engine against the exact posterior.

`tests/kernels/test_exact_posterior.py` proves the sweep itself with an α for each document.
"""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import gammaln

from tests.corpora import counts_of, planted, saved, settings_of
from topiccli.engines import prevalence
from topiccli.engines.engine import Start, Workers
from topiccli.engines.gibbs.sampler import Gibbs
from topiccli.engines.inference import Inference
from topiccli.engines.prevalence import Covariates, PriorRegression
from topiccli.training.loop import iterate

ALPHA = np.array([0.3, 0.5, 0.9])


def covariates_of(documents, random):
    """An intercept, three levels and a number. Every seventh document lacks a value."""
    rows = np.c_[np.ones(30), np.eye(3)[np.arange(30) % 3], random.normal(size=30)]
    places = np.where(np.arange(documents) % 7, random.integers(0, 30, documents), -1)
    return Covariates(rows, places, np.array([0, 1, 1, 1, 2]))


def twin(covariates, coefficients):
    design = covariates.rows[covariates.places] * (covariates.places >= 0)[:, None]
    return ALPHA * np.exp(design @ coefficients)


def evidence(counts, priors):
    rows = gammaln((counts + priors).sum(-1)) - gammaln(priors.sum(-1))
    return (gammaln(counts + priors) - gammaln(priors)).sum((-2, -1)) - rows.sum(-1)


def drawn(documents, truth):
    random = np.random.default_rng(0)
    covariates = covariates_of(documents, random)
    theta = np.array([random.dirichlet(prior) for prior in twin(covariates, truth)])
    return covariates, random.multinomial(random.integers(0, 40, documents), theta)


def test_the_coefficients_climb_to_the_mode_of_their_posterior(monkeypatch):
    monkeypatch.setattr(prevalence, "LEAST_VARIANCE", 0.1)
    monkeypatch.setattr(prevalence, "MOST_VARIANCE", 0.1)
    covariates, counts = drawn(120, np.random.default_rng(1).normal(0, 0.7, (5, 3)))

    def posterior(flat):
        return evidence(counts, twin(covariates, flat.reshape(5, 3))) - flat @ flat / 0.2

    regression, climbed = PriorRegression(covariates, np.zeros((5, 3))), []
    for _ in range(150):
        found = regression.measure(ALPHA, counts, 1)
        climbed.append(posterior(regression.coefficients.ravel()))
    best = minimize(lambda flat: -posterior(flat), np.zeros(15))
    assert regression.coefficients.ravel() == pytest.approx(best.x, abs=2e-3)
    assert np.diff(climbed).min() > -1e-9
    priors = twin(covariates, regression.coefficients)
    assert found == pytest.approx(evidence(counts, priors))
    assert regression.alphas(ALPHA, slice(None)) == pytest.approx(priors)
    for some in (slice(0, 9), np.array([3, 1]), np.array([7]), slice(0, 0)):
        assert covariates.priors(ALPHA, regression.coefficients, some) == pytest.approx(
            priors[some]
        )


def test_a_term_that_says_nothing_fades():
    truth = np.zeros((5, 3))
    truth[4] = [1, 0, -1]
    covariates, counts = drawn(1500, truth)
    regression = PriorRegression(covariates, np.zeros((5, 3)))
    regression.measure(ALPHA, counts, 30)
    assert regression.coefficients == pytest.approx(truth, abs=0.12)
    assert regression.variances[1] < 0.01 < 0.3 < regression.variances[2]


def test_a_long_run_averages_to_the_exact_posterior_s_theta():
    documents, words = np.array([0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 2])
    covariates = Covariates(np.array([[1.0, -1], [1, 1]]), np.arange(2), np.arange(2))
    coefficients = np.array([[0.2, 0, -0.3], [1.2, -0.8, 0]])
    priors = twin(covariates, coefficients)
    states = np.eye(3)[np.indices((3,) * 5).reshape(5, -1).T]
    by_document, by_word = np.eye(2)[documents].T @ states, states.swapaxes(1, 2) @ np.eye(3)[words]
    weights = np.exp(evidence(by_document, priors) + evidence(by_word, np.full((3, 3), 0.5)))
    exact = np.tensordot(weights / weights.sum(), by_document, 1) + priors

    fixed = PriorRegression(covariates, coefficients, is_fixed=True)
    given = {"document_priors": fixed, "iterations": 3000}
    settings = settings_of(3, 3, ALPHA, np.full(3, 0.5), **given)
    engine = Gibbs(counts_of(np.array([[2, 1, 0], [0, 1, 1]])), settings, Start(ALPHA), Workers())
    iterate(engine, [], 0)
    (theta,) = engine.estimate().theta
    assert theta == pytest.approx(exact / exact.sum(axis=1, keepdims=True), abs=0.04)


def test_threads_and_a_resume_change_no_bit():
    counts = counts_of(planted(500, length=150))
    priors = PriorRegression(covariates_of(500, np.random.default_rng(0)), np.zeros((5, 3)))
    settings = settings_of(3, 300, learn_priors=True, iterations=60, document_priors=priors)
    start = Start(settings.alpha)
    whole = Gibbs(counts, settings, start, Workers())
    iterate(whole, [], 0)
    first = Gibbs(counts, settings, start, Workers(3))
    while first.steps < first.last_step - 15:
        first.step()
    state = saved(first.state())
    assert state["coefficients"].any()
    assert not priors.coefficients.any()  # Each chain learns in a copy.
    resumed = Gibbs(counts, settings, start, Workers(2), state)
    iterate(resumed, [], 0)
    ours, theirs = whole.estimate(), resumed.estimate()
    assert (ours.document_priors.coefficients == theirs.document_priors.coefficients).all()
    assert (np.vstack(list(ours.theta)) == np.vstack(list(theirs.theta))).all()


def test_inference_gives_each_document_its_own_prior():
    random = np.random.default_rng(0)
    phi, table = random.dirichlet(np.ones(300), 3), planted(5, length=6)
    priors = random.gamma(1, size=(5, 3))
    together = Inference(phi, ALPHA).theta(counts_of(table), priors=priors)
    for row, prior, theta in zip(table, priors, together, strict=True):
        assert (Inference(phi, prior).theta(counts_of(row[None])) == theta).all()
