"""`pack` and `unpack`, which move a tensor into tiles and back."""

from foldcheck.dialects import (
    Context,
    Integers,
    attribute,
    element_of,
    operand,
    operands,
    optional_operand,
    result,
    same_type,
)
from foldcheck.dialects.tensor.extents import extents
from foldcheck.dialects.tensor.signatures import (
    ShapedOp,
    Tensors,
    are_axes,
    fills,
    is_permutation,
    type_of,
)
from foldcheck.ir import INDEX, Value
from foldcheck.reasons import Reading
from foldcheck.terms import FALSE, Int, Lane, Position, Shaped, Term, all_of, any_of
from foldcheck.terms.shaped import index, inside, same


class Relayout(ShapedOp):
    order = attribute(Integers, name="outer_dims_perm", default=())
    axes = attribute(Integers, name="inner_dims_pos")
    static_tiles = attribute(Integers, name="static_inner_tiles")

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
        ctx.must_fit(tiled)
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

    def is_valid(self) -> bool:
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


class UnPack(Relayout, name="linalg.unpack"):
    T = same_type(Tensors)
    source, dest, tiles = operand(Tensors), operand(T), operands(INDEX)
    out = result(T)

    def is_valid(self) -> bool:
        return self.relates(self.dest, self.source)

    def meaning(self, ctx: Context, source: Shaped, dest: Shaped, sizes: list[Int]) -> Shaped:
        tiles = extents(ctx, self.static_tiles, sizes)
        gaps = zip(self.slack(ctx, dest.shape, source.shape, tiles), tiles, strict=True)
        # The documentation lets whole tiles be dropped, and the verifier of MLIR 22 does not.
        if (drops_tile := any_of([tile.ule(gap) for gap, tile in gaps])) is not FALSE:
            ctx.undefined_if(drops_tile & ctx.contested(Reading.WHOLE_TILE))
        sized = dict(zip(self.axes, tiles, strict=True))

        def lane(at: Position) -> Lane:
            outer = [at[n] // sized.get(n, index(1)) for n in self.order or range(len(at))]
            found: Lane = source.at((*outer, *(at[axis] % tile for axis, tile in sized.items())))
            return found

        return Shaped(dest.shape, lane)
