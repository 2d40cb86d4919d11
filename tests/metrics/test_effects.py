"""A quick form of `benchmarks/effects.py`, and the shares of groups against the regression."""

from functools import partial

import numpy as np
import pytest

from benchmarks import planted_effects as planted
from benchmarks.effects import coverage, false_alarms, trials
from topiccli import TopicModel
from topiccli.metrics import shrinkage
from topiccli.metrics.effects import effects
from topiccli.metrics.shares import group_shares


def test_a_true_effect_on_short_documents_is_covered():
    found = trials(partial(planted.with_effect, tokens=20), 10)
    size, covered = coverage(found.estimate, found.margin)
    assert size == pytest.approx(0.2, abs=0.012) and covered >= 0.9
    assert found.margin[:, :2].max() < 0.04
    assert coverage(found.plain, found.plain_margin)[1] < 0.6


def test_clusters_that_differ_raise_few_false_alarms():
    found = trials(partial(planted.with_clusters, tokens=20, documents=400), 15, iterations=60)
    assert false_alarms(found.estimate, found.margin) <= 0.07
    assert false_alarms(found.plain, found.plain_margin) > 0.3


@pytest.mark.parametrize("most_paired", [300, 0])
@pytest.mark.parametrize("algorithm", ["lda", "lda-vb", "plsa"])
def test_the_correction_finds_the_sample_s_own_difference(algorithm, most_paired, monkeypatch):
    monkeypatch.setattr(shrinkage, "_MOST_PAIRED", most_paired)
    corpus = planted.with_effect(0, 30)
    model = TopicModel(6, algorithm=algorithm, threads=1).fit(
        corpus.counts, metadata=corpus.metadata
    )
    found = effects(model.model_, "group").estimate[1, corpus.order(model.phi, model.vocabulary)]
    truth = corpus.theta[1::2].mean(axis=0) - corpus.theta[::2].mean(axis=0)
    assert found == pytest.approx(truth, abs=0.02)


@pytest.mark.parametrize("cluster", [None, "cluster"])
def test_the_shares_of_groups_are_those_of_the_regression(cluster):
    corpus = planted.with_clusters(0, 20, documents=300)
    model = TopicModel(6, iterations=30, threads=1).fit(corpus.counts, metadata=corpus.metadata)
    groups = group_shares(model.model_, model.model_.documents.column("group").codes, 3, cluster)
    found = effects(model.model_, "0 + group", cluster)
    for ours, theirs in zip(groups[2:5], (found.estimate, found.low, found.high), strict=True):
        assert ours[:2] == pytest.approx(theirs.clip(0, 1), abs=1e-5)
        assert np.isnan(ours[2]).all()
