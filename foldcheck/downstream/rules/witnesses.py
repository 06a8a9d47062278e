"""The constants of a counterexample as attributes, so that it can be written in plain IR."""

import re
from collections.abc import Sequence

import numpy as np

from foldcheck.errors import Unsupported
from foldcheck.ir import (
    POISON,
    Attribute,
    Block,
    ComplexType,
    FloatType,
    Operation,
    Program,
    ShapedType,
    Type,
    Value,
    dense_attr,
    lane_count,
    make_function,
)
from foldcheck.ir.declarations import stored
from foldcheck.oracles.refute.running import run
from foldcheck.strategies.constant_values import has_constants, splat

_FLOAT_BITS = re.compile(r"(?<=\()0x[0-9A-F]+")
_INTEGER = re.compile(r"-?\d+|true|false")


def constant_of(shown: str, type: Type) -> Attribute | None:
    """`None` where the text does not give all of the value."""
    text, plain = shown.rpartition(" : ")[0].partition(" : ")[0], stored(type)
    if text == "poison":
        return POISON
    if not has_constants(type) or "lanes" in text or "poison" in text:
        return None
    is_complex = isinstance(plain.element, ComplexType)
    words = (
        _FLOAT_BITS if is_complex or isinstance(plain.element, FloatType) else _INTEGER
    ).findall(text)
    numbers = [{"true": 1, "false": 0}[x] if x.isalpha() else int(x, 0) for x in words]
    if is_complex:
        return splat(type, (numbers[0], numbers[1])) if len(numbers) == 2 else None
    if len(set(numbers)) == 1:
        return splat(type, numbers[0])
    if isinstance(plain, ShapedType) and plain.is_static and len(numbers) == lane_count(plain):
        return dense_attr([n % (1 << getattr(plain.element, "width", 0)) for n in numbers], plain)
    return None


def evaluated(value: Value, ops: Sequence[Operation]) -> Attribute | None:
    """What a native has worked out with `ops`, unless that is poison or is no constant."""
    type = value.type
    if isinstance(type.element, ComplexType) or not all(x.owner for op in ops for x in op.operands):
        return None
    body = Block((), [*ops, Operation("func.return", [value])])
    try:
        outcome = run(Program(make_function("constant", [body], [value])))
    except Unsupported:
        return None
    lanes = [*np.array(outcome.results, dtype=object).flat]
    if not lanes or None in lanes:
        return None
    return dense_attr(lanes, type) if isinstance(type, ShapedType) else splat(type, lanes[0])
