"""Integer ops of `math`."""

from collections.abc import Sequence

from foldcheck.dialects import Context, IntLike, Op, operand, result, same_type
from foldcheck.dialects.arith.integers import Binary
from foldcheck.reasons import Reading
from foldcheck.terms import Int, Term, constant
from foldcheck.terms.arithmetic import linear


class IntegerUnary(Op):
    T = same_type(IntLike)
    source = operand(T)
    out = result(T)


def _bits(a: Int) -> list[Term]:
    """Lowest first."""
    return [a.bits.extract(place, 1) for place in range(a.width)]


def _zeros_before_a_one(bits: Sequence[Term]) -> Term:
    count = constant(len(bits), len(bits))
    for place in reversed(range(len(bits))):
        count = bits[place].select(count.lift(place), count)
    return count


class AbsI(IntegerUnary, name="math.absi"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return a.slt(0).select(-a, a)


class CountLeadingZeros(IntegerUnary, name="math.ctlz"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return Int(_zeros_before_a_one(_bits(a)[::-1]), a.poison)


class CountTrailingZeros(IntegerUnary, name="math.cttz"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return Int(_zeros_before_a_one(_bits(a)), a.poison)


class CountOnes(IntegerUnary, name="math.ctpop"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return Int(linear([(1, bit.zext(a.width)) for bit in _bits(a)], 0, a.width), a.poison)


class IPowI(Binary, name="math.ipowi"):
    def meaning(self, ctx: Context, a: Int, n: Int) -> Int:
        base, poison = a.bits, a.poison | n.poison
        ctx.undefined_if(base.eq(0) & n.bits.negative & ~poison, or_poison=Reading.ZERO_POWER)
        power = one = base.lift(1)
        for bit in reversed(_bits(n)[:-1]):
            power = power * power * bit.select(base, one)
        is_unit = base.eq(1) | base.eq(-1)
        reciprocal = is_unit.select(n.bits.extract(0, 1).select(base, one), base.lift(0))
        return Int(n.bits.negative.select(reciprocal, power), poison)
