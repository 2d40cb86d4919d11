"""A document's topics as a list of int32 entries, `count << bits | topic`, read by lanes.

A list fills whole lanes. Its unused entries have count 0 and the topic number K.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from topiccli.kernels.lanes import (
    FLOATS,
    INT,
    INTS,
    ZEROS,
    emit_address,
    emit_first,
    emit_load,
    emit_spread,
    lanes,
)
from topiccli.kernels.layout import LANES

_WORD = ir.IntType(64)


def _emit_gather(context: Any, builder: Any, kind: Any, array: Any, indices: list[Any]) -> Any:
    table = context.make_array(kind)(context, builder, array)
    result = ZEROS
    for lane, index in enumerate(indices):
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, index, table.nitems)
        cell = builder.load(builder.gep(table.data, [index]))
        result = builder.insert_element(result, cell, INT(lane))
    return result


def _mask(builder: Any, bits: Any) -> Any:
    return builder.sub(builder.shl(INT(1), bits), INT(1))


def _emit_entries(context: Any, builder: Any, signature: Any, args: Any) -> tuple[Any, Any]:
    """Emit, from (entries, start, bits, topic), the counts and which entry is of `topic`."""
    entries = emit_load(builder, emit_address(context, builder, signature, args), INTS)
    topics = builder.and_(entries, emit_spread(builder, _mask(builder, args[2])))
    counts = builder.lshr(entries, emit_spread(builder, args[2]))
    return counts, builder.icmp_signed("==", topics, emit_spread(builder, args[3]))


@intrinsic
def weigh_entries(_: Any, entries: Any, start: Any, bits: Any, own: Any, factors: Any) -> Any:
    """Return count x factors[topic] of sixteen entries, with one token of topic `own` left out.

    Also return the lane of `own`, or LANES if it is not among them.
    """
    result = types.Tuple((lanes, types.int64))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        counts, is_own = _emit_entries(context, builder, signature, args)
        # Reading each entry again is quicker than taking it out of the vector.
        first, topics = emit_address(context, builder, signature, args), []
        for lane in range(LANES):
            entry = builder.load_atomic(builder.gep(first, [INT(lane)]), "unordered", 4)
            topics.append(builder.zext(builder.and_(entry, _mask(builder, args[2])), _WORD))
        others = builder.sitofp(builder.sub(counts, builder.zext(is_own, INTS)), FLOATS)
        weights = builder.fmul(others, _emit_gather(context, builder, factors, args[4], topics))
        return context.make_tuple(builder, result, (weights, emit_first(builder, is_own, LANES)))

    return result(entries, types.int64, types.int32, types.int32, factors), emit


@intrinsic
def find_entry(_: Any, entries: Any, start: Any, bits: Any, topic: Any) -> Any:
    """Return the lane of `topic` among sixteen entries, or LANES."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit_first(builder, _emit_entries(context, builder, signature, args)[1], LANES)

    return types.int64(entries, types.int64, types.int32, types.int32), emit


@intrinsic
def load_column(_: Any, array: Any, start: Any) -> Any:
    """Return sixteen cells of a float32 array, LANES apart."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        indices = [builder.add(args[1], _WORD(lane * LANES)) for lane in range(LANES)]
        return _emit_gather(context, builder, array, args[0], indices)

    return lanes(array, types.int64), emit
