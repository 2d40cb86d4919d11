"""A vector of 16 float32 lanes, for use inside kernels.

The lane count is fixed, not the CPU's, and every operation is plain IEEE arithmetic in a stated
order. So a sum has the same bits under AVX-512, AVX2, SSE2 or NEON; only its speed differs.
Arrays are addressed by flat index, whatever their shape.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from topiccli.kernels.layout import LANES

INT = ir.IntType(32)
FLOATS, INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(INT, LANES)
SHORTS = ir.VectorType(ir.IntType(16), LANES)
ZEROS = ir.Constant(FLOATS, [0.0] * LANES)


class Lanes(types.Type):
    pass


lanes = Lanes("Lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    type_callable(function)(lambda _: lambda left, right: lanes if left == right == lanes else None)
    lower_builtin(function, Lanes, Lanes)(
        lambda _, builder, __, args: getattr(builder, instruction)(*args)
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def emit_address(context: Any, builder: Any, signature: Any, args: Any, reach: int = LANES) -> Any:
    """Emit the address of `args[0].flat[args[1]]`. NUMBA_BOUNDSCHECK checks `reach` cells."""
    if isinstance(signature.args[0], types.CPointer):
        return builder.gep(args[0], [args[1]])
    array = context.make_array(signature.args[0])(context, builder, args[0])
    if context.enable_boundscheck and reach:
        for index in (args[1], builder.add(args[1], args[1].type(reach - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.gep(array.data, [args[1]])


def emit_load(builder: Any, address: Any, vector: Any) -> Any:
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=2)


def emit_store(builder: Any, address: Any, vector: Any) -> None:
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=4)


def emit_shuffle(builder: Any, vector: Any, sources: Iterable[int]) -> Any:
    """Pick lanes by index; a negative index gives zero."""
    picks = [i if i >= 0 else vector.type.count for i in sources]
    mask = ir.Constant(ir.VectorType(INT, len(picks)), picks)
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), mask)


def emit_spread(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    return emit_shuffle(builder, builder.insert_element(empty, value, INT(0)), [0] * LANES)


def _emit_larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _emit_fold(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for half in (8, 4, 2, 1):
        vector = combine(vector, emit_shuffle(builder, vector, [i ^ half for i in range(LANES)]))
    return builder.extract_element(vector, INT(0))


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """Return one number in every lane."""
    return lanes(types.float32), lambda _, builder, __, args: emit_spread(builder, args[0])


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """Return sixteen cells of a float32 or whole-number array, as lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = emit_address(context, builder, signature, args)
        if array.dtype == types.float32:
            return emit_load(builder, address, FLOATS)
        cells = ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES)
        convert = builder.sitofp if array.dtype.signed else builder.uitofp
        return convert(emit_load(builder, address, cells), FLOATS)

    return lanes(array, types.int64), emit


@intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    """Write sixteen cells of a float32 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        emit_store(builder, emit_address(context, builder, signature, args), args[2])

    return types.void(array, types.int64, lanes), emit


@intrinsic
def add_whole(_: Any, array: Any, start: Any, value: Any) -> Any:
    """Add the whole parts of the lanes to sixteen cells of an int32 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = emit_address(context, builder, signature, args)
        cells = builder.add(emit_load(builder, address, INTS), builder.fptosi(args[2], INTS))
        emit_store(builder, address, cells)

    return types.void(array, types.int64, lanes), emit


@intrinsic(prefer_literal=True)
def local_row(_: Any, width: Any) -> Any:
    """Return float32 scratch of a constant size. Nothing aliases it, so registers may hold it."""

    def emit(_: Any, builder: Any, __: Any, ___: Any) -> Any:
        row = cgutils.alloca_once(builder, ir.ArrayType(FLOATS, width.literal_value // LANES))
        return builder.bitcast(row, ir.FloatType().as_pointer())

    return types.CPointer(types.float32)(width), emit


@intrinsic
def larger(_: Any, left: Any, right: Any) -> Any:
    """Return the larger of two numbers in each lane."""
    return lanes(lanes, lanes), lambda _, builder, __, args: _emit_larger(builder, *args)


@intrinsic
def total(_: Any, value: Any) -> Any:
    """Return the sum of the lanes, folded in halves."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return _emit_fold(builder, args[0], builder.fadd)

    return types.float32(lanes), emit


@intrinsic
def largest(_: Any, value: Any) -> Any:
    """Return the largest of the lanes."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return _emit_fold(builder, args[0], lambda *pair: _emit_larger(builder, *pair))

    return types.float32(lanes), emit
