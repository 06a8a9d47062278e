"""What the ops that compute share: their types, their flags, and the readings that LLVM settles."""

from collections.abc import Callable, Sequence
from typing import Any

from foldcheck.dialects import Context, Kind, Op, Types, attribute, enum, flags
from foldcheck.dialects.arith.float_lanes import fastmath_kind
from foldcheck.ir import I1, I32, Attribute, FloatType, Type, integer_attr
from foldcheck.ir.aggregates import POINTER
from foldcheck.reasons import Reading
from foldcheck.semantics.constraints import is_fixed_integer
from foldcheck.semantics.fields import AttributeField
from foldcheck.semantics.lanes import tabulate_many
from foldcheck.semantics.rounding import NO_FLAGS, Flags
from foldcheck.terms import Datum, Lane, Position, Shaped
from foldcheck.terms.aggregates import Aggregate

_FLOATS = ("f16", "bf16", "f32", "f64", "f80", "f128")
_SETTLED = frozenset(
    [Reading.POISON_DIVISOR, Reading.REMAINDER_OVERFLOW, Reading.NO_POISON, Reading.OUT_OF_RANGE]
)


def is_native_float(type: Type) -> bool:
    return isinstance(type, FloatType) and type.text in _FLOATS


def is_number(type: Type) -> bool:
    return is_fixed_integer(type) or is_native_float(type)


def scalars_or_rows(element: Callable[[Type], bool]) -> Types:
    return Types(element, "scalar", "vector", min_rank=1, max_rank=1)


def rows(element: Callable[[Type], bool], *, static: bool = False) -> Types:
    """LLVM's vectors have one dimension."""
    return Types(element, "vector", min_rank=1, max_rank=1, static=static)


def is_element(type: Type) -> bool:
    return is_number(type) or type is POINTER


Ints, Floats = scalars_or_rows(is_fixed_integer), scalars_or_rows(is_native_float)
Numbers, Bools = scalars_or_rows(is_number), scalars_or_rows(lambda type: type is I1)
ScalarInt = Types(is_fixed_integer)
Flag = enum({integer_attr(n, I1): bool(n) for n in (0, 1)})

_NUMBERED_OVERFLOW: dict[Attribute, Flags] = {
    integer_attr(number, I32): frozenset(names.split())
    for number, names in enumerate(["", "nsw", "nuw", "nsw nuw"])
}
_named_overflow = flags("llvm.overflow", "nsw", "nuw").read
_Overflow = Kind(
    lambda given: _NUMBERED_OVERFLOW.get(given, _named_overflow(given)), [*_NUMBERED_OVERFLOW][1:]
)
FastMath = fastmath_kind("llvm.fastmath")


def overflow_flags() -> AttributeField[Flags]:
    return attribute(_Overflow, name="overflowFlags", default=NO_FLAGS)


def fastmath() -> AttributeField[Flags]:
    return attribute(FastMath, name="fastmathFlags", default=NO_FLAGS)


class Instruction(Op):
    """An op that computes. It comes first among the bases of one that `arith` has too."""


class Settled(Instruction):
    """An op of `arith`, of whose contested cases LLVM's reference has one reading."""

    def meaning(self, ctx: Context, *operands: Any) -> Any:
        shared: Any = super().meaning
        with ctx.settling(_SETTLED):
            return shared(ctx, *operands)


def paired(ctx: Context, compute: Callable[..., Sequence[Lane]], *operands: Datum) -> Aggregate:
    """The struct of the two results of `compute(ctx, *lanes)`, on scalars or on each lane."""
    vectors = [x for x in operands if isinstance(x, Shaped)]
    if not vectors:
        return Aggregate(compute(ctx, *operands))

    def lanes(ctx: Context, at: Position) -> Sequence[Lane]:
        return compute(ctx, *[x.at(at) for x in vectors])

    return Aggregate(tabulate_many(ctx, vectors[0].shape, lanes, 2))
