"""log, exp and digamma of lanes, to about float32 precision, from plain arithmetic."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from topiccli.kernels.compiling import helper
from topiccli.kernels.lanes import FLOATS, INT, INTS, emit_spread, lanes, larger, spread
from topiccli.kernels.portable import LOG_2

LOWEST_LOG = -36.0
"""`exp` gives no less than e to this, so that a product of two results is never subnormal."""
_ROOT_HALF_BITS = 0x3F3504F3


@intrinsic
def _split(_: Any, x: Any) -> Any:
    """Return x as fraction * 2^exponent, with the fraction between √½ and √2."""
    result = types.UniTuple(lanes, 2)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        bits, place = builder.bitcast(args[0], INTS), emit_spread(builder, INT(23))
        exponent = builder.ashr(
            builder.sub(bits, emit_spread(builder, INT(_ROOT_HALF_BITS))), place
        )
        fraction = builder.bitcast(builder.sub(bits, builder.shl(exponent, place)), FLOATS)
        return context.make_tuple(builder, result, (fraction, builder.sitofp(exponent, FLOATS)))

    return result(lanes), emit


@intrinsic
def _join(_: Any, fraction: Any, exponent: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        raised = builder.shl(builder.fptosi(args[1], INTS), emit_spread(builder, INT(23)))
        return builder.bitcast(builder.add(builder.bitcast(args[0], INTS), raised), FLOATS)

    return lanes(lanes, lanes), emit


@helper
def log(x: Any) -> Any:
    fraction, exponent = _split(x)
    ratio = (fraction - spread(1)) / (fraction + spread(1))
    square = ratio * ratio
    series = spread(2 / 3) + square * (spread(2 / 5) + square * spread(2 / 7))
    return ratio * (spread(2) + square * series) + exponent * spread(LOG_2)


@helper
def exp(x: Any) -> Any:
    """Return e to the x, for x at most 0."""
    x = larger(x, spread(LOWEST_LOG))
    rounder = spread(1.5 * 2**23)  # A float32 this large has no fraction.
    exponent = (x * spread(1 / LOG_2) + rounder) - rounder
    rest = x - exponent * spread(LOG_2)
    series = spread(1 / 24) + rest * (spread(1 / 120) + rest * spread(1 / 720))
    series = spread(1 / 2) + rest * (spread(1 / 6) + rest * series)
    return _join(spread(1) + rest * (spread(1) + rest * series), exponent)


@helper
def digamma(x: Any) -> Any:
    """Return ψ(x), from the asymptotic series at x + 4 and the recurrence. 0 counts as 1e-12."""
    x = larger(x, spread(1e-12))
    outer = x * (x + spread(3))
    inner = outer + spread(2)
    steps = (x + x + spread(3)) * (spread(1) / outer + spread(1) / inner)
    inverse = spread(1) / (x + spread(4))
    square = inverse * inverse
    series = spread(1 / 12) - square * (spread(1 / 120) - square * spread(1 / 252))
    return log(x + spread(4)) - inverse * spread(0.5) - square * series - steps
