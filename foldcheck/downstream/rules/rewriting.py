"""Runs the rewrite of a pattern, as MLIR's PDL interpreter would."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from foldcheck.downstream.rules.attribute_values import OpenFlags, spelt
from foldcheck.downstream.rules.dataflow import live
from foldcheck.downstream.rules.handles import Handles
from foldcheck.downstream.rules.matching import (
    NoMatch,
    constant_attributes,
    declaration,
    field_of,
    handles,
    named_attributes,
    number_key,
    result_group,
    stated,
)
from foldcheck.downstream.rules.natives import Number
from foldcheck.downstream.rules.typings import misfit
from foldcheck.downstream.rules.witnesses import evaluated
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    Attribute,
    Operation,
    Type,
    Value,
    types_of,
)
from foldcheck.ir.declarations import stored
from foldcheck.semantics import registry
from foldcheck.semantics.fields import REQUIRED
from foldcheck.semantics.op import Op
from foldcheck.strategies.constant_values import has_constants, splat
from foldcheck.strategies.rewrite_rules import SymbolicConstant
from foldcheck.strategies.rule_expressions import DoesNotFit, Expr


class Flaw(Exception):
    """The rewrite leaves IR that is not valid. `key` is the same for each flaw of its kind.

    `op` is set where only its signature says so. An engine that has the op knows better.
    """

    def __init__(self, reason: str, key: str, op: str | None = None) -> None:
        self.reason, self.key, self.op = reason, key, op


class Rewrite:
    """It builds its ops in the scope of `known`, and leaves its edits there.

    `flaw` is the first op that is ill-typed. Raises a `Flaw` that it cannot go on after.
    """

    def __init__(self, known: Handles) -> None:
        self.ir, self._known, self._scope = known.ir, known, known.scope
        self._emitted = known.scope.block.operations
        self._flags: list[tuple[Operation, str, OpenFlags]] = []
        self.flaw: Flaw | None = None
        try:
            self._rewrite(self.ir.match.rewrite)
        except DoesNotFit as error:
            raise Unsupported(f"in a native rewrite, {error}", cause="a literal") from None
        # Only now has every native asked what it will of them.
        for op, name, flags in self._flags:
            op.attributes = {**op.attributes, name: flags.decided() or op.attributes[name]}

    def _rewrite(self, rewrite: Operation) -> None:
        known = self._known
        if name := stated(rewrite, "name"):
            root = next(reversed(self.ir.match.ops))
            known.rewrite(name, [root, *self.ir.match.external_arguments], ())
        for step in self.ir.match.actions:
            match step.name, step.operands:
                case "pdl.type", _ if type := stated(step, "constantType"):
                    known.types[step.result] = [type]
                case "pdl.types", _ if (types := stated(step, "constantTypes")) is not None:
                    known.types[step.result] = types
                case "pdl.range", parts if "type" in step.result.type.text:
                    known.types[step.result] = [x for part in parts for x in known.types[part]]
                case "pdl.range", parts:
                    known.values[step.result] = [x for part in parts for x in known.values[part]]
                case "pdl.result" | "pdl.results", [parent]:
                    known.values[step.result] = self._results(known.ops[parent], step)
                case "pdl.operation", _:
                    known.ops[step.result] = self._build(step)
                case "pdl.apply_native_rewrite", arguments:
                    known.rewrite(stated(step, "name"), arguments, step.results)
                case "pdl.erase", [op]:
                    known.edits.append((known.ops[op], None))
                case "pdl.replace", [op, *new]:
                    groups = [
                        known.ops[x].results if x in known.ops else known.values[x] for x in new
                    ]
                    known.edits.append((known.ops[op], [x for group in groups for x in group]))

    def _results(self, op: Operation, step: Operation) -> list[Value]:
        try:
            return result_group(registry.lookup(op.name) or Op, op.results, step)
        except NoMatch as error:
            raise Flaw(f"the rewrite takes a missing result: {error}", "missing result") from None

    def _build(self, step: Operation) -> Operation:
        cls, known = declaration(step), self._known
        operands = [value for handle in handles(step, "value") for value in known.values[handle]]
        given = {name: known.attribute(handle) for name, handle in named_attributes(step).items()}
        number = given.pop(number_key(cls) or "", None)
        types = self._result_types(cls, step, operands, number)
        attributes = {name: self._spelt(cls, name, value) for name, value in given.items()}
        if number is not None:
            if isinstance(number, int | float):
                number = self._scope.expr(number)
            if isinstance(number, Expr) and types and getattr(number, "attribute", None) is None:
                return self._computed(cls, number, types[0])
            attributes |= self._literal(cls, number, types)
        op = self._scope.emit(cls.name, operands, types, attributes)
        self._flags += [(op, name, x) for name, x in given.items() if isinstance(x, OpenFlags)]
        self._check(cls, op)
        return op

    def _literal(self, cls: type[Op], number: Any, types: Sequence[Type]) -> dict[str, Attribute]:
        key = number_key(cls) or ""
        if isinstance(number, Number) and number.attribute and types:
            return constant_attributes(cls, number.attribute, types[0])
        return {key: self._spelt(cls, key, number)}

    def _computed(self, cls: type[Op], number: Expr, type: Type) -> Operation:
        """A constant whose value is symbolic, or is worked out by a native, is that value."""
        value = number.at(type) if has_constants(type) else None
        if value and self.ir.pins and (known := evaluated(value, live(self._emitted, [value]))):
            return self._constant(cls, constant_attributes(cls, known, type), type)
        own = value.type if value else number.type
        zero = constant_attributes(cls, splat(own, 0), type) if has_constants(own.element) else {}
        model = Operation(cls.name, (), [type], zero)
        self._check(cls, model)
        if value is None or own is not type or self.flaw:
            self._note(f"it builds {cls.name} of {type} with a value of {own}", cls)
            self._emitted.append(model)
            return model
        return value.owner or self._scope.emit(SymbolicConstant.name, [value], [type], {})

    def _constant(self, cls: type[Op], attributes: dict[str, Attribute], type: Type) -> Operation:
        self._check(cls, op := self._scope.emit(cls.name, (), [type], attributes))
        return op

    def _check(self, cls: type[Op], op: Operation) -> None:
        required = [f.name for f in cls.attribute_fields if f.default is REQUIRED]
        number = op.attributes.get(number_key(cls) or "")
        if missing := [name for name in required if name not in op.attributes]:
            self._note(f"it builds {op.name} without its attribute {missing[0]}", cls)
        elif misfit(cls, op):
            sides = [", ".join(map(str, types_of(side))) for side in (op.operands, op.results)]
            self._note(f"it builds {op.name} with the types ({sides[0]}) -> ({sides[1]})", cls)
        elif (own := getattr(number, "type", None)) and own is not stored(op.result.type):
            self._note(f"it builds {op.name} of {op.result.type} with the value {number}", cls)

    def _note(self, reason: str, cls: type[Op]) -> None:
        self.flaw = self.flaw or Flaw(reason, "ill-typed", cls.name)

    def _spelt(self, cls: type[Op], name: str, value: Any) -> Attribute:
        if isinstance(value, OpenFlags):
            value = value.fewest()
        elif isinstance(value, Expr):
            value = value.attribute if isinstance(value, Number) else None
        elif not isinstance(value, Attribute) and (field := field_of(cls, name)):
            value = spelt(field.kind, value)
        if not isinstance(value, Attribute):
            reason = f"what a native gives is no known value of the attribute {name} of {cls.name}"
            raise Unsupported(reason, cls.name, f"a value of the attribute {name}")
        return value

    def _result_types(
        self, cls: type[Op], step: Operation, operands: Sequence[Value], number: Any
    ) -> list[Type]:
        """As stated, else as the op infers them, else those of the op that it replaces."""
        known, stated_types = self._known, handles(step, "type")
        if stated_types and all(handle in known.types for handle in stated_types):
            return [type for handle in stated_types for type in known.types[handle]]
        replaced = [
            known.ops[op.operands[0]].results
            for op in self.ir.match.actions
            if op.name == "pdl.replace" and op.operands[1:] == [step.result]
            if op.operands[0] in known.ops
        ]
        types = _inferred(cls, operands)
        is_untyped = isinstance(number, int | float) or getattr(number, "is_untyped", False)
        if types is None and hasattr(number, "type") and not (is_untyped and replaced):
            types = [number.type]
        if types is None and replaced:
            types = types_of(replaced[0])
        if types is None and is_untyped:
            types = [self._scope.type]
        if types is None:
            reason = f"it does not say what type the new {cls.name} has, and that is not inferred"
            raise Unsupported(reason, cls.name, "a result type that is not stated")
        if len(stated_types) == len(types):
            for handle, type in zip(stated_types, types, strict=True):
                known.types.setdefault(handle, [type])
        elif len(stated_types) == 1:
            known.types[stated_types[0]] = types
        return types


def _inferred(cls: type[Op], operands: Sequence[Value]) -> list[Type] | None:
    with suppress(Unsupported):
        fields = cls.spread(cls.operand_fields, len(operands), Operation(cls.name))
        bindings = {
            f.constraint: x.type for f, x in reversed([*zip(fields, operands, strict=True)])
        }
        allowed = [getattr(f.constraint.given(bindings), "types", ()) for f in cls.result_fields]
        if cls.has_only_single_results and all(len(types) == 1 for types in allowed):
            return [type for types in allowed for type in types]
    return None
