"""Complex arithmetic on lanes, for the meanings of every dialect."""

from collections.abc import Sequence

from foldcheck.dialects import Context
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.ir import signed
from foldcheck.semantics import rounding
from foldcheck.semantics.rounding import NO_FLAGS, Flags
from foldcheck.terms import Int, Term, all_of, any_of, float_terms
from foldcheck.terms.complexes import Complex
from foldcheck.terms.floats import Float

TOLERANCE = 8
"""In ulps of the result's modulus."""
_SMALL_EXPONENT = 8


def add(ctx: Context, a: Complex, b: Complex, flags: Flags = NO_FLAGS) -> Complex:
    return Complex(floats.add(ctx, a.re, b.re, flags), floats.add(ctx, a.im, b.im, flags))


def sub(ctx: Context, a: Complex, b: Complex, flags: Flags = NO_FLAGS) -> Complex:
    return Complex(floats.sub(ctx, a.re, b.re, flags), floats.sub(ctx, a.im, b.im, flags))


def mul(ctx: Context, a: Complex, b: Complex, flags: Flags = NO_FLAGS) -> Complex:
    ordered = sorted((a, b), key=lambda z: (z.re.value.serial, z.im.value.serial))
    return call(ctx, "mul", ordered, flags)


def div(ctx: Context, a: Complex, b: Complex, flags: Flags = NO_FLAGS) -> Complex:
    return call(ctx, "div", (a, b), flags)


def equal(ctx: Context, a: Complex, b: Complex) -> Int:
    return floats.compare(ctx, "oeq", a.re, b.re) & floats.compare(ctx, "oeq", a.im, b.im)


def _is_moderate(x: Float) -> Term:
    """Whether `x` and its square are finite and not subnormal."""
    layout = x.layout
    least, limit = (
        (exponent + layout.format.bias) << layout.places
        for exponent in (-(-layout.lowest_exponent // 2), (layout.highest_exponent + 1) // 2)
    )
    large_enough, too_large = (float_terms.exceeds(layout, x.value, n - 1) for n in (least, limit))
    return x.is_zero | (large_enough & ~too_large & x.is_finite)


def _is_judged(name: str, x: Float) -> Term:
    """`abs` and `sqrt` must scale their parts, so that no square overflows or is lost."""
    return x.is_finite if name in ("abs", "sqrt") else _is_moderate(x)


def _exponent_bound(exponent: Term) -> int:
    """The size of a constant exponent. Any other is judged where it is small."""
    if exponent.known is None:
        return _SMALL_EXPONENT
    return max(1, abs(signed(exponent.known, exponent.width)))


def _is_bounded(exponent: Term) -> Term:
    bound = _exponent_bound(exponent)
    return (exponent.sext(exponent.width + 8) + bound).ule(2 * bound)


def _spreads_nan(name: str, parts: Sequence[Float]) -> Term:
    """When a NaN part makes both parts of a product or quotient NaN (C25)."""
    spreads = any_of([x.is_nan for x in parts if name in ("mul", "div")])
    spreads &= all_of([x.is_nan | _is_moderate(x) for x in parts])
    return spreads & ~(parts[2].is_zero & parts[3].is_zero) if name == "div" else spreads


def call(
    ctx: Context, name: str, operands: Sequence[Complex], flags: Flags, *integers: Int
) -> Complex:
    """The op of this name. It is pinned down only for parts that `_is_judged` (C25)."""
    parts: list[Float] = [x for z in operands for x in (z.re, z.im)]
    layout = parts[0].layout
    work = floats.working_layout(layout, roomy=True)
    is_tolerant = rounding.is_tolerant(ctx)
    given = [rounding.loosened_operand(ctx, x) for x in parts]
    if "nsz" in flags and name != "mul":
        # The sign of a zero picks the side of a branch cut, and the sign of an infinity.
        given = [rounding.either_zero(ctx, x) for x in given]
    if is_tolerant and name not in ("mul", "div"):
        # An interval that holds one zero holds both, and so both sides of a branch cut.
        given = [Float(layout, rounding.near(layout, x.value, 0)) for x in given]
    values = [floats.widened(x, work) for x in given]
    re, im, modulus = (
        floats.rounded(ctx, Float(work, value), layout)
        for value in float_terms.complex_function(name, work, values, [n.bits for n in integers])
    )
    results = []
    for number, exact in enumerate((re, im)):
        key = ("complex", name, number, *[n.width for n in integers])
        value = rounding.approximate(ctx, exact, key, *values, *[n.bits for n in integers])
        if is_tolerant:
            # The error of a power grows with its exponent, however it is computed.
            growth = max([_exponent_bound(n.bits) for n in integers], default=1)
            ulps = rounding.tolerance(layout, TOLERANCE * growth, flags)
            close = rounding.near(layout, value, ulps, [modulus.value])
            judged = all_of([_is_judged(name, x) for x in (*parts, modulus)])
            judged &= all_of([_is_bounded(n.bits) for n in integers])
            value = judged.select(close, rounding.unconstrained(ctx, layout))
            value = _spreads_nan(name, parts).select(exact.value, value)
        poison = any_of([exact.poison, *[n.poison for n in integers]])
        results.append(floats.finished(ctx, Float(layout, value, poison), parts, flags))
    return Complex(*results)
