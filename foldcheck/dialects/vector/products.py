"""Ops that multiply the lanes of two vectors, and combine the products with a third."""

from math import prod
from typing import Any

from foldcheck.dialects import (
    Context,
    Kind,
    attribute,
    operand,
    optional_operand,
    result,
    same_type,
)
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.vector.base import RankedVector, Row, ScalarOrVector, VectorOp
from foldcheck.dialects.vector.combining import (
    Kinds,
    combined,
    in_any_order,
    multiplied_into,
    suits,
)
from foldcheck.dialects.vector.masking import Maskable, is_on, unspecified_where_off
from foldcheck.dialects.vector.shapes import Dim, Vectors, dims_of, lane_at, run_shape
from foldcheck.ir import (
    INDEX,
    AffineMap,
    AffineVariable,
    ArrayAttr,
    Attribute,
    FloatType,
    Type,
)
from foldcheck.semantics.constraints import is_float, width_of
from foldcheck.semantics.fields import upcoming
from foldcheck.semantics.rounding import NO_FLAGS
from foldcheck.terms import Datum, Lane, Position, Shaped
from foldcheck.terms.floats import Float
from foldcheck.terms.shaped import positions

Floats = Vectors(is_float)
Loops = tuple[int, ...]
"""The loop that each dimension of an operand runs along."""


class FMA(VectorOp, name="vector.fma"):
    lanewise = True
    T = same_type(Floats)
    lhs, rhs, acc = operand(T), operand(T), operand(T)
    out = result(T)

    def meaning(self, ctx: Context, a: Float, b: Float, c: Float) -> Float:
        return floats.multiply_add(ctx, a, b, c, fused=True)


class Product(Maskable):
    kind = attribute(Kinds, default="add")


class OuterProduct(Product, name="vector.outerproduct"):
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

        value = tabulate(ctx, shape, lane)
        return value if mask is None else unspecified_where_off(ctx, mask, value)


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
    T = same_type(ScalarOrVector)
    lhs, rhs, acc = operand(RankedVector), operand(RankedVector), operand(T)
    out = result(T)
    maps = attribute(Kind(_read_maps), name="indexing_maps")
    reduces = attribute(Kind(_read_iterators), name="iterator_types")
    flags = upcoming(floats.fastmath())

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
            and (narrow is wide or extends(narrow, wide))
            and suits(self.kind, wide)
        )

    def meaning(self, ctx: Context, lhs: Shaped, rhs: Shaped, acc: Datum) -> Datum:
        shape = [dim.at_run_time(ctx) for _, dim in sorted(self._loops().items())]
        mask, (left, right, kept) = self.outer_mask(ctx, shape), self.maps
        gone = [n for n, reduces in enumerate(self.reduces) if reduces]
        inner = [ctx.concrete(shape[n]) for n in gone]
        # The sum may be grouped with what is added to it, however few its terms.
        flags = in_any_order(self.kind, prod(inner) + 2) | self.flags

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


def extends(narrow: Type, wide: Type) -> bool:
    is_alike = type(narrow) is type(wide) and INDEX not in (narrow, wide)
    return is_alike and width_of(narrow) < width_of(wide)
