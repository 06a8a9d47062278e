"""Run-time sizes and positions, from the mix of attributes and operands that ops state them in."""

import math
from collections.abc import Sequence
from dataclasses import replace

from foldcheck.dialects import Context
from foldcheck.ir import DYNAMIC, INDEX, MemRefType, ShapedType, Type
from foldcheck.reasons import Reading
from foldcheck.semantics.memory.layouts import layout_of
from foldcheck.semantics.memory.views import MemRef, row_major
from foldcheck.terms import FALSE, TRUE, Int, Position, Shaped, Term, any_of
from foldcheck.terms.shaped import index, inside, same


def mixed(static: Sequence[int | None], dynamic: Sequence[Int]) -> list[Int]:
    """The list, with an operand for each entry that is `DYNAMIC` or `None`."""
    given = iter(dynamic)
    return [next(given).sext(64) if n in (DYNAMIC, None) else Int.of(n or 0, 64) for n in static]


def numbers(ctx: Context, entries: Sequence[Int]) -> Position:
    """Offsets, strides or coordinates, which may not be poison."""
    ctx.require(~any_of([entry.poison for entry in entries]))
    return tuple([entry.bits.sext(64) for entry in entries])


def extents(ctx: Context, static: Sequence[int | None], dynamic: Sequence[Int]) -> Position:
    return tuple([ctx.extent(size, len(dynamic)) for size in mixed(static, dynamic)])


def coordinates_in(ctx: Context, indices: Sequence[Int], shape: Position) -> Position:
    at = numbers(ctx, indices)
    ctx.require(~ctx.because("an index out of bounds", ~inside(at, shape)))
    return at


def as_index(ctx: Context, number: Term, poison: Term = FALSE) -> Int:
    return Int(number.zext(getattr(ctx.scalar_type(INDEX), "width", 64)), poison)


def descriptor_poison(value: Shaped | MemRef) -> Term:
    """When the extents that its type leaves open are poison."""
    return value.poison if isinstance(value, MemRef) else value.shape_poison


def extents_of(ctx: Context, value: Shaped | MemRef, type: Type) -> list[Int]:
    stated = type.shape if isinstance(type, ShapedType) else [None] * len(value.shape)
    rows = zip(value.shape, stated, strict=True)
    return [as_index(ctx, x, descriptor_poison(value) if n is None else FALSE) for x, n in rows]


def product(factors: Sequence[Term]) -> Term:
    return math.prod(factors, start=index(1))


def with_entry(terms: Position, axis: int, entry: Term | int) -> Position:
    return (*terms[:axis], index(entry), *terms[axis + 1 :])


def stated_shape(ctx: Context, shape: Position, type: ShapedType) -> Position:
    """`shape`, which must have the static extents of `type`."""
    stated = tuple([x if n is None else index(n) for x, n in zip(shape, type.shape, strict=True)])
    ctx.require(same(shape, stated))
    return stated


def as_tensor(ctx: Context, tensor: Shaped, type: Type) -> Shaped:
    """The tensor, as a value of `type`."""
    if not isinstance(type, ShapedType):
        return tensor
    shape = stated_shape(ctx, tensor.shape, type)
    return tensor if shape == tensor.shape else Shaped(shape, tensor.at, tensor.shape_poison)


def as_view(ctx: Context, view: MemRef, type: Type) -> MemRef:
    """The view, as a value of `type`: its static extents, strides and offset must be true."""
    if not isinstance(type, MemRefType):
        return view
    shape, layout = stated_shape(ctx, view.shape, type), layout_of(type)
    pairs = zip(view.strides, layout.strides, strict=True)
    strides = (
        row_major(shape)
        if layout.plain
        else tuple([x if n is None else index(n) for x, n in pairs])
    )
    offset = view.offset if layout.offset is None else index(layout.offset)
    stated = replace(view, offset=offset, shape=shape, strides=strides)
    exact = same((view.offset, *view.strides), (offset, *strides))
    if exact is not TRUE:
        # Releases differ on whether a stride that leads to no element must be true.
        ctx.require(view.poison | stated.same_places(view))
        ctx.undefined_if(~exact & ctx.contested(Reading.UNUSED_STRIDE))
    return stated


def counted(ctx: Context, shape: Position) -> Position:
    """The shape at sampled values, for a meaning that must visit each position."""
    return tuple([index(ctx.concrete(extent)) for extent in shape])
