"""A witness, as the arguments and results that a person reads."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from foldcheck.ir import INDEX, Type, signed
from foldcheck.oracles.kernel.refines import Refinement
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute.showing import shown
from foldcheck.oracles.refute.watching import Course, Watched, course_of, wanted
from foldcheck.semantics.behaviour import Behaviour, behaviour_of
from foldcheck.semantics.control.callees import ENDING
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.memory.views import MemRef, byte_size, row_major
from foldcheck.semantics.scenario import Scenario
from foldcheck.semantics.undef import UNDEF
from foldcheck.terms import Datum
from foldcheck.terms.data import ValueOf
from foldcheck.terms.logic import unless
from foldcheck.terms.shaped import static
from foldcheck.terms.term import UNKNOWN, ordered
from foldcheck.verdicts import NEEDS_POISON, OVERLAPS, Counterexample, Symptom

MAX_SHOWN_CALLS = 4


def counterexample(refinement: Refinement, witness: Witness) -> Counterexample:
    source, target = refinement.source, refinement.target
    witness = _with_bystanders_apart(refinement, witness)
    rows = zip(source.arguments, source.run.program.type.inputs, strict=True)
    inputs = tuple(_show(source, Memory(), *row, witness) for row in rows)
    notes = []
    if not witness.value(target.undefined):
        first = next(d for d in refinement.differences if witness.value(d.condition))
        is_only_result = first.lanes and [*map(id, source.results)] == [id(first.lanes[0])]
        notes += [] if is_only_result else [first.describe(witness.value)]
    notes += [what for when, what in target.run.record.invalid_values if witness.value(when)][:1]
    notes += _remarks(source.arguments, witness.value)
    notes += list(_answers(source, witness))[:MAX_SHOWN_CALLS]
    if witness.uses("poison"):
        notes.append(NEEDS_POISON)
    if witness.uses(ENDING):
        notes.append("this needs a call that does not return")
    if witness.uses(UNDEF):
        notes.append("this needs undef in an input, of which each use may see other bits")
    notes += scenario_notes(source.run.scenario)
    outcomes = _outcome(source, witness), _outcome(target, witness)
    example = Counterexample(inputs, *outcomes, tuple(notes))
    if (courses := wanted.get()) is not None and (both := _courses(refinement, witness)):
        courses[example] = both
    return example


def scenario_notes(scenario: Scenario) -> Iterator[str]:
    if scenario.vscale:
        yield f"vscale is {scenario.vscale}"
    if scenario.index_width != INDEX.width:
        yield f"index is {scenario.index_width} bits wide"


def _with_bystanders_apart(refinement: Refinement, witness: Witness) -> Witness:
    """Left to the default, the arguments that play no part in a fault would share one block."""
    blocks = [x.block for x in refinement.source.arguments if isinstance(x, MemRef)]
    if len(blocks) < 2:
        return witness
    used = {term for term in ordered([refinement.fails]) if term.op is UNKNOWN}
    taken = {witness.value(term) for term in used if term.value.role == "block"}
    others = Witness()
    for term in ordered(blocks):
        if term.op is UNKNOWN and term.value.role == "block" and term not in used:
            free = next(n for n in range(term.mask, 0, -1) if n not in taken)
            taken.add(free)
            others.tables[term.value] = {(): free}
    return witness.overlaid(others, others.tables.__contains__) if others.tables else witness


def _remarks(arguments: Sequence[Datum], value_of: ValueOf) -> Iterator[str]:
    """What the contents of the memref arguments do not show: odd strides, and overlaps."""
    views = [(n, x.scalars()) for n, x in enumerate(arguments) if isinstance(x, MemRef)]
    for number, view in views:
        strides = [signed(value_of(stride), 64) for stride in view.strides]
        is_usual = strides == [value_of(stride) for stride in row_major(view.shape)]
        if not is_usual and static(view.strides) is None:
            yield f"argument {number} has the strides {strides}"
    for (first, a), (second, b) in combinations(views, 2):
        gap = signed(value_of(b.origin - a.origin), 64)
        if value_of(a.block.eq(b.block)) and -value_of(b.span) < gap < value_of(a.span):
            size = (
                f"{abs(gap) // byte_size(a.scalar)}"
                if a.scalar is b.scalar
                else f"{abs(gap)} bytes"
            )
            place = f"{size} {'after' if gap > 0 else 'before'}" if gap else "at"
            yield f"argument {second} starts {place} {OVERLAPS} {first}"


def _answers(side: Behaviour, witness: Witness) -> Iterator[str]:
    """What the further inputs must be, and what the calls must return."""
    for name, given in side.run.record.further_inputs.items():
        yield f"{name} gives {_show(side, None, *given, witness)}"
    for event in side.events:
        if event.results and witness.value(event.guard):
            rows = zip(event.results, event.label.result_types, strict=True)
            texts = [_show(side, None, *row, witness) for row in rows]
            yield f"{event.label.name} gives {', '.join(texts)}"


def _outcome(side: Behaviour, witness: Witness) -> tuple[str, ...]:
    if witness.value(side.undefined):
        return (f"{Symptom.UNDEFINED} behaviour",)
    if not witness.value(side.returns):
        return ("no return",)
    pairs = zip(side.results, side.run.program.type.results, strict=True)
    return tuple(_show(side, side.memory, datum, type, witness) for datum, type in pairs)


def _show(side: Behaviour, memory: Memory | None, datum: Any, type: Type, witness: Witness) -> str:
    return f"{shown(side.run, memory, datum, type, witness)} : {type}"


def _courses(refinement: Refinement, witness: Witness) -> tuple[Course, Course] | None:
    """`None` unless both sides end again as they did, which rests on the names of unknowns."""
    old, new = refinement.source, refinement.target
    first, second = (Watched(x.run.program, x.run.scenario, x.run.stance) for x in (old, new))
    first.record.origins.share_with(second.record.origins)
    source = behaviour_of(first)
    second.premise = unless(source.returns, source.undefined)
    again = Refinement(source, target := behaviour_of(second))
    pairs = (old, source), (new, target)
    is_same = all(_outcome(was, witness) == _outcome(now, witness) for was, now in pairs)
    if not (is_same and witness.value(again.fails)):
        return None
    return (
        course_of(first, witness, is_undefined=False),
        course_of(second, witness, is_undefined=bool(witness.value(target.undefined))),
    )
