"""Facts about a program, with its types and constants reduced to classes."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from foldcheck.ir import (
    INDEX,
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
    is_constant,
    signed,
)
from foldcheck.ir.declarations import stored
from foldcheck.semantics import registry
from foldcheck.semantics.custom_dialects import is_return
from foldcheck.verdicts import Key


class Relation(Key):
    PRESENT = "present"
    REPEATS_OPERAND = "repeats an operand"
    USES = "uses"
    OPERAND = "operand"
    ON = "on"
    HAS = "has"
    COMPUTES = "computes"


class Class(Key):
    """The classes of types, constants and structures that some code treats apart."""

    I1 = "i1"
    INDEX = "index"
    WIDE_INTEGER = "wide integer"
    FLOAT = "float"
    TINY_FLOAT = "tiny float"
    DYNAMIC = "dynamic"
    SCALABLE = "scalable"
    CONSTANT = "constant"
    POISON = "poison"
    SPARSE = "sparse"
    OTHER = "other"
    LESS_DEFINED = "less defined"


class Feature(NamedTuple):
    """One fact about a program: say, that an `arith.addi` `USES` a `CONSTANT`.

    `subject` is an op's name or a `Class`. `detail` is a `Class`, a number, or the name of an op,
    an attribute or a kind of type. `position` is that of an operand.
    """

    subject: str
    relation: Relation
    detail: str = ""
    position: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        """What a cause's digest is made of."""
        return tuple(filter(None, (self.subject, self.relation, self.position, self.detail)))


PROBES = frozenset(("cf.assert", "func.call"))
"""The effects that show whether, and how often, a body runs."""


def computing_ops(program: Program) -> list[Operation]:
    """Every op but constants, returns, and those of a body that goes without saying."""
    return _computing_ops(program.function)


def _computing_ops(parent: Operation) -> list[Operation]:
    ops = []
    for region in parent.regions:
        for block in region:
            for op in block.operations:
                if not is_return(op) and not _is_literal(op):
                    ops.append(op)
                    if op.regions and not registry.has_implied_body(op):
                        ops += _computing_ops(op)
    return ops


def _is_literal(op: Operation) -> bool:
    """A dialect may have a constant for each of its types, such as `shape.const_size`."""
    return is_constant(op) or (not op.operands and ".const_" in op.name)


def is_lanewise(op: Operation) -> bool:
    types = [value.type for value in (*op.operands, *op.results)]
    shapes = {getattr(type, "shape", None) for type in types}
    declared = registry.lookup(op.name)
    return len(shapes) == 1 and not op.regions and (declared is None or declared.lanewise)


def stray_positions(op: Operation) -> list[Operation]:
    """The constants that seem to give `op` a position outside every shape that it takes."""
    shapes = [value.type.shape for value in op.operands if isinstance(value.type, ShapedType)]
    end = max([extent or math.inf for shape in shapes for extent in shape], default=None)
    if end is None or op.regions:
        return []
    return [
        value.owner
        for value in op.operands
        if value.owner and (value.type is INDEX or value is op.operands[-1])
        if isinstance(number := value.owner.attributes.get("value"), IntegerAttr)
        if not 0 <= signed(number.bits, number.type.width) < end
    ]


def uses_own_result(ops: Sequence[Operation]) -> bool:
    """Whether one of `ops` depends on itself through the others, as it may where none runs."""
    waiting = dict.fromkeys(ops)
    while waiting:
        count = len(waiting)
        for op in list(waiting):
            if not any(value.owner in waiting for value in op.operands):
                del waiting[op]
        if len(waiting) == count:
            return True
    return False


def form_of(op: Operation) -> Hashable:
    """What stays of an op that the engine leaves alone."""
    sources = [(value.type, value.owner and value.owner.name) for value in op.operands]
    stated = frozenset(item for item in op.attributes.items() if is_set(item[1]))
    return op.name, stated, tuple(sources)


def is_set(attribute: Attribute) -> bool:
    """False for an empty list of flags, which some releases print and others leave out."""
    return not (type(attribute) is OpaqueAttr and attribute.text.endswith("<none>"))


def features_of(program: Program) -> set[Feature]:
    """A program that holds another as a part has all of that one's features."""
    features: set[Feature] = set()
    for op in computing_ops(program):
        name = op.name
        features.add(Feature(name, Relation.PRESENT))
        if len(set(op.operands)) < len(op.operands):
            features.add(Feature(name, Relation.REPEATS_OPERAND))
        for position, value in enumerate(op.operands):
            if value.owner is None:
                continue
            features.add(Feature(name, Relation.USES, source_class(value.owner)))
            if is_constant(value.owner):
                kind = constant_class(value.owner)
                features.add(Feature(name, Relation.OPERAND, kind, str(position)))
        for value in (*op.operands, *op.results):
            features.update(Feature(name, Relation.ON, kind) for kind in type_classes(value.type))
        for key, attribute in op.attributes.items():
            if is_set(attribute):
                features.add(Feature(name, Relation.HAS, key))
            if isinstance(attribute, AffineMap):
                for result in attribute.results:
                    features.update(
                        Feature(name, Relation.COMPUTES, kind) for kind in _nonlinear_parts(result)
                    )
    return features


def source_class(op: Operation) -> str:
    if not _is_literal(op):
        return op.name
    kind = constant_class(op)
    return kind if kind in (Class.POISON, Class.SPARSE) else Class.CONSTANT


def constant_class(op: Operation) -> str:
    types = [stored(result.type) for result in op.results]
    typed = (a for a in op.attributes.values() if getattr(a, "type", None) in types)
    value = next(typed, None)
    if op.name.endswith(".poison"):
        return Class.POISON
    if isinstance(value, SparseAttr):
        return Class.SPARSE
    if isinstance(value, IntegerAttr | FloatAttr):
        return _number_class(value.bits, value.type)
    if isinstance(value, DenseAttr) and value.is_splat and isinstance(value.elements[0], int):
        return _number_class(value.elements[0], value.type.element)
    return Class.OTHER


def _number_class(bits: int, type: Type) -> str:
    if isinstance(type, IntegerType):
        return str(number) if abs(number := signed(bits, type.width)) <= 1 else Class.OTHER
    if isinstance(type, FloatType):
        value = type.format.decode(bits)
        if isinstance(value, float):
            return "nan" if math.isnan(value) else str(value)
        if value in (0, 1, -1):
            return str(value)
    return Class.OTHER


def type_classes(type: Type) -> Iterator[str]:
    """All that sets `type` apart from a plain scalar integer, which shrinking aims for."""
    element = type.element
    if isinstance(type, ShapedType):
        yield type.keyword
        if None in type.shape:
            yield Class.DYNAMIC
        if any(type.scalable):
            yield Class.SCALABLE
    if isinstance(element, FloatType):
        yield Class.FLOAT if element.width >= 16 else Class.TINY_FLOAT
    elif not isinstance(element, IntegerType):
        yield element.text.partition("<")[0]
    elif element.text in ("i1", "index"):
        yield element.text
    elif element.width > 64:
        yield Class.WIDE_INTEGER


def _nonlinear_parts(expression: AffineExpr) -> Iterator[str]:
    if isinstance(expression, AffineBinary):
        if expression.kind not in ("+", "*"):
            kind = "mod" if expression.kind == "mod" else "division"
            of = f" of {expression.lhs.kind}" if isinstance(expression.lhs, AffineBinary) else ""
            yield kind if isinstance(expression.rhs, int) else f"{kind}{of} by a variable"
        elif expression.kind == "*" and not isinstance(expression.rhs, int):
            yield "product of variables"
        yield from _nonlinear_parts(expression.lhs)
        yield from _nonlinear_parts(expression.rhs)
