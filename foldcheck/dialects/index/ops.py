"""All of the dialect. Most of its ops are `arith`'s, with no flags, at the width of `index`."""

from collections.abc import Callable

from foldcheck.dialects import (
    Context,
    Derived,
    OneOf,
    Op,
    Types,
    attribute,
    enum,
    instance_of,
    operand,
    result,
    same_type,
    spelled,
)
from foldcheck.dialects.arith import divisions
from foldcheck.dialects.arith.comparisons import PREDICATES, compare
from foldcheck.dialects.arith.integers import shifted
from foldcheck.ir import I1, INDEX, IntegerAttr, IntegerType, integer_attr
from foldcheck.terms import Int

Index = OneOf(INDEX)


class Binary(Op):
    lhs, rhs = operand(Index), operand(Index)
    out = result(INDEX)


_BINARY: dict[str, Callable[[Context, Int, Int], Int]] = {
    "add": lambda ctx, a, b: a + b,
    "sub": lambda ctx, a, b: a - b,
    "mul": lambda ctx, a, b: a * b,
    "and": lambda ctx, a, b: a & b,
    "or": lambda ctx, a, b: a | b,
    "xor": lambda ctx, a, b: a ^ b,
    "maxs": lambda ctx, a, b: a.smax(b),
    "maxu": lambda ctx, a, b: a.umax(b),
    "mins": lambda ctx, a, b: a.smin(b),
    "minu": lambda ctx, a, b: a.umin(b),
    "shl": lambda ctx, a, b: shifted(ctx, a << b, b),
    "shrs": lambda ctx, a, b: shifted(ctx, a.ashr(b), b),
    "shru": lambda ctx, a, b: shifted(ctx, a.lshr(b), b),
    "divs": divisions.signed_quotient,
    "divu": divisions.unsigned_quotient,
    "ceildivs": divisions.signed_ceiling,
    "ceildivu": divisions.unsigned_ceiling,
    "floordivs": divisions.signed_floor,
    "rems": divisions.signed_remainder,
    "remu": divisions.unsigned_remainder,
}

for _name, _meaning in _BINARY.items():
    _members = {"__module__": __name__, "meaning": staticmethod(_meaning)}
    type(_name.title(), (Binary,), _members, name=f"index.{_name}")


class Cmp(Op, name="index.cmp"):
    lhs, rhs = operand(Index), operand(Index)
    out = result(I1)
    pred = attribute(spelled("#index<cmp_predicate {}>", *PREDICATES))

    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return compare(self.pred, a, b)


_FixedWidth = Types(lambda type: isinstance(type, IntegerType) and type is not INDEX)


class Cast(Op):
    T = same_type(Types(lambda type: isinstance(type, IntegerType)))
    source = operand(T)
    out = result(Derived(T, lambda type: _FixedWidth if type is INDEX else INDEX))


class CastS(Cast, name="index.casts"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return a.sext(ctx.width(self.out))


class CastU(Cast, name="index.castu"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return a.zext(ctx.width(self.out))


class Constant(Op, name="index.constant"):
    out = result(INDEX)
    value = attribute(instance_of(IntegerAttr))

    def meaning(self, ctx: Context) -> Int:
        return Int.of(self.value.bits, ctx.width(self.out))


class BoolConstant(Op, name="index.bool.constant"):
    out = result(I1)
    value = attribute(enum({integer_attr(bit, I1): bit for bit in (0, 1)}))

    def meaning(self, ctx: Context) -> Int:
        return Int.of(self.value, 1)


class SizeOf(Op, name="index.sizeof"):
    out = result(INDEX)

    def meaning(self, ctx: Context) -> Int:
        return Int.of(ctx.width(self.out), ctx.width(self.out))
