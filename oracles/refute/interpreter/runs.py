"""One whole run of a function on concrete inputs."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from types import MappingProxyType
from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import Program
from foldcheck.ir.modules import index_width
from foldcheck.oracles.refute.interpreter.buffers import Data
from foldcheck.oracles.refute.interpreter.inputs import Inputs
from foldcheck.oracles.refute.interpreter.machine import Interpreter
from foldcheck.oracles.refute.interpreter.stage import Attitude, Note, Stage
from foldcheck.oracles.refute.interpreter.statements import Stopped, Unstageable
from foldcheck.oracles.refute.interpreter.tensors import Listed, Stored
from foldcheck.oracles.refute.interpreter.work import Meter
from foldcheck.reasons import Reading
from foldcheck.semantics.behaviour import behaviour_of
from foldcheck.semantics.loop_plans import LoopPlan, Method
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.run import Rounding, Stance
from foldcheck.semantics.scenario import Options, Scenario
from foldcheck.terms import TRUE, Datum, Lane, Shaped, Symbol, forget


class Ending(Enum):
    RETURNS = auto()
    STOPS = auto()
    """At its last event, or in a loop with no end."""
    UNDEFINED = auto()


class Ran:
    def __init__(self, machine: Interpreter, ending: Ending, results: Sequence[Datum] = ()) -> None:
        self.machine, self.ending, self.results = machine, ending, results

    @property
    def doubts(self) -> set[Symbol]:
        """The choices or readings that it has met. They may grow while lanes are computed."""
        notes = self.machine.stage.notes
        return {symbol for note in notes if isinstance(note, frozenset) for symbol in note}

    def tensor(self, datum: Any) -> Shaped:
        """A memref's contents, and a scalar as rank 0."""
        if isinstance(datum, MemRef):
            return self.machine.shown(datum)
        return Listed((), [datum]) if isinstance(datum, Lane) else datum

    def extents(self, tensor: Shaped) -> tuple[int, ...]:
        return tuple(map(self.machine.stage.value, tensor.shape))

    def data(self, tensor: Shaped) -> Data:
        """All of its lanes, row by row."""
        if not isinstance(tensor, Stored):
            tensor = self.machine.tensors.own(tensor, tensor.shape_poison)
        if tensor.buffer.pages:
            tensor.buffer.pages.complete()
        return tensor.buffer.data


def unstarted(ran: Ran) -> Ran:
    """Its results are the arguments, with memory as it was given."""
    old = ran.machine
    stage = Stage(old.stage.meter, old.stage.attitude)
    machine = Interpreter(old.program, old.scenario, old.stance, stage, old.inputs, {})
    return Ran(machine, Ending.RETURNS, machine.arguments)


def execute(
    program: Program,
    options: Options,
    inputs: Inputs,
    meter: Meter,
    attitude: Attitude,
    *,
    readings: Mapping[Reading, bool] = MappingProxyType({}),
    has_radii: bool = False,
    width: int | None = None,
    interpreter: Callable[..., Interpreter] = Interpreter,
) -> Ran:
    """Raises `Unsupported` where the run cannot be followed. `width` is that of `index`."""
    forget()
    scenario = Scenario(
        options,
        lambda *_: 1,
        index_width=width or index_width(program.function),
        loops=LoopPlan(Method.CONCRETE),
    )
    stance = Stance(
        is_source=not attitude.is_target,
        is_lenient=attitude is not Attitude.ALONE,
        rounding=Rounding.REAL if has_radii else Rounding.EXACT,
    )
    stage = Stage(meter, attitude, has_radii=has_radii)
    machine = interpreter(program, scenario, stance, stage, inputs, readings)
    try:
        behaviour = behaviour_of(machine, machine.arguments)
        returns = stage.sure(behaviour.returns, TRUE) is TRUE
    except Stopped as stopped:
        if isinstance(stopped.note, Unsupported):
            raise stopped.note from None
        assert stopped.note is Note.UNDEFINED
        return Ran(machine, Ending.UNDEFINED)
    except Unstageable:
        raise Unsupported("a count depends on a choice") from None
    finally:
        machine.path = machine.alive = TRUE
        machine.data.clear()
    return (
        Ran(machine, Ending.RETURNS, behaviour.results) if returns else Ran(machine, Ending.STOPS)
    )
