"""The benchmark's scorer and its verdicts. Nothing here is timed."""

import lzma
import sys
from math import log

import numpy as np
import pytest

from benchmarks import process, scorer
from benchmarks.bench import alternate
from benchmarks.labelled.corpus import read_table
from benchmarks.labelled.scores import LEFT_OUT, scores
from benchmarks.report import Row

WORDS = [f"w{number:02}" for number in range(30)]


def documents(count, seed):
    rng = np.random.default_rng(seed)
    return [rng.choice(WORDS, rng.integers(2, 40)).tolist() for _ in range(count)]


TRAIN, TEST = documents(50, 0), documents(40, 1)
SPLIT = scorer.make_split(TRAIN, TEST)
PHI = np.random.default_rng(2).dirichlet(np.full(len(WORDS), 0.5), 4)
ALPHA = np.array([0.1, 0.2, 0.4, 0.8])


def test_uniform_phi_has_perplexity_v():
    assert scorer.score(np.ones((4, 30)), WORDS, ALPHA, SPLIT).perplexity == pytest.approx(30)


def test_doubling_the_test_set_changes_nothing():
    doubled = scorer.score(PHI, WORDS, ALPHA, scorer.make_split(TRAIN, TEST + TEST))
    assert doubled == pytest.approx(scorer.score(PHI, WORDS, ALPHA, SPLIT))


def test_perplexity_equals_a_plain_loop_over_documents():
    total = 0
    for observed, scored in zip(SPLIT.observed.toarray(), SPLIT.scored.toarray(), strict=True):
        theta = np.full(4, 0.25)
        for _ in range(50):
            joint = theta[:, None] * PHI
            theta = (joint / joint.sum(axis=0)) @ observed + ALPHA
            theta /= theta.sum()
        total += scored @ np.log(theta @ PHI)
    expected = np.exp(-total / SPLIT.scored.sum())
    assert scorer.score(PHI, WORDS, ALPHA, SPLIT).perplexity == pytest.approx(expected)


def test_words_are_matched_by_spelling():
    order = np.random.default_rng(3).permutation(len(WORDS))
    shuffled = scorer.score(PHI[:, order], [WORDS[index] for index in order], ALPHA, SPLIT)
    assert shuffled == pytest.approx(scorer.score(PHI, WORDS, ALPHA, SPLIT))


def test_a_model_that_dropped_words_is_refused():
    with pytest.raises(ValueError, match="vocabulary"):
        scorer.score(PHI[:, 1:], WORDS[1:], ALPHA, SPLIT)


def test_halves_share_the_known_tokens():
    split = scorer.make_split([["a", "b"]], [["a", "b", "new", "a", "b", "a"], ["a", "new"]])
    assert (split.observed + split.scored).toarray().tolist() == [[3, 2]]
    assert split.observed.sum() == 2


def test_npmi_on_a_worked_case():
    split = scorer.make_split([["a", "b", "a"], ["a", "b"], ["a", "c"], ["d"]], [["a", "b"]])
    a_b = log((2 / 4) / (3 / 4 * 2 / 4)) / -log(2 / 4)
    a_c = log((1 / 4) / (3 / 4 * 1 / 4)) / -log(1 / 4)
    phi = np.array([[0.4, 0.3, 0.2, 0.1]])
    assert scorer.npmi(phi, split.presence, top=3) == pytest.approx((a_b + a_c - 1) / 3)


def test_diversity_counts_a_shared_top_word_once():
    assert scorer.diversity(np.array([[4, 3, 2, 1], [1, 4, 3, 2]]), top=2) == 3 / 4


def test_labelled_scores_on_a_worked_case():
    labels = np.array([*"aabbb"])
    runs = np.array([[7, 7, 2, 2, LEFT_OUT], [LEFT_OUT, 0, 0, 1, 1]])
    one_in_four = -(log(1 / 4) / 4 + log(3 / 4) * 3 / 4)
    second = (one_in_four - log(2) / 2) / ((one_in_four + log(2)) / 2)
    assert scores(labels, runs) == pytest.approx(((1 + second) / 2, (1 + 3 / 4) / 2, 2 / 3))


def test_a_labelled_table_reads_the_same_in_either_form(tmp_path):
    (tmp_path / "t.csv").write_text("text,label\n" + '"""x,\ny",a\nz,b\n,c\n' * 10)
    packed = lzma.compress(b"label\ttext\n" + b'a\t"x, y\nb\tz\n' * 10)
    (tmp_path / "t.tsv.xz").write_bytes(packed)
    first, second = (read_table(tmp_path / name) for name in ("t.csv", "t.tsv.xz"))
    assert (first.texts, first.topics, first.key) == (['"x, y', "z"] * 10, 2, second.key)
    assert np.flatnonzero(~first.kept(23)).tolist() == [3]


def test_the_first_nine_tenths_of_a_compressed_corpus_train(tmp_path):
    path = tmp_path / "corpus.txt.xz"
    path.write_bytes(lzma.compress("\n\n".join(map(" ".join, TRAIN)).encode()))
    split = scorer.read_split(path)
    assert split.train == TRAIN[:45]
    assert split.scored.shape[0] == 5


@pytest.mark.parametrize(
    ("terms", "result"),
    [
        ({"at_least": 2}, "met"),
        ({"at_least": 3}, "**missed**"),
        ({"at_most": 2}, "met"),
        ({"at_most": 1.5}, "**missed**"),
        ({"at_least": 2, "shortfall": "worse topics"}, "**missed**: worse topics"),
    ],
)
def test_a_row_is_judged_by_its_median_and_its_quality(terms, result):
    assert Row("row", [1, 2, 9], "", **terms).result() == result


def test_contenders_take_turns_to_lead():
    calls = []
    alternate("ab", 2, lambda name, seed: calls.append(f"{name}{seed}"))
    assert calls == ["a1", "b1", "b2", "a2"]


@pytest.mark.skipif(sys.platform == "win32", reason="the benchmark needs wait4")
def test_peak_memory_is_the_childs_own():
    ballast = b"x" * 150_000_000
    usage = process.measure([sys.executable, "-c", "b'x' * 50_000_000"])
    assert 50_000_000 < usage.peak_bytes < len(ballast)
