"""Loops whose iterations may come in any order."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from foldcheck.dialects import (
    AnyAttribute,
    AnyTensor,
    Context,
    Integers,
    Op,
    Unit,
    attribute,
    operand,
    operands,
    region,
    results,
)
from foldcheck.dialects.scf.loops import advances
from foldcheck.dialects.scf.shared_tensors import SharedTensors
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    DYNAMIC,
    I1,
    INDEX,
    Operation,
    Region,
    types_of,
)
from foldcheck.semantics import registry
from foldcheck.semantics.control.parallel import reduce_in_parallel, repeat_in_parallel
from foldcheck.semantics.control.ranges import Range
from foldcheck.semantics.control.unrolling import branch_on_poison
from foldcheck.semantics.fields import upcoming
from foldcheck.terms import FALSE, TRUE, Datum, Int, Position, Shaped, Term, all_of, any_of
from foldcheck.terms.updates import change_of, updated

_INSERT = "tensor.parallel_insert_slice"


def mixed(ctx: Context, static: Sequence[int], dynamic: Sequence[Int]) -> list[Int]:
    """A list of index constants, with an operand for each dynamic entry."""
    if static.count(DYNAMIC) != len(dynamic):
        raise Unsupported("an op does not have one operand for each dynamic entry")
    width, given = ctx.scalar_type(INDEX).width, iter(dynamic)  # type: ignore[attr-defined]
    return [next(given) if entry == DYNAMIC else Int.of(entry, width) for entry in static]


@contextmanager
def parallel_ranges(
    ctx: Context, *bounds: Sequence[Int], unsigned: bool = False
) -> Iterator[list[Range]]:
    """From lower bounds, upper bounds and steps. What is inside runs where they are defined."""
    if len({len(row) for row in bounds}) > 1:
        raise Unsupported("a parallel loop does not have as many bounds as steps")
    since, poison = ctx.effects, any_of([x.poison for row in bounds for x in row])
    ranges = [
        Range(lower.bits, upper.bits, step.bits, unsigned)
        for lower, upper, step in zip(*bounds, strict=True)
    ]
    with ctx.branch(~poison & all_of([advances(ctx, step, unsigned) for step in bounds[2]])):
        yield ranges
    branch_on_poison(ctx, poison, since)


class Reduce(Op, name="scf.reduce"):
    terminator = True
    values = operands()


class ReduceReturn(Op, name="scf.reduce.return"):
    terminator = True
    value = operand()


class Parallel(Op, name="scf.parallel"):
    lanewise = False
    lower, upper, step, initial = operands(INDEX), operands(INDEX), operands(INDEX), operands()
    outs = results()
    unsigned = upcoming(attribute(Unit, name="unsignedCmp", default=False))
    body = region()

    def meaning(
        self, ctx: Context, lower: list[Int], upper: list[Int], step: list[Int], initial: list[Any]
    ) -> list[Datum]:
        combiners = self.body[0].operations[-1].regions
        if len(combiners) != len(initial):
            raise Unsupported("scf.parallel does not have a reduction for each result")

        ways = [partial(_combined, combiner) for combiner in combiners]
        with parallel_ranges(ctx, lower, upper, step, unsigned=self.unsigned) as ranges:
            return reduce_in_parallel(ctx, self.operation, ranges, ways, initial)


def _combined(combiner: Region, ctx: Context, a: Any, b: Any) -> Any:
    return ctx.run(combiner, [a, b])[0]


class InParallel(Op, name="scf.forall.in_parallel"):
    terminator = True
    body = region()


class Forall(Op, name="scf.forall"):
    """Each iteration reads the tensors as they were given. A lane that two write is poison.

    `tensor_races` says what holds where one iteration reads a lane and another writes it.
    """

    lanewise = False
    lower, upper, step = operands(INDEX), operands(INDEX), operands(INDEX)
    shared = operands(AnyTensor)
    outs = results(AnyTensor)
    static_lower = attribute(Integers, name="staticLowerBound")
    static_upper = attribute(Integers, name="staticUpperBound")
    static_step = attribute(Integers, name="staticStep")
    mapping = attribute(AnyAttribute, default=None)
    body = region()

    @property
    def unread(self) -> Hashable:
        return self.mapping

    def meaning(
        self, ctx: Context, lower: list[Int], upper: list[Int], step: list[Int], shared: list[Any]
    ) -> list[Datum]:
        block, count = self.body[0], len(shared)
        places = {v: place for place, v in enumerate(block.arguments[len(self.static_step) :])}
        if len(places) != count or not block.operations:
            raise Unsupported("scf.forall does not have an argument for each shared tensor")
        inserts = _inserts(block.operations[-1])
        tensors = SharedTensors(block, inserts, shared)

        def iteration(ctx: Context, counters: list[Int], state: list[Any]) -> list[Any]:
            state = list(state)
            ctx.run_block(block, [*counters, *tensors.seen_by(ctx, counters, ranges)])
            for insert in inserts:
                if (place := places.get(insert.operands[1])) is None:
                    raise Unsupported(f"{_INSERT} writes to no shared tensor")
                state[place::count] = _insert(ctx, insert, tensors, *state[place::count])
            return state

        types = types_of(self.outs)
        types += [type.with_element(I1) for type in types]
        unwritten = [_filled(tensor, Int(FALSE)) for tensor in shared]
        static = (self.static_lower, self.static_upper, self.static_step)
        bounds = [mixed(ctx, *row) for row in zip(static, (lower, upper, step), strict=True)]
        with parallel_ranges(ctx, *bounds) as ranges:
            state = repeat_in_parallel(
                ctx, self.operation, ranges, types, iteration, shared + unwritten, [*self.outs] * 2
            )
        return state[:count]


def _inserts(terminator: Operation) -> list[Operation]:
    InParallel(terminator).check()
    ops = [op for region in terminator.regions for block in region for op in block.operations]
    for op in ops:
        if op.name != _INSERT or len(op.operands) < 2:
            raise Unsupported(f"{op.name} has no meaning in {terminator.name}", op.name)
    return ops


def _filled(like: Shaped, lane: Int) -> Shaped:
    return Shaped(like.shape, lambda at: lane)


def _insert(
    ctx: Context, op: Operation, tensors: SharedTensors, tensor: Shaped, written: Shaped
) -> list[Shaped]:
    """The tensor with the slice in it, and which of its lanes have now been written."""
    cls = registry.lookup("tensor.insert_slice")
    if cls is None:
        raise Unsupported(f"{op.name} has no meaning", op.name)
    insert = cls(Operation(cls.name, op.operands, [op.operands[1].type], op.attributes))
    insert.check(has_properties=False)
    source, _, *place = ctx.get(op.operands)
    (new,) = ctx.apply(insert, [source, tensor, *place])
    marks = [_filled(source, Int(TRUE)), _filled(tensor, Int(FALSE))]
    (hit,) = ctx.apply(insert, [*marks, *place])

    def was_written(at: Position) -> Term:
        # Skipping iterations leaves the marks poison: such a lane may have been written.
        mark: Int = written.at(at)
        return mark.bits | mark.poison

    def lane(at: Position) -> Any:
        return new.at(at).poison_if(hit.at(at).bits & was_written(at))

    def mark(at: Position) -> Int:
        return Int(hit.at(at).bits | was_written(at))

    tensors.note_insert(ctx, op, was_written)
    if (change := change_of(new)) is None or change.spoilt is not FALSE:
        return [Shaped(tensor.shape, lane, new.shape_poison), Shaped(tensor.shape, mark)]
    return [updated(change, lane, new.shape_poison), updated(change._replace(base=written), mark)]
