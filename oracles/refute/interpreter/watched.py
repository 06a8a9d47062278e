"""A real run once more, with what each op gives."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import Operation
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute.interpreter.machine import Interpreter
from foldcheck.oracles.refute.interpreter.runs import Ending, Ran, execute
from foldcheck.oracles.refute.interpreter.statements import Stopped
from foldcheck.oracles.refute.interpreter.work import Meter
from foldcheck.oracles.refute.origins import Visit
from foldcheck.oracles.refute.watching import Course, Watched
from foldcheck.semantics.control.ranges import Loop
from foldcheck.terms import TRUE

_MAX_UNSTAGED = 64
_STEPS_UNSTAGED = 1_000


class _Machine(Watched, Interpreter):
    """A body that is compiled into a loop has no values to show. The op around it stands for it."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.course = Course(self.program)

    def saw(self, visit: Visit) -> None:
        """At once, since a tensor is overwritten after its last use."""
        with suppress(Unsupported, Stopped):
            self.course.add(self, visit, Witness())

    @property
    def is_real(self) -> bool:
        return super().is_real and self.stage.scope is None

    @property
    def write_count(self) -> int:
        return self.memory.changes

    def memory_now(self) -> Any:
        return self.memory

    def run_operation(self, op: Operation) -> None:
        # The interpreter lets go of a value at its last use, and it is wanted just after that.
        self._last_uses.dying.pop(op, None)
        super().run_operation(op)

    @contextmanager
    def _visiting(self, op: Operation) -> Iterator[Visit]:
        """Only a run that stops is undefined, and a compiled loop stops with no warning."""
        with super()._visiting(op) as visit:
            try:
                yield visit
            except Stopped:
                visit.undefined = [TRUE]
                raise
            visit.undefined = []

    def repeat_all(self, loop: Loop, state: list[Any]) -> list[Any]:
        count = loop.range.iterations
        if count.maximum <= _MAX_UNSTAGED and self.record.steps < _STEPS_UNSTAGED:
            self._unstageable.add(loop.op)
        else:
            self._unstageable.discard(loop.op)
        return super().repeat_all(loop, state)


def course_of_real_run(ran: Ran) -> Course:
    old = ran.machine
    again = execute(
        old.program,
        old.scenario.options,
        old.inputs,
        Meter(old.stage.meter.limit),
        old.stage.attitude,
        readings=old.readings,
        width=old.scenario.index_width,
        interpreter=_Machine,
    )
    assert isinstance(again.machine, _Machine)
    if again.ending is not ran.ending:
        raise Unsupported("the run ended otherwise when it was watched")
    again.machine.course.end(is_undefined=ran.ending is Ending.UNDEFINED)
    return again.machine.course
