"""Ops that compute indices."""

from collections.abc import Sequence
from functools import reduce
from typing import ClassVar

from foldcheck.dialects import (
    Context,
    Integers,
    Kind,
    Op,
    attribute,
    instance_of,
    operand,
    operands,
    result,
    results,
)
from foldcheck.dialects.affine.expressions import Arithmetic, evaluate, extreme
from foldcheck.dialects.scf.parallel import mixed
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, INDEX, UNIT, AffineMap, integer_attr
from foldcheck.reasons import Reading
from foldcheck.terms import FALSE, Int, Term, all_of, any_of


class Mapping(Op):
    lanewise = False
    values = operands(INDEX)
    out = result(INDEX)
    map = attribute(instance_of(AffineMap))


class Apply(Mapping, name="affine.apply"):
    def meaning(self, ctx: Context, values: list[Int]) -> Int:
        if len(self.map.results) != 1:
            raise Unsupported("the map of affine.apply does not have one result")
        return evaluate(ctx, self.map, values)[0]


class Extreme(Mapping):
    least: ClassVar[bool]

    def meaning(self, ctx: Context, values: list[Int]) -> Int:
        return extreme(ctx, self.map, values, least=self.least)


class Min(Extreme, name="affine.min"):
    least = True


class Max(Extreme, name="affine.max"):
    least = False


def _basis(ctx: Context, static: Sequence[int], dynamic: Sequence[Int], rank: int) -> list[Int]:
    """It has `rank` elements with an outer bound, and one less without."""
    basis = mixed(ctx, static, dynamic)
    if len(basis) not in (rank, rank - 1) or not rank:
        raise Unsupported("a basis does not fit the number of indices")
    return basis


def _breaks_bound(ctx: Context, outermost: Int, bound: Int) -> Term:
    """The outermost index may be negative. But MLIR's folds read a bound of 1 as making it 0."""
    broken, is_folded = outermost.sge(bound), bound.bits.eq(1) & outermost.bits.negative
    if is_folded is not FALSE:
        is_folded &= ctx.unsettled(Reading.UNIT_BOUND)
    return (broken.bits | is_folded) & ~broken.poison


class Delinearize(Op, name="affine.delinearize_index"):
    lanewise = False
    linear, dynamic = operand(INDEX), operands(INDEX)
    outs = results(INDEX)
    static_basis = attribute(Integers)

    def meaning(self, ctx: Context, linear: Int, dynamic: list[Int]) -> list[Int]:
        rank, steps = len(self.outs), Arithmetic(ctx)
        basis = _basis(ctx, self.static_basis, dynamic, rank)
        ctx.undefined_if(
            any_of([b.poison | b.bits.sle(0) for b in basis]), or_poison=Reading.AFFINE_DIVISOR
        )
        inner, total = basis[len(basis) - rank + 1 :], Int.of(1, linear.width)
        indices = []
        for size in reversed(inner):
            total = steps.multiply(total, size)
            indices.append(steps.divide("mod", linear, size))
            linear = steps.divide("floordiv", linear, size)
        if len(basis) == rank:
            steps.multiply(total, basis[0])
            ctx.require(~_breaks_bound(ctx, linear, basis[0]))
        return [linear, *reversed(indices)]


_Flag = Kind({UNIT: True, integer_attr(1, I1): True, integer_attr(0, I1): False}.get, [UNIT])


class Linearize(Op, name="affine.linearize_index"):
    lanewise = False
    indices, dynamic = operands(INDEX), operands(INDEX)
    out = result(INDEX)
    static_basis = attribute(Integers)
    disjoint = attribute(_Flag, default=False)

    def meaning(self, ctx: Context, indices: list[Int], dynamic: list[Int]) -> Int:
        steps = Arithmetic(ctx)
        basis = _basis(ctx, self.static_basis, dynamic, len(indices))
        if self.disjoint:
            empty = any_of([b.bits.sle(0) & ~b.poison for b in basis])
            ctx.undefined_if(empty, or_poison=Reading.AFFINE_DIVISOR)
        inner = list(zip(indices[1:], basis[len(basis) - len(indices) + 1 :], strict=True))
        apart = [i.bits.ult(n.bits) | i.poison | n.poison for i, n in inner if self.disjoint]
        ctx.require(all_of(apart))
        if len(basis) == len(indices):
            broken = _breaks_bound(ctx, indices[0], basis[0])
            # Without `disjoint` MLIR makes no use of the bound, and adds one that may be false.
            ctx.require(~broken if self.disjoint else ~broken | ctx.unsettled(Reading.OUTER_BOUND))
        parts, stride = [], Int.of(1, indices[0].width)
        for index, size in reversed(inner):
            parts.append(steps.multiply(index, stride))
            stride = steps.multiply(stride, size)
        parts.append(steps.multiply(indices[0], stride))
        # The order of the sum is not stated. Poison comes last, so it hides no overflow.
        poison = any_of([part.poison for part in parts])
        if len(parts) > 2:
            parts = [Int(part.poison.select(part.bits.lift(0), part.bits)) for part in parts]
        total = reduce(steps.add, parts)
        # The worst order takes all of one sign first.
        if len(parts) > 2 and (any_order := ctx.permitted(Reading.AFFINE_OVERFLOW)) is not FALSE:
            with ctx.branch(~any_order):
                for of_one_sign in (Int.smax, Int.smin):
                    reduce(steps.add, [of_one_sign(part, 0) for part in parts])
        return total.poison_if(poison)
