"""Float arithmetic on lanes, for the meanings of every dialect.

Each function takes the run's context first, and after the operands the op's fastmath flags.
"""

from collections.abc import Callable, Sequence
from functools import reduce

from foldcheck.dialects import Context, Kind, attribute, flags
from foldcheck.ir import FLOAT_FORMATS, Attribute, FloatType, OpaqueAttr
from foldcheck.reasons import Reading
from foldcheck.semantics import rounding
from foldcheck.semantics.fields import AttributeField
from foldcheck.semantics.rounding import ANY_ORDER, FUSED_OR_NOT, NO_FLAGS, Flags
from foldcheck.terms import FALSE, Int, Term, any_of, constant, float_terms
from foldcheck.terms.bits import SEXT
from foldcheck.terms.float_layout import Layout, layout_of
from foldcheck.terms.floats import Float

_FLAG_NAMES = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
_GENERATED = (
    "nnan", "nsz", "ninf", "nnan,nsz", "nnan,ninf", "nnan,ninf,nsz", "reassoc", "contract",
    "fast", "arcp", "afn", "reassoc,nsz",
)  # fmt: skip


def fastmath_kind(mnemonic: str) -> Kind[Flags]:
    listed_flags = flags(mnemonic, *_FLAG_NAMES, "fast").read

    def read(given: Attribute) -> Flags | None:
        listed = listed_flags(given)
        return frozenset(_FLAG_NAMES) if listed and "fast" in listed else listed

    return Kind(read, [OpaqueAttr(f"#{mnemonic}<{some}>") for some in _GENERATED])


FastMath = fastmath_kind("arith.fastmath")

PREDICATES = (
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
    "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
)  # fmt: skip
_NEGATIONS = {
    "ueq": "one", "ugt": "ole", "uge": "olt", "ult": "oge",
    "ule": "ogt", "une": "oeq", "uno": "ord", "true": "false",
}  # fmt: skip


def fastmath() -> AttributeField[Flags]:
    """The field of an op that has `fastmath = #arith.fastmath<...>`."""
    return attribute(FastMath, name="fastmath", default=NO_FLAGS)


def working_layout(layout: Layout, roomy: bool = False) -> Layout:
    """An IEEE format to compute in. Rounding from it to `layout` is as good as rounding once."""
    if layout.is_ieee:
        return layout
    return layout_of(FLOAT_FORMATS["f64" if roomy or not layout.places else "f32"])


def widened(x: Float, layout: Layout) -> Term:
    return float_terms.convert(x.layout, layout, x.value)


def rounded(ctx: Context, x: Float, layout: Layout, mode: str = "even") -> Float:
    """The value of `x` in another format, which may lack it (C10). A NaN is not yet free."""
    value = float_terms.convert(x.layout, layout, x.value, mode)
    if x.layout is layout or (layout.nan is not None and layout.places):
        return Float(layout, value, x.poison)
    work = working_layout(x.layout, roomy=True)
    work = work if work.holds(layout) else working_layout(layout)
    wide, other_reading = widened(x, work), ctx.contested(Reading.MISSING_VALUE)
    size = float_terms.absolute(work, wide)
    largest, smallest = (
        float_terms.convert(layout, work, constant(bits, layout.width)) for bits in (layout.top, 0)
    )
    beyond = float_terms.less(work, largest, size) | float_terms.less(work, size, smallest)
    lacking = ~x.is_finite if layout.places else ~x.is_nan & (x.is_zero | x.is_negative)
    if not layout.places and other_reading is not FALSE:
        up, down = (float_terms.convert(work, layout, wide, way) for way in ("up", "down"))
        value = other_reading.select(ctx.choice(1, "neighbour", wide).select(up, down), value)
    return Float(
        layout, value, x.poison | lacking | (beyond & ctx.permitted(Reading.MISSING_VALUE))
    )


def finished(
    ctx: Context,
    result: Float,
    operands: Sequence[Float],
    flags: Flags,
    scales: Sequence[Term] = (),
) -> Float:
    """The result of an op that computes: poison spreads, a NaN is free, and the flags apply."""
    is_new = not flags or all(
        x.value.known is not None or x.value.serial < result.value.serial for x in operands
    )
    value = rounding.loosened(ctx, result.layout, result.value, flags, scales, is_new=is_new)
    poison = any_of([result.poison, *[x.poison for x in operands]])
    lane = rounding.with_free_nan(ctx, result.layout, value, poison, operands)
    return flagged(ctx, lane, operands, flags)


def flagged(ctx: Context, result: Float, operands: Sequence[Float], flags: Flags) -> Float:
    """Applies `nnan`, `ninf`, and `nsz` to a zero result."""
    if not flags:
        return result
    result = result.poison_if(rounding.forbidden(flags, [*operands, result]))
    return rounding.either_zero(ctx, result) if "nsz" in flags else result


def resigned(ctx: Context, result: Float, operands: Sequence[Float], flags: Flags) -> Float:
    """The result of an op that changes only the sign, and so leaves a NaN pinned."""
    return flagged(ctx, rounding.rewritable(ctx, result, flags), operands, flags)


def computed(
    ctx: Context,
    compute: Callable[..., Term],
    operands: Sequence[Float],
    roomy: bool = False,
    mode: str = "even",
) -> Float:
    """`compute(layout, *values)` in a format that has arithmetic, rounded to that of `operands`."""
    layout = operands[0].layout
    work = working_layout(layout, roomy)
    values = [widened(rounding.loosened_operand(ctx, x), work) for x in operands]
    return rounded(ctx, Float(work, compute(work, *values)), layout, mode)


def operate(
    ctx: Context, name: str, operands: Sequence[Float], flags: Flags = NO_FLAGS, mode: str = "even"
) -> Float:
    """A correctly rounded operation, named as in `float_terms.operate`."""
    result = computed(
        ctx,
        lambda work, *values: float_terms.in_mode(name, work, mode, *values),
        operands,
        name == "fma",
        mode,
    )
    # In another order, a sum may lose as much as its largest term's last place.
    scales = [x.value for x in operands] if name == "add" else ()
    if name in ("add", "mul", "fma"):
        flags |= rounding.order_flags(ctx)
    return finished(ctx, result, operands, flags, scales)


def add(ctx: Context, a: Float, b: Float, flags: Flags = NO_FLAGS, mode: str = "even") -> Float:
    return operate(ctx, "add", (a, b), flags, mode)


def sub(ctx: Context, a: Float, b: Float, flags: Flags = NO_FLAGS, mode: str = "even") -> Float:
    def difference(work: Layout, x: Term, y: Term) -> Term:
        return float_terms.in_mode("add", work, mode, x, float_terms.negate(work, y))

    flags |= rounding.order_flags(ctx)
    result = computed(ctx, difference, (a, b), mode=mode)
    return finished(ctx, result, (a, b), flags, (a.value, b.value))


def mul(ctx: Context, a: Float, b: Float, flags: Flags = NO_FLAGS, mode: str = "even") -> Float:
    return operate(ctx, "mul", (a, b), flags, mode)


def div(ctx: Context, a: Float, b: Float, flags: Flags = NO_FLAGS, mode: str = "even") -> Float:
    return operate(
        ctx, "div", (a, rounding.either_zero(ctx, b) if "nsz" in flags else b), flags, mode
    )


def fma(
    ctx: Context, a: Float, b: Float, c: Float, flags: Flags = NO_FLAGS, mode: str = "even"
) -> Float:
    return operate(ctx, "fma", (a, b, c), flags, mode)


def multiply_add(
    ctx: Context, a: Float, b: Float, c: Float, flags: Flags = NO_FLAGS, *, fused: bool
) -> Float:
    """`a * b + c`. `fused` is the reference reading, and the other is accepted too (C20)."""
    flags |= FUSED_OR_NOT
    return fma(ctx, a, b, c, flags) if fused else add(ctx, c, mul(ctx, a, b, flags), flags)


def maximum(ctx: Context, a: Float, b: Float, flags: Flags = NO_FLAGS) -> Float:
    return operate(ctx, "max", (a, b), flags)


def minimum(ctx: Context, a: Float, b: Float, flags: Flags = NO_FLAGS) -> Float:
    return operate(ctx, "min", (a, b), flags)


def maxnum(ctx: Context, a: Float, b: Float, flags: Flags = NO_FLAGS) -> Float:
    return _number_wins(ctx, "max", "min", (a, b), flags)


def minnum(ctx: Context, a: Float, b: Float, flags: Flags = NO_FLAGS) -> Float:
    return _number_wins(ctx, "min", "max", (a, b), flags)


def maximum_number(ctx: Context, a: Float, b: Float, flags: Flags = NO_FLAGS) -> Float:
    return _number_wins(ctx, "max", "min", (a, b), flags, is_ordered=True)


def minimum_number(ctx: Context, a: Float, b: Float, flags: Flags = NO_FLAGS) -> Float:
    return _number_wins(ctx, "min", "max", (a, b), flags, is_ordered=True)


def _number_wins(
    ctx: Context,
    name: str,
    opposite: str,
    operands: Sequence[Float],
    flags: Flags,
    *,
    is_ordered: bool = False,
) -> Float:
    """`is_ordered` is as in IEEE 754-2019: -0 is below +0, and a signalling NaN loses too.

    There `nsz` only frees which of two zeros is given.
    """
    either_zero = not is_ordered or "nsz" in flags

    def extremum(work: Layout, *values: Term) -> Term:
        a, b = (Float(work, value) for value in sorted(values, key=lambda term: term.serial))
        value = float_terms.operate(name, work, a.value, b.value)
        if either_zero and (zeros := a.is_zero & b.is_zero) is not FALSE:
            other = float_terms.operate(opposite, work, a.value, b.value)
            value = (zeros & rounding.choose(ctx, 1, "zeros", value)).select(other, value)
        value = a.is_nan.select(b.value, b.is_nan.select(a.value, value))
        return value if is_ordered else rounding.or_signalled(ctx, Float(work, value), operands)

    others = flags - {"nsz"} if is_ordered else flags
    return finished(ctx, computed(ctx, extremum, operands), operands, others)


def reduction(
    ctx: Context, combine: Callable[..., Float], lanes: Sequence[Float], flags: Flags = NO_FLAGS
) -> Float:
    """One or more lanes, combined first to last. Any other order is accepted too (C19)."""
    if combine in (add, mul):
        flags |= ANY_ORDER
    return reduce(lambda a, b: combine(ctx, a, b, flags), lanes)


def compare(ctx: Context, predicate: str, a: Float, b: Float, flags: Flags = NO_FLAGS) -> Int:
    """`predicate` is one of `PREDICATES`."""
    work = working_layout(a.layout)
    a, b = (rounding.rewritable(ctx, lane, flags) for lane in (a, b))
    x, y = (widened(rounding.loosened_operand(ctx, lane), work) for lane in (a, b))
    negated = predicate in _NEGATIONS
    predicate = _NEGATIONS.get(predicate, predicate)
    if predicate in ("ogt", "oge"):
        x, y = y, x
    if predicate in ("ogt", "olt"):
        holds = float_terms.less(work, x, y)
    elif predicate in ("oge", "ole"):
        holds = float_terms.at_most(work, x, y)
    elif predicate == "oeq":
        holds = float_terms.at_most(work, x, y) & float_terms.at_most(work, y, x)
    elif predicate == "one":
        holds = float_terms.less(work, x, y) | float_terms.less(work, y, x)
    else:
        holds = ~a.is_nan & ~b.is_nan if predicate == "ord" else FALSE
    poison = a.poison | b.poison | rounding.forbidden(flags, (a, b))
    return Int(~holds if negated else holds, poison)


def convert(
    ctx: Context, a: Float, type: FloatType, flags: Flags = NO_FLAGS, mode: str = "even"
) -> Float:
    """`extf` or `truncf`. `mode` is `even`, `away`, `up`, `down` or `zero`."""
    return finished(ctx, rounded(ctx, a, layout_of(type.format), mode), (a,), flags)


def from_integer(ctx: Context, a: Int, type: FloatType, *, signed: bool) -> Float:
    layout = layout_of(type.format)
    work = working_layout(layout, roomy=True)
    bits = a.bits.args[0] if signed and a.bits.op is SEXT else a.bits
    negative = bits.negative if signed else FALSE
    size = float_terms.from_integer(work, negative.select(-bits, bits))
    value = negative.select(float_terms.negate(work, size), size)
    if layout.is_ieee:
        return Float(layout, rounding.loosened(ctx, layout, value, NO_FLAGS), a.poison)
    return finished(ctx, rounded(ctx, Float(work, value, a.poison), layout), (), NO_FLAGS)


def truncated(a: Float, width: int, *, signed: bool) -> tuple[Int, Term]:
    """The whole part, and when that does not fit."""
    work = working_layout(a.layout)
    x = Float(work, widened(a, work))
    size = float_terms.to_integer(work, x.value, width)
    limit = min((width + work.format.bias) << work.places, work.top + 1)
    too_large = float_terms.exceeds(work, x.value, limit - 1)
    if signed:
        top = constant(1 << (width - 1), width)
        wraps = x.is_negative.select(top.ult(size), top.ule(size))
    else:
        wraps = x.is_negative & size.ne(0)
    return Int(x.is_negative.select(-size, size) if signed else size, a.poison), too_large | wraps


def to_integer(ctx: Context, a: Float, width: int, *, signed: bool) -> Int:
    """Toward zero. A value that does not fit gives poison, or any value (C4)."""
    result, outside = truncated(a, width, signed=signed)
    outside = ctx.because("a value that the integer type cannot hold", outside)
    if outside is FALSE or (any_value := ctx.contested(Reading.OUT_OF_RANGE)) is FALSE:
        return result.poison_if(outside)
    free = Int(ctx.choice(width, "out of range", widened(a, working_layout(a.layout))), a.poison)
    return free.merge(outside & any_value, result.poison_if(outside))
