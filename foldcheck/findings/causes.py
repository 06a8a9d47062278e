"""What makes two findings one: the fault, and the shrunk op graphs reduced to classes."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from foldcheck.findings.features import (
    PROBES,
    Class,
    Feature,
    Relation,
    computing_ops,
    features_of,
    is_lanewise,
    quirks_of,
    source_class,
)
from foldcheck.findings.trials import Fault, Trial
from foldcheck.ir import I1, AffineMap, IntegerAttr, Operation, Program, VectorType, is_constant
from foldcheck.verdicts import Symptom, Verdict

# A fault that reads or writes stray memory ends differently each time, so all its ends are one.
_STRAY = Fault(Verdict.CRASH, None, "stray memory")
_DEADLY = (Verdict.CRASH, Verdict.HANG)
_HUGE = 2**62
_ELEMENT_CLASSES = (Class.I1, Class.INDEX, Class.WIDE_INTEGER, Class.FLOAT, Class.TINY_FLOAT)


@dataclass(frozen=True)
class Cause:
    """Equal where `digest` is. `fault`, `ops` and `features` describe one program that has it."""

    fault: Fault = field(compare=False)
    digest: str
    ops: tuple[str, ...] = field(compare=False)
    features: frozenset[Feature] = field(compare=False)

    def is_part_of(self, ops: Counter[str], features: set[Feature]) -> bool:
        """Whether a program with these ops and features could hold this cause."""
        return self.features <= features and Counter(self.ops) <= ops

    def explains(self, trial: Trial) -> bool:
        """Whether `trial` has the fault of this cause, and all in a program that tells it."""
        kinds = {trial.verdict, self.fault.kind}
        is_alike = len(kinds) == 1 or (self.fault.key == _STRAY.key and kinds == set(_DEADLY))
        if self.features and not self.ops:
            return is_alike and self.features <= quirks_of(trial.before)
        if self.fault.key == _STRAY.key:
            return is_alike and self.features <= features_of(trial.before)
        if _site(trial.fault) != self.fault:
            return False
        ops = Counter(op.name for op in computing_ops(trial.before))
        if not self.ops and ops and not _names_frames(self.fault):
            return False
        if trial.verdict is Verdict.WRONG:
            return self.is_part_of(ops, features_of(trial.before))
        if trial.verdict is Verdict.HANG:
            return ops.keys() == set(self.ops)
        return _names_frames(self.fault) or ops.keys() >= set(self.ops)


def cause_of(trial: Trial) -> Cause:
    """The cause of a shrunk trial."""
    fault, odd = _site(trial.fault), quirks_of(trial.before)
    if fault.kind is not Verdict.HANG:
        odd = {feature for feature in odd if feature.subject != Class.USE_DEF_CYCLE}
    if cycles := {feature for feature in odd if feature.subject == Class.USE_DEF_CYCLE}:
        return Cause(fault, _digest(fault, _keys(cycles)), (), frozenset(cycles))
    if odd:
        # Where both the form and the type of a constant must be odd, any op that reads it fails.
        return _stray(fault, odd, ())
    features, ops = features_of(trial.before), computing_ops(trial.before)
    if fault.kind in _DEADLY and (
        stray := {feature for feature in features if feature.relation is Relation.TAKES}
    ):
        return _stray(fault, stray, sorted(feature.subject for feature in stray))
    if len(ops) == 1 and (sparse := features & {Feature(ops[0].name, Relation.USES, Class.SPARSE)}):
        return _stray(fault, sparse, [ops[0].name])
    features = {feature for feature in features if feature.relation is not Relation.TAKES}
    if len(ops) != 1 or fault.kind is Verdict.CRASH or not is_lanewise(ops[0]):
        # Elsewhere constants matter by their relation to other things, which no class shows.
        features = {feature for feature in features if feature.relation is not Relation.OPERAND}
    shared = _shared_slip(fault, ops, features)
    digest = _digest(*shared) if shared else _digest(fault, _graph(trial, ops, features))
    return Cause(fault, digest, tuple(sorted(op.name for op in ops)), frozenset(features))


def _site(fault: Fault) -> Fault:
    """Down to the first nameless frame, which is an exact place whose callers vary."""
    frames = fault.key.split(" < ") if fault.kind is Verdict.CRASH else []
    last = next((n for n, frame in enumerate(frames) if frame.startswith("+")), None)
    return fault if last is None else fault._replace(key=" < ".join(frames[: last + 1]))


def _shared_slip(
    fault: Fault, ops: list[Operation], features: set[Feature]
) -> tuple[Fault, object] | None:
    """The key of invalid output that sibling ops give with one message, and for one reason."""
    if fault.kind is not Verdict.INVALID or not ops or any(op.regions for op in ops):
        return None
    *producers, last = ops
    culprit, _, complaint = fault.key.rpartition("' op ")
    constants = [value.type for value in last.operands if value.owner]
    reason: object
    if producers and culprit == f"'{last.name}":
        reason = sorted(op.name for op in producers)
    elif producers:
        return None
    elif is_lanewise(last) and Feature(last.name, Relation.REPEATS_OPERAND) in features:
        reason = Class.REPEATED_OPERAND
    elif culprit and any(isinstance(t, VectorType) and t.element is I1 for t in constants):
        reason = Class.CONSTANT_MASK
    else:
        return None
    return fault._replace(key=complaint), (last.dialect, reason)


def _stray(fault: Fault, features: set[Feature], ops: Sequence[str]) -> Cause:
    digest = _digest(_STRAY, _keys(features))
    return Cause(fault._replace(key=_STRAY.key), digest, tuple(ops), frozenset(features))


def sketch_of(trial: Trial) -> str:
    """Finer than the cause, for a trial that is not shrunk: here every op counts."""
    cause = cause_of(trial)
    left = trial.after and _outcome(trial.after)
    features = _keys(feature for feature in cause.features if feature.detail in _ELEMENT_CLASSES)
    is_chain = all(map(is_lanewise, computing_ops(trial.before)))
    return _digest(trial.fault, (cause.digest, cause.ops, left, is_chain and features))


def _keys(features: Iterable[Feature]) -> list[tuple[str, ...]]:
    return sorted(feature.key for feature in features)


def _digest(fault: Fault, graph: object) -> str:
    return hashlib.sha256(ascii((*map(str, fault), graph)).encode()).hexdigest()


def _graph(trial: Trial, ops: list[Operation], features: set[Feature]) -> object:
    """As much of the two programs as tells one bug of this fault from another."""
    if _names_frames(trial.fault):
        return ()
    if trial.after is None:
        return sorted(_suspects(trial, ops))
    if not any(op.regions for op in ops):
        return _flat_graph(trial, trial.after, ops, features)
    filler = _filler(trial.before, _outcome(trial.after))
    names = sorted(op.name for op in ops if op not in filler)
    gone = {op.name for op in filler} - set(names)
    features = {
        feature for feature in features if gone.isdisjoint(feature) and _survives_shapes(feature)
    }
    if trial.symptom:
        # Poison turns into undefined behaviour as soon as a body branches on it.
        return names, _keys(features), Class.LESS_DEFINED
    left = {op.name for op in computing_ops(trial.after) if op.regions or op.name in names}
    return names, _keys(features), sorted(left - _terminators(trial.after))


def _flat_graph(
    trial: Trial, after: Program, ops: list[Operation], features: set[Feature]
) -> object:
    names, outcome = sorted(op.name for op in ops), _outcome(after)
    if not all(map(is_lanewise, ops)):
        # Shrinking cannot always reach the plainest type where shapes constrain each other.
        features = set(filter(_survives_shapes, features))
        needs = sorted(
            {feature.key[1:] for feature in features if feature.relation is not Relation.HAS}
            | _extremes(ops)
        )
        if needs and (changed := _attributes_changed(ops, computing_ops(after))):
            # Ops that share an attribute share the code that infers it, and its blind spots.
            return ops[0].dialect, changed, needs, trial.symptom
        # A lane from the wrong place is another value or out of bounds, as the sizes fall. And
        # whether a cast restores the old type depends on which extents were dynamic.
        return names, _keys(features), [name for name in outcome if not name.endswith(".cast")]
    if len(ops) > 1:
        features = {feature for feature in features if feature.detail not in _ELEMENT_CLASSES}
        if trial.symptom is Symptom.POISON:
            # A family of patterns keeps flags by one rule, whatever the order of its ops.
            return _keys(feature for feature in features if feature.relation is not Relation.USES)
    elif ops and all(value.owner and is_constant(value.owner) for value in ops[0].operands):
        features = set(filter(None, map(_in_constant_fold, features)))
        types = {value.type for value in (*ops[0].operands, *ops[0].results)}
        if len(types) == 1 and Feature(names[0], Relation.ON, Class.TINY_FLOAT) in features:
            # What is right in the usual formats fails in the library that the folders share.
            return (
                ops[0].dialect,
                len(ops[0].operands),
                sorted(feature.key[1:] for feature in features),
            )
    return names, _keys(features), trial.symptom, outcome


def _extremes(ops: list[Operation]) -> set[tuple[str, ...]]:
    numbers = [v.owner.attributes.get("value") for op in ops for v in op.operands if v.owner]
    is_huge = any(isinstance(n, IntegerAttr) and abs(n.value) >= _HUGE for n in numbers)
    return {(Relation.TAKES, Class.HUGE)} if is_huge else set()


def _attributes_changed(before: list[Operation], after: list[Operation]) -> list[str]:
    """Their names, if nothing else has happened to a lone op."""
    if len(before) != 1 or len(after) != 1:
        return []
    (old,), (new,) = before, after
    if old.name != new.name or [v.type for v in old.operands] != [v.type for v in new.operands]:
        return []
    keys = old.attributes.keys() | new.attributes.keys()
    changed = [key for key in keys if old.attributes.get(key) != new.attributes.get(key)]
    values = [
        attributes.get(key) for key in changed for attributes in (old.attributes, new.attributes)
    ]
    return [] if any(isinstance(value, AffineMap) for value in values) else sorted(changed)


def _terminators(program: Program) -> set[str]:
    return {block.operations[-1].name for block in program.function.blocks() if block.operations}


def _suspects(trial: Trial, ops: list[Operation]) -> set[str]:
    """The ops, less plain jumps and ends, and whichever arithmetic feeds a loop or a branch."""
    names = {op.name for op in ops}
    if not any(op.regions or op.successors for op in ops):
        return names
    ends = names & _terminators(trial.before)
    ends -= {op.name for op in ops if len(op.successors) > 1}
    plain = {op.name for op in ops if _is_plain(op)}
    has_branches = any(op.successors for op in ops)
    return names - ends - plain | ({"arithmetic"} if has_branches and plain - PROBES else set())


def _is_plain(op: Operation) -> bool:
    """Whether it is arithmetic, a call or an assertion."""
    is_scalar = all(value.type is value.type.element for value in (*op.operands, *op.results))
    return op.name in PROBES or bool(
        op.results and not op.regions and (is_scalar or is_lanewise(op))
    )


def _filler(program: Program, outcome: list[str]) -> set[Operation]:
    """What a body needs to show a fault of the op around it, where anything would do.

    That is arithmetic, calls and assertions, and a terminator with what that holds.
    """
    filler: set[Operation] = set()
    for outer in program.entry.operations:
        for block in outer.blocks():
            filler.update(filter(_is_plain, block.operations))
            for end in block.operations[-1:]:
                if len(end.successors) < 2:
                    filler.update([end, *(op for op in end.walk() if op.name not in outcome)])
    return filler


def _in_constant_fold(feature: Feature) -> Feature | None:
    """Which special numbers a fold of constants meets, wherever they stand."""
    if feature.relation is not Relation.OPERAND:
        return None if feature.relation is Relation.REPEATS_OPERAND else feature
    return None if feature.detail in ("1", "-1", Class.OTHER) else feature._replace(position="")


def _survives_shapes(feature: Feature) -> bool:
    return (
        feature.relation in (Relation.HAS, Relation.COMPUTES)
        or feature.detail == Class.SCALABLE
        or (feature.relation is Relation.USES and feature.detail != Class.CONSTANT)
    )


def _names_frames(fault: Fault) -> bool:
    """Whether this is a crash at a known place, which says more of the bug than any program."""
    return fault.kind is Verdict.CRASH and bool(re.search(r"::| < |^\+", fault.key))


def _outcome(after: Program) -> list[str]:
    """The ops that the engine left or, if none, what it returns."""
    returned = after.entry.operations[-1].operands if after.entry.operations else []
    names = {op.name for op in computing_ops(after)}
    return sorted(names or {source_class(v.owner) if v.owner else "argument" for v in returned})


def causes_within(program: Program, causes: Sequence[Cause]) -> list[Cause]:
    names = [op.name for op in program.function.walk()]
    present = set(names)
    causes = [cause for cause in causes if present.issuperset(cause.ops)]
    features = features_of(program) if any(cause.ops for cause in causes) else set()
    if not all(cause.ops for cause in causes):
        features |= quirks_of(program)
    ops = Counter(names) if features else Counter()
    return [cause for cause in causes if features and cause.is_part_of(ops, features)]
