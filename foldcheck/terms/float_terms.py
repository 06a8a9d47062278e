"""Float operations as terms on bits. No result depends on which NaN an operand is.

Arithmetic is for IEEE layouts; other formats are converted to one and back. A few identities keep
equal computations one term. They may pass a NaN through, so which NaN comes out is unspecified.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module
from typing import Any

from foldcheck.ir import signed
from foldcheck.terms import float_smt
from foldcheck.terms.float_layout import Layout
from foldcheck.terms.logic import by_serial
from foldcheck.terms.term import FALSE, Primitive, Term, constant, literal, node

_COMMUTATIVE = ("add", "mul", "max", "min")
_ROUNDS_TWICE_SAFELY = ("add", "mul", "div", "sqrt")
_COSTLY = (*_ROUNDS_TWICE_SAFELY, "fma")


class FloatPrimitive(Primitive):
    """`source` is the format of its float operands, and `target` that of a float result."""

    source: Layout | None = None
    target: Layout | None = None
    as_float: Callable[..., str] | None = None
    """From the operands' bits to the result as one of the solver's floats."""

    def between(self, source: Layout | None, target: Layout | None) -> "FloatPrimitive":
        self.source, self.target = source, target
        self.is_by_rows = any(layout and layout.width > 64 for layout in (source, target))
        return self

    def by_rows(self) -> "FloatPrimitive":
        self.is_by_rows = True
        return self

    def solved_as(self, as_float: Callable[..., str], target: Layout) -> None:
        self.as_float = as_float
        self.smt = lambda term, *args: float_smt.bits_of(target, as_float(*args))


@cache
def _module(name: str) -> Any:
    """numpy and MPFR load only once something is computed."""
    return import_module(f"foldcheck.terms.float_{name}")


def _exact(function: str, *arguments: Any) -> int:
    return int(getattr(_module("exact"), function)(*arguments))


def computing(exact: Callable[..., int], *on_columns: Any) -> Callable[..., Any]:
    """A `compute`. `on_columns` names a function of `float_columns`, and its first operands."""

    def compute(term: Term, *operands: Any) -> Any:
        if isinstance(operands[0], int):
            return exact(*operands)
        columns = _module("columns")
        if not on_columns or operands[0].dtype == object:
            return columns.row_by_row(exact, *operands)
        return columns.quietly(getattr(columns, on_columns[0]), *on_columns[1:], *operands)

    return compute


@cache
def _operation(name: str, layout: Layout) -> Primitive:
    exact = partial(_exact, "operate", name, layout)
    op = FloatPrimitive(
        name,
        computing(exact, "operate", name, layout, exact),
        None,
        hard=name in _COSTLY,
        commutative=name in _COMMUTATIVE or name == "fma",
    ).between(layout, layout)
    op.rebuild = lambda old, *args: operate(name, layout, *args)
    if name in float_smt.OPERATIONS:
        op.solved_as(partial(float_smt.operate, name, layout), layout)
    return op.by_rows() if layout.width == 64 and (name == "fma" or not op.smt) else op


def operate(name: str, layout: Layout, *operands: Term) -> Term:
    """One correctly rounded operation, by its name in C or in `float_smt.OPERATIONS`."""
    if name in ("mul", "div"):
        plain = [_without_sign(layout, operand) for operand in operands]
        if plain != list(operands):
            product = operate(name, layout, *plain)
            flips = sum([a is not b for a, b in zip(plain, operands, strict=True)])
            return negate(layout, product) if flips == 1 else product
    if name in _COMMUTATIVE or name == "fma":
        operands = _in_order(operands)
    neutral = {"add": layout.sign_bit, "mul": layout.one, "div": layout.one}.get(name, -1)
    if operands[-1].known == neutral or (name in ("max", "min") and operands[0] is operands[1]):
        return operands[0]
    if (simpler := _simpler(name, layout, *operands)) is not None:
        return operate(simpler[0], layout, *simpler[1:])
    return node(_operation(name, layout), operands, layout.width)


@cache
def _in_mode(name: str, layout: Layout, mode: str) -> Primitive:
    """It has a name of its own, so that nothing known of rounding to even is applied to it."""
    compute = computing(partial(_exact, "in_mode", name, layout, mode))
    op = FloatPrimitive(f"{name} {mode}", compute, None, hard=True, commutative=name != "div")
    op.rebuild = lambda old, *args: in_mode(name, layout, mode, *args)
    op.solved_as(partial(float_smt.operate, name, layout, mode=mode), layout)
    return op.between(layout, layout).by_rows()


def in_mode(name: str, layout: Layout, mode: str, *operands: Term) -> Term:
    """As `operate`. A mode other than `even` is for `add`, `mul`, `div` and `fma`."""
    if mode == "even":
        return operate(name, layout, *operands)
    if name != "div":
        operands = _in_order(operands)
    zero = 0 if mode == "down" else layout.sign_bit
    if operands[-1].known == {"add": zero, "mul": layout.one, "div": layout.one}.get(name, -1):
        return operands[0]
    return node(_in_mode(name, layout, mode), operands, layout.width)


def _in_order(operands: tuple[Term, ...]) -> tuple[Term, ...]:
    """The first two commute, and a constant goes second."""
    first = sorted(operands[:2], key=lambda x: (x.known is not None, by_serial(x)))
    return (*first, *operands[2:])


def _simpler(name: str, layout: Layout, a: Term, *others: Term) -> tuple[str, Term, Term] | None:
    """An equal operation that a solver finds easier. Constant factors have no sign by now."""
    if name == "add" and a is others[0]:
        return "mul", a, number(layout, 2.0)
    if name == "fma" and others[0].known == layout.one:
        return "add", a, others[1]
    if name == "fma" and others[1].known == layout.sign_bit:
        return "mul", a, others[0]
    if name not in ("mul", "div") or others[0].known is None or a.known is not None:
        return None
    one, factor = layout.packed(layout.one), layout.packed(others[0].known)
    if name == "div" and _is_power_of_two(layout, factor):
        factor = 2 * one - factor
    elif name == "mul" and a.op is _operation(name, layout) and a.args[1].known is not None:
        # Scaling up is exact, unless it overflows; and then so does the whole product.
        a, scale = a.args[0], layout.packed(a.args[1].known)
        if not _is_power_of_two(layout, scale) or min(scale, factor) < one:
            return None
        factor += scale - one
    else:
        return None
    fits = 0 < factor <= layout.top
    return ("mul", a, constant(layout.unpacked(False, factor), layout.width)) if fits else None


def _is_power_of_two(layout: Layout, packed: int) -> bool:
    return 0 < packed <= layout.top and packed % (1 << layout.places) == 0


def _without_sign(layout: Layout, bits: Term) -> Term:
    is_negated = bits.op is _sign_change("negate", layout) or (bits.known or 0) & layout.sign_bit
    return negate(layout, bits) if is_negated else bits


@cache
def _sign_change(name: str, layout: Layout) -> Primitive:
    sign, rest = layout.sign_bit, layout.sign_bit - 1

    def compute(term: Term, bits: Any) -> Any:
        changed = bits ^ sign if name == "negate" else bits & rest
        if layout.has_negative_zero:
            return changed
        return bits ^ (bits ^ changed) * (bits & rest != 0)

    def smt(term: Term, bits: str) -> str:
        size = f"(bvand {bits} {literal(rest, layout.width)})"
        changed = f"(bvxor {bits} {literal(sign, layout.width)})" if name == "negate" else size
        if layout.has_negative_zero:
            return changed
        return f"(ite (= {size} {literal(0, layout.width)}) {bits} {changed})"

    op = FloatPrimitive(name, compute, smt).between(layout, layout)
    op.rebuild = lambda old, bits: (negate if name == "negate" else absolute)(layout, bits)
    return op


def _unsigned(layout: Layout, bits: Term) -> Term:
    """A term with the same magnitude."""
    while bits.op in (_sign_change("negate", layout), _sign_change("absolute", layout)):
        bits = bits.args[0]
    return bits


def negate(layout: Layout, bits: Term) -> Term:
    op = _sign_change("negate", layout)
    return bits.args[0] if bits.op is op else node(op, (bits,), layout.width)


def absolute(layout: Layout, bits: Term) -> Term:
    if not layout.sign_bit:
        return bits
    return node(_sign_change("absolute", layout), (_unsigned(layout, bits),), layout.width)


@cache
def _size_test(layout: Layout) -> Primitive:
    op = FloatPrimitive(
        "exceeds",
        lambda term, bits: layout.packed(bits) > term.value,
        lambda term, bits: (
            f"(bvugt {float_smt.packed(layout, bits)} {literal(term.value, layout.width)})"
        ),
        boolean=True,
    )
    op.rebuild = lambda old, bits: exceeds(layout, bits, old.value)
    return op.between(layout, None)


def exceeds(layout: Layout, bits: Term, packed: int) -> Term:
    """Whether the packed magnitude is above this one."""
    bits = _unsigned(layout, bits)
    if (source := _widened_from(layout, bits)) and packed == layout.top + 1:
        return is_nan(source, bits.args[0])
    return node(_size_test(layout), (bits,), 1, packed)


def is_nan(layout: Layout, bits: Term) -> Term:
    bits = _unsigned(layout, bits)
    if layout.nan is None or (layout.is_ieee and bits.op is _from_integer(layout)):
        return FALSE
    if layout.format.nans == "negative-zero":
        return bits.eq(layout.nan)
    return exceeds(layout, bits, layout.top + layout.is_ieee)


def is_negative(layout: Layout, bits: Term) -> Term:
    return bits.negative if layout.sign_bit else FALSE


@cache
def _comparison(name: str, layout: Layout) -> Primitive:
    return FloatPrimitive(
        name,
        computing(partial(_exact, "compare", name, layout), "compare", name, layout),
        lambda term, a, b: float_smt.compare(name, layout, a, b),
        boolean=True,
    ).between(layout, None)


def less(layout: Layout, a: Term, b: Term) -> Term:
    return FALSE if a is b else node(_comparison("less", layout), (a, b), 1)


def at_most(layout: Layout, a: Term, b: Term) -> Term:
    return ~is_nan(layout, a) if a is b else node(_comparison("at_most", layout), (a, b), 1)


@cache
def _conversion(source: Layout, target: Layout, mode: str) -> Primitive:
    how = ("convert", source, target, mode)
    op = FloatPrimitive("convert", computing(partial(_exact, *how), *how), None)
    op.rebuild = lambda old, bits: convert(source, target, bits, mode)
    if source.format.has_zero and target.is_ieee:
        op.solved_as(partial(float_smt.convert, source, target, mode), target)
    elif source.format.has_zero and target.format.has_zero:
        op.smt = lambda term, bits: float_smt.convert(source, target, mode, bits)
    return op.between(source, target)


def _widened_from(layout: Layout, bits: Term) -> Layout | None:
    """The format that `bits` was converted from, if that lost nothing."""
    op = bits.op
    if isinstance(op, FloatPrimitive) and op.name == "convert" and op.target is layout:
        return op.source if op.source and layout.holds(op.source) else None
    return None


def _is_far_finer(wide: Layout, narrow: Layout) -> bool:
    """Whether a basic operation on `narrow` values may be rounded to `wide` first, unnoticed."""
    spare = (narrow.lowest_exponent - narrow.places) - (wide.lowest_exponent - wide.places)
    is_finer = wide.places >= 2 * narrow.places + 3 and spare >= 2 * narrow.places + 2
    return is_finer and narrow.is_ieee and wide.holds(narrow)


def _narrowed(wide: Layout, narrow: Layout, bits: Term) -> Term | None:
    """The same value in the narrow format, if it is known to have it."""
    if bits.known is None and _widened_from(wide, _without_sign(wide, bits)) is not narrow:
        return None
    there = convert(wide, narrow, bits)
    return there if convert(narrow, wide, there) is bits else None


def convert(source: Layout, target: Layout, bits: Term, mode: str = "even") -> Term:
    """`mode` is `even`, `away`, `up`, `down` or `zero`."""
    if source is target:
        return bits
    if original := _widened_from(source, bits):
        return convert(original, target, bits.args[0], mode)
    is_symmetric = source.has_negative_zero and target.is_ieee and mode not in ("up", "down")
    if is_symmetric and bits.op is _sign_change("negate", source):
        return negate(target, convert(source, target, bits.args[0], mode))
    if is_symmetric and bits.op is _sign_change("absolute", source):
        return absolute(target, convert(source, target, bits.args[0], mode))
    if mode == "even" and bits.op.name in _ROUNDS_TWICE_SAFELY and _is_far_finer(source, target):
        operands = [x for arg in bits.args if (x := _narrowed(source, target, arg)) is not None]
        if len(operands) == len(bits.args) and bits.op is _operation(bits.op.name, source):
            return operate(bits.op.name, target, *operands)
    op = _conversion(source, target, "even" if target.holds(source) else mode)
    return node(op, (bits,), target.width)


@cache
def _from_integer(layout: Layout) -> Primitive:
    exact = partial(_exact, "from_integer", layout)
    op = FloatPrimitive("from_integer", computing(exact, "from_integer", layout, exact), None)
    op.solved_as(partial(float_smt.from_integer, layout), layout)
    return op.between(None, layout)


def from_integer(layout: Layout, value: Term) -> Term:
    """An unsigned integer, rounded once."""
    return node(
        _from_integer(layout), (value.zext(max(2, value.maximum.bit_length())),), layout.width
    )


@cache
def _to_integer(layout: Layout, width: int) -> Primitive:
    how = ("to_integer", layout, width)
    return FloatPrimitive(
        "to_integer",
        computing(partial(_exact, *how), *how),
        lambda term, bits: float_smt.to_integer(layout, width, bits),
    ).between(layout, None)


def to_integer(layout: Layout, bits: Term, width: int) -> Term:
    """The whole part of the magnitude, and 0 where that does not fit."""
    return node(_to_integer(layout, width), (_unsigned(layout, bits),), width)


@cache
def _power(layout: Layout, width: int) -> Primitive:
    compute = computing(lambda bits, n: _exact("power", layout, bits, signed(n, width)))
    return FloatPrimitive("power", compute, None).between(layout, layout).by_rows()


def power(layout: Layout, bits: Term, exponent: Term) -> Term:
    """A power with a signed integer exponent, correctly rounded."""
    return node(_power(layout, exponent.width), (bits, exponent), layout.width)


@cache
def _complex_part(name: str, layout: Layout, widths: tuple[int, ...], part: int) -> Primitive:
    compute = computing(
        lambda *bits: _module("complex").evaluate(name, layout, widths, *bits)[part]
    )
    return FloatPrimitive(f"complex {name}", compute, None).between(layout, layout).by_rows()


def complex_function(
    name: str, layout: Layout, parts: Sequence[Term], integers: Sequence[Term]
) -> list[Term]:
    """The real part, the imaginary part and the modulus of a `complex` op's true value."""
    widths = tuple([n.width for n in integers])
    ops = [_complex_part(name, layout, widths, part) for part in range(3)]
    return [node(op, (*parts, *integers), layout.width) for op in ops]


def number(layout: Layout, value: float) -> Term:
    return constant(_encoded(layout, repr(value)), layout.width)


@cache
def _encoded(layout: Layout, value: str) -> int:
    return layout.format.encode(float(value))
