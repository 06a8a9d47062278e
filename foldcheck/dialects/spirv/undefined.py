"""Undefined values. Each is some value, and so neither poison nor undefined behaviour."""

from typing import Any, TypeVar

from foldcheck.dialects import Context, operand, result
from foldcheck.dialects.spirv.preparing import USE
from foldcheck.dialects.spirv.signatures import Instruction, count_of, is_scalar
from foldcheck.ir.aggregates import leaf_types
from foldcheck.reasons import Reading
from foldcheck.semantics.registry import internal
from foldcheck.terms import FALSE, Datum, Int, Term
from foldcheck.terms.floats import Float

_L = TypeVar("_L", Int, Float)


def or_undefined(ctx: Context, value: _L, when: Term) -> _L:
    """`value`, and any value `when` the op defines none."""
    if when is FALSE:
        return value
    if isinstance(value, Int):
        return Int(ctx.choice(value.width, "undefined", when), value.poison).merge(when, value)
    bits = ctx.choice(value.layout.width, "undefined", when)
    return Float(value.layout, bits, value.poison).merge(when, value)


def unless_trapping(ctx: Context, value: Int, when: Term) -> Int:
    """As `or_undefined`, where later revisions of the specification say undefined behaviour."""
    ctx.undefined_for_a_witness_if(when, Reading.SPIRV_TRAP)
    return or_undefined(ctx, value, when)


class Undef(Instruction, name="spirv.Undef"):
    """It gives one value. `preparing` puts a `Use` between it and each user."""

    lanewise = False
    out = result()

    def is_valid(self) -> bool:
        return all(count_of(x) and is_scalar(x.element) for x in leaf_types([self.out.type]))

    def meaning(self, ctx: Context) -> Any:
        return ctx.any_value(self.out.type, self.name)


@internal
class Use(Instruction):
    """A fold such as `x + 0` to `x` multiplies uses, so no finding rests on their differing."""

    name = USE
    lanewise = False
    source, out = operand(), result()

    def meaning(self, ctx: Context, first: Datum) -> Datum:
        anew = ctx.any_value(self.out.type, self.name)
        return first.merge(ctx.contested(Reading.SPIRV_USES), anew)
