"""`vector.mask`, and the ops that can stand in it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from foldcheck.dialects import (
    Context,
    Op,
    operand,
    operands,
    optional_operand,
    region,
    results,
)
from foldcheck.dialects.vector.base import VectorOp
from foldcheck.dialects.vector.counting import Masks
from foldcheck.dialects.vector.shapes import dims_of
from foldcheck.errors import Unsupported
from foldcheck.ir import Operation
from foldcheck.reasons import Reading
from foldcheck.semantics import registry
from foldcheck.terms import FALSE, TRUE, Datum, Int, Lane, Position, Shaped, Term
from foldcheck.terms.shaped import index

ON = Int(TRUE)


class _Around(NamedTuple):
    """What `vector.mask` provides to the op in it."""

    op: Operation
    mask: Shaped


def is_on(mask: Shaped | None, at: Position) -> Int:
    return ON if mask is None else mask.at(at)


def both_on(outer: Shaped | None, own: Shaped | None) -> Shaped | None:
    if outer is None or own is None:
        return outer or own
    return Shaped(own.shape, lambda at: outer.at(at).select(own.at(at), Int(FALSE)))


class Maskable(VectorOp):
    def outer_mask(self, ctx: Context, shape: Sequence[Term]) -> Shaped | None:
        """The mask of the `vector.mask` around this op, which must have this shape."""
        around = ctx.provided(_Around)
        mask = around.mask if around and around.op is self.operation else None
        if mask is not None and mask.shape != tuple(shape):
            raise Unsupported(f"the mask around {self.name} does not have its shape")
        return mask


class Yield(Op, name="vector.yield"):
    terminator = True
    values = operands()


class Mask(VectorOp, name="vector.mask"):
    mask, passthru = operand(Masks), optional_operand()
    outs = results()
    body = region()

    def is_valid(self) -> bool:
        blocks = self.body if self.operation.regions else []
        if len(blocks) != 1 or not 1 <= len(blocks[0].operations) <= 2:
            return False
        types = [value.type for value in self.outs]
        yielded = [value.type for value in blocks[0].operations[-1].operands]
        return yielded == types and (self.passthru is None or [self.passthru.type] == types)

    def meaning(self, ctx: Context, mask: Shaped, passthru: Datum | None) -> list[Any]:
        *ops, last = self.body[0].operations
        inner = registry.lookup(ops[0].name) if ops else None
        is_maskable = inner is not None and issubclass(inner, Maskable)
        if ops and not (ctx.has_meaning(ops[0]) and (is_maskable or self._is_harmless(ctx))):
            raise Unsupported(f"{ops[0].name} has no meaning under a mask", ops[0].name)
        with ctx.providing(_Around(ops[0], mask) if ops else None):
            values = ctx.run(self.body)
        if passthru is not None:
            return [self._with_passthru(mask, values[0], passthru)]
        is_plain = not is_maskable or last.operands != ops[0].results
        return [
            unspecified_where_off(ctx, mask, value)
            if is_plain and dims_of(out) == dims_of(self.mask)
            else value
            for value, out in zip(values, self.outs, strict=True)
        ]

    def _is_harmless(self, ctx: Context) -> bool:
        """Whether an op that ignores the mask does nothing in the lanes that are off."""
        scratch = ctx.rehearsal()
        scratch.run(self.body)
        return scratch.effects == ctx.effects and not (scratch.undefined or scratch.hazards)

    def _with_passthru(self, mask: Shaped, value: Any, passthru: Any) -> Datum:
        if dims_of(self.outs[0]) == dims_of(self.mask):
            return Shaped(mask.shape, lambda at: mask.at(at).select(value.at(at), passthru.at(at)))
        if any(extent.known != 1 for extent in mask.shape):
            raise Unsupported("a passthru that does not have the shape of its mask has no meaning")
        picked: Datum = mask.at((index(0),) * len(mask.shape)).select(value, passthru)
        return picked


def unspecified_where_off(ctx: Context, mask: Shaped, value: Shaped) -> Shaped:
    """Lanes that are off are poison, or by another reading those of `value`."""
    is_lost = ~ctx.contested(Reading.MASKED_LANES)

    def lane(at: Position) -> Lane:
        on = mask.at(at)
        found: Lane = value.at(at).poison_if((on.poison | ~on.bits) & is_lost)
        return found

    return Shaped(value.shape, lane)
