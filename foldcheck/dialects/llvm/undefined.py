"""`undef`, whose uses may each see other bits, and `freeze`, which ends it and poison."""

from dataclasses import replace
from typing import Any

from foldcheck.dialects import AnyType, Context, operand, result, same_type
from foldcheck.dialects.llvm.base import Instruction
from foldcheck.dialects.llvm.values import Nullary
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.ir import Type, VectorType
from foldcheck.ir.aggregates import POINTER, member_types
from foldcheck.semantics import undef
from foldcheck.semantics.lanes import static_shape
from foldcheck.semantics.memory.pointers import any_pointer
from foldcheck.terms import FALSE, Datum, Shaped, Term
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.data import Scalar, lane_class


def undef_of(ctx: Context, type: Type) -> Datum:
    if type is POINTER:
        return any_pointer(ctx, lambda part: undef.undef_bits(ctx, part))
    if (members := member_types(type)) is not None:
        return Aggregate(undef_of(ctx, member) for member in members)
    if not isinstance(type, VectorType):
        return undef.undef_lane(ctx, type)
    lane_class(type.element)
    return Shaped(static_shape(ctx, type), lambda at: undef.undef_lane(ctx, type.element))


class Undef(Nullary, name="llvm.mlir.undef"):
    def meaning(self, ctx: Context) -> Datum:
        undef.begin(ctx)
        return undef_of(ctx, self.out.type)


class Freeze(Instruction, name="llvm.freeze"):
    lanewise = False
    T = same_type(AnyType)
    source = operand(T)
    out = result(T)

    def meaning(self, ctx: Context, source: Datum) -> Any:
        return _without_poison(ctx, undef.frozen(ctx, source), self.out.type)


def _without_poison(ctx: Context, datum: Any, type: Type) -> Any:
    if isinstance(datum, Aggregate):
        pairs = zip(datum.members, member_types(type) or (), strict=True)
        return Aggregate(_without_poison(ctx, *pair) for pair in pairs)
    if isinstance(datum, Shaped):
        element = type.element
        return tabulate(ctx, datum.shape, lambda c, at: _without_poison(c, datum.at(at), element))
    if datum.poison is FALSE:
        return datum
    if type is POINTER:
        other = any_pointer(ctx, lambda part: ctx.choice(part.width, "freeze", datum.poison))
        return replace(other.merge(datum.poison, datum), poison=FALSE)
    kept = datum.parts()

    def source(number: int, part: Scalar) -> tuple[Term, Term]:
        bits, poison = kept[number]
        return poison.select(ctx.choice(part.width, "freeze", bits, poison), bits), FALSE

    return lane_class(scalar := ctx.scalar_type(type)).build(scalar, source)
