"""Each document's topics and their counts n[d,k], as a list that is read by lanes.

A list fills whole lanes. Its unused entries have the count 0 and the topic number K.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from topiccli.kernels.compiling import kernel
from topiccli.kernels.lanes import (
    FLOATS,
    INT,
    INTS,
    SHORTS,
    ZEROS,
    emit_address,
    emit_load,
    emit_spread,
    lanes,
)
from topiccli.kernels.layout import LANES
from topiccli.kernels.scalars import bump, get, put
from topiccli.kernels.tokens import Assignments, repeats_of

_WORD = ir.IntType(64)


class TopicLists(NamedTuple):
    topics: np.ndarray  # uint16
    counts: np.ndarray  # int32
    spans: np.ndarray
    """int64, documents x 3: where each list starts, where its used part stops, and the key that
    its document's draws add to their token's place."""


@kernel
def fill_lists(
    tokens: Assignments, lists: TopicLists, topic_count: int, counts: np.ndarray
) -> None:
    """Write each list at the start that `lists.spans` gives. `counts` is a row of zeros, int32."""
    for document in range(len(lists.spans)):
        first = last = get(lists.spans, 3 * document)
        for token in range(get(tokens.offsets, document), get(tokens.offsets, document + 1)):
            topic, size = get(tokens.topics, token), repeats_of(tokens.repeats, token)
            put(lists.topics, last, topic)
            last += bump(counts, topic, size) == size
        put(lists.topics, last, topic_count)
        put(lists.spans, 3 * document + 1, last)
        for entry in range(first, last):
            put(lists.counts, entry, get(counts, get(lists.topics, entry)))
            put(counts, get(lists.topics, entry), 0)


def _emit_field(context: Any, builder: Any, signature: Any, args: Any, field: int) -> Any:
    """Emit the address of entry `args[1]` in one array of the lists `args[0]`."""
    array = builder.extract_value(args[0], field)
    return emit_address(context, builder, types.void(signature.args[0][field]), (array, args[1]))


def _emit_is_topic(builder: Any, address: Any, topic: Any) -> Any:
    listed = builder.zext(emit_load(builder, address, SHORTS), INTS)
    return builder.icmp_signed("==", listed, emit_spread(builder, topic))


def _emit_first(builder: Any, flags: Any) -> Any:
    """Emit the first lane whose flag is set, or LANES."""
    bits = builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _WORD)
    return builder.cttz(builder.or_(bits, _WORD(1 << LANES)), ir.IntType(1)(1))


@intrinsic
def weigh_entries(
    _: Any, lists: Any, start: Any, own: Any, size: Any, own_phi: Any, phi: Any
) -> Any:
    """Return count x phi[topic] of sixteen entries, and the lane of topic `own`, or LANES.

    That topic has `size` fewer tokens, and `own_phi` in place of its phi.
    """
    result = types.Tuple((lanes, types.int64))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        topics = _emit_field(context, builder, signature, args, 0)
        is_own = _emit_is_topic(builder, topics, args[2])
        counts = emit_load(builder, _emit_field(context, builder, signature, args, 1), INTS)
        counts = builder.sub(
            counts, builder.select(is_own, emit_spread(builder, args[3]), INTS(None))
        )

        table, factors = context.make_array(phi)(context, builder, args[5]), ZEROS
        for lane in range(LANES):
            # Reading each topic again is quicker than taking it out of the vector.
            topic = builder.load_atomic(builder.gep(topics, [INT(lane)]), "unordered", 2)
            topic = builder.zext(topic, _WORD)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, topic, table.nitems)
            cell = builder.load(builder.gep(table.data, [topic]))
            factors = builder.insert_element(factors, cell, INT(lane))
        factors = builder.select(is_own, emit_spread(builder, args[4]), factors)
        weights = builder.fmul(builder.sitofp(counts, FLOATS), factors)
        return context.make_tuple(builder, result, (weights, _emit_first(builder, is_own)))

    return result(lists, types.int64, types.int32, types.int32, types.float32, phi), emit


@intrinsic
def find_entry(_: Any, lists: Any, start: Any, topic: Any) -> Any:
    """Return the lane of `topic` among sixteen entries, or LANES."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        topics = _emit_field(context, builder, signature, args, 0)
        return _emit_first(builder, _emit_is_topic(builder, topics, args[2]))

    return types.int64(lists, types.int64, types.int32), emit


@intrinsic
def only_lane(_: Any, topic: Any, value: Any) -> Any:
    """Return `value` in the lane that a topic has in a whole row, and 0 in the others."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        lane = emit_spread(builder, builder.and_(args[0], INT(LANES - 1)))
        is_lane = builder.icmp_signed("==", INTS(list(range(LANES))), lane)
        return builder.select(is_lane, emit_spread(builder, args[1]), ZEROS)

    return lanes(types.int32, types.float32), emit
