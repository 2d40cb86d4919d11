"""The compiled samplers against enumerated laws of tiny corpora.

The exact sweep must reach the posterior. The two whose word counts are a sweep old must follow
their own stated law, and the last tests measure how far that is from the posterior. Seeds are
fixed, and each comparison is a chi-squared test with a false-alarm rate of one in a million.
"""

import itertools
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest
from scipy.special import gammaln
from scipy.stats import chi2

from topiccli.engines.gibbs.sweeps import DenseSweep, ExactSweep, Priors, SparseSweep, WordCounts
from topiccli.kernels.gibbs_exact import sweep_exact
from topiccli.kernels.layout import LANES, frozen, padded, width_of
from topiccli.kernels.randomness import key_of
from topiccli.kernels.tokens import Assignments, count_by_word
from topiccli.runtime.hashing import MIX
from topiccli.runtime.ragged import offsets_of

CHAINS, SWEEPS, FALSE_ALARMS = 200_000, 12, 1e-6
STALE = pytest.mark.parametrize("kind", [DenseSweep, SparseSweep])


class Case(NamedTuple):
    documents: np.ndarray
    words: np.ndarray
    alpha: np.ndarray
    beta: np.ndarray
    extra: np.ndarray | None = None
    repeats: np.ndarray | None = None

    @property
    def topics(self):
        return self.alpha.shape[-1]

    @property
    def prior(self):
        table = np.repeat(self.beta[:, None], self.topics, axis=1)
        return table if self.extra is None else table + self.extra

    @property
    def sizes(self):
        return np.ones(len(self.words), int) if self.repeats is None else self.repeats


PLAIN = Case(
    np.array([0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 3]), np.array([0.4, 0.9, 1.7]), np.full(4, 0.5)
)
PER_WORD = PLAIN._replace(beta=np.array([0.3, 1.2, 0.1, 0.6]))
PER_TOPIC = PER_WORD._replace(extra=np.array([[2, 0, 0], [0, 0.7, 0], [0, 0, 3], [0.2, 0, 1.5]]))
PER_DOCUMENT = PLAIN._replace(alpha=np.array([[0.4, 0.9, 1.7], [2.1, 0.2, 0.6]]))
TIED = PER_WORD._replace(words=np.array([0, 1, 2, 1, 3]), repeats=np.array([3, 1, 2, 4, 1]))


def tally(rows, size, states, width):
    """Chains x rows x topics."""
    cells = (np.arange(len(states))[:, None] * size + rows) * width + states
    table = np.bincount(cells.ravel(), minlength=len(states) * size * width)
    return table.reshape(len(states), size, width)


def posterior(case, states):
    topics, prior = case.topics, case.prior
    by_document = tally(case.documents, case.documents.max() + 1, states, topics)
    by_word = tally(case.words, len(prior), states, topics)
    joint = gammaln(by_document + case.alpha).sum((1, 2)) + gammaln(by_word + prior).sum((1, 2))
    joint -= gammaln(by_word.sum(1) + prior.sum(0)).sum(1)
    weights = np.exp(joint - joint.max())
    return weights / weights.sum()


def all_states(case):
    return np.array(list(itertools.product(range(case.topics), repeat=len(case.words))))


def frequencies(states):
    return np.bincount(states @ 3 ** np.arange(4, -1, -1), minlength=243)


def fits(observed, probabilities):
    """Rare outcomes are pooled, so that the chi-squared approximation holds."""
    expected = probabilities * observed.sum()
    rare = expected < 10
    if rare.any():
        observed = np.append(observed[~rare], observed[rare].sum())
        expected = np.append(expected[~rare], expected[rare].sum())
    return ((observed - expected) ** 2 / expected).sum() < chi2.isf(FALSE_ALARMS, len(expected) - 1)


def copies_of(case, state, copies):
    """Return the tokens of so many copies of the corpus, with the counts and priors of one."""
    repeats = np.ones(1) if case.repeats is None else np.tile(case.repeats, copies)
    tokens = Assignments(
        offsets=frozen(offsets_of(np.tile(np.bincount(case.documents), copies))),
        words=frozen(np.tile(case.words, copies).astype("u4")),
        topics=np.tile(state, copies).astype("u2"),
        repeats=frozen(repeats.astype("u4")),
    )
    counts = WordCounts.zeros(len(case.beta), case.topics)
    count_by_word(tokens._replace(words=tokens.words[: len(state)]), *counts)
    extra = None if case.extra is None else frozen(padded(case.extra))
    priors = Priors.of(np.ones(case.topics), case.beta, extra, case.prior.sum(0) - case.beta.sum())
    alpha = np.tile(case.alpha, (copies, 1)) if case.alpha.ndim == 2 else case.alpha[None]
    return tokens, counts, priors._replace(alpha=padded(alpha))


def swept(kind, case, state, copies, key):
    """Return where one sweep takes copies of a state. A stale sweep keeps them independent."""
    tokens, counts, priors = copies_of(case, state, copies)
    sweep = kind(counts)
    sweep.begin(priors, 1)
    sweep.draw(tokens, 0, key)
    assert tokens.topics.max() < case.topics
    return tokens.topics.reshape(copies, -1).astype(int)


@numba.njit
def run_exact(tokens, alpha, beta, mass, extra, counts, topics, keys, scratch, found):
    for chain in range(len(found)):
        for key in keys[chain]:
            sweep_exact(tokens, alpha, beta, mass, extra, *counts, topics, key, *scratch)
        for token in range(found.shape[1]):
            found[chain, token] = tokens.topics[token]


@pytest.mark.slow
@pytest.mark.parametrize("case", [PLAIN, PER_WORD, PER_TOPIC, PER_DOCUMENT])
def test_chains_reach_the_exact_posterior(case):
    tokens, counts, (alpha, beta, extra, mass) = copies_of(case, np.zeros(5, int), 1)
    mass = padded(np.append(mass, np.ones(LANES - 3)))
    keys = np.random.default_rng(0).integers(2**60, size=(CHAINS, SWEEPS))
    scratch = np.zeros(LANES, "i4"), np.zeros((2, LANES), "f4")
    found = np.empty((CHAINS, 5), int)
    run_exact(tokens, alpha, beta, mass, extra, tuple(counts), 3, keys, scratch, found)
    assert fits(frequencies(found), posterior(case, all_states(case)))


def conditional(case, state, token, opening=None, bug=None):
    """Return a token's law. The counts by word are those of the `opening` state, if given."""
    others = np.arange(len(state)) != token
    counted = np.ones(len(state), bool) if bug == "own count kept" else others
    for_words = state if opening is None else opening

    def count(topics, is_counted):
        return np.bincount(topics[is_counted], case.sizes[is_counted], case.topics)

    word, document = case.words[token], case.documents[token]
    by_word = count(for_words, counted & (case.words == word))
    by_document = count(state, counted & (case.documents == document))
    totals = count(for_words, counted | (bug == "total kept"))
    mass = 3 * case.beta[0] if bug == "K for V" else case.prior.sum(0)
    alpha = case.alpha[document] if case.alpha.ndim == 2 else case.alpha
    alpha = alpha[0] if bug == "first alpha" else alpha
    weights = (by_word + case.prior[word]) * (by_document + alpha)
    weights = weights if bug == "no denominator" else weights / (totals + mass)
    return weights / weights.sum()


def law_of_a_sweep(case, start, *, is_stale, bug=None):
    """Return the chance of each of `all_states` after one sweep from `start`."""
    law = {tuple(start): 1.0}
    for token in range(len(start)):
        law = {
            (*state[:token], topic, *state[token + 1 :]): chance * share
            for state, chance in law.items()
            for topic, share in enumerate(
                conditional(case, np.array(state), token, start if is_stale else None, bug)
            )
        }
    return np.array(list(law.values()))


BUGS = ["own count kept", "total kept", "K for V", "first alpha", "no denominator"]


@pytest.mark.slow
@pytest.mark.parametrize("bug", [None, *BUGS])
def test_that_test_rejects_planted_bugs(bug):
    states, sweep = all_states(PLAIN), np.eye(243)
    for token in range(5):
        move, place = np.zeros((243, 243)), 3 ** (4 - token)
        for index, state in enumerate(states):
            targets = index + (np.arange(3) - state[token]) * place
            move[index, targets] = conditional(PLAIN, state, token, bug=bug)
        sweep = sweep @ move
    reached = np.linalg.matrix_power(sweep, SWEEPS)[0]
    observed = np.random.default_rng(0).multinomial(CHAINS, reached / reached.sum())
    assert fits(observed, posterior(PLAIN, states)) == (bug is None)


@pytest.mark.parametrize("start", [(0, 0, 0, 0, 0), (2, 1, 1, 0, 2)])
@pytest.mark.parametrize(
    ("kind", "case"),
    [
        *itertools.product([DenseSweep, SparseSweep], [PER_WORD, PER_TOPIC, TIED]),
        (DenseSweep, PER_DOCUMENT),
    ],
)
def test_a_stale_sweep_follows_its_law(kind, case, start):
    """Each document's words ascend, so the sparse sweep too takes its tokens in their order."""
    start = np.array(start)
    observed = frequencies(swept(kind, case, start, CHAINS, key_of(0, "test")))
    assert fits(observed, law_of_a_sweep(case, start, is_stale=True))
    assert not fits(observed, law_of_a_sweep(case, start, is_stale=False))


@STALE
def test_that_test_rejects_the_same_bugs(kind):
    start = np.array([2, 1, 1, 0, 2])
    observed = frequencies(swept(kind, PLAIN, start, CHAINS, key_of(0, "test")))
    for bug in [None, *BUGS]:
        assert fits(observed, law_of_a_sweep(PLAIN, start, is_stale=True, bug=bug)) == (bug is None)


@pytest.mark.slow
def test_how_far_stale_counts_move_the_posterior_of_five_tokens():
    """This is the worst case, as each token is a large part of its counts."""
    states = all_states(PLAIN)
    sweep = np.array([law_of_a_sweep(PLAIN, state, is_stale=True) for state in states])
    reached, exact = np.linalg.matrix_power(sweep, 64)[0], posterior(PLAIN, states)
    assert np.abs(reached - exact).sum() / 2 == pytest.approx(0.22, abs=0.005)
    for token in range(5):
        shares = [np.bincount(states[:, token], law) for law in (reached, exact)]
        assert shares[0] == pytest.approx(shares[1], abs=0.02)


def crowded(topics):
    """One long document that holds many topics, and the states that differ in its first token."""
    rng = np.random.default_rng(topics)
    words = np.sort(rng.integers(0, 2, 60))
    case = Case(np.zeros(60, int), words, rng.uniform(0.05, 0.6, topics), np.full(2, 0.4))
    states = np.tile(rng.integers(0, topics, 60), (topics, 1))
    states[:, 0] = np.arange(topics)
    return case, states


@STALE
@pytest.mark.parametrize("topics", [15, 16, 17, 33, 255, 257])
def test_one_draw_around_the_lane_width(kind, topics):
    case, states = crowded(topics)
    drawn = swept(kind, case, states[-1], 1000 * LANES, key_of(0, "test"))[:, 0]
    assert fits(np.bincount(drawn, minlength=topics), posterior(case, states))


@pytest.mark.slow
@pytest.mark.parametrize("topics", [15, 17, 33])
def test_one_exact_draw_around_the_lane_width(topics):
    case, states = crowded(topics)
    tokens, counts, priors = copies_of(case, states[-1], 1)
    sweep, drawn = ExactSweep(counts), []
    sweep.begin(priors, 1)
    for key in range(4000):
        tokens.topics[:] = states[-1]
        counts.table[:] = tally(case.words, 2, states[-1:], width_of(topics))[0]
        counts.totals[:] = counts.table.sum(axis=0)
        sweep.draw(tokens, 0, key << 32)
        drawn.append(tokens.topics[0])
    assert fits(np.bincount(drawn, minlength=topics), posterior(case, states))


def key_that_gives(bits):
    """Undo the mixing of `draws.uniforms`."""
    for shift, factor in ((27, MIX[2]), (30, MIX[1])):
        bits = bits * pow(factor, -1, 2**64) % 2**64
        bits ^= (bits >> shift) ^ (bits >> 2 * shift)
    return (bits * pow(MIX[0], -1, 2**64) + 2**63) % 2**64 - 2**63


@pytest.mark.parametrize("kind", [ExactSweep, DenseSweep, SparseSweep])
@pytest.mark.parametrize("topics", [1, 15, 16, 17, 257])
def test_uniforms_of_zero_and_just_under_one(kind, topics):
    case, states = crowded(topics)
    lowest, highest = (
        swept(kind, case, states[0], 1, key_that_gives(bits))[0, 0] for bits in (0, 2**64 - 1)
    )
    assert lowest == 0
    if kind is not SparseSweep:  # Its last weight is that of some entry of the document's list.
        # The last topic in the order of the lanes, or by rounding the last of all.
        last = [max(range(topics), key=lambda k: (k % size, k % LANES, k)) for size in (8, LANES)]
        assert highest in (topics - 1, *last)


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
