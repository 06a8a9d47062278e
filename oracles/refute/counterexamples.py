"""A witness, as the arguments and results that a person reads."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from foldcheck.ir import INDEX, Type, signed
from foldcheck.ir.aggregates import is_pointer, member_types
from foldcheck.ir.declarations import stored
from foldcheck.oracles.kernel.refines import Refinement
from foldcheck.oracles.prove.decider import is_excuse
from foldcheck.oracles.prove.witness import Witness
from foldcheck.semantics.behaviour import Behaviour
from foldcheck.semantics.control.callees import ENDING
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.memory.views import MemRef, byte_size, row_major
from foldcheck.semantics.undef import UNDEF
from foldcheck.semantics.unknowns import Excuse
from foldcheck.terms import Datum, Lane, Shaped
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.comparisons import SELECT
from foldcheck.terms.data import ValueOf
from foldcheck.terms.pointers import show_pointer
from foldcheck.terms.shaped import positions, static
from foldcheck.terms.term import UNKNOWN, ordered
from foldcheck.verdicts import OVERLAPS, Counterexample, Symptom

MAX_SHOWN_LANES = 64
MAX_SHOWN_CALLS = 4


def counterexample(refinement: Refinement, witness: Witness) -> Counterexample:
    source, target = refinement.source, refinement.target
    witness = _with_bystanders_apart(refinement, witness)
    type, scenario = source.run.program.type, source.run.scenario
    rows = zip(source.arguments, type.inputs, strict=True)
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
        notes.append("this needs poison in an input")
    if witness.uses(ENDING):
        notes.append("this needs a call that does not return")
    if witness.uses(UNDEF):
        notes.append("this needs undef in an input, of which each use may see other bits")
    if scenario.vscale:
        notes.append(f"vscale is {scenario.vscale}")
    if scenario.index_width != INDEX.width:
        notes.append(f"index is {scenario.index_width} bits wide")
    outcomes = _outcome(source, witness), _outcome(target, witness)
    return Counterexample(inputs, *outcomes, tuple(notes))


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
            shown = [_show(side, None, *row, witness) for row in rows]
            yield f"{event.label.name} gives {', '.join(shown)}"


def _outcome(side: Behaviour, witness: Witness) -> tuple[str, ...]:
    if witness.value(side.undefined):
        return (f"{Symptom.UNDEFINED} behaviour",)
    if not witness.value(side.returns):
        return ("no return",)
    pairs = zip(side.results, side.run.program.type.results, strict=True)
    return tuple(_show(side, side.memory, datum, type, witness) for datum, type in pairs)


def _show(side: Behaviour, memory: Memory | None, datum: Any, type: Type, witness: Witness) -> str:
    if isinstance(datum, Aggregate):
        members = zip(datum.members, member_types(type) or (), strict=True)
        shown = [_show(side, memory, *each, witness).rpartition(" : ")[0] for each in members]
        return f"({', '.join(shown)}) : {type}"
    if is_pointer(type) and isinstance(datum, MemRef):
        return f"{show_pointer(datum.block, datum.base, datum.poison, witness.value)} : {type}"
    if isinstance(datum, MemRef) and memory:
        datum = memory.contents(side.run, datum)
    if isinstance(datum, Lane):
        return f"{_lane(side, datum, type, witness)} : {type}"
    if not isinstance(datum, Shaped):
        return f"some value : {type}"
    extents = [witness.value(extent) for extent in datum.shape]
    if not 0 < math.prod(extents) <= MAX_SHOWN_LANES:
        return f"[{'x'.join(map(str, extents))} lanes] : {type}"
    rows = [_lane(side, datum.at(at), type.element.element, witness) for at in positions(extents)]
    return f"{nested(rows, extents)} : {type}"


def nested(rows: list[str], extents: Sequence[int]) -> str:
    for extent in reversed(extents):
        rows = [f"[{', '.join(rows[n : n + extent])}]" for n in range(0, len(rows), extent)]
    return rows[0]


def _lane(side: Behaviour, lane: Lane, type: Type, witness: Witness) -> str:
    """What comes of an op with no meaning has no value to show."""
    if (bits := lane.parts()[0][0]).op is SELECT and not witness.value(lane.poison):
        flag = bits.args[0]
        if flag.op is UNKNOWN and flag.value.role == UNDEF and witness.value(flag):
            return UNDEF
    terms = ordered([bits for bits, _ in lane.parts()]) if side.run.record.uninterpreted else ()
    symbols = [term.value for term in terms if term.op is UNKNOWN and is_excuse(term.value)]
    if any(
        isinstance(symbol.name, tuple) and isinstance(symbol.name[0], Excuse) for symbol in symbols
    ):
        return "some value"
    return lane.show(stored(type), witness.value)
