"""What makes two findings one: the fault, and the shrunk op graphs reduced to classes."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from foldcheck.campaign.traits import (
    KNOT,
    PROBES,
    Trait,
    computing_ops,
    is_constant,
    is_lanewise,
    quirks_of,
    source_class,
    traits_of,
)
from foldcheck.campaign.trials import Fault, Trial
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
            return trial.verdict is self.fault.kind and self.traits <= quirks_of(trial.before)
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
    fault, odd = trial.fault, quirks_of(trial.before)
    if fault.kind is not Verdict.HANG:
        odd.discard(KNOT)
    if odd:
        # Any op that reads such a constant fails, and any that meets itself folds for ever.
        fault = fault._replace(key="")
        return Cause(fault, _digest(fault, sorted(odd)), (), frozenset(odd))
    traits, ops = traits_of(trial.before), computing_ops(trial.before)
    if len(ops) != 1 or fault.kind is Verdict.CRASH or not is_lanewise(ops[0]):
        # Elsewhere constants matter by their relation to other things, which no class shows.
        traits = {trait for trait in traits if trait[1] != "operand"}
    digest = _digest(fault, _graph(trial, ops, traits))
    return Cause(fault, digest, tuple(sorted(op.name for op in ops)), frozenset(traits))


def sketch_of(trial: Trial) -> str:
    """Finer than the cause, for a trial that is not shrunk: here every op counts."""
    cause = cause_of(trial)
    left = trial.after and _outcome(trial.after)
    traits = sorted(trait for trait in cause.traits if trait[-1] in _ELEMENT_CLASSES)
    is_chain = all(map(is_lanewise, computing_ops(trial.before)))
    return _digest(trial.fault, (cause.digest, cause.ops, left, is_chain and traits))


def _digest(fault: Fault, graph: object) -> str:
    return hashlib.sha256(ascii((*map(str, fault), graph)).encode()).hexdigest()


def _graph(trial: Trial, ops: list[Operation], traits: set[Trait]) -> object:
    """As much of the two programs as tells one bug of this fault from another."""
    if _names_frames(trial.fault):
        return ()
    if trial.after is None:
        return sorted(_suspects(trial, ops))
    outcome = _outcome(trial.after)
    filler = _filler(trial.before, outcome)
    names = sorted(op.name for op in ops if op not in filler)
    traits = {trait for trait in traits if trait[0] in names}
    if any(op.regions for op in ops):
        gone = {op.name for op in filler} - set(names)
        traits = {trait for trait in traits if gone.isdisjoint(trait)}
        is_wrapper = len(trial.before.entry.operations) < len(ops) + 1 and not gone
        outcome = sorted(
            {op.name for op in computing_ops(trial.after) if op.regions or is_wrapper}
            - _terminators(trial.after)
        )
    if not all(map(is_lanewise, ops)):
        # Shrinking cannot always reach the plainest type where shapes constrain each other.
        traits = set(filter(_survives_shapes, traits))
    elif len(ops) > 1:
        traits = {trait for trait in traits if trait[-1] not in _ELEMENT_CLASSES}
        if trial.symptom == "poison":
            # A family of patterns keeps flags by one rule, whatever the order of its ops.
            return sorted(trait for trait in traits if trait[1] != "uses")
    elif ops and all(value.owner and is_constant(value.owner) for value in ops[0].operands):
        traits = set(filter(None, map(_in_constant_fold, traits)))
    return names, sorted(traits), trial.symptom, outcome


def _terminators(program: Program) -> set[str]:
    return {block.operations[-1].name for block in program.function.blocks() if block.operations}


def _suspects(trial: Trial, ops: list[Operation]) -> set[str]:
    """The ops, less the arithmetic that only feeds a loop or a branch, and the effects within."""
    names = {op.name for op in ops}
    if not any(op.regions or op.successors for op in ops):
        return names
    ends = {op.name for op in ops if op.name in _terminators(trial.before)}
    ends -= {op.name for op in ops if len(op.successors) > 1}
    return names - ends - PROBES - {op.name for op in ops if op.results and is_lanewise(op)}


def _filler(program: Program, outcome: list[str]) -> set[Operation]:
    """What a body needs to show a fault of the op around it, where anything would do.

    That is arithmetic, calls and assertions, and a terminator with what that holds.
    """
    filler: set[Operation] = set()
    for outer in program.entry.operations:
        for block in outer.blocks():
            for op in block.operations:
                if op.name in PROBES or (op.results and is_lanewise(op)):
                    filler.add(op)
            for end in block.operations[-1:]:
                if len(end.successors) < 2:
                    filler.update([end, *(op for op in end.walk() if op.name not in outcome)])
    return filler


def _in_constant_fold(trait: Trait) -> Trait | None:
    """Which special numbers a fold of constants meets, wherever they stand."""
    if trait[1] != "operand":
        return None if trait[1] == "repeats an operand" else trait
    return None if trait[-1] in ("1", "-1", "other") else (*trait[:2], trait[-1])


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


def _outcome(after: Program) -> list[str]:
    """The ops that the engine left or, if none, what it returns."""
    returned = after.entry.operations[-1].operands if after.entry.operations else []
    names = {op.name for op in computing_ops(after)}
    return sorted(names or {source_class(v.owner) if v.owner else "argument" for v in returned})


def causes_within(program: Program, causes: Sequence[Cause]) -> list[Cause]:
    names = [op.name for op in program.function.walk()]
    present = set(names)
    causes = [cause for cause in causes if present.issuperset(cause.ops)]
    traits = traits_of(program) if any(cause.ops for cause in causes) else set()
    if not all(cause.ops for cause in causes):
        traits |= quirks_of(program)
    ops = Counter(names) if traits else Counter()
    return [cause for cause in causes if traits and cause.is_part_of(ops, traits)]
