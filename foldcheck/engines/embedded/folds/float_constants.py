"""Constant folding of float ops, in exact fractions that are rounded once."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from foldcheck.engines.embedded.folds.integer_constants import predicate_of, width_of
from foldcheck.engines.embedded.rules import Answer, fold, planted, removable
from foldcheck.ir import FLOAT_FORMATS, Attribute, Operation, Type, signed
from foldcheck.ir.float_formats import FloatFormat
from foldcheck.protocol.constants import Adaptor, Constant, fold_lanes

removable("math", "complex")

Number = Fraction | float
"""As `FloatFormat.decode` gives it."""

_LESS, _EQUAL, _GREATER, _UNORDERED = "<=>?"
PREDICATES = (
    "", "=", ">", ">=", "<", "<=", "<>", "<=>", "?=", "?>", "?>=", "?<", "?<=", "?<>", "?", "?<=>",
)  # fmt: skip
"""By the number of a `cmpf` predicate, the relations under which it holds. `?` is unordered."""


def format_of(type: Type) -> FloatFormat:
    return FLOAT_FORMATS[type.element.text]


def is_finite(x: Number) -> bool:
    return isinstance(x, Fraction) or x == 0


def _is_nan(x: Number) -> bool:
    return x != x


def _sign_like(x: Number) -> float:
    """A Python float of the same sign and kind: zero, finite, infinite or NaN."""
    return x if isinstance(x, float) else float((x > 0) - (x < 0))


def add(a: Number, b: Number) -> Number:
    if is_finite(a) and is_finite(b) and (a or b):
        return Fraction(a) + Fraction(b)
    return _sign_like(a) + _sign_like(b)


def _negated(a: Number) -> Number:
    return -a if a else -_sign_like(a)


def multiply(a: Number, b: Number) -> Number:
    return a * b if is_finite(a) and is_finite(b) and a and b else _sign_like(a) * _sign_like(b)


def reciprocal(a: Number) -> Number:
    return 1 / a if a else math.copysign(math.inf, _sign_like(a))


def _remainder(a: Number, b: Number) -> Number:
    if not is_finite(a) or _is_nan(b) or not b:
        return math.nan
    if not is_finite(b) or not a:
        return a
    return a - b * int(a / b) or 0.0 * _sign_like(a)


def _extreme(pick: Callable[..., Number], nan_wins: bool) -> Callable[[Number, Number], Number]:
    def extreme(a: Number, b: Number) -> Number:
        if _is_nan(a) or _is_nan(b):
            return math.nan if nan_wins else b if _is_nan(a) else a
        return pick(a, b, key=lambda x: (x, math.copysign(1, _sign_like(x))))

    return extreme


def _to_whole(function: Callable[[Fraction], int]) -> Callable[[Number], Number]:
    return lambda a: a if isinstance(a, float) else Fraction(function(a)) or 0.0 * _sign_like(a)


def _round_away(a: Fraction) -> int:
    return int(a + Fraction(1 if a > 0 else -1, 2))


_OPERATIONS: dict[str, Callable[..., Number]] = {
    "arith.addf": add,
    "arith.subf": lambda a, b: add(a, _negated(b)),
    "arith.mulf": multiply,
    "arith.divf": lambda a, b: multiply(a, reciprocal(b)),
    "arith.remf": _remainder,
    "arith.maximumf": _extreme(max, nan_wins=True),
    "arith.minimumf": _extreme(min, nan_wins=True),
    "arith.maxnumf": _extreme(max, nan_wins=False),
    "arith.minnumf": _extreme(min, nan_wins=False),
    "arith.extf": lambda a: a,
    "arith.truncf": lambda a: a,
    "math.fma": lambda a, b, c: add(multiply(a, b), c),
    "math.floor": _to_whole(math.floor),
    "math.ceil": _to_whole(math.ceil),
    "math.trunc": _to_whole(math.trunc),
    "math.round": _to_whole(_round_away),
    "math.roundeven": _to_whole(round),
}


def _encoded(format: FloatFormat, value: Number) -> int | None:
    """`None` where the format may lack the value."""
    lacks = not format.has_zero or (format.nan is None and not is_finite(value))
    return None if lacks else format.encode(value)


def fold_numbers(
    op: Operation, compute: Callable[..., Number], *constants: Constant | None
) -> Attribute | None:
    """The result of `op`, as `compute` of the values of float constants, rounded once."""
    if None in constants:
        return None
    source, target = format_of(op.operands[0].type), format_of(op.result.type)
    return fold_lanes(
        op.result.type,
        lambda *bits: _encoded(target, compute(*map(source.decode, bits))),
        *constants,
    )


@fold(*_OPERATIONS)
@planted("truncf-ignores-mode", "truncf of a constant ignores its rounding mode", heeds_mode=False)
def float_operation(op: Operation, constants: Adaptor, heeds_mode: bool = True) -> Answer:
    if heeds_mode and "roundingmode" in op.attributes:
        return None
    return fold_numbers(op, _OPERATIONS[op.name], *constants)


@fold("arith.maximumf", "arith.minimumf")
@planted("maximumf-drops-nan", "maximumf and minimumf of constants prefer the number to a NaN")
def number_wins(op: Operation, constants: Adaptor) -> Answer:
    return fold_numbers(op, _OPERATIONS[op.name.replace("imumf", "numf")], *constants)


@fold("arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.extf")
@planted("flush-subnormals", "a subnormal constant is folded as if it were zero")
def flushing(op: Operation, constants: Adaptor) -> Answer:
    smallest = Fraction(2) ** (1 - format_of(op.operands[0].type).bias)

    def compute(*values: Number) -> Number:
        return _OPERATIONS[op.name](
            *[0.0 * _sign_like(x) if -smallest < x < smallest else x for x in values]
        )

    return fold_numbers(op, compute, *constants)


@fold("arith.negf", "math.absf")
def sign_change(op: Operation, constants: Adaptor) -> Answer:
    format = format_of(op.result.type)
    if not format.signed or format.nans == "negative-zero":
        return None
    change, mask = (operator.xor, format.sign_bit)
    if op.name == "math.absf":
        change, mask = operator.and_, ~format.sign_bit
    return fold_lanes(op.result.type, lambda bits: change(bits, mask), *constants)


@fold("arith.cmpf")
def float_comparison(op: Operation, constants: Adaptor) -> Answer:
    decode = format_of(op.operands[0].type).decode

    def holds(a: int, b: int) -> bool:
        x, y = decode(a), decode(b)
        relation = _LESS if x < y else _GREATER if x > y else _EQUAL if x == y else _UNORDERED
        return relation in PREDICATES[predicate_of(op)]

    return fold_lanes(op.result.type, lambda a, b: int(holds(a, b)), *constants)


@fold("arith.sitofp", "arith.uitofp")
@planted("itofp-rounds-twice", "an integer constant becomes a float by way of f64", by_way_of="f64")
def integer_to_float(op: Operation, constants: Adaptor, by_way_of: str | None = None) -> Answer:
    width, format = width_of(op.operands[0].type), format_of(op.result.type)

    def convert(bits: int) -> int | None:
        value: Any = Fraction(signed(bits, width) if op.name == "arith.sitofp" else bits)
        if by_way_of:
            value = FLOAT_FORMATS[by_way_of].decode(FLOAT_FORMATS[by_way_of].encode(value))
        return _encoded(format, value)

    return fold_lanes(op.result.type, convert, *constants)


@fold("arith.fptosi", "arith.fptoui")
def float_to_integer(op: Operation, constants: Adaptor) -> Answer:
    width, format = width_of(op.result.type), format_of(op.operands[0].type)
    low = -(1 << (width - 1)) if op.name == "arith.fptosi" else 0

    def convert(bits: int) -> int | None:
        value = format.decode(bits)
        return int(value) if is_finite(value) and 0 <= int(value) - low < 1 << width else None

    return fold_lanes(op.result.type, convert, *constants)


@fold("arith.bitcast")
def same_bits(op: Operation, constants: Adaptor) -> Answer:
    return fold_lanes(op.result.type, int, *constants)
