"""Comparisons, ops on booleans, and selection."""

from collections.abc import Callable

from foldcheck.dialects import Context, operand
from foldcheck.dialects.arith import comparisons, float_lanes
from foldcheck.dialects.spirv.signatures import (
    Bools,
    Floats,
    Instruction,
    Ints,
    bools_like,
    declare,
    taking,
)
from foldcheck.ir.aggregates import is_pointer, leaf_types
from foldcheck.terms import Int
from foldcheck.terms.floats import Float

_ORDERS = {"LessThan": "lt", "LessThanEqual": "le", "GreaterThan": "gt", "GreaterThanEqual": "ge"}
_EQUALITIES = {"Equal": "eq", "NotEqual": "ne"}


def _on_integers(predicate: str) -> Callable[[Context, Int, Int], Int]:
    return lambda ctx, a, b: comparisons.compare(predicate, a, b)


def _on_floats(predicate: str) -> Callable[[Context, Float, Float], Int]:
    return lambda ctx, a, b: float_lanes.compare(ctx, predicate, a, b)


declare(
    taking(2, Ints, bools_like),
    {f"I{name}": _on_integers(predicate) for name, predicate in _EQUALITIES.items()}
    | {
        sign + name: _on_integers(sign.lower() + predicate)
        for sign in "SU"
        for name, predicate in _ORDERS.items()
    },
)
declare(
    taking(2, Floats, bools_like),
    {"Ordered": _on_floats("ord"), "Unordered": _on_floats("uno")}
    | {
        f"F{kind}{name}": _on_floats(kind[0].lower() + predicate)
        for kind in ("Ord", "Unord")
        for name, predicate in (_EQUALITIES | _ORDERS).items()
    },
)
declare(
    taking(1, Floats, bools_like),
    {
        "IsNan": lambda ctx, a: Int(a.is_nan, a.poison),
        "IsInf": lambda ctx, a: Int(a.is_infinite, a.poison),
        "IsFinite": lambda ctx, a: Int(a.is_finite, a.poison),
    },
)
declare(taking(1, Bools), {"LogicalNot": lambda ctx, a: ~a})
declare(
    taking(2, Bools),
    {"LogicalAnd": lambda ctx, a, b: a & b, "LogicalOr": lambda ctx, a, b: a | b}
    | {f"Logical{name}": _on_integers(predicate) for name, predicate in _EQUALITIES.items()},
)


class Select(Instruction, comparisons.Select, name="spirv.Select"):
    condition = operand(Bools)

    def is_valid(self) -> bool:
        return not any(map(is_pointer, leaf_types([self.out.type])))
