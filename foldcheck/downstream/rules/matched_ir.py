"""The IR that a pattern matches, at one typing and with one way of choosing what it leaves open."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

from foldcheck.downstream.rules.attribute_values import (
    ONLY_LOOSEN,
    OpenFlags,
    flag_names,
    values_of,
)
from foldcheck.downstream.rules.choices import Choices
from foldcheck.downstream.rules.matching import (
    Match,
    MatchedOp,
    Node,
    NoMatch,
    constant_attributes,
    field_of,
    literal_of,
    number_key,
)
from foldcheck.downstream.rules.natives import Number
from foldcheck.downstream.rules.typings import Typing, misfit
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, POISON, Attribute, IntegerType, Operation, Type, Value, is_constant
from foldcheck.semantics import registry
from foldcheck.semantics.fields import REQUIRED, AttributeField
from foldcheck.strategies.constant_values import constant_op, edge_constants, splat
from foldcheck.strategies.rewrite_rules import SymbolicConstant
from foldcheck.strategies.rule_expressions import Scope

Pins = Mapping[Hashable, Attribute]
"""Values for a rule's constants, and for some of its operands. A constant with none is zero."""

_MAX_LISTED_WIDTH = 4


class MatchedIR:
    """Its ops are in `scope`. With no `pins`, each constant is an argument of the function.

    `inputs` has what each argument stands for. `attributes` are by the pattern's handle, or by the
    op and the name where the pattern has none. Raises `NoMatch` if the choices give no valid IR.
    """

    def __init__(
        self, match: Match, typing: Typing, choices: Choices, pins: Pins | None, is_ahead: bool
    ) -> None:
        self.match, self.typing, self.choices, self.pins = match, typing, choices, pins
        self._is_ahead = is_ahead
        nodes = match.root.results + match.root.operands
        self.scope = Scope(self.type_of(nodes[0]) if nodes else I1)
        self.inputs: dict[Value, Hashable] = {}
        self.values: dict[Node, Value] = {}
        self.attributes: dict[Hashable, Attribute | OpenFlags | Number | None] = {}
        self.ops: dict[MatchedOp, Operation] = {}
        for node in match.arguments:
            type = self.type_of(node)
            self.values[node] = (
                self.literal(pins[node], type) if pins and node in pins else self.input(node, type)
            )
        for op in match.ops.values():
            self.ops[op] = self._emit(op)
            self.values.update(zip(op.results, self.ops[op].results, strict=True))

    def type_of(self, node: Node) -> Type:
        return self.typing[node.type.leader]

    def input(self, key: Hashable, type: Type) -> Value:
        self.inputs[value := Value(type)] = key
        return value

    def literal(self, number: Attribute, type: Type) -> Value:
        self.scope.block.operations.append(op := constant_op(number, type))
        return op.result

    def number(self, attribute: Attribute, type: Type) -> Number:
        return Number(self.scope, type, partial(self.literal, attribute, type), attribute)

    def other_uses(self, node: Node) -> int:
        """Those outside the match. There are some, unless a native was told otherwise."""
        return self._other_uses(node) if self.choices.has_decided(("uses", node)) else 1

    def uses(self, node: Node) -> int:
        return self._matched_uses(node) + self._other_uses(node)

    def _matched_uses(self, node: Node) -> int:
        return sum(op.operands.count(node) for op in self.ops)

    def _other_uses(self, node: Node) -> int:
        return self.choices.pick(("uses", node), (1, 0) if self._matched_uses(node) else (2, 1, 0))

    def _fields(self, op: MatchedOp) -> list[AttributeField[Any]]:
        """Those that IR can have. A constant's optional ones only spell its value."""
        return [
            field
            for field in op.cls.attribute_fields
            if field.name in op.attributes
            or (op, field.name) in self.attributes
            or field.default is REQUIRED
            or (
                (self._is_ahead or not field.is_upcoming)
                and not field.name.startswith("foldcheck.")
                and not is_constant(
                    Operation(op.cls.name, map(self.values.__getitem__, op.operands))
                )
            )
        ]

    def _emit(self, op: MatchedOp) -> Operation:
        operands, types = [self.values[x] for x in op.operands], [*map(self.type_of, op.results)]
        attributes: dict[str, Attribute] = {}
        for name in dict.fromkeys([*op.attributes, *(field.name for field in self._fields(op))]):
            value = None if _only_loosens(op, name) else self.attribute(op, name)
            if isinstance(value, OpenFlags):
                value = value.decided()
            if isinstance(value, Number) and value.attribute is None:
                return self.scope.emit(SymbolicConstant.name, [value.at(types[0])], types, {})
            if isinstance(value, Number):
                assert value.attribute
                is_plain = name != number_key(op.cls) or self._is_literal(op, name)
                spelt = constant_attributes(op.cls, value.attribute, types[0])
                attributes |= {name: value.attribute} if is_plain else spelt
            elif value is not None:
                attributes[name] = value
        return self._checked(op, self.scope.emit(op.cls.name, operands, types, attributes))

    @staticmethod
    def _is_literal(op: MatchedOp, name: str) -> bool:
        return name in op.attributes and literal_of(op.attributes[name]) is not None

    @staticmethod
    def _checked(op: MatchedOp, made: Operation) -> Operation:
        if error := misfit(op.cls, made):
            raise NoMatch(error.reason)
        return made

    def attribute(self, op: MatchedOp, name: str) -> Attribute | OpenFlags | Number | None:
        """It is decided when it is first asked for."""
        handle = op.attributes.get(name)
        key = handle or (op, name)
        if key not in self.attributes:
            self.attributes[key] = self._decide(op, name, key, handle)
        return self.attributes[key]

    def _decide(
        self, op: MatchedOp, name: str, key: Hashable, handle: Value | None
    ) -> Attribute | OpenFlags | Number | None:
        literal, field = handle and literal_of(handle), field_of(op.cls, name)
        result = self.type_of(op.results[0]) if op.results else None
        if handle in self.match.numbers:
            result = self.typing[self.match.numbers[handle].leader]
        if result and (handle in self.match.numbers or name == number_key(op.cls)):
            return self.number(literal, result) if literal else self._any_number(key, result)
        if literal:
            return literal
        if field is None:
            reason = f"the attribute {name} of {op.cls.name} has no meaning"
            raise Unsupported(reason, op.cls.name, f"the attribute {name}")
        if flag_names(field.kind):
            return OpenFlags(field.kind, self.choices, key)
        options, are_all = values_of(field.kind, result)
        if not are_all:
            self.choices.sampled = f"the attribute {name} of {op.cls.name}"
        may_lack = handle is None and field.default is not REQUIRED
        if not options and not may_lack:
            raise Unsupported(f"no value is known of {self.choices.sampled}", op.cls.name)
        return self.choices.pick(key, [*[None] * may_lack, *options])

    def _any_number(self, key: Hashable, type: Type) -> Number:
        if key in self.match.plain_attributes:
            # A meaning reads such an attribute as a Python value, so it cannot be symbolic.
            is_small = isinstance(type, IntegerType) and type.width <= _MAX_LISTED_WIDTH
            options = edge_constants(type)
            if is_small:
                options = [splat(type, n) for n in range(1 << getattr(type, "width", 0))]
            else:
                self.choices.sampled = "a constant that is also an attribute of another op"
            return self.number(self.choices.pick(key, options), type)
        if self.pins is not None:
            pinned = self.pins.get(key, POISON)
            return self.number(splat(type, 0) if pinned is POISON else pinned, type)
        # The only constants of a scalable type are splats.
        argument = self.input(key, type.element if any(getattr(type, "scalable", ())) else type)
        value = self.scope.emit(SymbolicConstant.name, [argument], [type], {}).result
        return Number(self.scope, type, lambda: value, None)

    def settle_flags(self, observed: set[Operation]) -> None:
        """Gives the ops their flags, once it is known which of them the outcome rests on.

        Such a flag only lets an op do more. So on an op that only the input runs, or that both
        sides run for the same users, a proof without the flag holds with it too.
        """
        for op in sorted(self.ops, key=lambda op: self.ops[op] not in observed):
            made = self.ops[op]
            for name in [f.name for f in self._fields(op) if _only_loosens(op, f.name)]:
                key = op.attributes.get(name) or (op, name)
                if made in observed or name in op.attributes or key in self.attributes:
                    value = self.attribute(op, name)
                    if isinstance(value, OpenFlags):
                        value = value.decided() if made in observed else value.fewest()
                    if isinstance(value, Attribute):
                        made.attributes = {**made.attributes, name: value}
            if made.name == op.cls.name:
                self._checked(op, made)


def _only_loosens(op: MatchedOp, name: str) -> bool:
    return name in ONLY_LOOSEN and registry.is_built_in(op.cls) and bool(field_of(op.cls, name))
