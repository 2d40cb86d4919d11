from itertools import count

import numpy as np
import pytest

from tests.corpora import counts_of, planted, saved, settings_of
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.engines.engine import Start, Vote, Workers
from topiccli.engines.gibbs.sampler import Gibbs
from topiccli.engines.start import sample as sampling
from topiccli.engines.start import vote
from topiccli.engines.start.pooling import pool_documents, pool_topics
from topiccli.engines.start.sample import sample_for_short_chain, sample_for_voters
from topiccli.engines.start.vote import voted_start
from topiccli.engines.start.voters import LdaBallot, lda_voter
from topiccli.runtime import threads
from topiccli.training.loop import iterate, run_engine

# Documents and their length, by the kind of voter that they get at K=6.
CORPORA = {"lda": (50, 50), "mixture": (300, 50), "mixture, leaning on the vote": (300, 6)}


def numbers_of(estimate):
    arrays = estimate.word_topic_sums, estimate.alpha, *estimate.theta
    return [array.tolist() for array in arrays]


def keeping_states(states):
    def pause(progress, state):
        if state:
            states[progress.done] = saved(state())

    return pause


def test_topics_are_pooled_whatever_their_numbers():
    rng, table = np.random.default_rng(0), np.kron(np.eye(4, dtype=int), [[9], [5], [2]])
    ballots = [LdaBallot.of(table[:, rng.permutation(4)], 4, np.arange(4)) for _ in range(5)]
    assert sorted(pool_topics(ballots, 12, 0).T.tolist()) == sorted((5 * table).T.tolist())


def test_documents_go_where_most_voters_put_them():
    rng, truth, clusterings = np.random.default_rng(0), np.arange(90) % 3, []
    for run in range(6):
        topics = np.where(np.arange(90) // 15 == run, rng.integers(3, size=90), truth)
        clusterings.append(rng.permutation(3)[topics])
    pooled = pool_documents(clusterings, 3)
    assert (np.equal.outer(pooled, pooled) == np.equal.outer(truth, truth)).all()


def test_a_voter_that_moves_repeats_as_one_counts_every_token():
    table = planted(40, length=300)
    sample = sample_for_voters(counts_of(table), 5, 0)
    ballot = threads.finish(lda_voter(settings_of(5, 300, iterations=1), 0, sample))
    assert (np.bincount(ballot.words, ballot.counts, 300) == table.sum(0)).all()


def test_a_sample_knows_which_rows_it_took(monkeypatch, tmp_path):
    table = planted(20_000, length=5)  # More documents than one batch holds.
    table[::7] = 0
    counts = counts_of(table)
    monkeypatch.setattr(sampling, "VOTER_NONZEROS", len(counts.words) // 4)
    monkeypatch.setattr(sampling, "SHORT_CHAIN_TOKENS", table.sum() // 4)
    for sample in (
        sample_for_voters(counts, 6, 0),
        sample_for_short_chain(counts, table.sum(), 6, 0),
    ):
        sample.save(tmp_path / "sample")
        for each in (sample, sample.load(tmp_path / "sample")):
            assert len(each.rows) == pytest.approx(20_000 * 6 / 7 / 4, rel=0.05)
            assert all(map(np.array_equal, each.counts, counts_of(table[each.rows])))


def test_the_last_chain_sees_every_token_though_the_voters_do_not(monkeypatch):
    counts = counts_of(planted(1000))
    monkeypatch.setattr(sampling, "VOTER_NONZEROS", len(counts.words) // 4)
    settings = settings_of(6, 300, iterations=1)
    assert (
        voted_start(counts, settings, Workers()).word_topic_counts.sum() < counts.counts.sum() / 3
    )
    estimate = run_engine(ALGORITHMS["lda"], counts, settings).estimate
    assert estimate.word_topic_sums.sum() == counts.counts.sum()


@pytest.mark.slow
@pytest.mark.parametrize("kind", CORPORA)
def test_any_threads_and_any_resume_give_one_result(kind, monkeypatch):
    documents, length = CORPORA[kind]
    counts = counts_of(planted(documents, length=length))
    settings = settings_of(6, 300, learn_priors=True, iterations=12, runs=6)
    whole = run_engine(ALGORITHMS["lda"], counts, settings).estimate
    assert (whole.vote.runs, whole.vote.voters) == (6, kind.partition(",")[0])
    expected, thread_counts = numbers_of(whole), count()

    def finished(start, state=None, states=None):
        engine = Gibbs(counts, settings, start, Workers(1 + next(thread_counts) % 3), state)
        iterate(engine, [], None, keeping_states({} if states is None else states), start.vote)
        return numbers_of(engine.estimate())

    between_ballots, between_sweeps = {}, {}
    with monkeypatch.context() as patch:
        patch.setattr(threads, "TURN_SECONDS", 0)
        start = voted_start(counts, settings, Workers(), keeping_states(between_ballots))
    assert (start.vote.pseudocounts is not None) == ("leaning" in kind)
    assert finished(start, states=between_sweeps) == expected
    assert (len(between_ballots), len(between_sweeps)) == (6, 12)
    for state in between_ballots.values():
        workers = Workers(1 + next(thread_counts) % 3)
        assert finished(voted_start(counts, settings, workers, state=state)) == expected
    for state in between_sweeps.values():
        assert finished(Start(settings.alpha, vote=Vote.restored(state)), state) == expected


def test_lda_voters_follow_mixtures_that_fail_their_trial(monkeypatch):
    monkeypatch.setattr(vote, "LEAST_FILLED", 2)
    monkeypatch.setattr(threads, "TURN_SECONDS", 0)
    counts, settings = counts_of(planted(100)), settings_of(6, 300, iterations=1, runs=3)
    sample = sample_for_voters(counts, 6, 0)
    ballots = [threads.finish(lda_voter(settings, run, sample)) for run in (4, 5, 6)]
    states = {}
    start = voted_start(counts, settings, Workers(), keeping_states(states))
    assert (start.vote.voters, len(states)) == ("lda", 7)
    resumed = [voted_start(counts, settings, Workers(), state=state) for state in states.values()]
    for each in (start, *resumed):
        assert (each.word_topic_counts == pool_topics(ballots, 300, 0)).all()


def test_one_run_is_one_plain_chain():
    counts = counts_of(planted(100))
    settings = settings_of(6, 300, learn_priors=True, iterations=20, runs=1)
    chain = Gibbs(counts, settings, Start(settings.alpha), Workers())
    iterate(chain, [], None)
    estimate = run_engine(ALGORITHMS["lda"], counts, settings).estimate
    assert estimate.vote is None
    assert numbers_of(estimate) == numbers_of(chain.estimate())
