"""Ops that read and write the elements of a memref."""

import operator
from collections.abc import Callable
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
from foldcheck.ir import I1, I32, INDEX, Type, Value, integer_attr
from foldcheck.semantics.constraints import is_fixed_integer, is_float
from foldcheck.semantics.memory.overlaps import overlap, overlaps_itself
from foldcheck.semantics.memory.state import MemRef
from foldcheck.terms import FALSE, TRUE, Int, Lane
from foldcheck.terms.shaped import same

Boolean = enum({integer_attr(flag, I1): flag for flag in (True, False)})
Alignment = integer(1, 4, 16)

_ALLOCATING = ("memref.alloc", "memref.alloca")
_BLIND = (("memref.store", 1), ("memref.dealloc", 0))
"""Ops, each with the place of an operand whose contents it neither reads nor passes on."""


class Access(OfContainer):
    """An op on the element of `memref` at `indices`."""

    memref: Any
    indices: Any

    def is_valid(self) -> bool:
        return len(self.indices) == type_of(self.memref).rank


class AlignedAccess(Access):
    nontemporal = attribute(Boolean, default=False)
    alignment = attribute(Alignment, default=1)

    def place(self, ctx: Context, memref: MemRef, indices: list[Int], *, writing: bool) -> Any:
        at = ctx.memory.checked(ctx, memref, indices, writing=writing)
        ctx.undefined_if(ctx.memory.misaligned(ctx, memref, at, self.alignment))
        return at


class Load(AlignedAccess, name="memref.load"):
    T = same_type(MemRefs)
    memref, indices = operand(T), operands(INDEX)
    out = result(element_of(T))

    def meaning(self, ctx: Context, memref: MemRef, indices: list[Int]) -> Any:
        return ctx.memory.read(ctx, memref, self.place(ctx, memref, indices, writing=False))


def _never_read(ctx: Context) -> set[Value]:
    """The function's allocations that are only stored to and freed."""
    notes = ctx.record.notes
    if "never read" not in notes:
        ops = list(ctx.program.function.walk())
        made = {v for op in ops if op.name in _ALLOCATING for v in op.results}
        used = {v for op in ops for n, v in enumerate(op.operands) if (op.name, n) not in _BLIND}
        notes["never read"] = made - used
    found: set[Value] = notes["never read"]
    return found


class Store(AlignedAccess, name="memref.store"):
    T = same_type(MemRefs)
    value, memref, indices = operand(element_of(T)), operand(T), operands(INDEX)

    def meaning(self, ctx: Context, value: Lane, memref: MemRef, indices: list[Int]) -> None:
        at = self.place(ctx, memref, indices, writing=True)
        # A loop of such stores has no effect, so dropping it can be proved at any length.
        if self.memref not in _never_read(ctx):
            ctx.memory.write(ctx, memref, at, value)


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


def _load_to_update(ctx: Context, memref: MemRef, indices: list[Int]) -> Any:
    ctx.memory.atomics += ctx.running is not FALSE
    return ctx.memory.load(ctx, memref, indices)


class AtomicRMW(Access, name="memref.atomic_rmw"):
    T = same_type(Containers("memref", element=_is_number))
    value, memref, indices = operand(element_of(T)), operand(T), operands(INDEX)
    out = result(element_of(T))
    kind = attribute(numbered(*KINDS))

    def is_valid(self) -> bool:
        return super().is_valid() and suits(self.kind, self.value.type)

    def meaning(self, ctx: Context, value: Any, memref: MemRef, indices: list[Int]) -> Any:
        old = _load_to_update(ctx, memref, indices)
        if self.kind in _ON_INTEGERS:
            value = _ON_INTEGERS[self.kind](old, value)
        elif self.kind in _ON_FLOATS:
            value = _ON_FLOATS[self.kind](ctx, old, value)
        ctx.memory.store(ctx, memref, indices, value)
        return old


class GenericAtomicRMW(Access, name="memref.generic_atomic_rmw"):
    T = same_type(MemRefs)
    memref, indices = operand(T), operands(INDEX)
    out = result(element_of(T))
    body = region()

    def meaning(self, ctx: Context, memref: MemRef, indices: list[Int]) -> Any:
        old = _load_to_update(ctx, memref, indices)
        ctx.memory.store(ctx, memref, indices, ctx.run(self.body, [old])[0])
        return old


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
        if len(source.shape) != len(target.shape):
            ctx.undefined_if(TRUE)
            return
        ctx.undefined_if(source.poison | target.poison | ~same(source.shape, target.shape))
        ctx.memory.check_whole(ctx, source)
        ctx.memory.check_whole(ctx, target, writing=True)
        in_place = source.buffer.eq(target.buffer) & source.same_places(target)
        if in_place is not TRUE:
            with ctx.branch(~in_place):
                ctx.undefined_if(overlap(ctx, source, target) | overlaps_itself(ctx, target))
                ctx.memory.fill(ctx, target, ctx.memory.contents(ctx, source))


class Transfer(OfContainer):
    """A step of a transfer that runs beside the program: an event that may touch all it reaches."""

    values = operands()

    def meaning(self, ctx: Context, values: list[Any]) -> None:
        types = [value.type for value in self.values]
        ctx.events.emit(ctx, self.name, values, types, touches_memory=True)


class DmaStart(Transfer, name="memref.dma_start"):
    pass


class DmaWait(Transfer, name="memref.dma_wait"):
    pass
