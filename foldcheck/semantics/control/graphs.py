"""Runs a region that does more than yield at the end of its first block.

All paths are followed at once. Those that reach one block are merged there, and a cycle of blocks
is unrolled in rounds. A terminator with a meaning returns the `Edge`s that it may take.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from foldcheck.ir import Block, Operation, Region, Value
from foldcheck.reasons import Reading
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.unrolling import Unrolling, in_loop, merged
from foldcheck.terms import FALSE, TRUE, Datum, Term, all_of, any_of


class Edge(NamedTuple):
    """To `target`, or out of the region if that is `None`. `poison` says when it is undecided."""

    condition: Term
    target: Block | None
    arguments: Sequence[Any]
    poison: Term = FALSE


class _Arrival(NamedTuple):
    """`decisions` are the branches taken on the way. `values` are those that cross blocks."""

    decisions: tuple[Term, ...]
    arguments: Sequence[Any]
    values: dict[Value, Any]


Step = Callable[[Block, Sequence[Datum]], Sequence[Edge]]
"""Runs a block, and gives the ways out of it."""


def run_graph(ctx: Context, region: Region, arguments: Sequence[Datum], step: Step) -> list[Any]:
    """What the region yields, or nothing if no path leaves it."""
    return _Walk(ctx, region, step).run(arguments)


class _Walk:
    def __init__(self, ctx: Context, region: Region, step: Step) -> None:
        self.ctx = ctx
        self.region = region
        self.step = step
        self.crossing = _crossing_values(region)
        self.pending: dict[Block | None, list[_Arrival]] = {}
        self.poison = FALSE

    def run(self, arguments: Sequence[Datum]) -> list[Any]:
        ctx, since = self.ctx, self.ctx.effects
        self.pending[self.region[0]] = [_Arrival((), arguments, {})]
        for blocks in _components(self.region[0]):
            if len(blocks) > 1 or blocks[0] in _successors(blocks[0]):
                self._unroll(blocks)
            else:
                self._visit(blocks[0])
        tolerated = FALSE
        if self.poison is not FALSE:
            tolerated = ctx.contested(Reading.BRANCH_ON_POISON) if since == ctx.effects else FALSE
            ctx.undefined_if(self.poison & ~tolerated)
        if None not in self.pending:
            ctx.stop_if(TRUE)
            return []
        return [x.poison_if(self.poison & tolerated) for x in _join(self.pending[None]).arguments]

    def _unroll(self, blocks: Sequence[Block]) -> None:
        unrolling = Unrolling(self.ctx, blocks)
        heads: list[Block] = []
        while waiting := [block for block in blocks if block in self.pending]:
            arrivals = [_join(self.pending[block]) for block in waiting]
            self.pending |= {block: [one] for block, one in zip(waiting, arrivals, strict=True)}
            state = [x for one in arrivals for x in (*one.arguments, *one.values.values())]
            condition = any_of([all_of(one.decisions) for one in arrivals])
            # With several blocks waiting, equal values need not mean that all is as it was.
            is_comparable = waiting == heads and len(waiting) == 1
            if not unrolling.goes_on(condition, state, is_comparable):
                return
            heads = waiting
            with in_loop(self.ctx):
                for block in blocks:
                    self._visit(block)

    def _visit(self, block: Block) -> None:
        if block not in self.pending:
            return
        ctx, arrival = self.ctx, _join(self.pending.pop(block))
        here = all_of(arrival.decisions)
        with ctx.branch(here):
            if ctx.running is FALSE:
                return
            ctx.data.update(arrival.values)
            edges = self.step(block, arrival.arguments)
        values = arrival.values | {v: ctx.data[v] for v in self.crossing[block] if v in ctx.data}
        for edge in edges:
            self.poison |= here & edge.poison
            made = (TRUE, *arrival.decisions)
            taken = [t for t in (~edge.poison, edge.condition) if t not in made]
            if here & all_of(taken) is not FALSE:
                onward = _Arrival((*arrival.decisions, *taken), edge.arguments, values)
                self.pending.setdefault(edge.target, []).append(onward)


def _join(arrivals: Sequence[_Arrival]) -> _Arrival:
    """The paths as one. They exclude each other, so their own decisions tell them apart."""
    if len(arrivals) == 1:
        return arrivals[0]
    rows = [arrival.decisions for arrival in arrivals]
    columns = enumerate(zip(*rows, strict=False))
    shared = next((n for n, column in columns if len(set(column)) > 1), min(map(len, rows)))
    _, arguments, values = arrivals[-1]
    for other in arrivals[-2::-1]:
        condition = all_of(other.decisions[shared:])
        names = [value for value in values if value in other.values]
        arguments = merged(condition, other.arguments, arguments)
        data = merged(condition, [other.values[v] for v in names], [values[v] for v in names])
        values = dict(zip(names, data, strict=True))
    return _Arrival(
        (*rows[0][:shared], *_either([row[shared:] for row in rows])), arguments, values
    )


def _either(rows: Sequence[tuple[Term, ...]]) -> tuple[Term, ...]:
    """When one of the rows of decisions is made. Both ways of one branch cancel."""
    if not all(rows):
        return ()
    tails: dict[Term, list[tuple[Term, ...]]] = {}
    for row in rows:
        tails.setdefault(row[0], []).append(row[1:])
    ways = [
        (first, *(rest[0] if len(rest) == 1 else _either(rest))) for first, rest in tails.items()
    ]
    if len(ways) == 1:
        return ways[0]
    some = any_of(map(all_of, ways))
    return () if some is TRUE else (some,)


def _successors(block: Block) -> Sequence[Block]:
    return block.operations[-1].successors if block.operations else ()


def _components(entry: Block) -> list[list[Block]]:
    """The strongly connected sets of reachable blocks, each after those that lead to it."""
    order: list[Block] = []
    sources: dict[Block, list[Block]] = {entry: []}
    stack = [(entry, iter(_successors(entry)))]
    while stack:
        block, ahead = stack[-1]
        if (target := next(ahead, None)) is None:
            order.append(stack.pop()[0])
            continue
        if target not in sources:
            stack.append((target, iter(_successors(target))))
        sources.setdefault(target, []).append(block)
    places = {block: place for place, block in enumerate(reversed(order))}
    components, left = [], set(order)
    for block in places:
        if block in left:
            left.remove(block)
            found = [block]
            for member in found:
                found += [source for source in dict.fromkeys(sources[member]) if source in left]
                left.difference_update(sources[member])
            components.append(sorted(found, key=places.__getitem__))
    return components


def _crossing_values(region: Region) -> dict[Block, list[Value]]:
    """For each block, its values that another block uses, and their operands, which undo a cast."""
    homes = {v: block for block in region for v in block.arguments}
    homes |= {v: block for block in region for op in block.operations for v in op.results}
    crossing: dict[Block, dict[Value, None]] = {block: {} for block in region}
    for block in region:
        for op in Operation("", regions=[[block]]).walk():
            for value in op.operands:
                if homes.get(value, block) is not block:
                    for each in (value, *(value.owner.operands if value.owner else ())):
                        if each in homes:
                            crossing[homes[each]][each] = None
    return {block: list(values) for block, values in crossing.items()}
