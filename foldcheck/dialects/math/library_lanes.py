"""Library functions on lanes: within a few ulps of the true value, and exact at special points."""

import math
from collections.abc import Sequence

from foldcheck.dialects import Context
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.semantics import rounding
from foldcheck.semantics.rounding import NO_FLAGS, Flags
from foldcheck.terms import Int, Term, any_of, float_terms
from foldcheck.terms.floats import Float

TOLERANCE = 4
"""In ulps."""

_SPECIAL_AT_ONE = frozenset(["acos", "acosh", "atanh", "log", "log10", "log1p", "log2", "pow"])
_ZERO_SIGN_MATTERS = frozenset(["atan2", "pow", "rsqrt"])
_FEW_FACTORS = (4, 16, 64, 256)


def one_nan(x: Float) -> Float:
    """`x` with every NaN made the same, since the solver knows nothing of a library function."""
    return Float(x.layout, x.is_nan.select(x.like(math.nan).value, x.value), x.poison)


def _is_one(x: Float) -> Term:
    return abs(x).value.eq(x.layout.one)


def _is_extreme(x: Float) -> Term:
    return x.is_zero | ~x.is_finite


def call(ctx: Context, name: str, operands: Sequence[Float], flags: Flags = NO_FLAGS) -> Float:
    """The function that has this name in C."""
    if "nsz" in flags and name in _ZERO_SIGN_MATTERS:
        operands = [rounding.either_zero(ctx, x) for x in operands]
    plain = [one_nan(x) for x in operands]
    exact = floats.computed(ctx, lambda *at: float_terms.operate(name, *at), plain, roomy=True)
    special = any_of([_is_extreme(x) for x in operands])
    if name in _SPECIAL_AT_ONE:
        special |= _is_one(operands[0])
    special = exact.is_nan | (special & (_is_extreme(exact) | _is_one(exact)))
    value = rounding.approximate(ctx, exact, name, *[x.value for x in plain])
    if rounding.is_tolerant(ctx):
        value = rounding.near(
            exact.layout, value, rounding.tolerance(exact.layout, TOLERANCE, flags)
        )
    value = special.select(exact.value, value)
    if name == "pow":
        value = rounding.or_signalled(ctx, Float(exact.layout, value), operands)
    result = Float(exact.layout, value, exact.poison)
    return floats.finished(ctx, result, operands, flags)


def power(ctx: Context, a: Float, n: Int, flags: Flags = NO_FLAGS) -> Float:
    """Repeated multiplication in any order, then a reciprocal if `n` is negative."""
    a = one_nan(rounding.either_zero(ctx, a) if "nsz" in flags else a)
    layout, exponent = a.layout, n.bits.sext(n.width + 1)
    factors = exponent.negative.select(-exponent, exponent)
    exact, product = (
        floats.computed(ctx, lambda work, x, k=k: float_terms.power(work, x, k), (a,), roomy=True)
        for k in (exponent, factors)
    )
    value = rounding.approximate(ctx, exact, ("power", n.width), a.value, n.bits)
    if rounding.is_tolerant(ctx):
        value = rounding.unconstrained(ctx, layout)
        for most in reversed(_FEW_FACTORS) if factors.known is None else (factors.known,):
            ulps = rounding.tolerance(layout, most + TOLERANCE, flags)
            applies = product.is_normal & factors.ule(min(most, factors.mask))
            value = applies.select(rounding.near(layout, exact.value, ulps), value)
    special = _is_extreme(a) | exponent.eq(0)
    result = Float(layout, special.select(exact.value, value), exact.poison | n.poison)
    return floats.finished(ctx, result, (a,), flags)
