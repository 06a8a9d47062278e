"""What makes two findings one: the fault, and the shrunk op graphs reduced to classes."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from foldcheck.campaign.trials import Fault, Trial
from foldcheck.ir import (
    AffineBinary,
    AffineExpr,
    AffineMap,
    Attribute,
    DenseAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    OpaqueAttr,
    Operation,
    Program,
    ShapedType,
    SparseAttr,
    Type,
    Value,
    signed,
)
from foldcheck.protocol.verdicts import Verdict

Trait = tuple[str, ...]
"""One fact about an op of a program, such as `("arith.addi", "uses", "constant")`."""


_SPARSE = "sparse constant"
_SPECIAL_INTEGERS = ("i1", "index", "wide integer")


@dataclass(frozen=True)
class Cause:
    """Equal where `fault` and `digest` are. `ops` and `traits` describe one program that has it."""

    fault: Fault
    digest: str
    ops: tuple[str, ...] = field(compare=False)
    traits: frozenset[Trait] = field(compare=False)

    def may_show_as(self, fault: Fault) -> bool:
        return self.fault == (fault if self.ops else fault._replace(key=""))

    def is_part_of(self, ops: Counter[str], traits: set[Trait]) -> bool:
        """Whether a program with these ops and traits could hold this cause."""
        return self.traits <= traits and Counter(self.ops) <= ops


def cause_of(trial: Trial) -> Cause:
    """The cause of a shrunk trial."""
    fault, traits = trial.fault, traits_of(trial.before)
    ops = sorted(op.name for op in computing_ops(trial.before))
    if storage := {trait for trait in traits if trait[0] == _SPARSE}:
        # It takes both an odd form and an odd type of constant: any op that reads one will fail.
        fault, ops, traits = fault._replace(key=""), [], storage
    elif len(ops) > 1 or fault.kind is Verdict.CRASH:
        # In a chain, constants matter by their relation to each other, which no class shows.
        traits = {trait for trait in traits if trait[1] != "operand"}
    graph = _graph(trial, ops, traits) if ops or not traits else sorted(traits)
    digest = hashlib.sha256(ascii((*map(str, fault), graph)).encode()).hexdigest()
    return Cause(fault, digest, tuple(ops), frozenset(traits))


def _graph(trial: Trial, ops: list[str], traits: set[Trait]) -> object:
    """As much of the two programs as tells one bug of this fault from another."""
    if names_frames(trial.fault):
        return ()
    if trial.verdict in (Verdict.CRASH, Verdict.HANG):
        return sorted(set(ops))
    if len(ops) > 1:
        traits = {trait for trait in traits if trait[-1] not in _SPECIAL_INTEGERS}
        if trial.symptom == "poison":
            # A family of patterns keeps flags by one rule, whatever the order of its ops.
            return sorted(trait for trait in traits if trait[1] != "uses")
    return ops, sorted(traits), _outcome(trial.after) if trial.after else ()


def names_frames(fault: Fault) -> bool:
    """Whether this is a crash at a known place, which says more of the bug than any program."""
    return fault.kind is Verdict.CRASH and ("::" in fault.key or " < " in fault.key)


def is_constant(op: Operation) -> bool:
    return not op.operands and op.name.endswith((".constant", ".const", ".poison"))


def computing_ops(program: Program) -> list[Operation]:
    """Every op but constants and returns."""
    return [
        op for op in program.function.walk() if op.name != "func.return" and not is_constant(op)
    ]


def is_set(attribute: Attribute) -> bool:
    """False for an empty list of flags, which some releases print and others leave out."""
    return not (type(attribute) is OpaqueAttr and attribute.text.endswith("<none>"))


def traits_of(program: Program) -> set[Trait]:
    """A program that holds another as a part has all of that one's traits."""
    traits: set[Trait] = set()
    for op in computing_ops(program):
        name = op.name
        traits.add((name, "present"))
        if len(set(op.operands)) < len(op.operands):
            traits.add((name, "repeats an operand"))
        for position, value in enumerate(op.operands):
            if value.owner is None:
                continue
            traits.add((name, "uses", _source(value.owner)))
            if is_constant(value.owner):
                traits.add((name, "operand", str(position), kind := constant_class(value.owner)))
                if kind == "sparse":
                    classes = set(type_classes(value.type.element)) - {"i1", "float"}
                    traits.update((_SPARSE, "of", element) for element in classes)
        for value in (*op.operands, *op.results):
            traits.update((name, "on", kind) for kind in type_classes(value.type))
        for key, attribute in op.attributes.items():
            if is_set(attribute):
                traits.add((name, "has", key))
            if isinstance(attribute, AffineMap):
                for result in attribute.results:
                    traits.update((name, "computes", kind) for kind in _divisions(result))
    return traits


def _source(op: Operation) -> str:
    if not is_constant(op):
        return op.name
    kind = constant_class(op)
    return kind if kind in ("poison", "sparse") else "constant"


def constant_class(op: Operation) -> str:
    value = op.attributes.get("value")
    if op.name.endswith(".poison"):
        return "poison"
    if isinstance(value, SparseAttr):
        return "sparse"
    if isinstance(value, IntegerAttr | FloatAttr):
        return _number_class(value.bits, value.type)
    if isinstance(value, DenseAttr) and value.is_splat and isinstance(value.elements[0], int):
        return _number_class(value.elements[0], value.type.element)
    return "other"


def _number_class(bits: int, type: Type) -> str:
    if isinstance(type, IntegerType):
        return str(number) if abs(number := signed(bits, type.width)) <= 1 else "other"
    if isinstance(type, FloatType):
        value = type.format.decode(bits)
        if isinstance(value, float):
            return "nan" if math.isnan(value) else str(value)
        if value in (0, 1, -1):
            return str(value)
    return "other"


def type_classes(type: Type) -> Iterator[str]:
    """All that sets `type` apart from a plain scalar integer, which shrinking aims for."""
    element = type.element
    if isinstance(type, ShapedType):
        yield type.keyword
        if not type.is_static:
            yield "unknown extent"
    if isinstance(element, FloatType):
        yield "float" if element.format.nans == "ieee" else "float without infinity"
    elif not isinstance(element, IntegerType):
        yield element.text.partition("<")[0]
    elif element.text in ("i1", "index"):
        yield element.text
    elif element.width > 64:
        yield "wide integer"


def _divisions(expression: AffineExpr) -> Iterator[str]:
    if isinstance(expression, AffineBinary):
        if expression.kind not in ("+", "*"):
            kind = "mod" if expression.kind == "mod" else "division"
            yield kind if isinstance(expression.rhs, int) else f"{kind} by a variable"
        yield from _divisions(expression.lhs)
        yield from _divisions(expression.rhs)


def _outcome(after: Program) -> tuple[str, ...]:
    """The ops that the engine left or, if none, what it returns."""
    returned = after.entry.operations[-1].operands if after.entry.operations else []
    names = {op.name for op in computing_ops(after)} or set(map(_returned_class, returned))
    return tuple(sorted(names))


def _returned_class(value: Value) -> str:
    return _source(value.owner) if value.owner else "argument"
