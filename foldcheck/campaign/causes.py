"""What makes two findings one: the fault, and the shrunk op graphs reduced to classes."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from foldcheck.campaign.traits import (
    ODD_CONSTANT,
    Trait,
    computing_ops,
    source_class,
    traits_of,
)
from foldcheck.campaign.trials import Fault, Trial
from foldcheck.dialects import registry
from foldcheck.ir import Operation, Program
from foldcheck.protocol.verdicts import Verdict

_ELEMENT_CLASSES = ("i1", "index", "wide integer", "float", "tiny float")


@dataclass(frozen=True)
class Cause:
    """Equal where `fault` and `digest` are. `ops` and `traits` describe one program that has it."""

    fault: Fault
    digest: str
    ops: tuple[str, ...] = field(compare=False)
    traits: frozenset[Trait] = field(compare=False)

    def is_part_of(self, ops: Counter[str], traits: set[Trait]) -> bool:
        """Whether a program with these ops and traits could hold this cause."""
        return self.traits <= traits and Counter(self.ops) <= ops

    def explains(self, trial: Trial) -> bool:
        """Whether `trial` has the fault of this cause, and all in a program that tells it."""
        if self.traits and not self.ops:
            return trial.verdict is self.fault.kind and self.is_part_of(
                Counter(), traits_of(trial.before)
            )
        if trial.fault != self.fault:
            return False
        ops = Counter(op.name for op in computing_ops(trial.before))
        if not self.ops and ops and not _names_frames(self.fault):
            return False
        if trial.verdict is Verdict.WRONG:
            return self.is_part_of(ops, traits_of(trial.before))
        return _names_frames(self.fault) or ops.keys() >= set(self.ops)


def cause_of(trial: Trial) -> Cause:
    """The cause of a shrunk trial."""
    fault, traits, ops = trial.fault, traits_of(trial.before), computing_ops(trial.before)
    if odd := {trait for trait in traits if trait[0] == ODD_CONSTANT}:
        # Where both the form and the type of a constant must be odd, any op that reads it fails.
        fault, ops, traits = fault._replace(key=""), [], odd
    elif len(ops) != 1 or fault.kind is Verdict.CRASH or not _is_lanewise(ops[0]):
        # Elsewhere constants matter by their relation to other things, which no class shows.
        traits = {trait for trait in traits if trait[1] != "operand"}
    graph = sorted(odd) or _graph(trial, ops, traits)
    digest = hashlib.sha256(ascii((*map(str, fault), graph)).encode()).hexdigest()
    return Cause(fault, digest, tuple(sorted(op.name for op in ops)), frozenset(traits))


def _graph(trial: Trial, ops: list[Operation], traits: set[Trait]) -> object:
    """As much of the two programs as tells one bug of this fault from another."""
    if _names_frames(trial.fault):
        return ()
    names = sorted(op.name for op in ops)
    if trial.after is None:
        return sorted(set(names))
    # A body needs some arithmetic to show a fault of the op around it, and any will do.
    top = trial.before.entry.operations
    filler = {op.name for op in ops if op.results and op not in top and _is_lanewise(op)}
    if filler and any(op.regions for op in top):
        names = [name for name in names if name not in filler]
        traits = {trait for trait in traits if filler.isdisjoint(trait)}
        outcome = [name for name in _outcome(trial.after) if name not in filler]
    else:
        outcome = _outcome(trial.after)
    if not all(map(_is_lanewise, ops)):
        # Shrinking cannot always reach the plainest type where shapes constrain each other.
        traits = set(filter(_survives_shapes, traits))
    elif len(ops) > 1:
        traits = {trait for trait in traits if trait[-1] not in _ELEMENT_CLASSES}
        if trial.symptom == "poison":
            # A family of patterns keeps flags by one rule, whatever the order of its ops.
            return sorted(trait for trait in traits if trait[1] != "uses")
    return names, sorted(traits), trial.symptom, outcome


def _survives_shapes(trait: Trait) -> bool:
    relation, last = trait[1], trait[-1]
    return (
        relation in ("has", "computes")
        or last == "scalable"
        or (relation == "uses" and last != "constant")
    )


def _names_frames(fault: Fault) -> bool:
    """Whether this is a crash at a known place, which says more of the bug than any program."""
    return fault.kind is Verdict.CRASH and ("::" in fault.key or " < " in fault.key)


def _is_lanewise(op: Operation) -> bool:
    types = [value.type for value in (*op.operands, *op.results)]
    shapes = {getattr(type, "shape", None) for type in types}
    declared = registry.lookup(op.name)
    return len(shapes) == 1 and not op.regions and (declared is None or declared.lanewise)


def _outcome(after: Program) -> list[str]:
    """The ops that the engine left or, if none, what it returns."""
    returned = after.entry.operations[-1].operands if after.entry.operations else []
    names = {op.name for op in computing_ops(after)}
    return sorted(names or {source_class(v.owner) if v.owner else "argument" for v in returned})


def causes_within(program: Program, causes: Sequence[Cause]) -> list[Cause]:
    names = [op.name for op in program.function.walk()]
    present = set(names)
    causes = [cause for cause in causes if present.issuperset(cause.ops)]
    if not causes:
        return []
    ops, traits = Counter(names), traits_of(program)
    return [cause for cause in causes if cause.is_part_of(ops, traits)]
