"""`softmax`, which stands for four structured ops: those that MLIR decomposes it into."""

import math
from collections.abc import Sequence
from functools import cache

from foldcheck.dialects import Context, attribute, integer, operand, results
from foldcheck.dialects.linalg.loops import Nest
from foldcheck.dialects.linalg.structured import projection
from foldcheck.dialects.tensor.signatures import Containers, ShapedOp, may_be_cast, type_of
from foldcheck.ir import Block, FloatType, Operation, Region, TensorType, Type, Value, types_of
from foldcheck.semantics.constraints import is_float
from foldcheck.semantics.memory.overlaps import overlap, overlaps_itself
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.threads import Use
from foldcheck.terms import Shaped
from foldcheck.terms.data import constant_lane
from foldcheck.terms.shaped import same

_Floats = Containers("tensor", "memref", min_rank=1, element=is_float)


@cache
def _body(element: Type, operands: int, *names: str) -> Region:
    """The first op takes the first two lanes, and each other op what the one before it gave."""
    arguments = [Value(element) for _ in range(operands)]
    ops: list[Operation] = []
    for name in names:
        ops.append(Operation(name, ops[-1].results if ops else arguments[:2], [element]))
    return [Block(arguments, [*ops, Operation("linalg.yield", ops[-1].results)])]


class Softmax(ShapedOp, name="linalg.softmax"):
    generated = False
    source, dest = operand(_Floats), operand(_Floats)
    outs = results()
    dimension = attribute(integer())

    def is_valid(self) -> bool:
        old, new = type_of(self.source), type_of(self.dest)
        given = [new] if isinstance(new, TensorType) else []
        is_alike = old.keyword == new.keyword and old.element is new.element
        fits = may_be_cast(old, new) and 0 <= self.dimension < new.rank
        return is_alike and fits and [*types_of(self.outs)] == given

    def meaning(self, ctx: Context, source: Shaped | MemRef, dest: Shaped | MemRef) -> list[Shaped]:
        if isinstance(source, Shaped) and isinstance(dest, Shaped):
            return [self._of_tensor(ctx, source, dest)]
        assert isinstance(source, MemRef) and isinstance(dest, MemRef)
        in_place = source.block.eq(dest.block) & source.same_places(dest)
        races = overlaps_itself(ctx, dest) | (overlap(ctx, source, dest) & ~in_place)
        ctx.undefined_if(races | ~same(source.shape, dest.shape))
        ctx.memory.access_all(ctx, source, Use.READ)
        ctx.memory.access_all(ctx, dest, Use.WRITE)
        lanes = (ctx.memory.contents(ctx, view) for view in (source, dest))
        ctx.memory.fill(ctx, dest, self._of_tensor(ctx, *lanes))
        return []

    def _of_tensor(self, ctx: Context, source: Shaped, dest: Shaped) -> Shaped:
        element, rank = self.source.type.element, len(source.shape)
        assert isinstance(element, FloatType)
        sign = 1 << element.width - 1
        kept = [axis for axis in range(rank) if axis != self.dimension]
        lane, row = projection(rank, range(rank)), projection(rank, kept)

        def reduced(lanes: Shaped, start: int, name: str) -> Shaped:
            first = constant_lane(element, start)
            data = [lanes, Shaped.of([source.shape[axis] for axis in kept], [first])]
            loops = frozenset([self.dimension])
            return Nest(ctx, data, [lane, row], 1, loops, _body(element, 2, name)).run(ctx)[0]

        def combined(data: Sequence[Shaped], *names: str) -> Shaped:
            body = _body(element, 3, *names)
            return Nest(ctx, [*data, dest], [lane, row, lane], 2, frozenset(), body).run(ctx)[0]

        # A quiet NaN is what `maxnumf` passes over.
        greatest = reduced(source, sign | element.format.encode(math.nan), "arith.maxnumf")
        powers = combined([source, greatest], "arith.subf", "math.exp")
        return combined([powers, reduced(powers, 0, "arith.addf")], "arith.divf")
