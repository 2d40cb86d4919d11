import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from tests.corpora import counts_of, planted, settings_of
from topiccli.engines.gibbs import voters
from topiccli.engines.gibbs.consensus import Consensus
from topiccli.engines.gibbs.sampler import Gibbs
from topiccli.engines.gibbs.vote import stability, vote_on_documents, vote_on_topics, ward
from topiccli.engines.gibbs.voters import Ballot, Sample, Signatures, lda_voter, nonzero_cells
from topiccli.runtime.threads import finish
from topiccli.training.loop import iterate

# Documents and their length, by the kind of voter that they get at K=6.
CORPORA = {"lda": (50, 50), "mixture": (300, 50), "mixture, leaning on the vote": (300, 6)}


def signatures(table):
    return Signatures.of(*nonzero_cells(table), table.shape[1])


def result(engine):
    list(iterate(engine, [], None))
    estimate = engine.estimate()
    arrays = estimate.word_topic_sums, estimate.alpha, *estimate.theta, estimate.stability
    return [np.asarray(array).tolist() for array in arrays], estimate.search


@pytest.mark.parametrize("groups", [1, 2, 7, 60])
def test_ward_equals_scipys(groups):
    points = np.random.default_rng(groups).random((60, 8))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    ours = ward((points @ points.T).astype("f4"), groups)
    theirs = fcluster(linkage(points, "ward"), groups, "maxclust")
    assert (np.equal.outer(ours, ours) == np.equal.outer(theirs, theirs)).all()


def test_topics_are_pooled_whatever_their_numbers():
    rng, table = np.random.default_rng(0), np.kron(np.eye(4, dtype=int), [[9], [5], [2]])
    shuffled = [table[:, rng.permutation(4)] for _ in range(5)]
    ballots = [Ballot(*signatures(each), *nonzero_cells(each)) for each in shuffled]
    assert sorted(vote_on_topics(ballots, 12, 0).T.tolist()) == sorted((5 * table).T.tolist())


def test_documents_go_where_most_voters_put_them():
    rng, truth, ballots = np.random.default_rng(0), np.arange(90) % 3, []
    for run in range(6):
        topics = np.where(np.arange(90) // 15 == run, rng.integers(3, size=90), truth)
        ballots.append(Ballot(None, np.zeros(3), None, rng.permutation(3)[topics], None))
    table = vote_on_documents(ballots, counts_of(np.eye(3, dtype=int)[truth]))
    assert sorted(table.tolist()) == sorted((30 * np.eye(3)).tolist())


def test_stability_is_the_share_of_voters_that_found_a_topic():
    words = np.eye(5, dtype=int)
    voted = signatures(words[:, [0, 1, 2, 1, 0, 3, 0, 3, 4, 4, 1, 0]])
    assert stability(signatures(words[:, :3]), voted).tolist() == [1, 0.75, 0.25]


def test_a_voter_that_moves_repeats_as_one_counts_every_token():
    table, settings = planted(40, length=300), settings_of(5, 300)
    ballot = finish(lda_voter(settings, 4, 0, Sample.of(counts_of(table), settings)))
    assert (np.bincount(ballot.words, ballot.counts, 300) == table.sum(0)).all()


def test_voters_see_a_sample_of_a_large_corpus(monkeypatch):
    counts = counts_of(planted(1000))
    monkeypatch.setattr(voters, "SAMPLE_CELLS", len(counts.words) // 4)
    assert 200 < Sample.of(counts, settings_of(6, 300)).counts.documents < 300
    assert sum(map(sum, result(Consensus(counts, settings_of(6, 300, iterations=1)))[0][0])) == (
        counts.counts.sum()
    )


@pytest.mark.parametrize("kind", CORPORA)
def test_any_threads_and_any_resume_give_one_result(kind):
    documents, length = CORPORA[kind]
    counts = counts_of(planted(documents, length=length))
    settings = settings_of(6, 300, learn_priors=True, iterations=12, runs=6)
    engine, states = Consensus(counts, settings), []
    for _ in iterate(engine, [], None):
        states.append({key: np.array(value) for key, value in engine.state().items()})
    expected = result(engine)
    assert expected[1] == {"runs": 6, "voters": kind.partition(",")[0]}
    assert ("voted-counts" in states[-1]) == ("leaning" in kind)
    assert any("0-topics" in state for state in states)
    for number, state in enumerate(states):
        assert result(Consensus(counts, settings, state, 1 + number % 3)) == expected


def test_one_run_is_one_plain_chain():
    counts = counts_of(planted(100))
    settings = settings_of(6, 300, learn_priors=True, iterations=20, runs=1)
    assert result(Consensus(counts, settings)) == result(Gibbs(counts, settings))
