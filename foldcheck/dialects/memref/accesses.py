"""Ops that read and write the elements of a memref."""

import operator
from collections.abc import Callable, Hashable
from typing import Any

from foldcheck.dialects import (
    Context,
    Op,
    attribute,
    element_of,
    enum,
    integer,
    numbered,
    operand,
    operands,
    region,
    result,
    same_type,
)
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.tensor.forms import OfContainer
from foldcheck.dialects.tensor.signatures import Containers, MaybeUnrankedMemRefs, MemRefs, type_of
from foldcheck.ir import I1, I32, INDEX, MemRefType, Type, integer_attr, parse_type, types_of
from foldcheck.reasons import Reading
from foldcheck.semantics.constraints import is_fixed_integer, is_float
from foldcheck.semantics.control.atomics import update_atomically
from foldcheck.semantics.fields import upcoming
from foldcheck.semantics.memory.invariance import promise_invariance
from foldcheck.semantics.memory.layouts import Layout, memory_space
from foldcheck.semantics.memory.overlaps import overlap, overlaps_itself
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.threads import Use
from foldcheck.semantics.trace import Label
from foldcheck.semantics.uninterpreted import emit_registered
from foldcheck.terms import FALSE, TRUE, Int, Lane, Term
from foldcheck.terms.shaped import same

Boolean = enum({integer_attr(flag, I1): flag for flag in (True, False)})
Alignment = integer(1, 4, 16)


class Access(OfContainer):
    """An op on the element of `memref` at `indices`."""

    memref: Any
    indices: Any

    def is_valid(self) -> bool:
        return len(self.indices) == type_of(self.memref).rank


class AlignedAccess(Access):
    nontemporal = attribute(Boolean, default=False)
    alignment = attribute(Alignment, default=1)

    def place(self, ctx: Context, memref: MemRef, indices: list[Int], use: Use) -> Any:
        return aligned_place(ctx, memref, indices, use, self.alignment)


def aligned_place(
    ctx: Context, memref: MemRef, indices: list[Int], use: Use, alignment: int
) -> Any:
    at = ctx.memory.checked(ctx, memref, indices, use)
    if (misaligned := ctx.memory.misaligned(ctx, memref, at, alignment)) is not FALSE:
        # The documentation says that it may fault, or may only be slow.
        ctx.undefined_if(misaligned & ctx.unsettled(Reading.MISALIGNED))
    return at


class Load(AlignedAccess, name="memref.load"):
    T = same_type(MemRefs)
    memref, indices = operand(T), operands(INDEX)
    out = result(element_of(T))
    invariant = upcoming(attribute(Boolean, default=False))

    @property
    def unread(self) -> Hashable:
        return "invariant" if self.invariant else None

    def meaning(self, ctx: Context, memref: MemRef, indices: list[Int]) -> Any:
        if self.invariant:
            promise_invariance(ctx)
        return ctx.memory.read(ctx, memref, self.place(ctx, memref, indices, Use.READ))


class Store(AlignedAccess, name="memref.store"):
    T = same_type(MemRefs)
    value, memref, indices = operand(element_of(T)), operand(T), operands(INDEX)

    def meaning(self, ctx: Context, value: Lane, memref: MemRef, indices: list[Int]) -> None:
        ctx.memory.write(ctx, memref, self.place(ctx, memref, indices, Use.WRITE), value)


_ON_INTEGERS: dict[str, Callable[[Int, Int], Int]] = {
    "addi": operator.add,
    "andi": operator.and_,
    "maxs": Int.smax,
    "maxu": Int.umax,
    "mins": Int.smin,
    "minu": Int.umin,
    "muli": operator.mul,
    "ori": operator.or_,
    "xori": operator.xor,
}
_ON_FLOATS = {
    "addf": floats.add,
    "maximumf": floats.maximum,
    "maxnumf": floats.maxnum,
    "minimumf": floats.minimum,
    "minnumf": floats.minnum,
    "mulf": floats.mul,
}
KINDS = sorted([*_ON_INTEGERS, *_ON_FLOATS, "assign"])


def suits(kind: str, element: Type) -> bool:
    return kind not in (_ON_INTEGERS if is_float(element) else _ON_FLOATS)


def _is_number(type: Any) -> bool:
    return is_fixed_integer(type) or is_float(type)


class AtomicRMW(Access, name="memref.atomic_rmw"):
    T = same_type(Containers("memref", element=_is_number))
    value, memref, indices = operand(element_of(T)), operand(T), operands(INDEX)
    out = result(element_of(T))
    kind = attribute(numbered(*KINDS))

    def is_valid(self) -> bool:
        return super().is_valid() and suits(self.kind, self.value.type)

    def meaning(self, ctx: Context, value: Any, memref: MemRef, indices: list[Int]) -> Any:
        def update(old: Any) -> Any:
            if self.kind in _ON_INTEGERS:
                return _ON_INTEGERS[self.kind](old, value)
            return _ON_FLOATS[self.kind](ctx, old, value) if self.kind in _ON_FLOATS else value

        commutes_with = self.kind if self.kind in _ON_INTEGERS else None
        return update_atomically(ctx, memref, indices, update, commutes_with)


class GenericAtomicRMW(Access, name="memref.generic_atomic_rmw"):
    T = same_type(MemRefs)
    memref, indices = operand(T), operands(INDEX)
    out = result(element_of(T))
    body = region()

    def meaning(self, ctx: Context, memref: MemRef, indices: list[Int]) -> Any:
        return update_atomically(ctx, memref, indices, lambda old: ctx.run(self.body, [old])[0])


class AtomicYield(Op, name="memref.atomic_yield"):
    terminator = True
    value = operand()


class Prefetch(Access, name="memref.prefetch"):
    memref, indices = operand(MemRefs), operands(INDEX)
    is_write = attribute(Boolean, name="isWrite")
    is_data = attribute(Boolean, name="isDataCache")
    locality = attribute(integer(0, 3, type=I32), name="localityHint")

    def meaning(self, ctx: Context, memref: MemRef, indices: list[Int]) -> None:
        """A hint, with no effect."""


class Copy(OfContainer, name="memref.copy"):
    source, target = operand(MaybeUnrankedMemRefs), operand(MaybeUnrankedMemRefs)

    def is_valid(self) -> bool:
        return self.source.type.element is self.target.type.element

    def meaning(self, ctx: Context, source: MemRef, target: MemRef) -> None:
        copy(ctx, source, target)


def copy(ctx: Context, source: MemRef, target: MemRef) -> None:
    if len(source.shape) != len(target.shape):
        ctx.undefined_if(TRUE)
        return
    ctx.undefined_if(source.poison | target.poison | ~same(source.shape, target.shape))

    def are_one(given: MemRef, other: MemRef) -> Term:
        given = ctx.memory.beside(ctx, given, other)
        return given.block.eq(other.block) & given.same_places(other)

    with ctx.branch(in_place := are_one(source, target)):
        for view in (source, target):
            ctx.memory.may_access_all(ctx, view)
    if in_place is not TRUE:
        with ctx.branch(~in_place):
            ctx.memory.access_all(ctx, source, Use.READ)
            is_constant = ctx.memory.may_be_constant(ctx, target, source)
            with ctx.branch(~(is_constant & are_one(target, source))):
                ctx.memory.access_all(ctx, target, Use.WRITE)
            ctx.undefined_if(overlap(ctx, source, target) | overlaps_itself(ctx, target))
            ctx.memory.fill(ctx, target, ctx.memory.contents(ctx, source))
            ctx.memory.spoil_padding(ctx, target)


def _most_general(type: Type) -> Type:
    if not isinstance(type, MemRefType):
        return type
    layout = Layout((None,) * type.rank, None)
    extras = ", ".join([str(layout), *memory_space(type)])
    return parse_type(f"memref<{'?x' * type.rank}{type.element}, {extras}>")


class Transfer(OfContainer):
    """A step of a transfer that runs beside the program: an event that may touch all it reaches."""

    values = operands()

    def meaning(self, ctx: Context, values: list[Any]) -> None:
        # A cast of an operand may be folded away, so its type says no more than its element does.
        types = tuple(map(_most_general, types_of(self.values)))
        emit_registered(ctx, self.operation, Label(self.name, types, touches_memory=True), values)


class DmaStart(Transfer, name="memref.dma_start"):
    pass


class DmaWait(Transfer, name="memref.dma_wait"):
    pass
