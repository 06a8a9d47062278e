"""Integer arithmetic, and the integer functions of GLSL and OpenCL."""

import operator
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from foldcheck.dialects import (
    Context,
    Derived,
    Unit,
    attribute,
    operand,
    result,
    same_type,
    spelled,
)
from foldcheck.dialects.arith.integers import carries, high_half
from foldcheck.dialects.spirv.signatures import (
    Instruction,
    Ints,
    ScalarInt,
    Tabled,
    components,
    composed,
    count_of,
    declare,
    taking,
)
from foldcheck.dialects.spirv.undefined import or_undefined, unless_trapping
from foldcheck.ir import parse_type
from foldcheck.reasons import Reading
from foldcheck.semantics.constraints import width_of
from foldcheck.terms import Datum, Int, Term, any_of
from foldcheck.terms.aggregates import Aggregate

Extend = Callable[[Int, int], Int]


class MayWrap(Instruction):
    no_signed_wrap = attribute(Unit, default=False)
    no_unsigned_wrap = attribute(Unit, default=False)

    def checked(self, ctx: Context, compute: Callable[..., Int], *operands: Int) -> Int:
        value = compute(*operands)
        for is_promised, extend in (
            (self.no_signed_wrap, Int.sext),
            (self.no_unsigned_wrap, Int.zext),
        ):
            if is_promised:
                exact = compute(*[extend(x, 2 * x.width) for x in operands])
                wraps = exact.bits.ne(extend(value, exact.width).bits) & ~value.poison
                ctx.undefined_if(wraps, or_poison=Reading.SPIRV_WRAP)
        return value


class Arithmetic(MayWrap, Tabled):
    T = same_type(Ints)
    lhs, rhs = operand(T), operand(T)
    out = result(T)

    def meaning(self, ctx: Context, *operands: Int) -> Int:
        return self.checked(ctx, self.row, *operands)


declare(Arithmetic, {"IAdd": operator.add, "ISub": operator.sub, "IMul": operator.mul})


class SNegate(MayWrap, name="spirv.SNegate"):
    T = same_type(Ints)
    source, out = operand(T), result(T)

    def meaning(self, ctx: Context, a: Int) -> Int:
        return self.checked(ctx, operator.neg, a)


def _overflows(a: Int, b: Int) -> Term:
    return b.bits.eq(-1) & a.bits.eq(1 << (a.width - 1))


def _signed_remainder(ctx: Context, remainder: Int, a: Int, b: Int) -> Int:
    ctx.undefined_for_a_witness_if(_overflows(a, b), Reading.SPIRV_TRAP)
    return unless_trapping(ctx, remainder, b.bits.eq(0))


def _modulus(a: Int, b: Int) -> Int:
    """With the sign of `b`."""
    remainder = a.srem(b)
    return (remainder.ne(0) & remainder.slt(0).ne(b.slt(0))).select(remainder + b, remainder)


def _magnitude(ctx: Context, a: Int) -> Int:
    return a.slt(0).select(-a, a)


declare(
    taking(2, Ints),
    {
        "UDiv": lambda ctx, a, b: unless_trapping(ctx, a.udiv(b), b.bits.eq(0)),
        "UMod": lambda ctx, a, b: unless_trapping(ctx, a.urem(b), b.bits.eq(0)),
        "SDiv": lambda ctx, a, b: unless_trapping(ctx, a.sdiv(b), b.bits.eq(0) | _overflows(a, b)),
        "SRem": lambda ctx, a, b: _signed_remainder(ctx, a.srem(b), a, b),
        "SMod": lambda ctx, a, b: _signed_remainder(ctx, _modulus(a, b), a, b),
    },
)
declare(
    taking(2, Ints),
    {
        **dict.fromkeys(["GL.SMax", "CL.s_max"], lambda ctx, a, b: a.smax(b)),
        **dict.fromkeys(["GL.SMin", "CL.s_min"], lambda ctx, a, b: a.smin(b)),
        **dict.fromkeys(["GL.UMax", "CL.u_max"], lambda ctx, a, b: a.umax(b)),
        **dict.fromkeys(["GL.UMin", "CL.u_min"], lambda ctx, a, b: a.umin(b)),
    },
)
declare(
    taking(1, Ints),
    {
        "GL.SAbs": _magnitude,
        "CL.s_abs": _magnitude,
        "GL.SSign": lambda ctx, a: a.smax(-1).smin(1),
    },
)
declare(
    taking(3, Ints),
    {
        "GL.SClamp": lambda ctx, x, a, b: or_undefined(ctx, x.smax(a).smin(b), b.slt(a).bits),
        "GL.UClamp": lambda ctx, x, a, b: or_undefined(ctx, x.umax(a).umin(b), b.ult(a).bits),
    },
)


class Extended(Tabled):
    """The low half of the result comes first."""

    lanewise = False
    T = same_type(Ints)
    lhs, rhs = operand(T), operand(T)
    out = result(Derived(T, lambda type: parse_type(f"!spirv.struct<({type}, {type})>")))

    def meaning(self, ctx: Context, *operands: Datum) -> Aggregate:
        halves = map(self.row, *map(components, operands))
        return Aggregate(map(composed, zip(*halves, strict=True)))


declare(
    Extended,
    {
        "IAddCarry": lambda a, b: (a + b, carries(a, b).zext(a.width)),
        "ISubBorrow": lambda a, b: (a - b, a.ult(b).zext(a.width)),
        "SMulExtended": lambda a, b: (a * b, high_half(a, b, Int.sext)),
        "UMulExtended": lambda a, b: (a * b, high_half(a, b, Int.zext)),
    },
)


class DotProduct(Tabled):
    """`row` says how each vector is extended."""

    lanewise = False
    T, Total = same_type(Ints), same_type(ScalarInt)
    lhs, rhs = operand(T), operand(T)
    out = result(Total)
    format = attribute(
        spelled("#spirv.packed_vector_format<{}>", "PackedVectorFormat4x8Bit"), default=None
    )

    def is_valid(self) -> bool:
        type = self.lhs.type
        if count_of(type) == 1:
            return bool(self.format) and width_of(type) == 32
        return not self.format and width_of(type.element) <= width_of(self.out.type)

    def products(self, width: int, *vectors: Any) -> list[Int]:
        if self.format:
            lanes = [[(x >> n).trunc(8) for n in range(0, 32, 8)] for x in vectors]
        else:
            lanes = [*map(components, vectors)]
        first, second = self.row
        return [first(a, width) * second(b, width) for a, b in zip(*lanes, strict=True)]

    def meaning(self, ctx: Context, *vectors: Any) -> Int:
        first, *rest = self.products(ctx.width(self.out), *vectors)
        return sum(rest, first)


class SaturatingDotProduct(DotProduct):
    """Only the last addition saturates. An overflow before it leaves the result undefined."""

    accumulator = operand(DotProduct.Total)

    def meaning(self, ctx: Context, *operands: Any) -> Any:
        vectors, accumulator = operands[:2], operands[2]
        width, extend = accumulator.width, self.row[0]
        wide = 2 * width + 8
        products = self.products(wide, *vectors)
        sums = list(accumulate(products))
        overflows = any_of([x.ne(extend(x.trunc(width), wide)).bits for x in products + sums])
        low = -(1 << width - 1) if extend is Int.sext else 0
        total = (sums[-1] + extend(accumulator, wide)).smax(low).smin(low + (1 << width) - 1)
        return or_undefined(ctx, total.trunc(width), overflows)


_SIGNS: dict[str, tuple[Extend, Extend]] = {
    "SDot": (Int.sext, Int.sext),
    "SUDot": (Int.sext, Int.zext),
    "UDot": (Int.zext, Int.zext),
}
declare(DotProduct, _SIGNS)
declare(SaturatingDotProduct, {f"{name}AccSat": row for name, row in _SIGNS.items()})
