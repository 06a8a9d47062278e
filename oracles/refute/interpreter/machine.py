"""The context in which meanings run on concrete data."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any, NamedTuple

from foldcheck.errors import Unsupported
from foldcheck.ir import Block, Operation, Program, ShapedType, Type
from foldcheck.ir.aggregates import is_compound, is_pointer, leaf_types
from foldcheck.ir.operations import is_constant
from foldcheck.oracles.refute.goals import Period, period_of
from foldcheck.oracles.refute.interpreter.inputs import Array, Inputs
from foldcheck.oracles.refute.interpreter.memory import RealMemory, unwritten_fill
from foldcheck.oracles.refute.interpreter.ownership import Carrier, LastUses, bind, release
from foldcheck.oracles.refute.interpreter.stage import Attitude, Note, Stage
from foldcheck.oracles.refute.interpreter.statements import Schedule, Unstageable
from foldcheck.oracles.refute.interpreter.tensors import (
    SHARED,
    Listed,
    Stored,
    Tensors,
    is_few,
    lane_count,
)
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.concrete import Concrete, Lanes, Step
from foldcheck.semantics.control.acceleration import accelerated
from foldcheck.semantics.control.ranges import Loop, Range
from foldcheck.semantics.custom_types import declared, valid_lane
from foldcheck.semantics.execution import Execution
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.run import EXCUSE, Stance
from foldcheck.semantics.scenario import Scenario
from foldcheck.semantics.trace import Label, Reach
from foldcheck.terms import (
    FALSE,
    TRUE,
    Datum,
    Int,
    Lane,
    Position,
    Shaped,
    Symbol,
    Term,
    any_of,
    forget,
)
from foldcheck.terms.aggregates import Aggregate, leaves
from foldcheck.terms.data import constant_lane, poison_lane
from foldcheck.terms.integers import holds
from foldcheck.terms.shaped import index, position

_STEP = 50_000
"""The work of one op's meaning."""
_STEPS_PER_GRAPH = 2_000
_FEW_ITERATIONS = 4
_MANY_ITERATIONS = 1 << 22
_FEW_STEPS = 8


class Call(NamedTuple):
    """An event, with what it was given. A memref's contents stand for it."""

    label: Label
    operands: Sequence[Datum]
    results: Sequence[Datum]


class _Rehearsal(Execution):
    """A symbolic run, with a memory of its own, that shows what kind of thing a region does."""

    before: Hashable

    @property
    def effects(self) -> Hashable:
        own = super().effects
        return self.before if own == (0, 0) else (self.before, own)


class Interpreter(Execution, Concrete):
    """Its callees return, and keep and write nothing. `readings` are those that it is told."""

    def __init__(
        self,
        program: Program,
        scenario: Scenario,
        stance: Stance,
        stage: Stage,
        inputs: Inputs,
        readings: Mapping[Reading, bool],
    ) -> None:
        super().__init__(program, scenario, stance._replace(is_concrete=True))
        self.stage, self.inputs, self.readings = stage, inputs, readings
        self.tensors = Tensors(self, stage)
        self.memory: RealMemory = RealMemory(self.tensors, inputs.others)
        self.events: list[Call] = []
        self._last_uses = LastUses(program)
        self._constants: dict[Operation, Datum] = {}
        self._unstageable: set[Operation] = set()
        self._periods: dict[Operation, int] = {}
        self._next_graph = _STEPS_PER_GRAPH
        for number, data in inputs.blocks.items():
            stage.meter.spend(len(data.bytes) / 4)
            self.memory.add(number, data.copy())

    @property
    def arguments(self) -> list[Datum]:
        return [self._given(x) if isinstance(x, Array) else x for x in self.inputs.arguments]

    def _given(self, array: Array) -> Stored:
        like, shape = poison_lane(array.scalar), position(array.shape)
        tensor = Stored(self.stage, self.stage.holding(array.data), like, shape)
        tensor.holder = SHARED
        return tensor

    # What a symbolic run leaves open.

    @property
    def vscale(self) -> Term:
        self.scenario.vscale = self.inputs.vscale
        return index(self.inputs.vscale)

    def contested(self, reading: Reading) -> Term:
        other = super().contested(reading)
        if other is FALSE or reading not in self.readings:
            return other
        return TRUE if self.readings[reading] else FALSE

    def unsettled(self, reading: Reading) -> Term:
        other = super().unsettled(reading)
        return other.lift(self.readings[reading]) if reading in self.readings else other

    def concrete(self, term: Term) -> int:
        if (known := self.stage.sure(term, self.running)).known is None:
            raise Unstageable
        return super().concrete(known)

    def extent(self, size: Int, rank: int = 4) -> Term:
        extent = size.bits.sext(64)
        self.require(~(size.poison | extent.negative))
        goes_on = extent.known is not None or self.readings.get(Reading.PRECONDITION)
        return extent.negative.select(index(0), extent) if goes_on else extent

    def unwritten(self, type: ShapedType, shape: Position) -> Shaped:
        scalar, byte = self.scalar_type(type), unwritten_fill(self.stage.attitude)
        if byte is None:
            return Listed(shape, [poison_lane(scalar)])
        return Listed(shape, [valid_lane(type, constant_lane(scalar, int.from_bytes([byte] * 16)))])

    def undefined_if(self, condition: Term | Int, *, or_poison: Reading | None = None) -> None:
        if or_poison is not None and or_poison not in self.readings:
            # It stops here, so the results need no poison. It may be run again, told otherwise.
            if self.stage.attitude is Attitude.TARGET:
                open = frozenset([Symbol((or_poison, False), 1, EXCUSE)])
                self.stage.note(holds(condition) & self.running, open)
            or_poison = None
        super().undefined_if(condition, or_poison=or_poison)

    def note_undefined(self, when: Term) -> None:
        self.stage.stop_if(when, Note.UNDEFINED)

    def perhaps_undefined_if(self, condition: Term, reading: Reading) -> None:
        """Only a proof must allow for that."""

    def assume(self, condition: Term, reason: Reason) -> None:
        if (leaves := self.running & ~condition) is not FALSE:
            if self.stage.scope is not None and reason.ground is Ground.LOOP:
                raise Unstageable
            self.stage.stop_if(leaves, Unsupported(reason.text, reason.op))

    def spend(self, steps: int = 1) -> None:
        self.record.steps += steps
        self.stage.meter.spend(steps * _STEP)

    @property
    def is_pure(self) -> bool:
        return False

    @property
    def effects(self) -> Hashable:
        return self.memory.changes, len(self.events)

    def rehearsal(self) -> Any:
        scratch = _Rehearsal(self.program, self.scenario, self.stance)
        scratch.data, scratch.before = dict(self.data), self.effects
        scratch.surroundings, scratch.calls = self.surroundings, self.calls
        scratch.rehearsal_depth = 1
        return scratch

    def emit(
        self,
        label: Label,
        operands: Sequence[Datum] = (),
        blocks: Sequence[Term] = (),
        reach: Reach | None = None,
    ) -> list[Any]:
        guard = self.stage.sure(self.running, TRUE)
        if guard is FALSE:
            return [self.poison(type) for type in label.result_types]
        if self.stage.scope is not None:
            raise Unstageable
        if self.threads and self.stance.is_lenient:
            raise Unsupported("the events of a parallel loop may come in any order")
        operands, label = (
            leaves(operands),
            label._replace(operand_types=leaf_types(label.operand_types)),
        )
        if any(map(is_pointer, label.operand_types)):
            raise Unsupported("unknown code is given a pointer")
        shown = self._held([self.shown(x) if isinstance(x, MemRef) else x for x in operands])
        for each in shown:
            bind(SHARED, each)
        # Only a callee that gives poison for poison is sure to exist.
        spoilt = any_of([bad for x in shown if isinstance(x, Lane) for _, bad in x.parts()])
        name = f"event {len(self.events)}"
        results = [
            self._answer(type, f"{name}, result {n}").poison_if(spoilt)
            for n, type in enumerate(label.result_types)
        ]
        self.events.append(Call(label, shown, results))
        return results

    def shown(self, memref: MemRef) -> Shaped:
        """What other code may read through a memref."""
        dead = memref.poison | self.memory.is_freed(memref.block)
        return self.memory.contents(self, memref).poison_if(dead)

    def _answer(self, type: Type, name: str) -> Datum:
        shape = getattr(type, "shape", ())
        if getattr(type, "keyword", "") == "memref" or None in shape or is_compound(type):
            raise Unsupported(f"unknown code gives a {type}")
        scalar = self.scalar_type(type)
        data = self.inputs.others(name, scalar, math.prod(shape))
        tensor: Shaped = self._given(Array(scalar, shape, data))
        if declared(type.element):
            lane = tensor.at
            tensor = Shaped(tensor.shape, lambda at: valid_lane(type, lane(at)))
        return tensor if isinstance(type, ShapedType) else tensor.at(())

    # Ops and blocks.

    def note_block(self, block: Block) -> None:
        self.stage.note(self.running, block)
        for value in block.arguments:
            bind(value, self.data[value])

    def run_block(self, block: Block, arguments: Sequence[Datum] = ()) -> Operation:
        last = super().run_block(block, self._held(arguments))
        self._let_go(last)
        return last

    def run_operation(self, op: Operation) -> None:
        if self.stage.scope is None and self.record.steps > self._next_graph:
            self._next_graph = self.record.steps + _STEPS_PER_GRAPH
            forget()
            self.stage.doubts.forget()
        if is_constant(op) and len(op.results) == 1 and self.has_meaning(op):
            self.data[op.result] = self._constant(op)
            return
        if not op.regions:
            self._let_go(op)
        super().run_operation(op)
        for value, datum in zip(op.results, self._held(self.get(op.results)), strict=True):
            self.data[value] = datum
            bind(value, datum)
        for value in self._last_uses.dying.get(op, ()) if self.stage.scope is None else ():
            self.data.pop(value, None)

    def _constant(self, op: Operation) -> Datum:
        if op not in self._constants:
            with self.memory.outside_loops(self):
                super().run_operation(op)
                (self._constants[op],) = self._held(self.get(op.results))
            bind(SHARED, self._constants[op])
        return self._constants[op]

    def _let_go(self, op: Operation) -> None:
        for value in self._last_uses.consumed.get(op, ()):
            release(value, self.data.get(value))

    def _held(self, data: Sequence[Datum]) -> list[Any]:
        tensors = iter(self.tensors.held([x for x in data if isinstance(x, Shaped)]))
        return [next(tensors) if isinstance(x, Shaped) else self._settled(x) for x in data]

    def _kept(self, member: Datum) -> Any:
        (held,) = self._held([member])
        bind(SHARED, held)
        return held

    def _settled(self, datum: Any) -> Any:
        if type(datum) is Aggregate:
            return datum.map(self._kept)
        stage, guard = self.stage, self.running
        if stage.scope is not None:
            return datum
        if not isinstance(datum, MemRef):
            return stage.settled(datum, guard)
        changes: dict[str, Any] = {}
        for field in fields(datum):
            if isinstance(part := getattr(datum, field.name), Term):
                changes[field.name] = stage.sure(part, guard)
            elif isinstance(part, tuple):
                changes[field.name] = tuple([stage.sure(term, guard) for term in part])
        return replace(datum, **changes)

    # All that a meaning repeats.

    def visit_all(self, shape: Position, visit: Callable[[Any, Position], object]) -> None:
        def step(at: Position, state: list[Any]) -> list[Int]:
            outer, self.result_poison = self.result_poison, state[0].bits
            visit(self, at)
            found, self.result_poison = self.result_poison, outer
            return [Int(found)]

        # Under a milder reading, any visit may poison the op's results.
        if not is_few(shape) and self.readings.get(Reading.PRECONDITION):
            nest = partial(self.tensors.nest, shape, Schedule.IN_ORDER, step, [Int(FALSE)])
            if found := self._staged(None, nest):
                self.result_poison |= holds(found[0])
                return
        self.tensors.each(shape, partial(visit, self))

    def tabulate_all(self, shape: Position, lanes: Lanes, count: int) -> list[Shaped]:
        return self.tensors.tabulate(shape, partial(lanes, self))

    def accumulate_all(self, shape: Position, step: Step, totals: list[Any]) -> list[Any] | None:
        if (count := lane_count(shape).known) is not None and count <= _FEW_STEPS:
            return None
        nest = partial(self.tensors.nest, shape, Schedule.IN_ORDER, partial(step, self), totals)
        return self._staged(None, nest)

    def repeat_all(self, loop: Loop, state: list[Any]) -> list[Any]:
        count = self.stage.sure(loop.range.iterations, self.running)
        self._note_count(loop.op, count)
        is_endless = self.stage.scope is None and count.maximum > _MANY_ITERATIONS
        is_endless &= not self.stance.is_lenient and all(type(x) is Int for x in state)
        if is_endless and (results := accelerated(self, loop, state, count.maximum)) is not None:
            return results
        if loop.carries_in_region:
            self._let_go(loop.op)

        def step(at: Position, state: list[Any]) -> list[Any]:
            return loop.body(self, loop.range.at(at[0]), state)

        is_short = count.maximum <= _FEW_ITERATIONS and not any(x.regions for x in loop.op.walk())
        if not (loop.is_parallel or (is_short and count.known is not None)):
            nest = partial(self._carrying, [count], step, state, loop.carries_in_region)
            if (results := self._staged(loop.op, nest)) is not None:
                return results
        if count.known is None:
            raise Unstageable
        for iteration in range(count.known):
            if self.running is FALSE:
                break
            self.spend()
            state = self._held(step((count.lift(iteration),), state))
        return state

    def fork_all(
        self, op: Operation, ranges: Sequence[Range], body: Step, state: list[Any]
    ) -> list[Any] | None:
        counts = [x.enters.select(x.iterations, x.step.lift(0)) for x in ranges]
        outer = self.stage.scope

        def step(at: Position, state: list[Any]) -> list[Any]:
            counters = tuple([bounds.at(i) for bounds, i in zip(ranges, at, strict=True)])
            scopes = [*self.stage.scope.inside(outer)] if self.stage.scope else []
            for bounds, counter in zip(ranges, counters, strict=True):
                bounds.check_increment(self, counter)
            if not scopes:
                return body(self, counters, state)
            with self.memory.shared_by(scopes[-1], scopes[0]):
                return body(self, counters, state)

        for count in counts:
            self._note_count(op, count)
        if self.threads or all(count.known == 1 for count in counts):
            return None
        return self._staged(op, partial(self._carrying, counts, step, state, False))

    def _note_count(self, op: Operation, count: Term) -> None:
        self.stage.notes.add(op)
        if op not in self._periods:
            self._periods[op] = period_of(op)
        if (period := self._periods[op]) < count.maximum:
            self.stage.note(self.running & ~count.ule(period), Period(op))

    def _staged(self, op: Operation | None, nest: Callable[[], list[Any]]) -> list[Any] | None:
        """Inside a staged loop, it is that whole loop which must give way."""
        if self.stage.scope is not None:
            return nest()
        try:
            return None if op in self._unstageable else nest()
        except Unstageable:
            self._unstageable.update([op] if op else [])
            return None

    def _carrying(
        self,
        counts: Sequence[Term],
        step: Callable[[Position, list[Any]], list[Any]],
        state: list[Any],
        may_reuse: bool,
    ) -> list[Any]:
        carrier = Carrier(self.tensors, state, may_reuse)

        def iteration(at: Position, lanes: list[Any]) -> list[Lane]:
            return carrier.keep(self._held(step(at, carrier.state(lanes))))

        lanes = self.tensors.nest(counts, Schedule.CHECKED, iteration, carrier.lanes(state))
        return carrier.state(lanes)
