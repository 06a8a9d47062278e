"""`pack` and `unpack`, which move a tensor into tiles and back."""

from collections.abc import Sequence
from typing import NamedTuple

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.linalg import packing
from foldcheck.dialects.tensor.signatures import Containers, type_of
from foldcheck.ir import Attribute, IntArrayAttr, Operation, Shape
from foldcheck.strategies.dialects.linalg.nests import followed
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import Entry, joined, made_by, split, static_part
from foldcheck.strategies.operands.shaped import Drawing, Extents


class Tiling(NamedTuple):
    """Dimension `axes[n]` is cut into tiles of `tiles[n]`. `order` lists the outer dimensions."""

    axes: Sequence[int]
    tiles: Sequence[Entry]
    order: Sequence[int]

    def outer(self, rank: int) -> Sequence[int]:
        return self.order or range(rank)

    @property
    def attributes(self) -> dict[str, Attribute]:
        order = {"outer_dims_perm": IntArrayAttr(tuple(self.order))} if self.order else {}
        axes = IntArrayAttr(tuple(self.axes))
        return {"inner_dims_pos": axes, "static_inner_tiles": split(self.tiles)[0], **order}


class Relayout(Generator):
    weight = 10


class Pack(Relayout, of="linalg.pack"):
    def generate(self, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        wanted = Containers("tensor", min_rank=1, max_rank=3)
        source = drawing.source(
            wanted, UnPack.name, "linalg.fill", "linalg.transpose", "tensor.pad"
        )
        shape, earlier = drawing.shape(source), made_by(source, UnPack.name)
        axes = draw.permutation(len(shape))[: draw.integer(1, 2)]
        tiling = Tiling(axes, drawing.entries([draw.pick((2, 2, 1, 3, 4)) for _ in axes]), ())
        tiling = _varied(drawing, tiling, len(shape), packing.UnPack(earlier) if earlier else None)
        sizes = dict(zip(tiling.axes, drawing.numbers(tiling.tiles), strict=True))
        known = dict(zip(tiling.axes, static_part(tiling.tiles), strict=True))
        outer = tiling.outer(len(shape))
        counts = [-(-shape[axis] // sizes.get(axis, 1)) for axis in outer]
        is_static = [None not in (type_of(source).shape[n], known.get(n, 1)) for n in outer]
        stated = _stated(drawing, counts, is_static) + static_part(tiling.tiles)
        planned = (*counts, *sizes.values())
        dest = drawing.shaped("tensor", stated, planned, source.type.element)
        pads = any(shape[axis] % size for axis, size in sizes.items()) or draw.chance(0.3)
        padding = builder.value(source.type.element) if pads else None
        given = [source, dest, padding, split(tiling.tiles)[1]]
        op = self.emit(builder, given, [dest.type], tiling.attributes)
        return followed(drawing, drawing.planned(op, planned))


def _stated(drawing: Drawing, extents: Sequence[int], is_static: Sequence[bool]) -> Shape:
    """Mostly static where the other side's type implies it."""
    flips = [drawing.draw.chance(drawing.dynamism / 2) for _ in extents]
    return tuple([n if a != b else None for n, a, b in zip(extents, is_static, flips, strict=True)])


def _varied(drawing: Drawing, new: Tiling, rank: int, earlier: packing.Relayout | None) -> Tiling:
    """`new` in a drawn order, or more often the `earlier` tiling with at most one change."""
    draw = drawing.draw
    order = draw.permutation(rank) if draw.chance(0.4) else ()
    if earlier is None or not draw.chance(0.8):
        return new._replace(order=order)
    old = _tiling_of(earlier)
    return draw.pick([old, old, old._replace(order=order), old._replace(axes=old.axes[::-1])])


class UnPack(Relayout, of="linalg.unpack"):
    def generate(self, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        source = drawing.source(
            Containers("tensor", min_rank=2), Pack.name, Pack.name, "linalg.fill"
        )
        shape, stated = drawing.shape(source), type_of(source).shape
        earlier = made_by(source, Pack.name)
        count = len(packing.Pack(earlier).axes) if earlier else draw.integer(1, len(shape) // 2)
        rank = len(shape) - count
        inner = [
            drawing.index(n) if s is None else n
            for s, n in zip(stated[rank:], shape[rank:], strict=True)
        ]
        tiling = Tiling(draw.permutation(rank)[:count], inner, ())
        tiling = _varied(drawing, tiling, rank, packing.Pack(earlier) if earlier else None)
        if 0 in shape:
            raise Discard
        sizes = dict(zip(tiling.axes, shape[rank:], strict=True))
        known = dict(zip(tiling.axes, stated[rank:], strict=True))
        places = [tiling.outer(rank).index(axis) for axis in range(rank)]
        planned: Extents = tuple(
            shape[place] * sizes.get(axis, 1) - draw.chance(0.3) * draw.below(sizes.get(axis, 1))
            for axis, place in enumerate(places)
        )
        is_static = [None not in (stated[n], known.get(axis, 1)) for axis, n in enumerate(places)]
        dest = drawing.shaped(
            "tensor", _stated(drawing, planned, is_static), planned, source.type.element
        )
        op = self.emit(
            builder, [source, dest, split(tiling.tiles)[1]], [dest.type], tiling.attributes
        )
        return followed(drawing, drawing.planned(op, planned), 0.3)


def _tiling_of(op: packing.Relayout) -> Tiling:
    tiles = joined(op.static_tiles, op.by_field(op.operation.operands)[-1])
    return Tiling(op.axes, tiles, op.order)
