"""Making tensors, and reading and writing single lanes."""

from collections.abc import Callable

from foldcheck.dialects import (
    Context,
    Op,
    element_of,
    operand,
    operands,
    region,
    result,
    same_type,
)
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.tensor.extents import (
    as_index,
    coordinates_in,
    counted,
    extents,
)
from foldcheck.dialects.tensor.signatures import ShapedOp, Tensors, type_of
from foldcheck.ir import INDEX, Region, Type, lane_count
from foldcheck.semantics.control.forks import in_parallel, rehearse
from foldcheck.terms import Int, Lane, Position, Shaped
from foldcheck.terms.data import poison_lane
from foldcheck.terms.shaped import index, same
from foldcheck.terms.updates import Box, Change, updated


class Yield(Op, name="tensor.yield"):
    terminator = True
    value = operand()


def yields_lane(body: Region, rank: int, element: Type) -> bool:
    """Whether `body` takes a position, and gives one lane."""
    if len(body) != 1 or not body[0].operations:
        return False
    given = [value.type for value in body[0].operations[-1].operands]
    return [value.type for value in body[0].arguments] == [INDEX] * rank and given == [element]


def lane_of(ctx: Context, body: Region, at: Position) -> Lane:
    lane: Lane = ctx.run(body, [as_index(ctx, i) for i in at])[0]
    return lane


def generated(ctx: Context, shape: Position, lane: Callable[[Context, Position], Lane]) -> Shaped:
    """As `tabulate`, for a `lane` that runs a region, whose effects come in no set order."""
    if not rehearse(ctx, shape, lane).has_effects:
        return tabulate(ctx, shape, lane)
    shape = counted(ctx, shape)
    lanes = in_parallel(ctx, shape, lambda at: lane(ctx, at))
    return Shaped.of(shape, lanes) if lanes else tabulate(ctx, shape, lane)


class Sized(ShapedOp):
    """An op with one operand for each dynamic extent of its result."""

    def is_valid(self) -> bool:
        sizes = self.by_field(self.operation.operands)[-1]
        return type_of(self.operation.result).shape.count(None) == len(sizes)


class Empty(Sized, name="tensor.empty"):
    sizes = operands(INDEX)
    out = result(Tensors)

    def meaning(self, ctx: Context, sizes: list[Int]) -> Shaped:
        type = type_of(self.out)
        return ctx.unwritten(type, extents(ctx, type.shape, sizes))


class Splat(Sized, name="tensor.splat"):
    T = same_type(Tensors)
    value, sizes = operand(element_of(T)), operands(INDEX)
    out = result(T)

    def meaning(self, ctx: Context, value: Lane, sizes: list[Int]) -> Shaped:
        return Shaped.of(extents(ctx, type_of(self.out).shape, sizes), [value])


class FromElements(ShapedOp, name="tensor.from_elements"):
    T = same_type(Tensors)
    elements = operands(element_of(T))
    out = result(T)

    def is_valid(self) -> bool:
        type = type_of(self.out)
        return type.is_static and lane_count(type) == len(self.elements)

    def meaning(self, ctx: Context, elements: list[Lane]) -> Shaped:
        type = type_of(self.out)
        lanes = elements or [poison_lane(ctx.scalar_type(type))]
        return Shaped.of(extents(ctx, type.shape, ()), lanes)


class Generate(Sized, name="tensor.generate"):
    sizes = operands(INDEX)
    out = result(Tensors)
    body = region()

    def is_valid(self) -> bool:
        type = type_of(self.out)
        return super().is_valid() and yields_lane(self.body, type.rank, type.element)

    def meaning(self, ctx: Context, sizes: list[Int]) -> Shaped:
        shape = extents(ctx, type_of(self.out).shape, sizes)
        return generated(ctx, shape, lambda ctx, at: lane_of(ctx, self.body, at))


class Extract(ShapedOp, name="tensor.extract"):
    T = same_type(Tensors)
    source, indices = operand(T), operands(INDEX)
    out = result(element_of(T))

    def is_valid(self) -> bool:
        return len(self.indices) == type_of(self.source).rank

    def meaning(self, ctx: Context, source: Shaped, indices: list[Int]) -> Lane:
        lane: Lane = source.at(coordinates_in(ctx, indices, source.shape))
        return lane


class Insert(ShapedOp, name="tensor.insert"):
    T = same_type(Tensors)
    value, dest, indices = operand(element_of(T)), operand(T), operands(INDEX)
    out = result(T)

    def is_valid(self) -> bool:
        return len(self.indices) == type_of(self.dest).rank

    def meaning(self, ctx: Context, value: Lane, dest: Shaped, indices: list[Int]) -> Shaped:
        where = coordinates_in(ctx, indices, dest.shape)
        box = Box(where, [index(1)] * len(where))
        return updated(Change(dest, box), lambda at: value.merge(same(at, where), dest.at(at)))
