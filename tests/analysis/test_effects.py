"""A quick form of `benchmarks/effects.py`."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from benchmarks import planted_effects as planted
from benchmarks.effects import coverage, trials
from topiccli import TopicModel
from topiccli.analysis.effects import shrinkage
from topiccli.analysis.effects.estimates import effects


@pytest.fixture(autouse=True)
def small_bootstrap(monkeypatch):
    monkeypatch.setattr(shrinkage, "_MOST_TOKENS", 20_000)


@pytest.mark.slow
def test_a_true_effect_on_short_documents_is_covered():
    found = trials(partial(planted.with_effect, tokens=20, documents=800), 5, iterations=100)
    size, covered = coverage(found.estimate, found.margin)
    assert size == pytest.approx(0.2, abs=0.02) and covered >= 0.9
    assert found.margin[:, :2].max() < 0.06
    assert coverage(found.plain, found.plain_margin)[0] < 0.18


@pytest.mark.slow
def test_clusters_that_differ_raise_few_false_alarms():
    """Each of two corpora has its 16 clusters dealt into groups 30 times."""
    random, p_values = np.random.default_rng(0), []
    for seed in range(2):
        corpus = planted.with_clusters(seed, 20, documents=400)
        codes = np.unique(corpus.metadata["cluster"], return_inverse=True)[1]
        deals = {f"deal{n}": random.permutation(16)[codes] % 2 for n in range(30)}
        model = TopicModel(6, iterations=40, runs=1, threads=1)
        fitted = model.fit(corpus.counts, metadata=corpus.metadata | deals).model_
        p_values += [
            [effects(fitted, deal, by).p_value[1] for by in ("cluster", "id")] for deal in deals
        ]
    clustered, naive = (np.array(p_values) < 0.05).mean(axis=(0, 2))
    assert clustered <= 0.07 and naive > 0.3


@pytest.mark.slow
def test_a_prevalence_makes_no_more_of_a_shuffled_column():
    make = partial(planted.with_shuffled_groups, tokens=20, documents=400)
    runs = (trials(make, 3, iterations=40, prevalence=formula) for formula in (None, "group"))
    plain, shaped = (np.linalg.norm(each.estimate / each.margin) for each in runs)
    assert shaped < 1.15 * plain


@pytest.mark.slow
@pytest.mark.parametrize(("algorithm", "steps"), [("lda", 100), ("lda-vb", 15), ("plsa", 50)])
def test_the_correction_finds_the_sample_s_own_difference(algorithm, steps, monkeypatch):
    corpus = planted.with_effect(0, 30, documents=800)
    model = TopicModel(6, algorithm=algorithm, iterations=steps, threads=1).fit(
        corpus.counts, metadata=corpus.metadata
    )
    order = corpus.order(model.phi, model.vocabulary)
    truth = corpus.theta[1::2].mean(axis=0) - corpus.theta[::2].mean(axis=0)
    for most_paired in (300, 0):
        monkeypatch.setattr(shrinkage, "_MOST_PAIRED", most_paired)
        found = effects(replace(model.model_), "group").estimate[1, order]
        assert found == pytest.approx(truth, abs=0.025)
