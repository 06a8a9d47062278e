"""Runs both sides of a pair on concrete inputs, and keeps count of what those runs have shown."""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any

from foldcheck.errors import TooLarge, Unsupported
from foldcheck.ir import Program, Type
from foldcheck.ir.aggregates import member_types
from foldcheck.oracles.refute.comparing import Comparison, Shown, value_shown
from foldcheck.oracles.refute.counterexamples import MAX_SHOWN_CALLS, scenario_notes
from foldcheck.oracles.refute.interpreter.inputs import Inputs
from foldcheck.oracles.refute.interpreter.runs import Ending, Ran, execute, unstarted
from foldcheck.oracles.refute.interpreter.stage import Attitude
from foldcheck.oracles.refute.interpreter.watched import course_of_real_run
from foldcheck.oracles.refute.interpreter.work import Meter
from foldcheck.oracles.refute.showing import FIRST_LANES, MAX_SHOWN_LANES, abridged, nested
from foldcheck.oracles.refute.watching import wanted
from foldcheck.reasons import Reading
from foldcheck.semantics.memory.views import MemRef, row_major
from foldcheck.semantics.scenario import Options
from foldcheck.terms import Lane
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.shaped import static
from foldcheck.verdicts import Counterexample, Symptom

_MAX_READINGS = 8
_OPEN = Unsupported("the output rests on what an op with no meaning gives")


class Trials:
    """`width` is that of `index`. `reached` holds the blocks and loops that counted runs met."""

    def __init__(
        self, before: Program, after: Program, options: Options, width: int, meter: Meter
    ) -> None:
        self.sides, self.options, self.width, self.meter = (before, after), options, width, meter
        self.runs = 0
        self._agreeing: Mapping[Reading, bool] | None = None
        """The readings under which the last run showed no difference."""
        self.reached: set[Hashable] = set()
        self.unexplained: TooLarge | None = None
        """The limit that a run met before it could tell whether its difference is allowed."""

    @property
    def needed_readings(self) -> list[Reading]:
        return [reading for reading, holds in (self._agreeing or {}).items() if holds]

    def run(self, inputs: Inputs) -> Counterexample | bool:
        """Else whether the run counts. It raises `Unsupported` where it cannot be followed."""
        execution = partial(execute, options=self.options, inputs=inputs, meter=self.meter)
        execution = partial(execution, width=self.width)
        source = execution(self.sides[0], attitude=Attitude.SOURCE)
        if source.ending is Ending.UNDEFINED:
            return False

        def with_radii(ran: Ran) -> Ran:
            attitude = Attitude.SOURCE if ran is source else Attitude.ROUNDED_TARGET
            program, readings = ran.machine.program, ran.machine.readings
            return execution(program, attitude=attitude, readings=readings, has_radii=True)

        comparison = Comparison(source, with_radii)
        try:
            return self._against(comparison, execution)
        except TooLarge as obstacle:
            if comparison.has_differed:
                self.unexplained = obstacle.with_traceback(None)
            raise

    def _against(
        self, comparison: Comparison, execution: Callable[..., Ran]
    ) -> Counterexample | bool:
        source, example = comparison.source, None
        # A finding must hold under each reading of the contested cases that the output meets.
        pending: list[Mapping[Reading, bool]] = [self._agreeing, {}] if self._agreeing else [{}]
        for readings in pending:
            target = execution(self.sides[1], attitude=Attitude.TARGET, readings=readings)
            if (difference := comparison.difference(target)) is None:
                self._agreeing = readings or None
                break
            met = [] if readings is self._agreeing else _readings_met(target)
            for number, reading in enumerate(met):
                pending.append({**readings, **dict.fromkeys(met[:number], False), reading: True})
            if len(pending) > _MAX_READINGS:
                raise Unsupported("the output meets too many contested cases")
            example = example or _counterexample(source, target, difference)
        else:
            assert example
            return example
        if comparison.has_values:
            self.runs += 1
            self.reached |= source.machine.stage.notes | target.machine.stage.notes
        return comparison.has_values


def _readings_met(target: Ran) -> list[Reading]:
    names: list[Any] = [symbol.name for symbol in target.doubts]
    if not all(isinstance(name, tuple) and isinstance(name[0], Reading) for name in names):
        raise _OPEN
    return sorted({name[0] for name in names}, key=lambda reading: reading.name)


def _counterexample(source: Ran, target: Ran, difference: str) -> Counterexample:
    machine, start = source.machine, unstarted(source)
    type = machine.program.type
    inputs = tuple(map(partial(_text, start), type.inputs, start.results))
    notes = [] if target.ending is Ending.UNDEFINED else [difference]
    if len(type.results) == 1 and difference.startswith("result 0 is "):
        notes = []
    for number, view in enumerate(machine.inputs.arguments):
        if isinstance(view, MemRef) and static(view.strides) != static(row_major(view.shape)):
            notes.append(f"argument {number} has the strides {list(static(view.strides) or ())}")
    for call in [call for call in machine.events if call.results][:MAX_SHOWN_CALLS]:
        given = map(partial(_text, source), call.label.result_types, call.results)
        notes.append(f"{call.label.name} gives {', '.join(given)}")
    notes += scenario_notes(machine.scenario)
    example = Counterexample(inputs, _outcome(source), _outcome(target), tuple(notes))
    if (courses := wanted.get()) is not None:
        courses[example] = course_of_real_run(source), course_of_real_run(target)
    return example


def _outcome(ran: Ran) -> tuple[str, ...]:
    if ran.ending is Ending.UNDEFINED:
        return (f"{Symptom.UNDEFINED} behaviour",)
    if ran.ending is Ending.STOPS:
        return ("no return",)
    return tuple(map(partial(_text, ran), ran.machine.program.type.results, ran.results))


def _text(ran: Ran, type: Type, datum: Any) -> str:
    if isinstance(datum, Aggregate):
        members = map(partial(_text, ran), member_types(type) or (), datum.members)
        return f"({', '.join(x.rpartition(' : ')[0] for x in members)}) : {type}"
    shown: Shown = value_shown(ran, "", type, datum)
    count = math.prod(shown.shape)
    if isinstance(datum, Lane) or 0 < count <= MAX_SHOWN_LANES:
        return f"{nested([*map(shown.text, range(count))], shown.shape)} : {type}"
    return f"{abridged([*map(shown.text, range(min(count, FIRST_LANES)))], shown.shape)} : {type}"
