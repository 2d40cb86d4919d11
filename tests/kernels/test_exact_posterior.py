"""The compiled samplers against the enumerated posterior of tiny corpora.

Many copies of a corpus, each with its own document and word rows, run as the blocks of one round,
which makes them independent chains. Seeds are fixed, and each comparison is a chi-squared test with
a false-alarm rate of one in a million.
"""

import itertools
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from scipy.special import gammaln
from scipy.stats import chi2

from topiccli.engines.gibbs.partition import interleaving
from topiccli.kernels.blocks import Assignments, Priors, Rounds
from topiccli.kernels.gibbs_dense import dense_sampler
from topiccli.kernels.gibbs_sparse import TopicLists, sparse_sampler
from topiccli.kernels.layout import LANES, padded, width_of
from topiccli.kernels.randomness import key_of
from topiccli.runtime.hashing import MIX

CHAINS, SWEEPS, FALSE_ALARMS = 200_000, 12, 1e-6
KERNELS = pytest.mark.parametrize("kernel", ["dense", "sparse"])


class Case(NamedTuple):
    documents: np.ndarray
    words: np.ndarray
    alpha: np.ndarray
    beta: np.ndarray
    extra: np.ndarray | None = None

    @property
    def topics(self):
        return self.alpha.shape[-1]

    @property
    def prior(self):
        table = np.repeat(self.beta[:, None], self.topics, axis=1)
        return table if self.extra is None else table + self.extra


PLAIN = Case(
    np.array([0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 3]), np.array([0.4, 0.9, 1.7]), np.full(4, 0.5)
)
PER_WORD = PLAIN._replace(beta=np.array([0.3, 1.2, 0.1, 0.6]))
PER_TOPIC = PER_WORD._replace(extra=np.array([[2, 0, 0], [0, 0.7, 0], [0, 0, 3], [0.2, 0, 1.5]]))
PER_DOCUMENT = PLAIN._replace(alpha=np.array([[0.4, 0.9, 1.7], [2.1, 0.2, 0.6]]))


def tally(rows, size, states, width):
    """Chains x rows x topics."""
    cells = (np.arange(len(states))[:, None] * size + rows) * width + states
    table = np.bincount(cells.ravel(), minlength=len(states) * size * width)
    return table.reshape(len(states), size, width).astype(np.uint16)


def posterior(case, states, others=0):
    topics, prior = case.topics, case.prior
    by_document = tally(case.documents, case.documents.max() + 1, states, topics)
    by_word = tally(case.words, len(prior), states, topics)
    joint = gammaln(by_document + case.alpha).sum((1, 2)) + gammaln(by_word + prior).sum((1, 2))
    joint -= gammaln(by_word.sum(1) + prior.sum(0) + others).sum(1)
    weights = np.exp(joint - joint.max())
    return weights / weights.sum()


def all_states(case):
    return np.array(list(itertools.product(range(case.topics), repeat=len(case.words))))


def fits(observed, probabilities):
    """Rare outcomes are pooled, so that the chi-squared approximation holds."""
    expected = probabilities * observed.sum()
    rare = expected < 10
    if rare.any():
        observed = np.append(observed[~rare], observed[rare].sum())
        expected = np.append(expected[~rare], expected[rare].sum())
    return ((observed - expected) ** 2 / expected).sum() < chi2.isf(FALSE_ALARMS, len(expected) - 1)


def sweep_copies(kernel, case, states, key, free=None, streams=1, together=1, others=None):
    """Resample the first `free` tokens of chains that have the same topic totals.

    A block holds `together` chains. `others` gives the totals of a large corpus around them.
    """
    (chains, length), topics = states.shape, case.topics
    width, documents, words = width_of(topics), case.documents.max() + 1, len(case.beta)
    copies, size = np.arange(chains)[:, None], length * together
    order = interleaving(size) if streams > 1 else np.arange(size)
    order = (np.arange(0, states.size, size)[:, None] + order).ravel()
    tokens = Assignments(
        (copies * documents + case.documents).astype("u4").ravel()[order],
        (copies * words + case.words).astype("u4").ravel()[order],
        states.astype("u2").ravel()[order],
    )
    by_document = tally(case.documents, documents, states, width).reshape(-1, width)
    by_word = tally(case.words, words, states, width).reshape(-1, width)
    mass = padded(case.prior.sum(0))
    mass[topics:] = 1
    alpha = np.tile(case.alpha, (chains, 1)) if case.alpha.ndim == 2 else case.alpha
    priors = Priors(padded(alpha), np.tile(case.beta, chains).astype("f4"), mass)
    extra = None if case.extra is None else padded(np.tile(case.extra, (chains, 1)))
    totals = np.zeros((chains // together + 1, width), np.int64)
    totals[0] = by_word[:words].sum(0) if others is None else padded(others)
    starts = np.arange(0, chains, together) * length
    counters = np.zeros(len(starts), np.int64), np.zeros(1, np.int64)
    rounds = Rounds(starts, starts + (free or length * together), totals, *counters)
    if kernel == "dense":
        sample = dense_sampler(width, streams)
    else:
        sample, by_document = sparse_sampler(width), lists_of(by_document, topics)
    tables = tokens, by_document, by_word, extra, priors, rounds, topics
    sample(*tables, key, np.arange(len(starts)))
    after = np.empty(states.shape, int)
    after.flat[order] = tokens.topics
    assert after.max() < topics
    assert (by_word == tally(case.words, words, after, width).reshape(-1, width)).all()
    return after


def lists_of(by_document, topics):
    bits, used = topics.bit_length(), np.count_nonzero(by_document, axis=1)
    room = (used.max() // LANES + 1) * LANES
    entries, starts = np.full(len(used) * room, topics, np.int32), np.arange(len(used)) * room
    rows, columns = np.nonzero(by_document)
    places = starts[rows] + np.arange(len(rows)) - np.searchsorted(rows, rows)
    entries[places] = by_document[rows, columns].astype(int) << bits | columns
    return TopicLists(entries, np.stack([starts, starts + used], 1), bits)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kernel", "case"),
    [
        *itertools.product(["dense", "sparse"], [PLAIN, PER_WORD, PER_TOPIC]),
        ("dense", PER_DOCUMENT),
    ],
)
def test_chains_reach_the_exact_posterior(kernel, case):
    states = np.zeros((CHAINS, 5), int)
    for sweep in range(SWEEPS):
        totals = (6**states).sum(1)
        for same in np.unique(totals):
            key = key_of(int(same), "test", sweep)
            states[totals == same] = sweep_copies(kernel, case, states[totals == same], key)
    observed = np.bincount(states @ 3 ** np.arange(4, -1, -1), minlength=243)
    assert fits(observed, posterior(case, all_states(case)))


@pytest.mark.slow
def test_streams_in_different_documents_reach_the_exact_posterior():
    """As in a real corpus, the streams share only topic totals, which 16 tokens hardly move."""
    states, others = np.zeros((CHAINS, 5), int), np.array([30_000, 20_000, 50_000])
    for sweep in range(SWEEPS):
        key = key_of(0, "test", sweep)
        states = sweep_copies("dense", PER_TOPIC, states, key, None, LANES, LANES, others)
    observed = np.bincount(states @ 3 ** np.arange(4, -1, -1), minlength=243)
    assert fits(observed, posterior(PER_TOPIC, all_states(PER_TOPIC), others))
    assert not fits(observed, posterior(PER_TOPIC, all_states(PER_TOPIC), others[::-1]))


def test_streams_that_share_rows_each_draw_given_the_other_tokens():
    case, states = crowded(2)
    chains, step = np.tile(states[0], (50_000, 1)), interleaving(60)[:8]
    drawn = sweep_copies("dense", case, chains, key_of(0, "test"), len(step), LANES)[:, step]
    law, rest = np.ones(1), np.setdiff1d(np.arange(60), step)
    for token in step:
        kept = np.r_[token, rest]
        alone = case._replace(documents=case.documents[kept], words=case.words[kept])
        law = np.outer(law, posterior(alone, np.c_[[0, 1], states[[0, 0]][:, rest]])).ravel()
    assert fits(np.bincount(drawn @ 2 ** np.arange(8)[::-1], minlength=len(law)), law)


def planted_conditional(bug, case, state, token):
    others = np.arange(5) != token
    counted = np.ones(5, bool) if bug == "own count kept" else others
    by_word = np.bincount(state[counted & (case.words == case.words[token])], minlength=3)
    by_document = np.bincount(
        state[counted & (case.documents == case.documents[token])], minlength=3
    )
    totals = np.bincount(state if bug == "total kept" else state[counted], minlength=3)
    mass = 3 * case.beta[0] if bug == "K for V" else case.beta.sum()
    alpha = case.alpha[0] if bug == "first alpha" else case.alpha
    weights = (by_word + case.beta[0]) * (by_document + alpha)
    weights = weights if bug == "no denominator" else weights / (totals + mass)
    return weights / weights.sum()


@pytest.mark.slow
@pytest.mark.parametrize(
    "bug", [None, "own count kept", "total kept", "K for V", "first alpha", "no denominator"]
)
def test_that_test_rejects_planted_bugs(bug):
    states, sweep = all_states(PLAIN), np.eye(243)
    for token in range(5):
        move, place = np.zeros((243, 243)), 3 ** (4 - token)
        for index, state in enumerate(states):
            targets = index + (np.arange(3) - state[token]) * place
            move[index, targets] = planted_conditional(bug, PLAIN, state, token)
        sweep = sweep @ move
    reached = np.linalg.matrix_power(sweep, SWEEPS)[0]
    observed = np.random.default_rng(0).multinomial(CHAINS, reached / reached.sum())
    assert fits(observed, posterior(PLAIN, states)) == (bug is None)


def crowded(topics):
    """One long document that holds many topics, and the states that differ in its first token."""
    rng = np.random.default_rng(topics)
    case = Case(
        np.zeros(60, int), rng.integers(0, 2, 60), rng.uniform(0.05, 0.6, topics), np.full(2, 0.4)
    )
    states = np.tile(rng.integers(0, topics, 60), (topics, 1))
    states[:, 0] = np.arange(topics)
    return case, states


@pytest.mark.slow
@KERNELS
@pytest.mark.parametrize("topics", [15, 16, 17, 33, 255, 257])
def test_one_draw_around_the_lane_and_page_width(kernel, topics):
    case, states = crowded(topics)
    drawn = sweep_copies(kernel, case, np.tile(states[-1], (20_000, 1)), key_of(0, "test"), free=1)
    assert fits(np.bincount(drawn[:, 0], minlength=topics), posterior(case, states))


@pytest.mark.parametrize("topics", [15, 17, 257])
def test_a_draw_in_every_stream_around_the_lane_width(topics):
    case, states = crowded(topics)
    chains, others = np.tile(states[-1], (1280 * LANES, 1)), np.arange(topics) * 1000 + 10**5
    key = key_of(0, "test")
    drawn = sweep_copies("dense", case, chains, key, LANES, LANES, LANES, others)[:, 0]
    assert fits(np.bincount(drawn, minlength=topics), posterior(case, states, others))


def key_that_gives(bits):
    """Undo the mixing of `blocks.uniforms`."""
    for shift, factor in ((27, MIX[2]), (30, MIX[1])):
        bits = bits * pow(factor, -1, 2**64) % 2**64
        bits ^= (bits >> shift) ^ (bits >> 2 * shift)
    return (bits * pow(MIX[0], -1, 2**64) + 2**63) % 2**64 - 2**63


@KERNELS
@pytest.mark.parametrize("topics", [1, 15, 16, 17, 257])
def test_uniforms_of_zero_and_just_under_one(kernel, topics):
    case, states = crowded(topics)
    lowest, highest = (
        sweep_copies(kernel, case, states[:1], key_that_gives(bits), free=1)[0, 0]
        for bits in (0, 2**64 - 1)
    )
    assert lowest == 0
    # The last topic in the order of the lanes, or by rounding the last of all.
    assert highest in (topics - 1, max(range(topics), key=lambda k: (k % 8, k % LANES, k)))


@pytest.mark.slow
def test_with_bounds_checks():
    here = Path(__file__).parent.parent
    chosen = "(just_under_one and 17) or (recount and 40) or twin_of_plsa or twin_of_variational"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", chosen]
    done = subprocess.run(
        [*command, f"{here}/kernels", f"{here}/engines"],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
