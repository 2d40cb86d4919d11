"""log, exp, digamma, gammaln and matrix products whose bits are the same on every CPU.

All give float64 arrays. The first four use +, -, * and / alone, and but for `exp` they take only
positive arguments.
"""

import numpy as np
from numpy.typing import ArrayLike

LOG_2 = 0.6931471805599453
_HALF_LOG_2_PI = 0.9189385332046727
_SHIFT = 8
"""Asymptotic series are evaluated this far to the right, and brought back by the recurrence."""


def _polynomial(x: np.ndarray, *coefficients: float) -> np.ndarray:
    """Return the polynomial at x, given its coefficients from the lowest power up."""
    result = x * coefficients[-1]
    for coefficient in coefficients[-2:0:-1]:
        result += coefficient
        result *= x
    return result + coefficients[0]


def log(x: ArrayLike) -> np.ndarray:
    values = np.asarray(x, np.float64)
    _, exponent = np.frexp(values * 0.7071067811865476)
    fraction = np.ldexp(values, -exponent)  # between √½ and √2
    ratio = (fraction - 1) / (fraction + 1)
    return ratio * _polynomial(ratio * ratio, *(2 / n for n in range(1, 20, 2))) + exponent * LOG_2


def exp(x: ArrayLike) -> np.ndarray:
    values = np.clip(np.asarray(x, np.float64), -746, 709)
    exponent = np.rint(values / LOG_2)
    series = _polynomial(values - exponent * LOG_2, 1, *1 / np.cumprod(np.arange(1.0, 14)))
    return np.ldexp(series, exponent.astype(np.int32))


def _pairs(x: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return (x + i)(x + 7 - i) for i below 4: the recurrence's eight steps, two at a time."""
    first = x * (x + 7)
    return first, first + 6, first + 10, first + 12


def digamma(x: ArrayLike) -> np.ndarray:
    values = np.asarray(x, np.float64)
    a, b, c, d = _pairs(values)
    steps = (2 * values + 7) * ((a + b) / (a * b) + (c + d) / (c * d))
    far = values + _SHIFT
    inverse = 1 / far
    square = inverse * inverse
    series = _polynomial(square, 1 / 12, -1 / 120, 1 / 252, -1 / 240, 1 / 132, -691 / 32760)
    return log(far) - 0.5 * inverse - square * series - steps


def gammaln(x: ArrayLike) -> np.ndarray:
    values = np.asarray(x, np.float64)
    a, b, c, d = _pairs(values)
    far = values + _SHIFT
    inverse = 1 / far
    series = _polynomial(inverse * inverse, 1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188)
    return (far - 0.5) * log(far) - far + _HALF_LOG_2_PI + inverse * series - log(a * b * c * d)


def products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return `left @ right.T` to about six digits. A cell depends on its two rows alone.

    Each row is first rounded to whole numbers, so small that every sum of their products is exact.
    The order in which BLAS adds them then makes no difference (Ozaki et al. 2012).
    """
    bits = (53 - left.shape[1].bit_length()) // 2
    whole_left, left_units = _whole_rows(left, bits)
    whole_right, right_units = _whole_rows(right, bits)
    return whole_left @ whole_right.T * left_units * right_units.T


def _whole_rows(rows: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Return rows of whole numbers up to 2^bits, and the power of two that 1 stands for in each."""
    _, exponents = np.frexp(np.abs(rows).max(axis=1, keepdims=True))
    units = np.ldexp(1.0, exponents - bits)
    whole = rows / units
    return np.rint(whole, out=whole), units
