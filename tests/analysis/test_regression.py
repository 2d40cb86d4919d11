import numpy as np
import pytest
from scipy import linalg, stats

from topiccli.analysis.effects.regression import q_values, regress


def textbook_cr2(design, outcomes, clusters):
    """Variances and Satterthwaite degrees of freedom, with every N x N matrix written out."""
    solver = np.linalg.pinv(design)
    rest = np.eye(len(design)) - design @ solver
    loads = np.zeros((len(solver), clusters.max() + 1, len(design)))
    for cluster in range(clusters.max() + 1):
        own = clusters == cluster
        root = linalg.fractional_matrix_power(rest[np.ix_(own, own)], -0.5).real
        loads[:, cluster] = solver[:, own] @ root @ rest[own]
    grams = loads @ loads.transpose(0, 2, 1)
    freedom = np.trace(grams, axis1=1, axis2=2) ** 2 / np.square(grams).sum(axis=(1, 2))
    return np.square(loads @ outcomes).sum(axis=1), freedom


def unweighted(design, outcomes, clusters):
    """Return the estimates of the design's own coefficients."""
    q, r = np.linalg.qr(design)
    return regress(q, np.linalg.inv(r), outcomes, clusters, np.ones(len(design)))


@pytest.mark.parametrize("sizes", [[1] * 30, [1, 1, 2, 2, 3, 5, 8, 13, 4, 4]])
def test_errors_are_never_below_cr2_and_often_equal_it(sizes):
    random, clusters = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    random.shuffle(clusters)
    design = np.c_[np.ones(len(clusters)), clusters % 2, random.normal(size=len(clusters))]
    outcomes = random.normal(size=(len(clusters), 40))
    found = unweighted(design, outcomes, clusters)
    variance, freedom = textbook_cr2(design, outcomes, clusters)
    assert found.estimate == pytest.approx(np.linalg.lstsq(design, outcomes)[0])
    assert found.degrees_of_freedom[:, 0] == pytest.approx(freedom)
    assert (found.variance > variance * (1 - 1e-9)).all()
    assert np.isclose(found.variance, variance).mean() > 0.2


@pytest.mark.parametrize("treated", [8, 4])
def test_false_alarms_with_sixteen_unequal_clusters_and_skewed_shares(treated):
    random = np.random.default_rng(1)
    clusters = np.repeat(np.arange(16), 2 + random.lognormal(2.5, 0.9, 16).astype(int))
    means = random.beta(0.5, 4, (16, 3000)).clip(1e-3)[clusters]
    design = np.c_[np.ones(len(clusters)), clusters < treated]
    shares = random.beta(2 * means, 2 * (1 - means))
    clustered, naive = (
        (unweighted(design, shares, each).p_values()[1] < 0.05).mean()
        for each in (clusters, np.arange(len(clusters)))
    )
    assert 0.005 < clustered < 0.06 and naive > 0.3


def test_q_values_are_those_of_benjamini_and_hochberg():
    p_values = np.random.default_rng(0).random((3, 9)) ** 3
    assert q_values(p_values) == pytest.approx(stats.false_discovery_control(p_values, axis=1))
    assert q_values(np.array([0.02, np.nan, 0.5])) == pytest.approx(
        [0.04, np.nan, 0.5], nan_ok=True
    )
