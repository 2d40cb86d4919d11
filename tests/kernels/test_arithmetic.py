import numpy as np
import pytest
from scipy import special

from topiccli.kernels import portable
from topiccli.kernels.expectation import log_normalizers, weigh_words
from topiccli.kernels.layout import frozen, padded
from topiccli.kernels.randomness import key_of, random_bits, shuffled

POSITIVE = np.geomspace(1e-12, 1e13, 5001)


@pytest.mark.parametrize(
    ("ours", "theirs", "values"),
    [
        (portable.log, np.log, POSITIVE),
        (portable.exp, np.exp, np.linspace(-700, 700, 5001)),
        (portable.digamma, special.digamma, POSITIVE),
        (portable.gammaln, special.gammaln, POSITIVE),
    ],
)
def test_portable_functions(ours, theirs, values):
    np.testing.assert_allclose(ours(values), theirs(values), rtol=1e-12, atol=1e-12)


def test_lane_digamma_and_exp():
    values = (
        np.random.default_rng(0).uniform(1, 3, (200, 5)) * np.geomspace(0.05, 1e7, 200)[:, None]
    )
    table, offsets, shifts = padded(values), padded(np.zeros(5)), np.empty(200, np.float32)
    offsets[5:] = 1e30
    weigh_words(table, offsets, padded(np.ones(5)), shifts)
    np.testing.assert_allclose(
        np.log(table[:, :5]) + shifts[:, None], special.digamma(values), atol=1e-5
    )
    assert not table[:, 5:].any()


def test_lane_log_with_a_ragged_end():
    counts, ratios = np.arange(1, 41, dtype=np.uint32), np.geomspace(1e-3, 1e20, 40, dtype="f4")
    expected = (counts * np.log(counts / ratios.astype(float)))[3:].sum()
    assert log_normalizers(frozen(counts), ratios, 3, 40) == pytest.approx(expected, rel=1e-6)


def test_random_bits_are_splitmix64():
    assert random_bits(0, np.arange(1, 3)).tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@pytest.mark.parametrize("size", [1, 2, 5, 64, 1000])
def test_shuffled_is_a_permutation(size):
    assert sorted(shuffled(key_of(0, "test"), size, np.arange(size))) == list(range(size))


def test_shuffled_mixes_sorted_input_and_holds_past_32_bits():
    first = shuffled(key_of(0, "test"), 5 * 2**32, np.arange(5000))
    assert np.bincount(first >> 32) == pytest.approx([1000] * 5, abs=150)
