"""Run-time sizes and positions, from the mix of attributes and operands that ops state them in."""

from collections.abc import Sequence
from dataclasses import replace

from foldcheck.dialects import Context
from foldcheck.ir import DYNAMIC, INDEX, MemRefType, Region, ShapedType, Type
from foldcheck.limits import DYNAMIC_EXTENT_BITS
from foldcheck.semantics.memory.layouts import layout_of
from foldcheck.semantics.memory.views import MemRef, row_major
from foldcheck.terms import FALSE, TRUE, Int, Position, Shaped, Term, any_of
from foldcheck.terms.shaped import index, inside, same

_WITHOUT_EFFECTS = ("arith", "math", "complex", "index", "ub", "tensor", "affine.apply")
_READS_AND_YIELDS = ("memref.load", "memref.dim", "linalg.index", "linalg.yield")


def mixed(static: Sequence[int | None], dynamic: Sequence[Int]) -> list[Int]:
    """The list, with an operand for each entry that is `DYNAMIC` or `None`."""
    given = iter(dynamic)
    return [next(given).sext(64) if n in (DYNAMIC, None) else Int.of(n or 0, 64) for n in static]


def numbers(ctx: Context, entries: Sequence[Int]) -> Position:
    """Offsets, strides or coordinates, which may not be poison."""
    ctx.require(~any_of([entry.poison for entry in entries]))
    return tuple([entry.bits.sext(64) for entry in entries])


def extent_of(ctx: Context, size: Int) -> Term:
    """As `ctx.extent`, without the high bits that it rules out: products of them stall a solver."""
    extent = ctx.extent(size)
    if extent.known is not None or extent.maximum < 1 << 32:
        return extent
    return extent.extract(0, DYNAMIC_EXTENT_BITS).zext(64)


def extents(ctx: Context, static: Sequence[int | None], dynamic: Sequence[Int]) -> Position:
    return tuple([extent_of(ctx, size) for size in mixed(static, dynamic)])


def coordinates_in(ctx: Context, indices: Sequence[Int], shape: Position) -> Position:
    at = numbers(ctx, indices)
    ctx.require(inside(at, shape))
    return at


def as_index(ctx: Context, number: Term, poison: Term = FALSE) -> Int:
    return Int(number.zext(getattr(ctx.scalar_type(INDEX), "width", 64)), poison)


def product(factors: Sequence[Term]) -> Term:
    total = index(1)
    for factor in factors:
        total = total * factor
    return total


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
        ctx.undefined_if(~exact & ctx.contested("C15-unused-stride"))
    return stated


def has_effects(region: Region) -> bool:
    """False only where the body plainly writes nothing and calls nothing."""
    ops = [op for block in region for op in block.operations]
    return any(
        op.dialect not in _WITHOUT_EFFECTS and op.name not in _WITHOUT_EFFECTS + _READS_AND_YIELDS
        for outer in ops
        for op in (outer, *outer.walk())
    )


def counted(ctx: Context, shape: Position) -> Position:
    """The shape at sampled values, for a meaning that must visit each position."""
    return tuple([index(ctx.concrete(extent)) for extent in shape])
