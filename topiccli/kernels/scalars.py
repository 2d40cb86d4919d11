"""Single cells of an array, by flat index and without numba's test for negative indices."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from topiccli.kernels.lanes import INT, emit_address

_LINE_BYTES = 64


@intrinsic(prefer_literal=True)
def local_integers(_: Any, size: Any) -> Any:
    """Return int64 scratch of a constant size, all 0, which nothing aliases."""

    def emit(_: Any, builder: Any, __: Any, ___: Any) -> Any:
        word = ir.IntType(64)
        cells = cgutils.alloca_once(builder, ir.ArrayType(word, size.literal_value))
        return builder.bitcast(cells, word.as_pointer())

    return types.CPointer(types.int64)(size), emit


def _widened(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) else kind


@intrinsic
def get(_: Any, array: Any, index: Any) -> Any:
    """Return a cell. Any integer comes as an int64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = builder.load(emit_address(context, builder, signature, args, 1))
        return context.cast(builder, value, array.dtype, signature.return_type)

    return _widened(array.dtype)(array, types.int64), emit


@intrinsic
def get_bits(_: Any, array: Any, index: Any) -> Any:
    """Return the bits of a float32 cell. Numbers that are not negative keep their order."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(
            builder.load(emit_address(context, builder, signature, args, 1)), INT
        )

    return types.uint32(array, types.int64), emit


@intrinsic
def put(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        cell = context.cast(builder, args[2], value, array.dtype)
        builder.store(cell, emit_address(context, builder, signature, args, 1))

    return types.void(array, types.int64, value), emit


@intrinsic
def bump(_: Any, array: Any, index: Any, change: Any) -> Any:
    """Add to an integer cell, and return its new value."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = emit_address(context, builder, signature, args, 1)
        step = context.cast(builder, args[2], types.int64, array.dtype)
        value = builder.add(builder.load(address), step)
        builder.store(value, address)
        return context.cast(builder, value, array.dtype, types.int64)

    return types.int64(array, types.int64, types.int64), emit


@intrinsic(prefer_literal=True)
def prefetch(_: Any, array: Any, index: Any, cells: Any) -> Any:
    """Ask for the cache lines of a constant number of cells. They may lie outside the array."""
    size = cells.literal_value * array.dtype.bitwidth // 8

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        first = emit_address(context, builder, signature, args, 0)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT, INT, INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, size, _LINE_BYTES):
            address = builder.gep(builder.bitcast(first, cgutils.voidptr_t), [INT(offset)])
            builder.call(hint, [address, INT(0), INT(3), INT(1)])

    return types.void(array, types.int64, cells), emit
