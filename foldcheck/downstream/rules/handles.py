"""What each handle of a pattern stands for while it runs, and the calls of its natives."""

from collections.abc import Mapping, Sequence, Set
from functools import partial
from itertools import chain, repeat
from typing import Any

from foldcheck.downstream.rules.attribute_values import OpenFlags
from foldcheck.downstream.rules.cpp_natives import CppNative
from foldcheck.downstream.rules.matched_ir import MatchedIR
from foldcheck.downstream.rules.matching import NoMatch, field_of, is_range, stated
from foldcheck.downstream.rules.natives import Natives, Number, Operand, OpHandle
from foldcheck.errors import ReadError, Unsupported
from foldcheck.ir import (
    I1,
    Attribute,
    DenseAttr,
    FloatAttr,
    IntegerAttr,
    Operation,
    StringAttr,
    Type,
    TypeAttr,
    Value,
    parse_type,
    types_of,
)
from foldcheck.ir.declarations import stored
from foldcheck.strategies.rule_expressions import Expr

Edit = tuple[Operation, list[Value] | None]
"""An op, and the values that replace it. With none it is erased."""


class Handles:
    """A handle of a value or a type stands for a list of them, as that of a range does."""

    def __init__(self, ir: MatchedIR, natives: Natives, in_cpp: Mapping[str, CppNative]) -> None:
        self.ir, self.scope, self._natives, self._in_cpp = ir, ir.scope, natives, in_cpp
        self._nodes = {value: node for node, value in ir.values.items()}
        self._matched = {made: op for op, made in ir.ops.items()}
        self.edits: list[Edit] = []
        self.ops = {handle: ir.ops[op] for handle, op in ir.match.ops.items()}
        self.values = {h: [ir.values[x] for x in nodes] for h, nodes in ir.match.nodes.items()}
        self.types: dict[Value, list[Type]] = {}
        for handle, variables in ir.match.types.items():
            types = [ir.typing.get(x.leader, x.leader.pinned) for x in variables]
            if all(types):
                self.types[handle] = [*filter(None, types)]
        self._attributes: dict[Value, Any] = {}
        self._bearers = {h: (op, name) for op in ir.ops for name, h in op.attributes.items()}
        for handle in self._bearers:
            if handle.owner and handle.owner.operands:
                self._bind_type(handle, handle.owner.operands[0])

    def _bind_type(self, attribute: Value, handle: Value) -> None:
        value = self.attribute(attribute)
        type = stored(value.type) if isinstance(value, Number) else getattr(value, "type", None)
        if type is None or self.types.setdefault(handle, [type]) != [type]:
            raise NoMatch("an attribute does not have the type that the pattern gives it")

    def attribute(self, handle: Value) -> Any:
        """As an op can take it, or as a native gave it."""
        if handle in self._bearers:
            return self.ir.attribute(*self._bearers[handle])
        if handle not in self._attributes:
            assert handle.owner
            self._attributes[handle] = handle.owner.attributes["value"]
        return self._attributes[handle]

    def holds(self, step: Operation) -> Expr | bool:
        """Calls a native constraint, and binds its results."""
        name, arguments = stated(step, "name"), self._arguments(step.operands)
        if name not in self._natives:
            if (answer := self._in_cpp[name].holds(arguments)) is None:
                raise no_meaning({name: "constraint"})
            return answer
        given = self._natives[name].applied(arguments)
        condition, *results = given if step.results and isinstance(given, tuple) else (given,)
        is_truth = isinstance(condition, Expr) and condition.type.element is I1
        if not (is_truth or isinstance(condition, bool)):
            wanted = "a tuple of the condition and its results" if step.results else "a condition"
            raise _misgiven(name, given, wanted)
        if condition is not False:
            self._bind(name, step.results, results)
        return condition  # type: ignore[no-any-return]

    def rewrite(self, name: str, operands: Sequence[Value], results: Sequence[Value]) -> None:
        """Calls a native rewrite, and binds its results."""
        given = self._natives[name].applied(self._arguments(operands))
        if results:
            is_several = len(results) > 1 and isinstance(given, tuple)
            self._bind(name, results, given if is_several else [given])

    def _arguments(self, handles: Sequence[Value]) -> list[Any]:
        arguments = [*map(self._argument, handles)]
        # A literal that nothing gives a type to takes that of the first argument with one.
        types = [x.type if isinstance(x, Expr) else x for x in arguments]
        self.scope.type = next((x for x in types if isinstance(x, Type)), self.scope.type)
        return arguments

    def _argument(self, handle: Value) -> Any:
        if handle in self.ops:
            return self._op(self.ops[handle])
        if handle in self.values or handle in self.types:
            items = [*self.types.get(handle, ()), *map(self._operand, self.values.get(handle, ()))]
            return items if is_range(handle) else items[0]
        if handle.type.text != "!pdl.attribute":
            raise Unsupported("a native is given a type that nothing has settled")
        return self._shown(self.attribute(handle), *self._bearers.get(handle, (None, "")))

    def _shown(self, value: Any, op: Any, name: str) -> Any:
        """An attribute as a native gets it: as the op's own meaning reads it, if it has an op."""
        if not isinstance(value, Attribute):
            return value
        if field := op and field_of(op.cls, name):
            return field.kind.read(value)
        if isinstance(value, IntegerAttr | FloatAttr | DenseAttr):
            return self.ir.number(value, value.type)
        return value.value if isinstance(value, StringAttr | TypeAttr) else value

    def _operand(self, value: Value) -> Operand:
        def uses() -> int:
            if value not in self._nodes:
                raise Unsupported("a native counts the uses of a value that the rule builds")
            return self.ir.uses(self._nodes[value])

        return Operand(self.scope, value, uses)

    def _op(self, made: Operation) -> OpHandle:
        op = self._matched.get(made)

        def attribute(name: str) -> Any:
            value = self.ir.attribute(op, name) if op else made.attributes.get(name)
            return self._shown(value, op, name)

        operands = made.operands if op is None or op.operands else []
        return OpHandle(
            op.cls.name if op else made.name,
            [*map(self._operand, operands)],
            [*map(self._operand, made.results)],
            attribute,
            partial(self._replace, made),
        )

    def _replace(self, op: Operation, *given: Any) -> None:
        types = chain(types_of(op.results), repeat(self.scope.type))
        values = [self.scope.expr(x).at(type) for x, type in zip(given, types, strict=False)]
        self.edits.append((op, values))

    def _bind(self, name: str, handles: Sequence[Value], given: Sequence[Any]) -> None:
        if len(handles) != len(given):
            raise _misgiven(name, tuple(given), f"{len(handles)} results")
        for handle, value in zip(handles, given, strict=True):
            items = [*value] if is_range(handle) and isinstance(value, list | tuple) else [value]
            kind = handle.type.text.removeprefix("!pdl.").removeprefix("range<").rstrip(">")
            if kind == "attribute" and isinstance(value, _ATTRIBUTES):
                self._attributes[handle] = value
            elif kind == "type" and all(isinstance(x, Type | str) for x in items):
                try:
                    self.types[handle] = [parse_type(str(x)) for x in items]
                except ReadError:
                    raise _misgiven(name, value, "a type") from None
            elif kind in ("value", "operation") and all(isinstance(x, _VALUES) for x in items):
                values = [(x := self.scope.expr(item)).at(x.type) for item in items]
                if kind == "value":
                    self.values[handle] = values
                elif values[0].owner:
                    self.ops[handle] = values[0].owner
                else:
                    raise _misgiven(name, value, "the result of an op")
            else:
                raise _misgiven(name, value, f"a {handle.type}")


_VALUES = (Expr, int, float)
_ATTRIBUTES = (*_VALUES, Attribute, OpenFlags, Set, str, list, tuple)


def _misgiven(name: str, given: object, wanted: str) -> Unsupported:
    shown = f"a value of {given.type}" if isinstance(given, Expr) else f"a {type(given).__name__}"
    reason = f"the meaning of {name} gives {shown}, where the rule needs {wanted}"
    return Unsupported(reason, cause=f"the native {name}")


def no_meaning(natives: Mapping[str, str]) -> Unsupported:
    """`natives` has the kind of each: `constraint` or `rewrite`."""
    named = " and ".join(f"the native {kind} {name}" for name, kind in natives.items())
    advice = "write one with @foldcheck.native, and name its file with --dialect"
    return Unsupported(f"there is no meaning for {named}; {advice}", cause=named)
