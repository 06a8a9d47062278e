"""What the ops of `shape` share: their types, and shapes as lists."""

from collections.abc import Sequence
from typing import Any

from foldcheck.dialects import Constraint, Context, OneOf, Op
from foldcheck.dialects.tensor.extents import as_tensor
from foldcheck.ir import INDEX, TensorType, Type
from foldcheck.ir.types import SHAPE, SIZE
from foldcheck.reasons import Reading
from foldcheck.terms import FALSE, TRUE, Int, Shaped, Term, all_of, any_of
from foldcheck.terms.shaped import position, same

Sizes = OneOf(INDEX, SIZE)


class _Shapes(Constraint):
    def accepts(self, type: Type) -> bool:
        is_row = isinstance(type, TensorType) and type.rank == 1 and not type.extras
        return type is SHAPE or (is_row and type.element is INDEX)


Shapes = _Shapes()


class ShapeOp(Op):
    """Its meaning works on numbers as wide as `index`."""

    lanewise = False

    def size(self, ctx: Context, place: int, number: Int) -> Int:
        """The operand at this place. No size is negative."""
        is_size = self.operation.operands[place].type is SIZE
        return number.poison_if(number.bits.negative if is_size else FALSE)

    def failing(self, ctx: Context, value: Any, invalid: Term, place: int = 0) -> Any:
        """A result that is invalid, or undefined if its type cannot say that."""
        if self.operation.results[place].type in (SHAPE, SIZE):
            return value.poison_if(invalid)
        ctx.require(~invalid)
        return value

    def unwrapped(self, ctx: Context, invalid: Term) -> None:
        """Of an op that is undefined on an error. Poison stands for one, and may be none."""
        if invalid is not FALSE and self.operation.operands[0].type in (SHAPE, SIZE):
            ctx.undefined_if(invalid & ~ctx.unsettled(Reading.PRECONDITION))

    def shape(self, ctx: Context, extents: Sequence[Int], invalid: Term, place: int = 0) -> Any:
        lanes = extents or [Int.of(0, ctx.index_width)]
        made = as_tensor(ctx, Shaped.of([len(extents)], lanes), self.operation.results[place].type)
        return self.failing(ctx, made, invalid, place)


def listed(ctx: Context, shape: Shaped) -> list[Int]:
    return [shape.at(position([n])) for n in range(ctx.concrete(shape.shape[0]))]


def any_invalid(ctx: Context, shapes: Sequence[Shaped]) -> Term:
    """A shape with an invalid extent is invalid."""
    extents = [extent.poison for shape in shapes for extent in listed(ctx, shape)]
    return any_of([*extents, *(shape.shape_poison for shape in shapes)])


def are_equal(ctx: Context, shapes: Sequence[Shaped]) -> Int:
    first, *others = [listed(ctx, shape) for shape in shapes] or [[]]
    alike = [
        same([x.bits for x in first], [x.bits for x in other])
        if len(other) == len(first)
        else FALSE
        for other in others
    ]
    return Int(all_of(alike), any_invalid(ctx, shapes))


def broadcast(ctx: Context, shapes: Sequence[Shaped]) -> tuple[list[Int], Int]:
    """The extents, and whether there are such."""
    rows, fits = [listed(ctx, shape)[::-1] for shape in shapes], Int(TRUE, any_invalid(ctx, shapes))
    extents = []
    for axis in range(max(map(len, rows), default=0)):
        found, *others = [row[axis] for row in rows if axis < len(row)]
        for other in others:
            fits &= (found == other) | (found == 1) | (other == 1)
            found = (found == 1).select(other, found)
        extents.append(found)
    return extents[::-1], fits
