"""`pack` and `unpack`, which move a tensor into tiles and back."""

from collections.abc import Sequence
from typing import NamedTuple

from foldcheck.dialects import (
    Builder,
    Context,
    Discard,
    Integers,
    attribute,
    element_of,
    operand,
    operands,
    optional_operand,
    result,
    same_type,
)
from foldcheck.dialects.linalg.drawing import followed
from foldcheck.dialects.tensor.drawing import Drawing, Entry, Extents, made_by, split, static_part
from foldcheck.dialects.tensor.extents import extents
from foldcheck.dialects.tensor.signatures import (
    Containers,
    ShapedOp,
    Tensors,
    are_axes,
    fills,
    is_permutation,
    type_of,
)
from foldcheck.ir import DYNAMIC, INDEX, Attribute, IntArrayAttr, Operation, Shape, Value
from foldcheck.terms import FALSE, Int, Lane, Position, Shaped, Term, all_of, any_of
from foldcheck.terms.shaped import index, inside, same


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


class Relayout(ShapedOp):
    weight = 10
    order = attribute(Integers, name="outer_dims_perm", default=())
    axes = attribute(Integers, name="inner_dims_pos")
    static_tiles = attribute(Integers, name="static_inner_tiles")

    @property
    def tiling(self) -> Tiling:
        given = iter(self.by_field(self.operation.operands)[-1])
        tiles = [next(given) if n == DYNAMIC else n for n in self.static_tiles]
        return Tiling(self.axes, tiles, self.order)

    def relates(self, plain: Value, tiled: Value) -> bool:
        rank, dynamic = type_of(plain).rank, self.by_field(self.operation.operands)[-1]
        return (
            plain.type.element is tiled.type.element
            and type_of(tiled).rank == rank + len(self.axes)
            and are_axes(self.axes, rank)
            and is_permutation(self.order or range(rank), rank)
            and fills(self.static_tiles, dynamic, len(self.axes))
        )

    def untiled(self, at: Position, tiles: Position, *, inner: bool = True) -> Position:
        """The plain position of a tiled one. Without `inner`, that of the start of its tile."""
        rank = len(at) - len(tiles)
        placed = dict(zip(self.order or range(rank), at, strict=False))
        for axis, tile, within in zip(self.axes, tiles, at[rank:], strict=True):
            placed[axis] = placed[axis] * tile + (within if inner else 0)
        return tuple([placed[axis] for axis in range(rank)])

    def slack(self, ctx: Context, plain: Position, tiled: Position, tiles: Position) -> list[Term]:
        """For each tile, how far the tiled shape reaches past the plain one."""
        covered = self.untiled(tiled, tiles, inner=False)
        rows = enumerate(zip(plain, covered, strict=True))
        covers = all_of(
            [n.ule(room) if axis in self.axes else n.eq(room) for axis, (n, room) in rows]
        )
        ctx.require(covers & same(tiled[len(plain) :], tiles) & all_of([t.ne(0) for t in tiles]))
        return [covered[axis] - plain[axis] for axis in self.axes]


class Pack(Relayout, name="linalg.pack"):
    T = same_type(Tensors)
    source, dest = operand(Tensors), operand(T)
    padding, tiles = optional_operand(element_of(T)), operands(INDEX)
    out = result(T)

    def fits(self) -> bool:
        return self.relates(self.source, self.dest)

    def meaning(
        self, ctx: Context, source: Shaped, dest: Shaped, padding: Lane | None, sizes: list[Int]
    ) -> Shaped:
        tiles = extents(ctx, self.static_tiles, sizes)
        gaps = zip(self.slack(ctx, source.shape, dest.shape, tiles), tiles, strict=True)
        ctx.require(all_of([gap.eq(0) if padding is None else gap.ult(tile) for gap, tile in gaps]))

        def lane(at: Position) -> Lane:
            where = self.untiled(at, tiles)
            old: Lane = source.at(where)
            return old if padding is None else old.merge(inside(where, source.shape), padding)

        return Shaped(dest.shape, lane)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        wanted = Containers("tensor", min_rank=1, max_rank=3)
        source = drawing.source(
            wanted, UnPack.name, "linalg.fill", "linalg.transpose", "tensor.pad"
        )
        shape, earlier = drawing.shape(source), made_by(source, UnPack.name)
        axes = draw.permutation(len(shape))[: draw.integer(1, 2)]
        tiling = Tiling(axes, drawing.entries([draw.pick((2, 2, 1, 3, 4)) for _ in axes]), ())
        tiling = _varied(drawing, tiling, len(shape), UnPack(earlier) if earlier else None)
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
        op = cls.emit(builder, given, [dest.type], tiling.attributes)
        return followed(drawing, drawing.planned(op, planned))


def _stated(drawing: Drawing, extents: Sequence[int], is_static: Sequence[bool]) -> Shape:
    """Mostly static where the other side's type implies it."""
    flips = [drawing.draw.chance(drawing.dynamism / 2) for _ in extents]
    return tuple([n if a != b else None for n, a, b in zip(extents, is_static, flips, strict=True)])


def _varied(drawing: Drawing, new: Tiling, rank: int, earlier: Relayout | None) -> Tiling:
    """`new` in a drawn order, or more often the `earlier` tiling with at most one change."""
    draw = drawing.draw
    order = draw.permutation(rank) if draw.chance(0.4) else ()
    if earlier is None or not draw.chance(0.8):
        return new._replace(order=order)
    old = earlier.tiling
    return draw.pick([old, old, old._replace(order=order), old._replace(axes=old.axes[::-1])])


class UnPack(Relayout, name="linalg.unpack"):
    T = same_type(Tensors)
    source, dest, tiles = operand(Tensors), operand(T), operands(INDEX)
    out = result(T)

    def fits(self) -> bool:
        return self.relates(self.dest, self.source)

    def meaning(self, ctx: Context, source: Shaped, dest: Shaped, sizes: list[Int]) -> Shaped:
        tiles = extents(ctx, self.static_tiles, sizes)
        gaps = zip(self.slack(ctx, dest.shape, source.shape, tiles), tiles, strict=True)
        # The documentation lets whole tiles be dropped, and the verifier of MLIR 22 does not.
        if (drops_tile := any_of([tile.ule(gap) for gap, tile in gaps])) is not FALSE:
            ctx.undefined_if(drops_tile & ctx.contested("C15-whole-tile"))
        sized = dict(zip(self.axes, tiles, strict=True))

        def lane(at: Position) -> Lane:
            outer = [at[n] // sized.get(n, index(1)) for n in self.order or range(len(at))]
            found: Lane = source.at((*outer, *(at[axis] % tile for axis, tile in sized.items())))
            return found

        return Shaped(dest.shape, lane)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        source = drawing.source(
            Containers("tensor", min_rank=2), Pack.name, Pack.name, "linalg.fill"
        )
        shape, stated = drawing.shape(source), type_of(source).shape
        earlier = made_by(source, Pack.name)
        count = len(Pack(earlier).axes) if earlier else draw.integer(1, len(shape) // 2)
        rank = len(shape) - count
        inner = [
            drawing.index(n) if s is None else n
            for s, n in zip(stated[rank:], shape[rank:], strict=True)
        ]
        tiling = Tiling(draw.permutation(rank)[:count], inner, ())
        tiling = _varied(drawing, tiling, rank, Pack(earlier) if earlier else None)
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
        op = cls.emit(
            builder, [source, dest, split(tiling.tiles)[1]], [dest.type], tiling.attributes
        )
        return followed(drawing, drawing.planned(op, planned), 0.3)
