"""The hooks and patterns of each op, under one planted fault or none."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from foldcheck.engines.embedded.op_classes import fold_of, patterns_of
from foldcheck.engines.embedded.rewriter import materialize_constant
from foldcheck.engines.embedded.rules import Answer, Rule, as_results, declarations
from foldcheck.ir import Operation
from foldcheck.ir.declarations import declared_constants
from foldcheck.protocol.constants import CONSTANT_OPS, Adaptor
from foldcheck.protocol.fold_engine import Form, Hook, Hooks
from foldcheck.protocol.results import FAILURE, IN_PLACE, FoldResults
from foldcheck.semantics import registry
from foldcheck.semantics.custom_dialects import is_declared_pure
from foldcheck.semantics.op import Op


class OpRules(NamedTuple):
    hooks: Hooks
    patterns: dict[str, Rule]

    @property
    def names(self) -> list[str]:
        """An op's folds and traits go by the one name `fold`."""
        return ["fold"] * bool(self.hooks.fold or self.hooks.traits) + list(self.patterns)


class Rulebook(dict[str, OpRules]):
    """By op name, and filled in on first use. `applied` counts rewrites, by op and rule."""

    def __init__(self, fault: str | None, folds_only: bool, op_classes: Sequence[type[Op]]) -> None:
        self.op_classes = {op_class.name: op_class for op_class in op_classes}
        self.fault = fault
        self.folds_only = folds_only
        self.declared = declarations()
        self.dialects = self.declared.dialects
        self.applied: Counter[tuple[str, str]] = Counter()

    def __missing__(self, name: str) -> OpRules:
        declared = self.declared
        folds, traits, patterns = (
            list(declared.under(self.fault, table.get(name, [])))
            for table in (declared.folds, declared.traits, declared.patterns)
        )
        op_class = self.users_class(name)
        if op_class and (name in self.op_classes or not self.op_classes):
            folds, traits, patterns = fold_of(op_class), [], patterns_of(op_class)
            traits += [_constants_last] * op_class.commutative
        hooks = Hooks(
            fold=_first_of(folds) if folds else None,
            traits=tuple(_first_of([trait]) for trait in traits),
            materializer=partial(materialize_constant, dialect=name.partition(".")[0]),
            is_constant=name in CONSTANT_OPS or name in declared_constants,
        )
        named = {} if self.folds_only else {rule.__name__: rule for rule in patterns}
        return self.setdefault(name, OpRules(hooks, named))

    def users_class(self, name: str) -> type[Op] | None:
        op_class = self.op_classes.get(name) or registry.lookup(name)
        return op_class if op_class and not registry.is_built_in(op_class) else None

    def is_removable(self, op: Operation) -> bool:
        """Whether `op` may go once its results are unused."""
        table = self.declared.removable
        test = table.get(op.name) or table.get(op.dialect)
        if not (test(op) if test else is_declared_pure(self.users_class(op.name))):
            return False
        if not op.regions:
            return bool(op.results)
        blocks = [block for region in op.regions for block in region]
        return all(
            self.is_removable(inner) or (inner is block.operations[-1] and not inner.regions)
            for block in blocks
            for inner in block.operations
        )


def _constants_last(op: Operation, constants: Adaptor) -> Answer:
    pairs = sorted(zip(op.operands, constants, strict=True), key=lambda pair: bool(pair[1]))
    if (moved := [value for value, _ in pairs]) == op.operands:
        return None
    op.operands = moved
    return IN_PLACE


def _first_of(rules: Sequence[Rule]) -> Hook:
    def call(op: Operation, constants: Any) -> FoldResults:
        for rule in rules:
            answer = rule(op, constants)
            if answer is not None:
                return as_results(op, answer)
        return FAILURE

    return Hook(Form.RESULTS, call)
