"""What a PDL pattern matches: its ops, how they are wired, and which of their types are one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from foldcheck.errors import Unsupported, suggestion
from foldcheck.ir import (
    ArrayAttr,
    Attribute,
    Operation,
    Type,
    Value,
    index_attr,
    integers_of,
    is_constant,
    parse_attribute,
)
from foldcheck.semantics import registry
from foldcheck.semantics.attribute_kinds import Kind
from foldcheck.semantics.custom_dialects import ConstantOp
from foldcheck.semantics.fields import REQUIRED, AttributeField, ValueField, unknown_value
from foldcheck.semantics.op import Op

_OLD_NAMES = {
    "opName": "name",
    "attributeValueNames": "attributeNames",
    "constantType": "type",
    "constantTypes": "types",
}


class NoMatch(Exception):
    """The pattern matches no IR. The message says why."""


def stated(op: Operation, key: str) -> Any:
    """An attribute of a `pdl` op, as a plain value or a list of them, or `None`."""
    given = op.attributes.get(key) or op.attributes.get(_OLD_NAMES.get(key, key))
    if isinstance(given, ArrayAttr):
        return [getattr(item, "value", None) for item in given.items]
    return getattr(given, "value", None)


def handles(op: Operation, kind: str) -> list[Value]:
    """The operands of a `pdl` op that stand for a `value`, an `attribute` or a `type`."""
    return [x for x in op.operands if x.type.text in (f"!pdl.{kind}", f"!pdl.range<{kind}>")]


def is_range(handle: Value) -> bool:
    return handle.type.text.startswith("!pdl.range")


def named_attributes(op: Operation) -> dict[str, Value]:
    names = stated(op, "attributeValueNames") or ()
    return dict(zip(names, handles(op, "attribute"), strict=True))


def literal_of(handle: Value) -> Attribute | None:
    owner = handle.owner
    return owner.attributes.get("value") if owner and owner.name == "pdl.attribute" else None


def declaration(op: Operation) -> type[Op]:
    """That of the op which a `pdl.operation` matches or builds."""
    if (name := stated(op, "opName")) is None:
        raise Unsupported("it matches an op of any name", cause="an op of any name")
    cls = registry.lookup(name)
    if cls is None or cls.meaning is None:
        near = [each.name for each in registry.all_ops(name.partition(".")[0])]
        hint = "" if cls else suggestion(name, near)
        raise Unsupported(f"{name} has no meaning{hint or '; give it one with --dialect'}", name)
    if cls.region_fields or cls.terminator:
        raise Unsupported(f"a rule cannot say what {name} does, as it steers control", name)
    return cls


def field_of(cls: type[Op], key: str) -> AttributeField[Any] | None:
    return next((each for each in cls.attribute_fields if each.name == key), None)


def number_key(cls: type[Op]) -> str | None:
    """The attribute that has the value, if the op is a constant."""
    required = [each for each in cls.attribute_fields if each.default is REQUIRED]
    if cls.operand_fields or len(required) != 1 or not is_constant(Operation(cls.name)):
        return None
    kind: Kind[Any] = required[0].kind
    return None if kind.options and kind.read(index_attr(2)) is None else required[0].name


def constant_attributes(cls: type[Op], number: Attribute, type: Type) -> dict[str, Attribute]:
    """Those with which a constant gives `number`. A user's own may spell it in any way."""
    if not issubclass(cls, ConstantOp):
        return {number_key(cls) or "": number}
    spelt = cls.attributes(number, type).items()
    return {key: parse_attribute(x) if isinstance(x, str) else x for key, x in spelt}


def result_group(cls: type[Op], results: Sequence[Any], op: Operation) -> list[Any]:
    """What `pdl.result` or `pdl.results` takes of an op's `results`."""
    if (index := stated(op, "index")) is None:
        return [*results]
    if op.name == "pdl.results" and not cls.has_only_single_results:
        raise Unsupported(f"it takes a group of the results of {cls.name}", cls.name)
    if not 0 <= index < len(results):
        raise NoMatch(f"{cls.name} has no result {index}")
    return [results[index]]


class TypeVariable:
    """`pinned` is its type, if the pattern states one."""

    def __init__(self, pinned: Type | None = None) -> None:
        self.pinned = pinned
        self._same: TypeVariable | None = None

    @property
    def leader(self) -> "TypeVariable":
        return self._same.leader if self._same else self

    def unite(self, other: "TypeVariable") -> None:
        first, second = self.leader, other.leader
        if first.pinned and second.pinned and first.pinned is not second.pinned:
            raise NoMatch(f"one type must be both {first.pinned} and {second.pinned}")
        if first is not second:
            first.pinned, second._same = first.pinned or second.pinned, first


@dataclass(eq=False)
class Node:
    """A matched value: a result of `owner`, or any value."""

    type: TypeVariable = field(default_factory=TypeVariable)
    owner: "MatchedOp | None" = None


@dataclass(eq=False)
class MatchedOp:
    """`attributes` are those that the pattern names. The op may have others too."""

    cls: type[Op]
    operands: list[Node]
    attributes: dict[str, Value]
    results: list[Node] = field(default_factory=list)

    def ancestors(self) -> set["MatchedOp"]:
        owners = {node.owner for node in self.operands if node.owner}
        return owners.union(*(owner.ancestors() for owner in owners))


class Match:
    """Raises `NoMatch` or `Unsupported`. Each dictionary is by the handle of the pattern."""

    def __init__(self, pattern: Operation) -> None:
        *self.steps, self.rewrite = pattern.regions[0][0].operations
        self.ops: dict[Value, MatchedOp] = {}
        self.nodes: dict[Value, list[Node]] = {}
        self.types: dict[Value, list[TypeVariable]] = {}
        self.numbers: dict[Value, TypeVariable] = {}
        """The attributes that are values of constants, each with the constant's type."""
        for step in self.steps:
            self._read(step)
        *others, self.root = self.ops.values()
        named = self.rewrite.operands[: self._names_root()]
        self.external_arguments = self.rewrite.operands[len(named) :]
        if set(others) != self.root.ancestors() or any(self.ops[x] is not self.root for x in named):
            reason = "it matches an op that its root does not use, and that may stand anywhere"
            raise Unsupported(reason, cause="a pattern with several roots")

    def _names_root(self) -> bool:
        sizes = [x for key, x in self.rewrite.attributes.items() if "egment" in key]
        return bool(sizes and (integers_of(sizes[0]) or (0,))[0])

    @property
    def actions(self) -> list[Operation]:
        return [op for region in self.rewrite.regions for b in region for op in b.operations]

    @property
    def arguments(self) -> list[Node]:
        used = [node for op in self.ops.values() for node in op.operands]
        return [node for node in dict.fromkeys(used) if node.owner is None]

    @property
    def natives(self) -> dict[str, str]:
        """Whether each that it calls is a `constraint` or a `rewrite`."""
        ops = [op for op in (*self.steps, *self.actions) if op.name.startswith("pdl.apply_native")]
        named = [op for op in (*ops, self.rewrite) if stated(op, "name")]
        return {stated(op, "name"): re.split("[._]", op.name)[-1] for op in named}

    @cached_property
    def plain_attributes(self) -> set[Value]:
        """Those that an op has, on either side, as anything but the value of a constant."""
        ops = [op for op in (*self.steps, *self.actions) if op.name == "pdl.operation"]
        return {
            handle
            for op in ops
            for key, handle in named_attributes(op).items()
            if key != number_key(declaration(op))
        }

    def _read(self, step: Operation) -> None:
        if step.name in ("pdl.result", "pdl.results") and step.operands[0] in self.ops:
            parent = self.ops[step.operands[0]]
            self.nodes[step.result] = result_group(parent.cls, parent.results, step)
        elif step.name == "pdl.type":
            self.types[step.result] = [TypeVariable(stated(step, "constantType"))]
        elif step.name == "pdl.types" and (types := stated(step, "constantTypes")) is not None:
            self.types[step.result] = [*map(TypeVariable, types)]
        elif step.name == "pdl.operation":
            self.ops[step.result] = self._matched(step)
        elif step.name == "pdl.operand":
            self._size(step.result, 1)

    def _matched(self, step: Operation) -> MatchedOp:
        if any(x.owner and x.owner.name == "pdl.apply_native_constraint" for x in step.operands):
            raise Unsupported("it matches an op against what a native constraint gives")
        cls = declaration(step)
        operands = self._spread(cls, handles(step, "value"), cls.operand_fields, self.nodes)
        types = self._spread(cls, handles(step, "type"), cls.result_fields, self.types)
        op = MatchedOp(cls, operands, named_attributes(step))
        op.results = [Node(type, op) for type in types]
        for key, handle in op.attributes.items():
            literal, declared = literal_of(handle), field_of(cls, key)
            if literal is not None and declared and declared.kind.read(literal) is None:
                raise unknown_value(cls.name, key, literal)
            if key == number_key(cls) and types:
                self._note_number(handle, types[0], registry.is_built_in(cls))
        return op

    def _note_number(self, handle: Value, type: TypeVariable, has_that_type: bool) -> None:
        """A constant of a dialect's own type holds a number of that type's storage."""
        self.numbers.setdefault(handle, type).unite(type)
        if has_that_type and handle.owner:
            type.unite(TypeVariable(getattr(literal_of(handle), "type", None)))
            for stated_type in handle.owner.operands:
                type.unite(self.types[stated_type][0])

    def _spread(
        self,
        cls: type[Op],
        given: list[Value],
        fields: Sequence[ValueField[Any]],
        known: dict[Value, list[Any]],
    ) -> list[Any]:
        """What the handles stand for. A range takes as many as the op's signature leaves."""
        noun = "operand" if known is self.nodes else "result"
        is_fixed = all(each.count == "one" for each in fields)
        if unsized := [handle for handle in given if handle not in known]:
            if not is_fixed:
                reason = f"it matches any number of {noun}s of {cls.name}"
                raise Unsupported(reason, cls.name, f"any number of {noun}s")
            left = len(fields) - sum(len(known.get(handle, ())) for handle in given)
            for handle in dict.fromkeys(unsized):
                self._size(handle, max(0, left) if len(unsized) == 1 else 1)
        items = [item for handle in given for item in known[handle]]
        if is_fixed and len(items) != len(fields):
            raise NoMatch(f"it gives {cls.name} {len(items)} {noun}s, and that has {len(fields)}")
        if sum(each.count != "one" for each in fields) > 1:
            raise Unsupported(f"{cls.name} has several groups of {noun}s", cls.name)
        return items

    def _size(self, handle: Value, count: int) -> None:
        assert handle.owner
        if handle.owner.name == "pdl.types":
            self.types[handle] = [TypeVariable() for _ in range(count)]
        elif handle.owner.name not in ("pdl.operand", "pdl.operands"):
            raise Unsupported("it matches an op against what a native constraint gives")
        elif not handle.owner.operands:
            self.nodes[handle] = [Node() for _ in range(count)]
        else:
            (types,) = handle.owner.operands
            if types not in self.types:
                self._size(types, count)
            self.nodes[handle] = [*map(Node, self.types[types])]
