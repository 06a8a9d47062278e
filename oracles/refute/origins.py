"""Whether poison or undefined behaviour begins at an op, and why.

No op is known here by name. A reason is what the meaning said with `ctx.because`, or a flag without
which the same meaning gives no poison, or else the plainest thing that the operands show.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import Block, Operation, Value, is_constant
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute.showing import MAX_SHOWN_LANES, first_positions
from foldcheck.semantics.execution import Execution
from foldcheck.semantics.fields import AttributeField
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.op import Op
from foldcheck.terms import Lane, Shaped, Term
from foldcheck.terms.aggregates import leaves

PRECONDITION = "its operands break a precondition on their sizes or bounds"

_BREACHES = {
    "nsw": "signed overflow",
    "nuw": "unsigned overflow",
    "nnan": "a NaN",
    "ninf": "an infinity",
    "exact": "an inexact result",
    "disjoint": "operands that share a bit",
    "nneg": "a negative operand",
}


@dataclass
class Visit:
    """One run of an op, or the start of a block. It happens where `running` holds.

    `given` is what it uses, from outside its regions too. `data` is what `values` hold after it.
    `undefined` and `reasons` are its own, and not those of the visits `inside` it.
    """

    subject: Operation | Block
    running: Term
    given: Sequence[Any] = ()
    values: Sequence[Value] = ()
    data: Sequence[Any] = ()
    memory: Memory | None = None
    undefined: list[Term] = field(default_factory=list)
    reasons: list[tuple[str, Term]] = field(default_factory=list)
    inside: list["Visit"] = field(default_factory=list)
    has_poison: bool = False


def has_poison(data: Sequence[Any], witness: Witness) -> bool:
    """In the first lanes. Of a memref, the view counts and its contents do not."""

    def lanes(datum: Any) -> Iterator[Any]:
        if not isinstance(datum, Shaped):
            return iter([datum] if isinstance(datum, Lane | MemRef) else [])
        extents = [*map(witness.value, datum.shape)]
        return map(datum.at, first_positions(extents, MAX_SHOWN_LANES))

    return any(witness.value(lane.poison) for datum in leaves(data) for lane in lanes(datum))


def why_undefined(run: Execution, visit: Visit, witness: Witness) -> str:
    op = visit.subject
    assert isinstance(op, Operation)
    said = _said(visit, witness)
    if said not in (None, PRECONDITION):
        return str(said)
    for number, datum in enumerate(visit.given[: len(op.operands)]):
        # Poison lanes are mostly just moved, and a poison scalar is mostly what is needed.
        if not isinstance(datum, Shaped) and has_poison([datum], witness):
            return f"its operand {_operand_name(run, op, number)} is poison"
    if said:
        return said
    if op.regions:
        return "it comes from its bounds, its accesses or its body"
    return "it is not defined for these operands" if op.operands else "control must not get here"


def why_poison(run: Execution, visit: Visit, witness: Witness) -> str | None:
    """Of a visit that gives poison. `None` if it only passes that on."""
    op = visit.subject
    if not isinstance(op, Operation) or any(inner.has_poison for inner in visit.inside):
        return None
    declared = run.scenario.options.declaration(op)
    is_lanewise = bool(declared and declared.lanewise and not op.regions)
    operands = _clean_operands(visit, is_lanewise, witness)
    if operands is None:
        return None
    if declared and not op.regions and (flags := _guilty_flags(run, op, operands, witness)):
        return " and ".join(
            f"{_BREACHES.get(flag, 'a broken promise')} with {flag}" for flag in flags
        )
    if said := _said(visit, witness):
        return said
    if is_constant(op):
        return "it is a poison constant"
    if any(event.results and event.results[0] is visit.data[0] for event in _events(run)):
        return "the callee gives it"
    if any(isinstance(datum, MemRef) for datum in operands):
        return "the memory holds poison, or was never written"
    return "it has no value for these operands" if operands else "nothing was written to it"


def _events(run: Execution) -> Sequence[Any]:
    return () if run.is_pure else run.trace.events


def _said(visit: Visit, witness: Witness) -> str | None:
    return next((reason for reason, when in visit.reasons if witness.value(when)), None)


def _operand_name(run: Execution, op: Operation, number: int) -> str:
    if declared := run.scenario.options.declaration(op):
        with suppress(Unsupported):
            return (
                f"`{declared.spread(declared.operand_fields, len(op.operands), op)[number].name}`"
            )
    return str(number)


def _clean_operands(visit: Visit, is_lanewise: bool, witness: Witness) -> Sequence[Any] | None:
    """Operands with no poison that give some: the whole ones, or those of one lane."""
    result = visit.data[0]
    if not (is_lanewise and isinstance(result, Shaped)):
        return None if has_poison(visit.given, witness) else visit.given
    for at in first_positions([*map(witness.value, result.shape)], MAX_SHOWN_LANES):
        old, new = (
            [x.at(at) if isinstance(x, Shaped) else x for x in data]
            for data in (visit.given, visit.data)
        )
        if has_poison(new, witness) and not has_poison(old, witness):
            return old
    return None


def _guilty_flags(
    run: Execution, op: Operation, operands: Sequence[Any], witness: Witness
) -> list[str]:
    """Each flag that gives poison alone, where the op gives none with no flag."""
    declared = run.scenario.options.declaration(op)
    assert declared

    def gives_poison(attribute: AttributeField[Any], value: object) -> bool:
        types = [result.type for result in op.results]
        twin: Op = declared(Operation(op.name, op.operands, types, op.attributes))
        attribute.__set__(twin, value)
        return has_poison(run.rehearsal().apply(twin, operands), witness)

    members = {key: x for base in reversed(declared.__mro__) for key, x in vars(base).items()}
    for name, attribute in members.items():
        if not isinstance(attribute, AttributeField) or attribute.name not in op.attributes:
            continue
        given = attribute.kind.read(op.attributes[attribute.name])
        # An attribute may have no spelling for one flag alone.
        with suppress(ValueError, Unsupported):
            if given is True and not gives_poison(attribute, False):
                return [name]
            if isinstance(given, frozenset) and given and not gives_poison(attribute, frozenset()):
                with suppress(ValueError):
                    return [x for x in sorted(given) if gives_poison(attribute, frozenset([x]))]
                return sorted(given)
    return []
