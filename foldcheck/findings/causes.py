"""What makes two findings one: the fault, its culprit, and what it cannot do without.

Only a pattern's name says enough. An op's folder or a pass holds many rules, and some engines name
nothing, so there the shape of the shrunk program stands in for the rule.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from foldcheck.engines.opt.strays import NOT_REPEATED
from foldcheck.findings.features import (
    PROBES,
    Class,
    Feature,
    Relation,
    computing_ops,
    features_of,
    is_lanewise,
    is_set,
    source_class,
)
from foldcheck.findings.needs import Need, program_needs
from foldcheck.findings.trials import BAD_OUTPUT, Fault, Rewriter, Standing, Trial
from foldcheck.ir import I1, UNIT, OpaqueAttr, Operation, Program, VectorType, is_constant
from foldcheck.verdicts import Verdict

_NAMELESS = re.compile(r"(?:^|: )\+")
_BARE_FRAME = re.compile(r"^died of SIG|::fold$|::matchAndRewrite$|^mlir::Operation::create$")
_ELEMENT_CLASSES = (Class.I1, Class.INDEX, Class.WIDE_INTEGER, Class.FLOAT, Class.TINY_FLOAT)


@dataclass(frozen=True)
class Cause:
    """Equal where `digest` is. `fault`, `ops` and `features` describe one program that has it."""

    fault: Fault = field(compare=False)
    digest: str
    ops: tuple[str, ...] = field(compare=False)
    features: frozenset[Feature] = field(compare=False)
    rule: str = field(default="", compare=False)

    def is_part_of(self, ops: Counter[str], features: set[Feature]) -> bool:
        """Whether a program with these ops and features could hold this cause."""
        return self.features <= features and Counter(self.ops) <= ops

    def explains(self, trial: Trial) -> bool:
        """Whether `trial` has the fault of this cause, and all in a program that tells it."""
        if _site(trial.fault) != self.fault or _rule(trial) != self.rule:
            return False
        ops = Counter(op.name for op in computing_ops(trial.before))
        if not self.ops and ops and not _is_placed(self.fault):
            return False
        if trial.verdict is Verdict.WRONG:
            return self.is_part_of(ops, features_of(trial.before))
        if trial.verdict is Verdict.HANG:
            return ops.keys() == set(self.ops)
        return _is_placed(self.fault) or ops.keys() >= set(self.ops)


def cause_of(trial: Trial) -> Cause:
    """The cause of a shrunk trial."""
    fault, rule, culprit = _site(trial.fault), _rule(trial), trial.culprit
    features, ops = features_of(trial.before), computing_ops(trial.before)
    if len(ops) != 1 or fault.kind is Verdict.CRASH or not is_lanewise(ops[0]):
        # Elsewhere constants matter by their relation to other things, which no class shows.
        features = {feature for feature in features if feature.relation is not Relation.OPERAND}
    if is_of_a_pattern(trial):
        # What the verifier stumbles over first depends on the program.
        plain = fault._replace(key="") if fault.kind is Verdict.INVALID else fault
        digest = _digest(plain, (rule, _conditions(trial, ops, features)))
    elif culprit and culprit.name and culprit.kind is Rewriter.PATTERN and trial.is_deadly:
        digest = _digest(fault._replace(key=""), (culprit.name, _needs(trial)))
    elif culprit and culprit.name and _names_no_callee(fault):
        # A stray pointer leads elsewhere on each program, and the stack says no more than this.
        told = culprit.name, sorted({op.name for op in ops}), _needs(trial)
        digest = _digest(fault._replace(key=""), told)
    else:
        shape = _graph(trial, ops, features)
        digest = _digest(fault, (rule, shape) if rule else shape)
    return Cause(fault, digest, tuple(sorted(op.name for op in ops)), frozenset(features), rule)


def is_of_a_pattern(trial: Trial) -> bool:
    return bool(trial.culprit and trial.culprit.kind is Rewriter.PATTERN and _rule(trial))


def shape_cause(trial: Trial) -> Cause:
    """As on an engine that names no culprit, and in a saved finding that states none."""
    return cause_of(trial._replace(culprit=None))


def _rule(trial: Trial) -> str:
    """The instances of a template have one source. Its first argument tells the dialect.

    The culprit of a crash or a hang is asked for only at the end, since that costs a process.
    """
    culprit = trial.culprit
    if culprit is None or culprit.kind is Rewriter.FOLDER or trial.verdict not in BAD_OUTPUT:
        return ""
    name, _, arguments = culprit.name.partition("<")
    return f"{name} {re.split('::|[,>]', arguments)[0]}" if "::" in arguments else name


def _conditions(trial: Trial, ops: list[Operation], features: set[Feature]) -> object:
    """What tells two bugs of one pattern apart."""
    is_masked = any(
        isinstance(value.type, VectorType) and value.type.element is I1 and not is_lanewise(op)
        for op in ops
        for value in op.operands
    )
    flags = {
        key
        for op in ops
        for key, value in op.attributes.items()
        if value is UNIT or (isinstance(value, OpaqueAttr) and is_lanewise(op) and is_set(value))
    }
    computed = {f.detail for f in features if f.relation is Relation.COMPUTES}
    # A lane from the wrong place is another value or out of bounds, as the sizes fall.
    symptom = trial.symptom if all(map(is_lanewise, ops)) else None
    is_fed = any(
        value.owner in ops for op in trial.before.entry.operations[:-1] for value in op.operands
    )
    return sorted({*_needs(trial), *flags, *computed}), is_masked, is_fed, symptom


def _needs(trial: Trial) -> list[Need]:
    """A shape is often empty only because 0 is the plainest extent that does not fit."""
    idle = set() if trial.verdict is Verdict.WRONG else {Need.EMPTY_SHAPE}
    return sorted(program_needs(trial.before) - idle)


def _site(fault: Fault) -> Fault:
    """Down to the first nameless frame, which is an exact place whose callers vary."""
    if fault.key.startswith(NOT_REPEATED):
        # Memory that was damaged earlier kills the engine anywhere.
        return fault._replace(key=NOT_REPEATED)
    frames = fault.key.split(" < ") if fault.kind is Verdict.CRASH else []
    last = next((n for n, frame in enumerate(frames) if _NAMELESS.search(frame)), None)
    return fault if last is None else fault._replace(key=" < ".join(frames[: last + 1]))


def sketch_of(trial: Trial) -> str:
    """Finer than the cause, for a trial that is not shrunk: here every op counts."""
    cause = cause_of(trial)
    if is_of_a_pattern(trial):
        return cause.digest
    left = trial.after and _outcome(trial.after)
    features = _keys(feature for feature in cause.features if feature.detail in _ELEMENT_CLASSES)
    is_chain = all(map(is_lanewise, computing_ops(trial.before)))
    return _digest(trial.fault, (cause.digest, cause.ops, left, is_chain and features))


def _keys(features: Iterable[Feature]) -> list[tuple[str, ...]]:
    return sorted(feature.key for feature in features)


def _digest(fault: Fault, graph: object) -> str:
    told = fault[:3] if fault.standing is Standing.OWN else fault
    return hashlib.sha256(ascii((*map(str, told), graph)).encode()).hexdigest()


def _graph(trial: Trial, ops: list[Operation], features: set[Feature]) -> object:
    """As much of the two programs as tells one bug of this fault from another."""
    if _is_placed(trial.fault):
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
    is_of_constants = len(ops) == 1 and all(
        value.owner and is_constant(value.owner) for value in ops[0].operands
    )
    if not all(map(is_lanewise, ops)):
        names += [Class.CONSTANT] * is_of_constants
        # Shrinking cannot always reach the plainest type where shapes constrain each other.
        features = set(filter(_survives_shapes, features))
        # A lane from the wrong place is another value or out of bounds, as the sizes fall. And
        # whether a cast restores the old type depends on which extents were dynamic.
        return names, _keys(features), [name for name in outcome if not name.endswith(".cast")]
    if len(ops) > 1:
        features = {feature for feature in features if feature.detail not in _ELEMENT_CLASSES}
    elif is_of_constants:
        features = set(filter(None, map(_in_constant_fold, features)))
    return names, _keys(features), trial.symptom, outcome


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

    That is arithmetic, any op that is there for its effect, and a terminator with what it holds.
    """
    filler: set[Operation] = set()
    for outer in program.entry.operations:
        for block in outer.blocks():
            filler.update(filter(_is_plain, block.operations))
            filler.update(op for op in block.operations[:-1] if not (op.results or op.regions))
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


def _is_placed(fault: Fault) -> bool:
    """Whether this is a crash at a known place, which says more of the bug than any program.

    Stray pointers of different origins can end in one nameless place.
    """
    return fault.kind is Verdict.CRASH and not (fault.is_astray or _names_no_callee(fault))


def _names_no_callee(fault: Fault) -> bool:
    """Whether this is a crash with no message, whose stack names at most the folder or pattern."""
    frames = [frame for frame in fault.key.split(" < ") if not frame.startswith("+")]
    return fault.kind is Verdict.CRASH and all(map(_BARE_FRAME.search, frames))


def _outcome(after: Program) -> list[str]:
    """The ops that the engine left or, if none, what it returns."""
    returned = after.entry.operations[-1].operands if after.entry.operations else []
    names = {op.name for op in computing_ops(after)}
    return sorted(names or {source_class(v.owner) if v.owner else "argument" for v in returned})


def causes_within(program: Program, causes: Sequence[Cause]) -> list[Cause]:
    names = [op.name for op in program.function.walk()]
    present = set(names)
    causes = [cause for cause in causes if present.issuperset(cause.ops)]
    features = features_of(program) if causes else set()
    ops = Counter(names) if features else Counter()
    return [cause for cause in causes if features and cause.is_part_of(ops, features)]
