"""Ops that multiply the lanes of two vectors, and combine the products with a third."""

from collections.abc import Sequence
from math import prod
from typing import Any

from foldcheck.dialects import (
    Builder,
    Context,
    Discard,
    Kind,
    attribute,
    operand,
    optional_operand,
    result,
    same_type,
)
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.arith.float_freedom import NO_FLAGS
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.vector.base import RankedVector, Row, ScalarOrVector, VectorOp
from foldcheck.dialects.vector.combining import (
    Kinds,
    combined,
    draw_kind,
    in_any_order,
    multiplied_into,
    suits,
)
from foldcheck.dialects.vector.drawing import Vectors, produced, since
from foldcheck.dialects.vector.masking import Draft, Maskable, is_on, unspecified_where_off
from foldcheck.dialects.vector.shapes import (
    Dim,
    dims_of,
    lane_at,
    run_shape,
    vector_of,
    vector_or_scalar,
)
from foldcheck.ir import (
    INDEX,
    AffineMap,
    AffineVariable,
    ArrayAttr,
    Attribute,
    FloatType,
    OpaqueAttr,
    Operation,
    Type,
)
from foldcheck.semantics.constraints import is_float, is_integer, width_of
from foldcheck.terms import Datum, Lane, Position, Shaped
from foldcheck.terms.floats import Float
from foldcheck.terms.shaped import position, positions

_Factor = Vectors(lambda type: is_integer(type) or is_float(type), min_rank=1, max_rank=3)
_Floats = Vectors(is_float)
_MAX_PRODUCTS = 48
Loops = tuple[int, ...]
"""The loop that each dimension of an operand runs along."""


class FMA(VectorOp, name="vector.fma"):
    weight = 1
    lanewise = True
    rank_zero_since = 16
    T = same_type(_Floats)
    lhs, rhs, acc = operand(T), operand(T), operand(T)
    out = result(T)

    def meaning(self, ctx: Context, a: Float, b: Float, c: Float) -> Float:
        return floats.multiply_add(ctx, a, b, c, fused=True)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        lhs = cls.draw_source(builder, _Floats)
        others = [produced(builder, lhs.type, lhs) for _ in range(2)]
        return cls.emit(builder, [lhs, *others], [lhs.type])


class Product(Maskable):
    kind = attribute(Kinds, default="add")


class OuterProduct(Product, name="vector.outerproduct"):
    weight = 1
    scalable_since = 19
    T = same_type(RankedVector)
    lhs, rhs, acc = operand(Row), operand(ScalarOrVector), optional_operand(T)
    out = result(T)

    def is_valid(self) -> bool:
        fits = dims_of(self.out) == dims_of(self.lhs) + dims_of(self.rhs)
        return fits and self.has_one_element_type() and suits(self.kind, self.out.type.element)

    def meaning(self, ctx: Context, lhs: Shaped, rhs: Datum, acc: Shaped | None) -> Shaped:
        shape = run_shape(ctx, self.out)
        mask = self.outer_mask(ctx, shape)

        def lane(ctx: Context, at: Position) -> Any:
            a, b = lhs.at(at[:1]), lane_at(rhs, at[1:])
            if acc is None:
                return combined(ctx, "mul", a, b)
            total = multiplied_into(ctx, self.kind, a, b, acc.at(at), NO_FLAGS, fused=True)
            return is_on(mask, at).select(total, acc.at(at))

        value = tabulate(ctx, position(shape), lane)
        return value if mask is None else unspecified_where_off(ctx, mask, value)

    @classmethod
    def draft(cls, builder: Builder, masked: bool) -> Draft:
        lhs = cls.draw_source(builder, Row)
        (dim,), element = dims_of(lhs), lhs.type.element
        other = [Dim(builder.extent(), dim.scalable)] if builder.draw.chance(0.7) else []
        rhs = produced(builder, vector_or_scalar(other, element), lhs)
        type = vector_of([dim, *other], element)
        acc = produced(builder, type) if builder.draw.chance(0.6) else None
        mask_dims = dims_of(type) if since(builder, 19) else ()
        return Draft([lhs, rhs, acc], [type], draw_kind(builder, element), mask_dims)


def _read_maps(given: Attribute) -> tuple[Loops, ...] | None:
    maps = given.items if isinstance(given, ArrayAttr) else ()
    read = [
        tuple(e.position for e in map.results if isinstance(e, AffineVariable))
        for map in maps
        if isinstance(map, AffineMap) and not map.symbols
        if all(isinstance(e, AffineVariable) for e in map.results)
    ]
    return tuple(read) if len(read) == len(maps) == 3 else None


def _read_iterators(given: Attribute) -> tuple[bool, ...] | None:
    """Whether each loop is a reduction."""
    if not isinstance(given, ArrayAttr):
        return None
    return tuple("reduction" in str(item) for item in given.items)


class Contract(Product, name="vector.contract"):
    weight = 3
    scalable_since = 19
    T = same_type(ScalarOrVector)
    lhs, rhs, acc = operand(RankedVector), operand(RankedVector), operand(T)
    out = result(T)
    maps = attribute(Kind(_read_maps), name="indexing_maps")
    reduces = attribute(Kind(_read_iterators), name="iterator_types")

    def _loops(self) -> dict[int, Dim]:
        pairs = zip(self.maps, (self.lhs, self.rhs), strict=False)
        return {n: d for loops, value in pairs for n, d in zip(loops, dims_of(value), strict=False)}

    def is_valid(self) -> bool:
        loops, values = self._loops(), (self.lhs, self.rhs, self.acc)
        narrow, wide = self.lhs.type.element, self.out.type.element
        return (
            sorted(loops) == list(range(len(self.reduces)))
            and sorted(self.maps[2]) == [n for n, gone in enumerate(self.reduces) if not gone]
            and all(
                dims_of(value) == tuple(loops.get(n) for n in map)
                for value, map in zip(values, self.maps, strict=True)
            )
            and self.rhs.type.element is narrow
            and (narrow is wide or _extends(narrow, wide))
            and suits(self.kind, wide)
        )

    def meaning(self, ctx: Context, lhs: Shaped, rhs: Shaped, acc: Datum) -> Datum:
        shape = [dim.at_run_time(ctx) for _, dim in sorted(self._loops().items())]
        mask, (left, right, kept) = self.outer_mask(ctx, shape), self.maps
        gone = [n for n, reduces in enumerate(self.reduces) if reduces]
        inner = [shape[n] for n in gone]
        # The sum may be grouped with what is added to it, however few its terms.
        flags = in_any_order(self.kind, prod(inner) + 2)

        def lane(ctx: Context, at: Position) -> Lane:
            total: Lane = lane_at(acc, at)
            ctx.spend(prod(inner))
            for rest in positions(inner):
                loop = dict(zip((*kept, *gone), (*at, *rest), strict=True))
                a = self._extended(ctx, lhs.at(tuple([loop[n] for n in left])))
                b = self._extended(ctx, rhs.at(tuple([loop[n] for n in right])))
                step = multiplied_into(ctx, self.kind, a, b, total, flags, fused=False)
                total = is_on(mask, tuple([loop[n] for n in range(len(shape))])).select(step, total)
            return total

        return tabulate(ctx, acc.shape, lane) if isinstance(acc, Shaped) else lane(ctx, ())

    def _extended(self, ctx: Context, lane: Any) -> Any:
        wide = self.out.type.element
        if wide is self.lhs.type.element:
            return lane
        if isinstance(wide, FloatType):
            return floats.convert(ctx, lane, wide)
        return lane.sext(ctx.width(self.out))

    @classmethod
    def draft(cls, builder: Builder, masked: bool) -> Draft:
        draw, lhs = builder.draw, cls.draw_source(builder, _Factor)
        loops, element = list(dims_of(lhs)), lhs.type.element
        # Each dimension of `lhs` is summed over, a batch, or its own. The first kind must be there.
        roles = [draw.pick("sob") for _ in loops]
        roles[draw.below(len(loops))] = "s"
        if draw.chance(0.5):
            loops.append(Dim(builder.extent()))
            roles.append("r")
        if prod(dim.extent for dim in loops) > _MAX_PRODUCTS:
            raise Discard
        right, kept = (
            _shuffled(builder, [n for n, role in enumerate(roles) if role not in absent])
            for absent in ("o", "s")
        )
        rhs = produced(builder, vector_of([loops[n] for n in right], element), lhs)
        if draw.chance(0.15):
            element = builder.element(lambda type: _extends(lhs.type.element, type))
        type = vector_or_scalar([loops[n] for n in kept], element)
        acc = builder.constant(type, 0) if draw.chance(0.5) else produced(builder, type)
        maps = [
            AffineMap(len(loops), 0, tuple(AffineVariable("d", n) for n in map))
            for map in (range(len(dims_of(lhs))), right, kept)
        ]
        names = ["reduction" if role == "s" else "parallel" for role in roles]
        attributes = draw_kind(builder, element) | {
            "indexing_maps": ArrayAttr(tuple(maps)),
            "iterator_types": ArrayAttr(
                tuple(OpaqueAttr(f"#vector.iterator_type<{name}>") for name in names)
            ),
        }
        return Draft(
            [lhs, rhs, acc], [type], attributes, tuple(loops) if since(builder, 19) else ()
        )

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        """At times something is added to the result, as one would to an accumulator."""
        op = super().generate(builder)
        name = "arith.addf" if is_float(op.result.type.element) else "arith.addi"
        if builder.knows(name) and builder.draw.chance(0.5):
            pair = [op.result, builder.argument(op.result.type)]
            builder.emit(name, pair[::-1] if builder.draw.chance(0.5) else pair, [op.result.type])
        return op


def _extends(narrow: Type, wide: Type) -> bool:
    is_alike = type(narrow) is type(wide) and INDEX not in (narrow, wide)
    return is_alike and width_of(narrow) < width_of(wide)


def _shuffled(builder: Builder, items: Sequence[int]) -> list[int]:
    return [items[n] for n in builder.draw.permutation(len(items))]
