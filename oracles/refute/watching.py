"""Runs a side once more on its witness, with the same meanings, and keeps what each op gives."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from foldcheck.ir import Block, MemRefType, Operation, Program
from foldcheck.ir.operations import captured_by
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute import origins
from foldcheck.oracles.refute.origins import Visit
from foldcheck.oracles.refute.showing import FIRST_LANES, shown
from foldcheck.semantics.control.graphs import Edge
from foldcheck.semantics.execution import Execution
from foldcheck.semantics.op import Op
from foldcheck.terms import Term
from foldcheck.verdicts import Counterexample, Symptom

_MAX_LANES = 16
_FIRST_RUNS = 3
_BITS = re.compile(r"(?<!nan) \(0x\w+\)")
"""The decimal tells every float from every other, but for NaNs."""


@dataclass
class Seen:
    """What an op gave, or a block was given: the first times and the last, of `count` in all."""

    texts: list[str] = field(default_factory=list)
    count: int = 0
    begins: str | None = None

    @property
    def text(self) -> str:
        if self.count < 2 or not any(self.texts):
            return "".join(self.texts[:1])
        gap = ["..."] * (self.count > len(self.texts))
        return f"{'; '.join([*self.texts[:-1], *gap, self.texts[-1]])} ({self.count:,} times)"


@dataclass
class Course:
    """One side's run, in the order in which each op first ended. It stops where it is undefined."""

    program: Program
    seen: dict[Operation | Block, Seen] = field(default_factory=dict)
    is_undefined: bool = False

    def add(self, run: Execution, visit: Visit, witness: Witness) -> None:
        if self.is_undefined or not witness.value(visit.running):
            return
        seen = self.seen.setdefault(visit.subject, Seen())
        if any(map(witness.value, visit.undefined)):
            self.is_undefined, why = True, origins.why_undefined(run, visit, witness)
            again = f", after {seen.count:,} of its runs" if seen.count else ""
            seen.begins = f"{Symptom.UNDEFINED} behaviour: {why}{again}"
            return
        rows = zip(visit.data, visit.values, strict=True)
        texts = [
            shown(run, visit.memory, datum, value.type, witness, most=_MAX_LANES, first=FIRST_LANES)
            for datum, value in rows
        ]
        seen.count += 1
        seen.texts[_FIRST_RUNS:] = [_BITS.sub("", ", ".join(texts))]
        visit.has_poison = origins.has_poison(visit.data, witness)
        if visit.has_poison and not seen.begins:
            cause = origins.why_poison(run, visit, witness)
            seen.begins = cause and f"{Symptom.POISON}: {cause}"

    def end(self, *, is_undefined: bool) -> None:
        if is_undefined and not self.is_undefined:
            why = "it breaks a promise of its own, or of an argument or result"
            self.seen[self.program.function] = Seen(begins=f"{Symptom.UNDEFINED} behaviour: {why}")


Courses = dict[Counterexample, tuple[Course, Course]]
wanted: ContextVar[Courses | None] = ContextVar("wanted", default=None)


@contextmanager
def watching() -> Iterator[Courses]:
    """Each counterexample that is found inside gets the courses of its two sides."""
    found: Courses = {}
    token = wanted.set(found)
    try:
        yield found
    finally:
        wanted.reset(token)


class Watched(Execution):
    """Tells `saw` of each visit as it ends. It only looks on, so it builds the very same terms."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.visits: list[Visit] = []
        self._open: list[Visit] = []

    def saw(self, visit: Visit) -> None:
        self.visits.append(visit)

    @property
    def is_real(self) -> bool:
        """Whether what happens now happens in the run, and not in a copy of it."""
        return not (self.is_late or self.rehearsal_depth)

    @contextmanager
    def _visiting(self, op: Operation) -> Iterator[Visit]:
        given = [self.data.get(value) for value in (*op.operands, *captured_by(op))]
        visit = Visit(op, self.running, given)
        if not self.is_real or self.probe_depth:
            yield visit
            return
        for outer in self._open[-1:]:
            outer.inside.append(visit)
        self._open.append(visit)
        try:
            yield visit
        finally:
            self._open.pop()
            self.saw(visit)

    def _keep(self, visit: Visit, values: Sequence[Any]) -> None:
        visit.values, visit.data = values, [self.data[value] for value in values]
        if any(isinstance(value.type, MemRefType) for value in values):
            visit.memory = self.memory_now()

    def memory_now(self) -> Any:
        return self.memory.copy()

    @property
    def write_count(self) -> int:
        return 0 if self.is_pure else len(self.memory.writes)

    def run_operation(self, op: Operation) -> None:
        writes = self.write_count
        with self._visiting(op) as visit:
            super().run_operation(op)
            views = [value for value in op.operands if isinstance(value.type, MemRefType)]
            # What an op with no result gives is what it leaves in its last buffer.
            self._keep(visit, op.results or views[-1:] * (writes != self.write_count))

    def _declared_edges(self, cls: type[Op], op: Operation, operands: list[Any]) -> Sequence[Edge]:
        with self._visiting(op) as visit:
            edges = super()._declared_edges(cls, op, operands)
            visit.undefined += [edge.poison & visit.running for edge in edges]
        return edges

    def note_block(self, block: Block) -> None:
        super().note_block(block)
        if block.arguments and self.is_real and not self.probe_depth:
            self._keep(visit := Visit(block, self.running), block.arguments)
            self.saw(visit)

    def because(self, reason: str, condition: Term) -> Term:
        if self._open and self.is_real:
            self._open[-1].reasons.append((reason, condition & self.running))
        return condition

    def require(self, condition: Term) -> None:
        super().require(~self.because(origins.PRECONDITION, ~condition))

    def note_undefined(self, when: Term) -> None:
        if self._open and self.is_real:
            self._open[-1].undefined.append(when)
        super().note_undefined(when)


def course_of(run: Watched, witness: Witness, *, is_undefined: bool) -> Course:
    """Of a run on unknown arguments. Its lanes are built only now, so as not to disturb it."""
    course = Course(run.program)
    for visit in run.visits:
        visit.undefined = visit.undefined if is_undefined else []
        course.add(run, visit, witness)
    course.end(is_undefined=is_undefined)
    return course
