"""The values of affine expressions, maps and sets. Operands are dimensions, then symbols."""

from collections.abc import Sequence

from foldcheck.errors import Unsupported
from foldcheck.ir import INDEX, AffineExpr, AffineMap, AffineSet, AffineVariable, signed
from foldcheck.reasons import Reading, contested
from foldcheck.semantics.context import Context
from foldcheck.terms import FALSE, TRUE, Int, Position, Term, constant
from foldcheck.terms.signed import floor_divmod, product_overflows, sum_overflows


def coordinates(map: AffineMap, at: Sequence[Term]) -> Position:
    """An indexing map at a position: steps wrap, and nothing is undefined or poison."""
    _check_arity(map, at)
    return tuple([_coordinate(result, map, at) for result in map.results])


def _coordinate(expression: AffineExpr, map: AffineMap, at: Sequence[Term]) -> Term:
    if isinstance(expression, int):
        return constant(expression, 64)
    if isinstance(expression, AffineVariable):
        return at[_place(map, expression)]
    a, b = _coordinate(expression.lhs, map, at), _coordinate(expression.rhs, map, at)
    if expression.kind in "+*":
        return a + b if expression.kind == "+" else a * b
    if b.known is None or signed(b.known, b.width) <= 0:
        raise Unsupported("an indexing map divides by what is no positive constant")
    return _divided(expression.kind, a, b)


def evaluate(ctx: Context, map: AffineMap, operands: Sequence[Int]) -> list[Int]:
    """The results of `map`. A divisor of 0 or less is undefined, and so is signed overflow."""
    steps = Arithmetic(ctx)
    return [steps.of(result, map, operands) for result in map.results]


def extreme(ctx: Context, map: AffineMap, operands: Sequence[Int], *, least: bool) -> Int:
    """The least or the greatest result of `map`."""
    if not map.results:
        raise Unsupported("a bound has no expression")
    steps = Arithmetic(ctx)
    best, *others = [steps.of(result, map, operands) for result in map.results]
    for other in others:
        best = best.smin(other) if least else best.smax(other)
    if others:
        steps.need_exact_values()
    return best


def contains(ctx: Context, set: AffineSet, operands: Sequence[Int]) -> Int:
    steps = Arithmetic(ctx)
    inside = Int(TRUE)
    for expression, is_equality in set.constraints:
        value = steps.of(expression, set, operands)
        inside &= value.eq(0) if is_equality else value.sge(0)
    steps.need_exact_values()
    return inside


class Arithmetic:
    """The steps of one affine computation on `index` values."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.width: int = ctx.scalar_type(INDEX).width  # type: ignore[attr-defined]
        self.wrapped = FALSE

    def of(self, expression: AffineExpr, map: AffineMap | AffineSet, values: Sequence[Int]) -> Int:
        _check_arity(map, values)
        if isinstance(expression, int):
            return Int.of(expression, self.width)
        if isinstance(expression, AffineVariable):
            return values[_place(map, expression)]
        a, b = self.of(expression.lhs, map, values), self.of(expression.rhs, map, values)
        if expression.kind in "+*":
            return self.add(a, b) if expression.kind == "+" else self.multiply(a, b)
        return self.divide(expression.kind, a, b)

    def add(self, a: Int, b: Int) -> Int:
        return self._checked(a + b, sum_overflows(a.bits, b.bits))

    def multiply(self, a: Int, b: Int) -> Int:
        return self._checked(a * b, product_overflows(a.bits, b.bits))

    def divide(self, kind: str, a: Int, b: Int) -> Int:
        """`kind` is `floordiv`, `ceildiv` or `mod`."""
        self.need_exact_values()
        result = Int(_divided(kind, a.bits, b.bits), a.poison | b.poison)
        bad = b.poison | self.ctx.because("a divisor that is not positive", b.bits.sle(0))
        if bad is FALSE:
            return result
        ctx = self.ctx
        ctx.undefined_if(bad & ~ctx.contested(Reading.AFFINE_DIVISOR))
        by_mathematics = (
            FALSE if kind == "mod" else b.bits.negative & ctx.contested(Reading.AFFINE_QUOTIENT)
        )
        if by_mathematics is not FALSE:
            mirrored = _divided("ceildiv" if kind == "floordiv" else "floordiv", a.bits, -b.bits)
            result = Int(by_mathematics.select(-mirrored, result.bits), result.poison)
        return result.poison_if(bad & ~by_mathematics)

    def need_exact_values(self) -> None:
        """Unbounded integers would differ from wrapped ones here, so neither are followed."""
        if self.wrapped is not FALSE:
            self.ctx.assume(~self.wrapped, contested(Reading.AFFINE_OVERFLOW))
            self.wrapped = FALSE

    def _checked(self, result: Int, overflows: Term) -> Int:
        overflows &= ~result.poison
        if overflows is not FALSE:
            tolerated = self.ctx.contested(Reading.AFFINE_OVERFLOW)
            self.ctx.undefined_if(self.ctx.because("signed overflow", overflows & ~tolerated))
            self.wrapped |= overflows & tolerated
        return result


def _divided(kind: str, a: Term, b: Term) -> Term:
    quotient, remainder = floor_divmod(a, b)
    if kind == "ceildiv":
        return quotient + remainder.ne(0).zext(a.width)
    return remainder if kind == "mod" else quotient


def _place(map: AffineMap | AffineSet, variable: AffineVariable) -> int:
    return variable.position + (map.dimensions if variable.kind == "s" else 0)


def _check_arity(map: AffineMap | AffineSet, operands: Sequence[object]) -> None:
    if len(operands) != map.dimensions + map.symbols:
        raise Unsupported("an affine map does not have one operand for each of its variables")
