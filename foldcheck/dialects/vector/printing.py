"""`vector.print`, as the text that it writes: an event for each number and each byte."""

import math
from typing import Any

from foldcheck.dialects import Context, attribute, instance_of, optional_operand, spelled
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.vector.base import ScalarOrVector, VectorOp
from foldcheck.ir import (
    INDEX,
    FloatType,
    IntegerType,
    StringAttr,
    Type,
    VectorType,
    float_type,
    integer_type,
)
from foldcheck.ir.attributes import lane_count
from foldcheck.semantics.trace import Label, Printed
from foldcheck.terms import Int, Position, Shaped
from foldcheck.terms.floats import Float
from foldcheck.terms.shaped import index

_MARKS = {"no_punctuation": "", "newline": "\n", "comma": ", ", "open": "( ", "close": " )"}
_MAX_LANES = 1024
_DOUBLE = float_type("f64")


class Print(VectorOp, name="vector.print"):
    source = optional_operand(ScalarOrVector)
    punctuation = attribute(spelled("#vector.punctuation<{}>", *_MARKS), default="newline")
    text = attribute(instance_of(StringAttr), name="stringLiteral", default=None)

    def is_valid(self) -> bool:
        type = self.source and self.source.type
        return not isinstance(type, VectorType) or lane_count(type) <= _MAX_LANES

    def meaning(self, ctx: Context, source: Any) -> None:
        if self.source:
            _print_value(ctx, source, self.source.type.element, ())
        # The runtime takes a C string, which ends at a zero byte.
        _print_text(
            ctx, self.text.value.partition("\0")[0] if self.text else _MARKS[self.punctuation]
        )


def _print_text(ctx: Context, text: str) -> None:
    ctx.spend(len(text))
    for character in map(chr, text.encode(errors="surrogateescape")):
        ctx.emit(Label(f"a print of {character!r}", details=Printed(character)))


def _print_value(ctx: Context, value: Any, element: Type, at: Position) -> None:
    if not isinstance(value, Shaped):
        type, number = _widened(ctx, value, element)
        ctx.emit(Label("a print of a number", (type,), details=Printed()), [number])
        return
    if value.shape and len(at) == len(value.shape):
        _print_value(ctx, value.at(at), element, ())
        return
    _print_text(ctx, _MARKS["open"])
    for n in range(ctx.concrete(value.shape[len(at)])) if value.shape else ():
        _print_text(ctx, _MARKS["comma"] if n else "")
        _print_value(ctx, value, element, (*at, index(n)))
    if not value.shape:
        _print_value(ctx, value.at(()), element, ())
    _print_text(ctx, _MARKS["close"])


def _widened(ctx: Context, lane: Any, type: Type) -> tuple[Type, Any]:
    """Equal numbers of different types are written alike, and floats to six digits."""
    if isinstance(lane, Float) and isinstance(type, FloatType) and type.width <= _DOUBLE.width:
        number = floats.operate(ctx, "printed", [floats.convert(ctx, lane, _DOUBLE)])
        return _DOUBLE, _printed_nan(lane).merge(lane.is_nan, number)
    if not isinstance(lane, Int) or not isinstance(type, IntegerType):
        return type, lane
    width = max(lane.width, INDEX.width) + 1
    is_unsigned = type.sign == "u" or type is INDEX or type.width == 1
    return integer_type(width), lane.zext(width) if is_unsigned else lane.sext(width)


def _printed_nan(lane: Float) -> Float:
    """Of a NaN, only the sign is written."""
    nan = Float.of(math.nan, _DOUBLE)
    is_negative = (lane.bits & lane.layout.sign_bit).ne(0)
    signed = (-abs(nan)).merge(is_negative, abs(nan)).value
    return Float(nan.layout, lane.free.select(nan.value, signed), lane.poison, lane.free, signed)
