"""Float arithmetic, and the float functions of GLSL and OpenCL.

A proof takes each op to round as IEEE 754 does. SPIR-V promises less, so no finding rests on that.
"""

from collections.abc import Callable
from functools import partial

from foldcheck.dialects import Context, Derived, operand, result, same_shape, same_type
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.math.library_lanes import call
from foldcheck.dialects.spirv.signatures import (
    Floats,
    Instruction,
    ShortFloats,
    components,
    composed,
    declare,
    is_integer,
    taking,
)
from foldcheck.dialects.spirv.undefined import or_undefined
from foldcheck.ir import FLOAT_FORMATS, I32, parse_type
from foldcheck.reasons import Reading
from foldcheck.semantics import rounding
from foldcheck.semantics.rounding import IMPRECISE, LOOSE
from foldcheck.terms import FALSE, Datum, Int, Term, constant, float_terms
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.float_layout import Layout, layout_of
from foldcheck.terms.floats import Float

add, sub, mul = (partial(each, flags=LOOSE) for each in (floats.add, floats.sub, floats.mul))


def less(a: Float, b: Float) -> Term:
    return float_terms.less(a.layout, a.value, b.value)


def _is_below_zero(x: Float) -> Term:
    return less(x, x.like(0))


def within_domain(ctx: Context, value: Float, is_outside: Term) -> Float:
    """Outside, the result is undefined. Lowerings count on IEEE 754's, which is accepted too."""
    if is_outside is not FALSE:
        is_outside &= ~ctx.contested(Reading.SPIRV_DOMAIN)
    return or_undefined(ctx, value, is_outside)


def div(ctx: Context, a: Float, b: Float) -> Float:
    return within_domain(ctx, floats.div(ctx, a, b, LOOSE), b.is_zero)


def _remainder(ctx: Context, a: Float, b: Float) -> Float:
    return within_domain(ctx, floats.operate(ctx, "rem", (a, b), LOOSE), b.is_zero)


def _modulus(ctx: Context, a: Float, b: Float) -> Float:
    """With the sign of `b`."""
    remainder = _remainder(ctx, a, b)
    is_opposite = ~remainder.is_zero & (remainder.is_negative ^ b.is_negative)
    return add(ctx, remainder, b).merge(is_opposite, remainder)


def sqrt(ctx: Context, x: Float) -> Float:
    return floats.operate(ctx, "sqrt", (x,), LOOSE)


def _whole(mode: str) -> Callable[[Context, Float], Float]:
    return lambda ctx, x: floats.operate(ctx, mode, (x,))


def nearest(ctx: Context, x: Float) -> Float:
    """A half may go either way."""
    away, inward = (floats.operate(ctx, mode, (x,)) for mode in ("round", "trunc"))
    gap = float_terms.operate("add", x.layout, x.value, (-inward).value)
    is_half = float_terms.absolute(x.layout, gap).eq(x.like(0.5).value)
    if is_half is FALSE:
        return away
    return inward.merge(is_half & rounding.choose(ctx, 1, "half", x.value), away)


def _magnitude(ctx: Context, x: Float) -> Float:
    """GLSL says "x if x >= 0", which would keep the sign of a zero."""
    keeps = FALSE if x.is_zero is FALSE else x.is_zero & ctx.contested(Reading.SPIRV_ZERO)
    return x.merge(keeps, abs(x))


def _sign(ctx: Context, x: Float) -> Float:
    value = x.like(0).merge(x.is_zero, x.like(-1).merge(x.is_negative, x.like(1)))
    return or_undefined(ctx, value.poison_if(x.poison), x.is_nan)


def _extremum(ctx: Context, a: Float, b: Float, *, largest: bool, skips_nan: bool) -> Float:
    """One of the operands. Of two zeros it may be either, as it may beside a NaN in GLSL."""
    takes_b = less(a, b) if largest else less(b, a)
    is_open = a.is_zero & b.is_zero & a.value.ne(b.value)
    if is_open is not FALSE:
        takes_b |= is_open & (a if largest else b).is_negative
        is_open &= ~ctx.contested(Reading.SPIRV_DOMAIN)
    if skips_nan:
        takes_b |= a.is_nan
    else:
        is_open |= a.is_nan | b.is_nan
    if is_open is not FALSE:
        takes_b = is_open.select(rounding.choose(ctx, 1, "operand", takes_b), takes_b)
    return b.merge(takes_b, a).poison_if(a.poison | b.poison)


maximum, minimum = (partial(_extremum, largest=x, skips_nan=False) for x in (True, False))


def clamp(ctx: Context, x: Float, low: Float, high: Float) -> Float:
    return or_undefined(ctx, minimum(ctx, maximum(ctx, x, low), high), less(high, low))


def _blend(ctx: Context, x: Float, y: Float, a: Float) -> Float:
    return add(ctx, mul(ctx, x, sub(ctx, a.like(1), a)), mul(ctx, y, a))


def _library(name: str, is_outside: Callable[..., Term] = lambda *_: FALSE) -> Callable[..., Float]:
    return lambda ctx, *xs: within_domain(ctx, call(ctx, name, xs, IMPRECISE), is_outside(*xs))


def _is_above_one(x: Float) -> Term:
    return less(x.like(1), abs(x))


def _is_not_positive(x: Float) -> Term:
    return x.is_zero | _is_below_zero(x)


def _has_no_power(x: Float, y: Float) -> Term:
    return _is_below_zero(x) | (x.is_zero & _is_not_positive(y))


_OF_BOTH_SETS = ("acosh", "asinh", "atan", "atanh", "cos", "cosh", "exp", "sin", "sinh", "tan")
_OF_GLSL = (*_OF_BOTH_SETS, "tanh", "exp2", "log2")
_OF_OPENCL = (*_OF_BOTH_SETS, "tanh", "acos", "asin", "erf", "log", "rsqrt")

declare(
    taking(2, Floats),
    {"FAdd": add, "FSub": sub, "FMul": mul, "FDiv": div, "FRem": _remainder, "FMod": _modulus},
)
declare(
    taking(1, Floats),
    {
        "FNegate": lambda ctx, x: -x,
        "GL.FAbs": _magnitude,
        "CL.fabs": lambda ctx, x: abs(x),
        **dict.fromkeys(["GL.Ceil", "CL.ceil"], _whole("ceil")),
        **dict.fromkeys(["GL.Floor", "CL.floor"], _whole("floor")),
        **dict.fromkeys(["GL.RoundEven", "CL.rint"], _whole("roundeven")),
        "CL.round": _whole("round"),
        "GL.Round": nearest,
        "GL.Fract": lambda ctx, x: sub(ctx, x, floats.operate(ctx, "floor", (x,))),
        "GL.FSign": _sign,
        "CL.sqrt": sqrt,
        "GL.Sqrt": lambda ctx, x: within_domain(ctx, sqrt(ctx, x), _is_below_zero(x)),
        "GL.InverseSqrt": _library("rsqrt", _is_not_positive),
        **{f"CL.{name}": _library(name) for name in _OF_OPENCL},
    },
)
declare(
    taking(1, ShortFloats),
    {
        "GL.Acos": _library("acos", _is_above_one),
        "GL.Asin": _library("asin", _is_above_one),
        "GL.Log": _library("log", _is_not_positive),
        **{f"GL.{name.title()}": _library(name) for name in _OF_GLSL},
    },
)
declare(taking(2, ShortFloats), {"GL.Pow": _library("pow", _has_no_power)})
declare(
    taking(2, Floats),
    {
        "GL.FMax": maximum,
        "GL.FMin": minimum,
        "CL.fmax": partial(_extremum, largest=True, skips_nan=True),
        "CL.fmin": partial(_extremum, largest=False, skips_nan=True),
        "CL.atan2": _library("atan2"),
        "CL.pow": _library("pow"),
    },
)
declare(
    taking(3, Floats),
    {
        "GL.FClamp": clamp,
        "GL.FMix": _blend,
        "CL.mix": lambda ctx, x, y, a: within_domain(
            ctx, add(ctx, x, mul(ctx, sub(ctx, y, x), a)), _is_below_zero(a) | _is_above_one(a)
        ),
        "GL.Fma": partial(floats.fma, flags=LOOSE),
        "CL.fma": floats.fma,
    },
)


def _roomier(layout: Layout) -> Layout:
    """One in which each value of `layout`, scaled across its whole range, is normal."""
    return layout_of(FLOAT_FORMATS["f64" if layout.width < 64 else "f128"])


class Ldexp(Instruction, name="spirv.GL.Ldexp"):
    T = same_type(Floats)
    x, exponent = operand(T), operand(same_shape(T, lambda old, new: is_integer(new)))
    out = result(T)

    def meaning(self, ctx: Context, x: Float, exponent: Int) -> Float:
        work, bias, n = _roomier(x.layout), x.layout.format.bias, exponent.sext(64)
        field = n.smax(-3 * bias).smin(3 * bias) + work.format.bias
        power = field.zext(work.width) << work.places
        exact = float_terms.operate("mul", work, floats.widened(x, work), power.bits)
        value = floats.rounded(ctx, Float(work, exact, n.poison), x.layout)
        is_too_large = n.sgt(bias + 1).bits | (value.is_infinite & x.is_finite)
        return within_domain(ctx, floats.finished(ctx, value, (x,), IMPRECISE), is_too_large)


class FrexpStruct(Instruction, name="spirv.GL.FrexpStruct"):
    lanewise = False
    T = same_type(Floats)
    x = operand(T)
    out = result(Derived(T, lambda x: parse_type(f"!spirv.struct<({x}, {x.with_element(I32)})>")))

    def meaning(self, ctx: Context, x: Datum) -> Aggregate:
        parts = [self._split(ctx, lane) for lane in components(x)]
        return Aggregate(map(composed, zip(*parts, strict=True)))

    def _split(self, ctx: Context, x: Float) -> tuple[Float, Int]:
        work = _roomier(x.layout)
        bits, size, half = floats.widened(x, work), work.format.exponent_bits, work.format.bias - 1
        sign, fraction = bits.extract(work.width - 1, 1), bits.extract(0, work.places)
        scaled = Float(work, sign.above(constant(half, size)).above(fraction), x.poison)
        significand = x.merge(x.is_zero, floats.rounded(ctx, scaled, x.layout))
        exponent = x.is_zero.select(
            constant(0, 32), bits.extract(work.places, size).zext(32) - half
        )
        return (
            or_undefined(ctx, significand, ~x.is_finite),
            or_undefined(ctx, Int(exponent, x.poison), ~x.is_finite),
        )
