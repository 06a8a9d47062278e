"""Ops that move the lanes of vectors, or make them from positions."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from foldcheck.dialects import (
    Context,
    Integers,
    attribute,
    element_of,
    integer,
    operand,
    result,
    same_type,
)
from foldcheck.dialects.llvm.base import Instruction, ScalarInt, is_element, is_number, rows
from foldcheck.dialects.vector import shuffles
from foldcheck.dialects.vector.shapes import dims_of, either, is_scalable, run_shape, vector_of
from foldcheck.ir import I1, Value
from foldcheck.ir.aggregates import POINTER, member_types
from foldcheck.semantics.constraints import is_fixed_integer, width_of
from foldcheck.semantics.undef import redrawn
from foldcheck.terms import Datum, Int, Lane, Position, Shaped, Term
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.shaped import index, pick

Row, NumberRow = rows(is_element), rows(is_number)


class Move(Instruction):
    lanewise = False

    def is_valid(self) -> bool:
        types = [value.type for value in self.operation.operands + self.operation.results]
        return all(x.element is not POINTER or x is POINTER or member_types(x) for x in types)


def _row(vector: Any) -> Shaped:
    """A vector of pointers is held member by member."""
    if isinstance(vector, Aggregate):
        return Shaped.of([len(vector.members)], vector.members)
    row: Shaped = vector
    return row


def _vector(ctx: Context, of: Value, lane: Callable[[Position], Lane]) -> Datum:
    if (members := member_types(of.type)) is not None:
        return Aggregate(lane((index(n),)) for n in range(len(members)))
    return Shaped(run_shape(ctx, of), lane)


def _place(position: Int, row: Shaped) -> tuple[Term, Term]:
    """An unsigned position of any width, and when it makes the result poison."""
    wide = position.bits.zext(max(position.width, 64))
    return wide.zext(64), position.poison | ~wide.ult(row.shape[0].zext(wide.width))


class ExtractElement(Move, name="llvm.extractelement"):
    T = same_type(Row)
    source, position = operand(T), operand(ScalarInt)
    out = result(element_of(T))

    def meaning(self, ctx: Context, source: Datum, position: Int) -> Any:
        place, poison = _place(position, row := _row(source))
        return row.at((place,)).poison_if(poison)


class InsertElement(Move, name="llvm.insertelement"):
    T = same_type(Row)
    dest, part, position = operand(T), operand(element_of(T)), operand(ScalarInt)
    out = result(T)

    def meaning(self, ctx: Context, dest: Datum, part: Lane, position: Int) -> Datum:
        place, poison = _place(position, row := _row(dest))

        def lane(at: Position) -> Lane:
            return either(at[0].eq(place), lambda: part, lambda: row.at(at)).poison_if(poison)

        return _vector(ctx, self.out, lane)


class ShuffleVector(Move, name="llvm.shufflevector"):
    T = same_type(Row)
    first, second = operand(T), operand(T)
    out = result(Row)
    mask = attribute(Integers)

    def is_valid(self) -> bool:
        (given,), (made,) = dims_of(self.first), dims_of(self.out)
        allowed = [{0}, {-1}] if given.scalable else [{*range(-1, 2 * given.extent)}]
        return (
            super().is_valid()
            and made == (len(self.mask), given.scalable)
            and any(some.issuperset(self.mask) for some in allowed)
            and self.first.type.element is self.out.type.element
        )

    def meaning(self, ctx: Context, first: Datum, second: Datum) -> Datum:
        halves, count = (_row(first), _row(second)), dims_of(self.first)[0].extent
        poison = ctx.poison(self.out.type.element)
        lanes = [poison if n < 0 else halves[n // count].at((index(n % count),)) for n in self.mask]
        # Each copy of a lane is a use of its own. Lanes that are only moved stay one use.
        if len(copies := Counter(self.mask)) == 1:
            return _vector(ctx, self.out, lambda at: redrawn(ctx, lanes[0]))
        rows = zip(self.mask, lanes, strict=True)
        lanes = [redrawn(ctx, lane) if copies[n] > 1 else lane for n, lane in rows]
        return _vector(ctx, self.out, lambda at: pick(at[0], lanes))


class Slice(Instruction):
    lanewise = False
    start = attribute(integer(), name="pos")

    def fits(self, part: Value, whole: Value) -> bool:
        (inner,), (outer,) = dims_of(part), dims_of(whole)
        is_aligned = self.start >= 0 and self.start % inner.extent == 0
        is_alike = part.type.element is whole.type.element
        return is_aligned and is_alike and inner.scalable <= outer.scalable

    def span(self, ctx: Context, part: Value, whole: Shaped) -> tuple[Term, Term]:
        """The first position, and when the part does not fit."""
        start = ctx.vscale * self.start if is_scalable(dims_of(part)) else index(self.start)
        return start, whole.shape[0].ult(start + run_shape(ctx, part)[0])


class VectorExtract(Slice, name="llvm.intr.vector.extract"):
    source, out = operand(NumberRow), result(NumberRow)

    def is_valid(self) -> bool:
        return self.fits(self.out, self.source)

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        start, overruns = self.span(ctx, self.out, source)
        shape = run_shape(ctx, self.out)
        return Shaped(shape, lambda at: source.at((at[0] + start,)).poison_if(overruns))


class VectorInsert(Slice, name="llvm.intr.vector.insert"):
    T = same_type(NumberRow)
    dest, part = operand(T), operand(NumberRow)
    out = result(T)

    def is_valid(self) -> bool:
        return self.fits(self.part, self.dest)

    def meaning(self, ctx: Context, dest: Shaped, part: Shaped) -> Shaped:
        start, overruns = self.span(ctx, self.part, dest)

        def lane(at: Position) -> Lane:
            inner = at[0] - start
            found = either(inner.ult(part.shape[0]), lambda: part.at((inner,)), lambda: dest.at(at))
            return found.poison_if(overruns)

        return Shaped(dest.shape, lane)


class Interleave(Instruction, shuffles.Interleave, name="llvm.intr.vector.interleave2"):
    T = same_type(NumberRow)
    even, odd = operand(T), operand(T)


class Deinterleave(Instruction, name="llvm.intr.vector.deinterleave2"):
    lanewise = False
    source = operand(NumberRow)
    out = result()

    def is_valid(self) -> bool:
        halves = member_types(self.out.type) or ()
        wholes = [vector_of(shuffles.doubled(dims_of(x)), x.element) for x in halves if dims_of(x)]
        return len(halves) == 2 and wholes == [self.source.type] * 2

    def meaning(self, ctx: Context, source: Shaped) -> Aggregate:
        def half(start: int) -> Shaped:
            (whole,) = dims_of(self.source)
            shape = [whole._replace(extent=whole.extent // 2).at_run_time(ctx)]
            return Shaped(shape, lambda at: source.at((at[0] * 2 + start,)))

        return Aggregate([half(0), half(1)])


class StepVector(Instruction, name="llvm.intr.stepvector"):
    lanewise = False
    out = result(rows(lambda type: is_fixed_integer(type) and width_of(type) >= 8))

    def meaning(self, ctx: Context) -> Shaped:
        width = ctx.width(self.out)
        return Shaped(run_shape(ctx, self.out), lambda at: Int(at[0].zext(width)))


class VScale(Instruction, name="llvm.intr.vscale"):
    out = result(ScalarInt)

    def meaning(self, ctx: Context) -> Int:
        scale = ctx.vscale.zext(ctx.width(self.out))
        return Int(scale, scale.zext(64).ne(ctx.vscale))


class ActiveLaneMask(Instruction, name="llvm.intr.get.active.lane.mask"):
    lanewise = False
    T = same_type(ScalarInt)
    base, count = operand(T), operand(T)
    out = result(rows(lambda type: type is I1))

    def meaning(self, ctx: Context, base: Int, count: Int) -> Shaped:
        def lane(at: Position) -> Int:
            # The sum of `base` and the position does not wrap.
            width = max(base.width, 64)
            return base.ult(count) & Int(at[0].zext(width)).ult((count - base).zext(width))

        return Shaped(run_shape(ctx, self.out), lane)
