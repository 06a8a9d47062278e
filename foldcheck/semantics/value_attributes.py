"""LLVM's attributes that say what one argument or result is, and not what is done with it."""

import re
from collections.abc import Callable
from typing import Any

from foldcheck.ir import I8, Attribute, FloatType, IntegerAttr, MemRefType, Type, UnrankedType
from foldcheck.ir.aggregates import POINTER, leaf_types
from foldcheck.semantics.constraints import is_fixed_integer, is_scalar, width_of
from foldcheck.semantics.context import Context
from foldcheck.semantics.memory.llvm_layout import layout_of
from foldcheck.semantics.memory.pointers import accessed, has_room, is_null, pointer_into, view_at
from foldcheck.semantics.memory.state import ESCAPES_IN_MEMORY
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.threads import Use
from foldcheck.semantics.undef import definite, each_lane
from foldcheck.terms import TRUE, Datum, Term
from foldcheck.terms.pointers import NULL_BLOCK
from foldcheck.terms.shaped import index

Meaning = Callable[[Context, Any], Datum]
"""Gives the value as the other side of a call sees it."""

NO_UNDEF = "llvm.noundef"
POISONING = ("llvm.range", "llvm.nonnull", "llvm.nofpclass", "llvm.align")
_RANGE = re.compile(r"#llvm\.constant_range<i(\d+), (-?\d+), (-?\d+)>")


def meaning_of(name: str, given: Attribute, type: Type) -> Meaning | None:
    """`None` where the attribute has none on this type."""
    if isinstance(type, MemRefType | UnrankedType):
        return None
    leaves = leaf_types([type])
    if name == NO_UNDEF and all(x is POINTER or is_scalar(x.element) for x in leaves):
        return lambda ctx, datum: definite(ctx, datum, or_poison=False)
    if name == "llvm.range" and (match := _RANGE.fullmatch(str(given))):
        width, low, high = map(int, match.groups())
        if is_fixed_integer(type.element) and width_of(type.element) == width and low != high:
            return _poison_if(lambda ctx, x: ~(x.bits - low).ult(high - low))
    if name == "llvm.nonnull" and type is POINTER:
        return _poison_if(_has_no_address)
    if not isinstance(given, IntegerAttr) or (number := given.value) < 0:
        return None
    if name == "llvm.nofpclass" and all(isinstance(x.element, FloatType) for x in leaves):
        return _poison_if(lambda ctx, x: x.is_of_class(number))
    if type is not POINTER:
        return None
    if name == "llvm.align":
        return _poison_if(lambda ctx, x: ctx.memory.misaligned(ctx, x, (), number))
    if name == "llvm.dereferenceable":
        return lambda ctx, x: _readable(ctx, x, number, TRUE)
    if name == "llvm.dereferenceable_or_null":
        return lambda ctx, x: _readable(ctx, x, number, ~is_null(x))
    return None


def _poison_if(is_broken: Callable[[Context, Any], Term]) -> Meaning:
    def meaning(ctx: Context, datum: Datum) -> Any:
        return each_lane(datum, lambda lane: lane.poison_if(is_broken(ctx, lane)))

    return meaning


def _has_no_address(ctx: Context, pointer: MemRef) -> Term:
    """One that has left its block may have the address 0 too."""
    has_left = pointer.block.ne(NULL_BLOCK) & ~has_room(ctx, ctx.memory, pointer, index(0))
    return is_null(pointer) | (has_left & ctx.memory.place_of(ctx, pointer).eq(0))


def _readable(ctx: Context, pointer: MemRef, size: int, when: Term) -> MemRef:
    pointer = definite(ctx, pointer, or_poison=False)
    uses = ctx.memory.uses
    with ctx.branch(when):
        accessed(ctx, ctx.memory, view_at(pointer, I8, (index(size),)), Use.READ)
    # Nothing is really read, so no attribute is broken.
    ctx.memory.uses = uses
    return pointer


def copy_of(ctx: Context, pointer: MemRef, type: Type, alignment: int) -> MemRef:
    """What a `byval` argument stands for: a copy on the stack."""
    memory, (size, usual, _) = ctx.memory, layout_of(ctx, type)
    ctx.assume(~memory.holds_own_pointer, ESCAPES_IN_MEMORY)
    pointer = definite(ctx, pointer, or_poison=False)
    row = accessed(ctx, memory, view_at(pointer, I8, (index(size),)), Use.READ)
    made = memory.allocate(
        ctx, I8, index(0), row.shape, row.strides, alignment or usual, on_stack=True
    )
    memory.fill(ctx, made, memory.contents(ctx, row))
    return pointer_into(made.block, made.base)
