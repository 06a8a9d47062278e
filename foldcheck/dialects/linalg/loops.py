"""Runs the nest of loops that a structured op stands for."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import combinations
from typing import Any

from foldcheck.dialects import Context
from foldcheck.dialects.affine.expressions import coordinates
from foldcheck.dialects.arith.float_freedom import any_order
from foldcheck.dialects.runtime.lanes import for_each, tabulate_many
from foldcheck.dialects.tensor.extents import counted, has_effects
from foldcheck.ir import INDEX, AffineMap, AffineVariable, Region, Value
from foldcheck.semantics.control.free_orders import FreeOrder
from foldcheck.semantics.memory.overlaps import collide, may_share, overlaps_itself
from foldcheck.semantics.memory.state import MemRef
from foldcheck.terms import FALSE, TRUE, Lane, Position, Shaped, Term, any_of
from foldcheck.terms.shaped import index, inside, positions, same, static

LOOP_POINT = Value(INDEX)
"""Under this key, `Context.data` holds the position of the innermost nest."""


def plain_axes(map: AffineMap) -> list[int | None]:
    """The loop of each result that is one loop and no more."""
    return [e.position if isinstance(e, AffineVariable) else None for e in map.results]


class Nest:
    """`data` has a datum for each map. From `first_output` on, they are written."""

    def __init__(
        self,
        ctx: Context,
        data: Sequence[Any],
        maps: Sequence[AffineMap],
        first_output: int,
        reductions: frozenset[int],
        body: Region,
    ) -> None:
        self.data = data
        self.maps = maps
        self.outputs = range(first_output, len(data))
        self.reductions = reductions
        self.body = body
        self.writes_memory = any(isinstance(data[n], MemRef) for n in self.outputs)
        self.shape = self._loop_extents(ctx)
        self.parallel = [axis for axis in range(len(self.shape)) if axis not in reductions]

    def _demand(self, ctx: Context, condition: Term) -> None:
        if self.writes_memory:
            ctx.undefined_if(~condition)
        else:
            ctx.require(condition)

    def _loop_extents(self, ctx: Context) -> Position:
        found: dict[int, Term] = {}
        for datum, map in zip(self.data, self.maps, strict=True):
            for axis, extent in zip(
                plain_axes(map), datum.shape if map.results else (), strict=True
            ):
                if axis is not None:
                    known = found.setdefault(axis, extent)
                    self._demand(ctx, known.eq(extent))
                    found[axis] = known if extent.known is None else extent
        return tuple([found[axis] for axis in range(len(found))])

    def run(self, ctx: Context) -> list[Shaped]:
        """The final value of each output that is a tensor."""
        for datum, map in zip(self.data, self.maps, strict=True):
            if None in plain_axes(map):
                for_each(ctx, self.shape, partial(self._check_bounds, map, datum.shape))
        feeds_itself = self._check_memory(ctx)
        written = [plain_axes(self.maps[n]) for n in self.outputs]
        kept = {axis for axis in written[0] if axis is not None} if written else set()
        rest = [axis for axis in range(len(self.shape)) if axis not in kept]
        is_regular = all(len(axes) == len(kept) and set(axes) == kept for axes in written)
        inner = (op for outer in self.body[0].operations for op in (outer, *outer.walk()))
        loads = self.writes_memory and any(op.dialect == "memref" for op in inner)
        if written and is_regular and not (loads or feeds_itself or has_effects(self.body)):
            tensors = self._by_lanes(ctx, sorted(kept), rest)
        else:
            tensors = self._by_steps(ctx)
        self._note_shared_lanes(ctx, tensors)
        return tensors

    def _note_shared_lanes(self, ctx: Context, tensors: Sequence[Shaped]) -> None:
        """Nothing is asked where a result depends on the order of parallel loops."""
        results = iter(tensors)
        for n in self.outputs:
            out = self.data[n] if isinstance(self.data[n], MemRef) else next(results)
            own = plain_axes(self.maps[n])
            counts = [self.shape[axis] for axis in self.parallel if axis not in own]
            if (repeats := any_of([~count.ule(1) for count in counts])) is not FALSE:
                ctx.undefined_if(repeats & ctx.contested("C19"))
                lanes = ctx.memory.contents(ctx, out) if isinstance(out, MemRef) else out
                FreeOrder(ctx).decides(lanes, counts)

    def _check_bounds(self, map: AffineMap, shape: Position, ctx: Context, at: Position) -> None:
        ctx.undefined_if(~inside(coordinates(map, at), shape))

    def _check_memory(self, ctx: Context) -> bool:
        """Buffers must be live, and no step may write what another step uses.

        Steps of one reduction that plainly do so are taken in order. Gives whether there are any.
        """
        feeds_itself = False
        buffers = [n for n, datum in enumerate(self.data) if isinstance(datum, MemRef)]
        with ctx.branch(~any_of([extent.eq(0) for extent in self.shape])):
            for n in buffers:
                ctx.memory.check_whole(ctx, self.data[n], writing=n in self.outputs)
                if n in self.outputs:
                    ctx.undefined_if(overlaps_itself(ctx, self.data[n]))
            for a, b in combinations(buffers, 2):
                if b in self.outputs and (a in self.outputs or self._is_read(a)):
                    race = self._race(ctx, a, b, range(len(self.shape)))
                    if race is TRUE and self.reductions:
                        feeds_itself = True
                        race = self._race(ctx, a, b, self.parallel) | ctx.contested("C19")
                    ctx.undefined_if(race)
        return feeds_itself

    def _is_read(self, operand: int) -> bool:
        block = self.body[0]
        ops = (op for outer in block.operations for op in (outer, *outer.walk()))
        return any(block.arguments[operand] in op.operands for op in ops)

    def _race(self, ctx: Context, a: int, b: int, loops: Sequence[int]) -> Term:
        """When two steps that differ in one of `loops` meet in the operands `a` and `b`."""
        first, second = self.data[a], self.data[b]
        shared = may_share(first, second)
        is_one_step_each = len(set(plain_axes(self.maps[b])) - {None}) == len(self.shape)
        if shared is FALSE or (
            is_one_step_each and self.maps[a] == self.maps[b] and first.same_places(second) is TRUE
        ):
            return FALSE
        sides = [(self.shape, partial(self._address, n)) for n in (a, b)]
        return shared & collide(
            ctx, sides[0], sides[1], lambda i, j: any_of([i[n].ne(j[n]) for n in loops])
        )

    def _address(self, operand: int, at: Position) -> Term:
        address: Term = self.data[operand].address(coordinates(self.maps[operand], at))
        return address

    def _step(self, ctx: Context, point: Position, lanes: Sequence[Any]) -> list[Any]:
        outer, ctx.data[LOOP_POINT] = ctx.data.get(LOOP_POINT), point
        with any_order(ctx) if self.reductions else nullcontext():
            given = ctx.run(self.body, lanes)
        ctx.data[LOOP_POINT] = outer
        return given

    def _by_lanes(self, ctx: Context, kept: list[int], rest: list[int]) -> list[Shaped]:
        """Each lane of the outputs on its own, so that a large shape costs no more than a small."""
        sources = [ctx.memory.contents(ctx, x) if isinstance(x, MemRef) else x for x in self.data]
        counts = static(counted(ctx, tuple([self.shape[axis] for axis in rest]))) or ()
        ctx.spend(math.prod(counts))
        first = self.outputs.start

        def read(operand: int, point: Position) -> Any:
            return _element(ctx, sources[operand], coordinates(self.maps[operand], point))

        def lanes(ctx: Context, at: Position) -> Sequence[Lane]:
            point = _placed(len(self.shape), kept, at)
            totals = [read(n, point) for n in self.outputs]
            for step in positions(counts):
                point = _placed(len(self.shape), kept + rest, at + step)
                totals = self._step(ctx, point, [*(read(n, point) for n in range(first)), *totals])
            return totals

        shape = tuple([self.shape[axis] for axis in kept])
        tensors = []
        for n, table in zip(
            self.outputs, tabulate_many(ctx, shape, lanes, len(self.outputs)), strict=True
        ):
            axes = plain_axes(self.maps[n])
            final = _permuted(table, [axes.index(axis) for axis in kept], sources[n].shape)
            if isinstance(self.data[n], MemRef):
                ctx.memory.fill(ctx, self.data[n], final)
            else:
                tensors.append(final)
        return tensors

    def _by_steps(self, ctx: Context) -> list[Shaped]:
        """Every step in turn, for a body with effects or outputs that steps share unevenly."""
        counts = static(counted(ctx, self.shape)) or ()
        ctx.spend(math.prod(counts))
        changes: dict[int, dict[Position, Lane]] = {n: {} for n in range(len(self.data))}
        order = FreeOrder(ctx)
        for point in positions(counts):
            with order.trip(ctx, [point[axis] for axis in self.parallel]):
                places = [coordinates(map, point) for map in self.maps]
                lanes = [
                    changes[n][at] if at in changes[n] else _element(ctx, self.data[n], at)
                    for n, at in enumerate(places)
                ]
                for n, lane in zip(self.outputs, self._step(ctx, point, lanes), strict=True):
                    if isinstance(self.data[n], MemRef):
                        ctx.memory.write(ctx, self.data[n], places[n], lane)
                    else:
                        changes[n][places[n]] = lane
        tensors = [n for n in self.outputs if isinstance(self.data[n], Shaped)]
        return [_changed(self.data[n], changes[n]) for n in tensors]


def _element(ctx: Context, datum: Any, at: Position) -> Any:
    if isinstance(datum, MemRef):
        return ctx.memory.read(ctx, datum, at)
    return datum.at(at) if isinstance(datum, Shaped) else datum


def _placed(count: int, axes: Sequence[int], at: Position) -> Position:
    given = dict(zip(axes, at, strict=True))
    return tuple([given.get(axis, index(0)) for axis in range(count)])


def _permuted(table: Shaped, order: Sequence[int], shape: Position) -> Shaped:
    return Shaped(shape, lambda at: table.at(tuple([at[n] for n in order])))


def _changed(tensor: Shaped, changes: dict[Position, Lane]) -> Shaped:
    def lane(at: Position) -> Lane:
        if at in changes:
            return changes[at]
        found: Lane = tensor.at(at)
        for where, new in changes.items():
            found = new.merge(same(at, where), found)
        return found

    return Shaped(tensor.shape, lane)
