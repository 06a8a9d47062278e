"""Applies a rule to the IR that it matches, and gives the two sides as programs."""

from collections.abc import Sequence
from typing import NamedTuple

from foldcheck.downstream.rules.conditions import Conditions
from foldcheck.downstream.rules.dataflow import (
    NO_REPLACEMENTS,
    Replacements,
    final,
    live,
    producers,
)
from foldcheck.downstream.rules.handles import Handles
from foldcheck.downstream.rules.matching import (
    NoMatch,
)
from foldcheck.downstream.rules.rewriting import Flaw, Rewrite
from foldcheck.ir import (
    I1,
    Block,
    Operation,
    Program,
    Value,
    is_constant,
    make_function,
    types_of,
)
from foldcheck.semantics import registry
from foldcheck.semantics.op import Op
from foldcheck.strategies.constant_values import splat
from foldcheck.strategies.rewrite_rules import Assume, SymbolicConstant
from foldcheck.text import counted


class Sides(NamedTuple):
    """`after` is `None` where the `flaw` leaves no program to show."""

    before: Program
    after: Program | None
    flaw: Flaw | None


class Application:
    """Raises `NoMatch` where a constraint is plainly false, and `DoesNotFit` or `Unsupported`."""

    def __init__(self, known: Handles) -> None:
        self.ir, self._known = known.ir, known
        self._matched = {made: op for op, made in self.ir.ops.items()}
        self.conditions = Conditions(known)
        self._old = [*known.scope.block.operations]
        self._flaw = self._dead_end = None
        try:
            self._flaw = Rewrite(known).flaw
        except Flaw as flaw:
            self._dead_end = flaw
        self._new = known.scope.block.operations[len(self._old) :]
        given = [value for _, values in known.edits for value in values or ()]
        used = [value for op in self._new for value in op.operands]
        self.ir.settle_flags(producers([*given, *used, *self.conditions.analysed]))

    def sides(self, with_other_users: bool = True, without_poison: bool = False) -> Sides:
        """Both return what the rewrite replaces, and with other users, all that is matched."""
        ir, edits = self.ir, self._known.edits
        if not edits and not self._dead_end:
            raise NoMatch("it neither replaces nor erases an op")
        edited = {op for op, _ in edits} | {ir.ops[ir.match.root]}
        returned = [
            ir.values[node]
            for op, made in reversed(ir.ops.items())
            if made in edited or (with_other_users and op.operands and not _is_loose(op.cls))
            for node in op.results
            if ir.other_uses(node)
        ]
        old = self._old
        if ir.pins is None:
            # With no condition too, so that sides which come out alike are run and compared.
            true = Operation("arith.constant", (), [I1], {"value": splat(I1, 1)})
            old = [true, Operation(Assume.name, true.results, [I1]), *old]
            old += [
                Operation(SymbolicConstant.name, [x], [x.type]) for x in ir.inputs
            ] * without_poison
        else:
            old = live(old, returned, self._matched)
        before = self._program(old, returned, NO_REPLACEMENTS)
        try:
            if self._dead_end:
                raise self._dead_end
            replacements = self._replacements()
            after = self._program(self._rewritten(returned, replacements), returned, replacements)
        except Flaw as flaw:
            return Sides(before, None, flaw)
        return Sides(before, after, self._flaw or self._mistyped(replacements))

    def _name(self, op: Operation) -> str:
        return self._matched[op].cls.name if op in self._matched else op.name

    def _replacements(self) -> dict[Value, Value]:
        replacements: dict[Value, Value] = {}
        edited = [op for op, _ in self._known.edits]
        for made, values in self._known.edits:
            name, op = self._name(made), self._matched.get(made)
            is_used = op is not None and any(map(self.ir.other_uses, op.results))
            if edited.count(made) > 1:
                raise Flaw(f"it removes {name} twice", "removed twice")
            if values is None and is_used:
                raise Flaw(f"it erases {name}, which may have other users", "erased in use")
            if values is None:
                continue
            if len(values) != len(made.results):
                counts = f"{counted(len(made.results), 'result')} of {name}"
                raise Flaw(f"it replaces {counts} with {counted(len(values), 'value')}", "count")
            earlier = {x for each in (made, *producers(made.operands)) for x in each.operands}
            if (
                op is not self.ir.match.root
                and is_used
                and not all(
                    x in earlier or (x.owner in self._new and x.owner and is_constant(x.owner))
                    for x in values
                )
            ):
                reason = f"it replaces {name} with a value that may come after its other users"
                raise Flaw(reason, "dominance")
            replacements.update(zip(made.results, values, strict=True))
        return replacements

    def _mistyped(self, replacements: Replacements) -> Flaw | None:
        for old, new in replacements.items():
            if old.type is not new.type and old.owner:
                reason = f"it replaces a result of {self._name(old.owner)} that is {old.type}"
                return Flaw(f"{reason} with a value that is {new.type}", "replaced by another type")
        return None

    def _rewritten(self, returned: list[Value], new: Replacements) -> list[Operation]:
        """New ops stand just before the root, but for constants, which the driver moves up."""
        root, gone = self.ir.ops[self.ir.match.root], {op for op, _ in self._known.edits}
        edited_early = any(op is not root for op in gone)
        first = [op for op in self._new if edited_early and is_constant(op)]
        ops = dict.fromkeys([*first, *(op for op in self._old if op is not root), *self._new, root])
        # What a person reads leaves out the ops that the rewrite has made dead.
        is_shown = self.ir.pins is not None
        kept = {*self._known.ops.values()} - set(self._matched) | {
            made for made, op in self._matched.items() if not (is_shown and _is_plain(op.cls))
        }
        return live([op for op in ops if op not in gone], returned, kept, new)

    def _program(
        self, ops: Sequence[Operation], returned: Sequence[Value], new: Replacements
    ) -> Program:
        copies = {value: Value(value.type) for value in self.ir.inputs}
        block = Block(copies.values())
        for op in (*ops, Operation("func.return", returned)):
            operands = [final(value, new) for value in op.operands]
            for missing in [x.owner for x in operands if x not in copies and x.owner]:
                raise Flaw(f"it leaves a use of {self._name(missing)} where that is gone, or "
                           "yet to come", "dominance")  # fmt: skip
            copy = Operation(
                op.name, map(copies.__getitem__, operands), types_of(op.results), op.attributes
            )
            copies.update(zip(op.results, copy.results, strict=True))
            block.operations.append(copy)
        return Program(make_function("rule", [block], returned))


def _is_loose(cls: type[Op]) -> bool:
    """What fastmath or a NaN leaves open, each use of a result may see in its own way."""
    return any(field.name.startswith("fastmath") for field in cls.attribute_fields)


def _is_plain(cls: type[Op]) -> bool:
    return cls.pure or (registry.is_built_in(cls) and (cls.lanewise or not cls.operand_fields))
