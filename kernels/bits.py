"""Single-instruction bit counts on 64-bit words. LLVM supplies a fallback on CPUs that lack them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic
def popcount(typer: Any, word: Any) -> Any:
    """The number of set bits, as an int64."""
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(typer: Any, word: Any) -> Any:
    """The index of the lowest set bit, as an int64; 64 for zero."""
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.cttz(args[0], ir.IntType(1)(0))


@intrinsic
def highest_bit(typer: Any, word: Any) -> Any:
    """The index of the highest set bit, as an int64; -1 for zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(ir.IntType(64)(63), builder.ctlz(args[0], ir.IntType(1)(0)))

    return types.int64(types.uint64), generate
