"""Runs the nest of loops that a structured op stands for."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import combinations
from typing import Any, NamedTuple

from foldcheck.dialects import Context
from foldcheck.dialects.affine.expressions import coordinates
from foldcheck.dialects.tensor.extents import counted
from foldcheck.ir import AffineExpr, AffineMap, AffineVariable, Region, types_of
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.control.forks import Rehearsed, in_any_order, in_parallel, rehearse
from foldcheck.semantics.control.reductions import accumulate
from foldcheck.semantics.lanes import for_each, tabulate_many
from foldcheck.semantics.memory.overlaps import Sweep, collide, may_collide, overlaps_itself
from foldcheck.semantics.memory.views import MemRef, byte_size
from foldcheck.semantics.rounding import AnyOrder
from foldcheck.semantics.threads import Use
from foldcheck.semantics.unknowns import fingerprint, input_lane
from foldcheck.terms import FALSE, TRUE, Lane, Position, Shaped, Term, any_of
from foldcheck.terms.shaped import index, inside, positions, same, static

_FEW_STEPS = 64
_ONE_ORDER = Reason(Ground.UNMODELLED, "steps that may be undefined were run in one order only")
_FEEDS_ITSELF = Reason(Ground.UNMODELLED, "a long reduction may read what it writes")
_SAMPLED_MAP = Reason(Ground.SAMPLED, "a result of a map was taken for one loop, by a few points")
_FAR_APART = (0, 7, 1_000_003, 2**40 + 15)


class Point(NamedTuple):
    """What a nest provides to its body: the position of the step."""

    at: Position


def plain_axes(map: AffineMap) -> list[int | None]:
    """The loop of each result that is one loop and no more, as MLIR's parser makes of `d0 + 0`."""
    return [
        e.position if isinstance(e, AffineVariable) else _disguised(e, map) for e in map.results
    ]


@lru_cache(maxsize=256)
def _disguised(result: AffineExpr, map: AffineMap) -> int | None:
    alone, loops = replace(map, results=(result,)), range(map.dimensions)
    points = [[index(start * (n + 1) + n * n) for n in loops] for start in _FAR_APART]
    values = [coordinates(alone, at)[0].known for at in points] if not map.symbols else []
    return next((n for n in loops if [at[n].known for at in points] == values), None)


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
            rows = zip(plain_axes(map), map.results, strict=True)
            if any(axis is not None and not isinstance(e, AffineVariable) for axis, e in rows):
                ctx.approximate(Direction.FEWER_INPUTS, _SAMPLED_MAP)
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
        written = [plain_axes(self.maps[n]) for n in self.outputs]
        kept = {axis for axis in written[0] if axis is not None} if written else set()
        rest = [axis for axis in range(len(self.shape)) if axis not in kept]
        is_regular = all(len(axes) == len(kept) and set(axes) == kept for axes in written)
        feeds_itself = self._check_memory(ctx)
        steps = math.prod(extent.maximum for extent in self.shape)
        is_serial = all(self.shape[axis].known == 1 for axis in self.parallel)
        is_stepped = feeds_itself is not FALSE and (is_serial or steps <= _FEW_STEPS)
        body = rehearse(ctx, self.shape, self._step_on_any_lanes)
        is_entangled = is_stepped or (self.writes_memory and body.accesses_memory)
        # Any output may be made of what another holds so far.
        seen = any_of([self._repeats(n) for n in self.outputs if self._is_read(n)])
        orders = {n: self._repeats(n) | seen for n in self.outputs}
        key = self._order_key(ctx, body) if any_of(orders.values()) is not FALSE else ()
        if not body.is_total:
            ctx.approximate(Direction.FEWER_BEHAVIOURS, _ONE_ORDER, any_of(orders.values()))
        if written and is_regular and not (is_entangled or body.has_effects):
            tensors = self._apart(ctx, sorted(kept), rest, feeds_itself, body)
        else:
            tensors = self._by_steps(ctx)
        return self._in_any_order(ctx, tensors, orders, key)

    def _apart(
        self, ctx: Context, kept: list[int], rest: list[int], feeds_itself: Term, body: Rehearsed
    ) -> list[Shaped]:
        """Where a reduction reads what it writes, only the same nest is known to give the same."""
        if feeds_itself is FALSE:
            return self._by_lanes(ctx, kept, rest)
        pointers = [fingerprint(ctx, x) for x in self.data if isinstance(x, MemRef)]
        key = (*self._order_key(ctx, body), *pointers)
        tensors = self._by_lanes(ctx, kept, rest)
        ctx.approximate(Direction.UNINTERPRETED, _FEEDS_ITSELF, feeds_itself)
        if tensors or not body.is_total:
            ctx.assume(~feeds_itself, _FEEDS_ITSELF)
        with ctx.branch(feeds_itself):
            for n in self.outputs:
                if isinstance(out := self.data[n], MemRef):
                    lanes = partial(input_lane, ctx, out.scalar, ("fed", n, *key))
                    self._fill(ctx, out, Shaped(out.scalars().shape, lanes))
        return tensors

    @property
    def _has_steps(self) -> Term:
        return ~any_of([extent.eq(0) for extent in self.shape])

    def _fill(self, ctx: Context, out: MemRef, lanes: Shaped) -> None:
        with ctx.branch(self._has_steps):
            ctx.memory.fill(ctx, out, lanes)

    def _step_on_any_lanes(self, ctx: Context, point: Position) -> list[Any]:
        arguments = enumerate(self.body[0].arguments)
        lanes = [ctx.unknown(v.type, ("step", len(ctx.surroundings), n)) for n, v in arguments]
        return self._step(ctx, point, lanes)

    def _repeats(self, output: int) -> Term:
        """When steps of parallel loops write one element."""
        own = plain_axes(self.maps[output])
        return any_of([~self.shape[axis].ule(1) for axis in self.parallel if axis not in own])

    def _order_key(self, ctx: Context, body: Rehearsed) -> tuple[Hashable, ...]:
        data = [ctx.memory.contents(ctx, x) if isinstance(x, MemRef) else x for x in self.data]
        return (
            body.results(),
            tuple(self.maps),
            self.reductions,
            *(fingerprint(ctx, x) for x in data),
        )

    def _in_any_order(
        self,
        ctx: Context,
        tensors: list[Shaped],
        orders: dict[int, Term],
        key: tuple[Hashable, ...],
    ) -> list[Shaped]:
        """Nothing is asked where a result depends on the order of parallel loops."""
        results, given = [], iter(tensors)
        for n, repeats in orders.items():
            out, type = self.data[n], self.body[0].arguments[n].type
            ctx.undefined_for_a_witness_if(repeats, Reading.ORDER)
            if not isinstance(out, MemRef):
                results.append(in_any_order(ctx, next(given), type, repeats, n, *key))
            elif repeats is not FALSE:
                lanes = in_any_order(ctx, ctx.memory.contents(ctx, out), type, repeats, n, *key)
                self._fill(ctx, out, lanes)
        return results

    def _check_bounds(self, map: AffineMap, shape: Position, ctx: Context, at: Position) -> None:
        ctx.undefined_if(~inside(coordinates(map, at), shape))

    def _check_memory(self, ctx: Context) -> Term:
        """Buffers must be live, and no step may write what another step uses.

        Steps of one reduction may, and are then taken in order. Gives when they may do so.
        """
        feeds_itself = FALSE
        buffers = [n for n, datum in enumerate(self.data) if isinstance(datum, MemRef)]
        with ctx.branch(self._has_steps):
            for n in buffers:
                use = Use.WRITE if n in self.outputs else Use.READ
                if use is Use.WRITE or self._is_read(n):
                    self._access(ctx, n, use)
                if use is Use.WRITE:
                    ctx.undefined_if(overlaps_itself(ctx, self.data[n]))
            for a, b in combinations(buffers, 2):
                if b in self.outputs and (a in self.outputs or self._is_read(a)):
                    race = self._race(ctx, a, b, range(len(self.shape)))
                    if self.reductions and race is not FALSE:
                        feeds_itself |= may_collide(self._sweep(a), self._sweep(b), race)
                        ctx.undefined_for_a_witness_if(race, Reading.ORDER)
                        race = self._race(ctx, a, b, self.parallel)
                    ctx.undefined_if(race)
        return feeds_itself

    def _access(self, ctx: Context, operand: int, use: Use) -> None:
        view, map = self.data[operand], self.maps[operand]
        axes = plain_axes(map)
        if None not in axes and len(set(axes)) == len(axes):
            ctx.memory.access_all(ctx, view, use)
        else:
            for_each(
                ctx,
                self.shape,
                lambda ctx, at: ctx.memory.access(ctx, view, coordinates(map, at), use),
            )

    def _is_read(self, operand: int) -> bool:
        block = self.body[0]
        ops = (op for outer in block.operations for op in (outer, *outer.walk()))
        return any(block.arguments[operand] in op.operands for op in ops)

    def _race(self, ctx: Context, a: int, b: int, loops: Sequence[int]) -> Term:
        """When two steps that differ in one of `loops` meet in the operands `a` and `b`."""
        first, second = self.data[a], self.data[b]
        is_one_step_each = len(set(plain_axes(self.maps[b])) - {None}) == len(self.shape)
        is_alike = self.maps[a] == self.maps[b] and first.block is second.block
        is_alike &= byte_size(first.element) == byte_size(second.element)
        if is_one_step_each and is_alike and first.same_places(second) is TRUE:
            return FALSE
        sides = self._sweep(a), self._sweep(b)
        return collide(ctx, *sides, lambda i, j: any_of([i[n].ne(j[n]) for n in loops]))

    def _sweep(self, operand: int) -> Sweep:
        return Sweep(self.data[operand], self.shape, partial(coordinates, self.maps[operand]))

    def _step(self, ctx: Context, point: Position, lanes: Sequence[Any]) -> list[Any]:
        with ctx.providing(Point(point)), ctx.providing(AnyOrder() if self.reductions else None):
            return ctx.run(self.body, lanes)

    def _by_lanes(self, ctx: Context, kept: list[int], rest: list[int]) -> list[Shaped]:
        """Each lane of the outputs on its own, so that a large shape costs no more than a small."""
        sources = [ctx.memory.contents(ctx, x) if isinstance(x, MemRef) else x for x in self.data]
        first, counts = self.outputs.start, tuple([self.shape[axis] for axis in rest])
        types = types_of(self.body[0].arguments[first:])

        def read(operand: int, point: Position) -> Any:
            return _element(ctx, sources[operand], coordinates(self.maps[operand], point))

        def step(at: Position, ctx: Context, within: Position, totals: list[Any]) -> list[Any]:
            point = _placed(len(self.shape), kept + rest, at + within)
            return self._step(ctx, point, [*(read(n, point) for n in range(first)), *totals])

        def lanes(ctx: Context, at: Position) -> Sequence[Lane]:
            totals = [read(n, _placed(len(self.shape), kept, at)) for n in self.outputs]
            return accumulate(ctx, counts, types, partial(step, at), totals)

        shape = tuple([self.shape[axis] for axis in kept])
        tensors = []
        for n, table in zip(
            self.outputs, tabulate_many(ctx, shape, lanes, len(self.outputs)), strict=True
        ):
            axes = plain_axes(self.maps[n])
            final = _permuted(table, [axes.index(axis) for axis in kept], sources[n].shape)
            if isinstance(self.data[n], MemRef):
                self._fill(ctx, self.data[n], final)
            else:
                tensors.append(final)
        return tensors

    def _by_steps(self, ctx: Context) -> list[Shaped]:
        """Every step in turn, for a body with effects or outputs that steps share unevenly."""
        shape = counted(ctx, self.shape)
        ctx.spend(math.prod(static(shape) or ()))
        changes: dict[int, dict[Position, Lane]] = {n: {} for n in range(len(self.data))}
        serial = sorted(self.reductions)

        def thread(at: Position) -> None:
            for step in positions(static([shape[axis] for axis in serial]) or ()):
                self._take_step(
                    ctx, _placed(len(shape), self.parallel + serial, at + step), changes
                )

        in_parallel(ctx, tuple([shape[axis] for axis in self.parallel]), thread)
        tensors = [n for n in self.outputs if isinstance(self.data[n], Shaped)]
        return [_changed(self.data[n], changes[n]) for n in tensors]

    def _take_step(
        self, ctx: Context, point: Position, changes: dict[int, dict[Position, Lane]]
    ) -> None:
        places = [coordinates(map, point) for map in self.maps]
        lanes = []
        for n, (datum, at) in enumerate(zip(self.data, places, strict=True)):
            if isinstance(datum, MemRef) and (n in self.outputs or self._is_read(n)):
                ctx.memory.access(ctx, datum, at, Use.WRITE if n in self.outputs else Use.READ)
            lanes.append(changes[n][at] if at in changes[n] else _element(ctx, datum, at))
        for n, lane in zip(self.outputs, self._step(ctx, point, lanes), strict=True):
            if isinstance(self.data[n], MemRef):
                ctx.memory.write(ctx, self.data[n], places[n], lane)
            else:
                changes[n][places[n]] = lane


def _element(ctx: Context, datum: Any, at: Position) -> Any:
    if isinstance(datum, MemRef):
        return ctx.memory.read(ctx, datum, at)
    return datum.at(at) if isinstance(datum, Shaped) else datum


def _placed(count: int, axes: Sequence[int], at: Position) -> Position:
    given = dict(zip(axes, at, strict=True))
    return tuple([given.get(axis, index(0)) for axis in range(count)])


def _permuted(table: Shaped, order: Sequence[int], shape: Position) -> Shaped:
    if shape == table.shape and list(order) == sorted(order):
        return table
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
