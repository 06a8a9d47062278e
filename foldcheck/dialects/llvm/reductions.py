"""Intrinsics that combine the lanes of a vector, and those on matrices."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from foldcheck.dialects import Context, attribute, element_of, integer, operand, result, same_type
from foldcheck.dialects.llvm.base import Instruction, fastmath, is_native_float, is_number, rows
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.vector.combining import combined, reduced
from foldcheck.dialects.vector.shapes import extents_of, run_shape
from foldcheck.ir import I32
from foldcheck.semantics.constraints import is_fixed_integer
from foldcheck.semantics.rounding import NO_FLAGS, Flags
from foldcheck.semantics.undef import redrawn
from foldcheck.terms import Int, Lane, Position, Shaped
from foldcheck.terms.shaped import positions

_KINDS = {
    "smax": "maxsi", "smin": "minsi", "umax": "maxui", "umin": "minui", "fadd": "add",
    "fmul": "mul", "fmax": "maxnumf", "fmin": "minnumf", "fmaximum": "maximumf",
    "fminimum": "minimumf",
}  # fmt: skip
"""Where `vector` has another name."""
Count = integer(type=I32)
Matrix = rows(is_number, static=True)


def _all_of(ctx: Context, kind: str, lanes: Iterable[Lane], flags: Flags = NO_FLAGS) -> Lane:
    return reduced(ctx, kind, None, [(Int.of(1, 1), lane) for lane in lanes], flags)


class Reduction(Instruction):
    lanewise = False

    @property
    def kind(self) -> str:
        name = self.name.rpartition(".")[2]
        return _KINDS.get(name, name)

    def lanes(self, ctx: Context, source: Shaped) -> list[Lane]:
        ctx.spend(count := ctx.concrete(source.shape[0]))
        return [source.at(at) for at in positions([count])]


class OfIntegers(Reduction):
    T = same_type(rows(is_fixed_integer))
    source = operand(T)
    out = result(element_of(T))

    def meaning(self, ctx: Context, source: Shaped) -> Lane:
        return _all_of(ctx, self.kind, self.lanes(ctx, source))


class OfFloats(Reduction):
    T = same_type(rows(is_native_float))
    source = operand(T)
    out = result(element_of(T))
    flags = fastmath()

    def meaning(self, ctx: Context, source: Shaped) -> Lane:
        return _all_of(ctx, self.kind, self.lanes(ctx, source), self.flags)


class InOrder(Reduction):
    """Only `reassoc` frees the order."""

    T = same_type(rows(is_native_float))
    start, source = operand(element_of(T)), operand(T)
    out = result(element_of(T))
    flags = fastmath()

    def meaning(self, ctx: Context, start: Lane, source: Shaped) -> Any:
        lanes = self.lanes(ctx, source)
        return reduce(lambda a, b: combined(ctx, self.kind, a, b, self.flags), lanes, start)


class ReduceAdd(OfIntegers, name="llvm.intr.vector.reduce.add"): ...


class ReduceMul(OfIntegers, name="llvm.intr.vector.reduce.mul"): ...


class ReduceAnd(OfIntegers, name="llvm.intr.vector.reduce.and"): ...


class ReduceOr(OfIntegers, name="llvm.intr.vector.reduce.or"): ...


class ReduceXOr(OfIntegers, name="llvm.intr.vector.reduce.xor"): ...


class ReduceSMax(OfIntegers, name="llvm.intr.vector.reduce.smax"): ...


class ReduceSMin(OfIntegers, name="llvm.intr.vector.reduce.smin"): ...


class ReduceUMax(OfIntegers, name="llvm.intr.vector.reduce.umax"): ...


class ReduceUMin(OfIntegers, name="llvm.intr.vector.reduce.umin"): ...


class ReduceFMax(OfFloats, name="llvm.intr.vector.reduce.fmax"): ...


class ReduceFMin(OfFloats, name="llvm.intr.vector.reduce.fmin"): ...


class ReduceFMaximum(OfFloats, name="llvm.intr.vector.reduce.fmaximum"): ...


class ReduceFMinimum(OfFloats, name="llvm.intr.vector.reduce.fminimum"): ...


class ReduceFAdd(InOrder, name="llvm.intr.vector.reduce.fadd"): ...


class ReduceFMul(InOrder, name="llvm.intr.vector.reduce.fmul"): ...


class Transpose(Instruction, name="llvm.intr.matrix.transpose"):
    """A matrix is a vector of its columns, one after another."""

    lanewise = False
    T = same_type(Matrix)
    source = operand(T)
    out = result(T)
    height, width = attribute(Count, name="rows"), attribute(Count, name="columns")

    def is_valid(self) -> bool:
        return self.height > 0 and extents_of(self.out) == [self.height * self.width]

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        def lane(at: Position) -> Any:
            return source.at((at[0] % self.width * self.height + at[0] // self.width,))

        return Shaped(source.shape, lane)


class Multiply(Instruction, name="llvm.intr.matrix.multiply"):
    lanewise = False
    lhs, rhs = operand(Matrix), operand(Matrix)
    out = result(Matrix)
    height, depth = attribute(Count, name="lhs_rows"), attribute(Count, name="lhs_columns")
    width = attribute(Count, name="rhs_columns")

    def is_valid(self) -> bool:
        values = self.lhs, self.rhs, self.out
        sizes = [self.height * self.depth], [self.depth * self.width], [self.height * self.width]
        is_alike = len({value.type.element for value in values}) == 1
        return is_alike and self.depth > 0 and tuple(map(extents_of, values)) == sizes

    def meaning(self, ctx: Context, lhs: Shaped, rhs: Shaped) -> Shaped:
        def lane(ctx: Context, at: Position) -> Lane:
            row, column = at[0] % self.height, at[0] // self.height
            pairs = [
                (lhs.at((row + n * self.height,)), rhs.at((column * self.depth + n,)))
                for n in range(self.depth)
            ]
            return _all_of(
                ctx,
                "add",
                [combined(ctx, "mul", redrawn(ctx, a), redrawn(ctx, b)) for a, b in pairs],
            )

        return tabulate(ctx, run_shape(ctx, self.out), lane)
