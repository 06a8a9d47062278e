"""A rule's native constraints, as what the input may assume."""

from collections.abc import Hashable, Sequence

from foldcheck.downstream.rules.dataflow import producers
from foldcheck.downstream.rules.handles import Handles
from foldcheck.downstream.rules.matching import Node, NoMatch, stated
from foldcheck.ir import I1, DenseAttr, Operation, Value
from foldcheck.strategies.constant_values import constant_op, has_constants, splat
from foldcheck.strategies.rewrite_rules import Analysed, Assume, InSomeLane, SymbolicConstant


class Conditions:
    """Raises `NoMatch` where one is plainly false. Plain IR cannot state the others, and has none.

    `analysed` are the matched values, other than constants, that some condition speaks of.
    """

    def __init__(self, known: Handles) -> None:
        self._known, self._ir = known, known.ir
        self._emitted = known.scope.block.operations
        self.truths: list[Value] = []
        self.analysed: set[Value] = set()
        for step in self._ir.match.steps:
            if step.name == "pdl.apply_native_constraint":
                self._add(step)

    @property
    def analysed_inputs(self) -> set[Hashable]:
        values = {*self.analysed, *(x for op in producers(self.analysed) for x in op.operands)}
        return {key for value, key in self._ir.inputs.items() if value in values}

    @property
    def constants(self) -> list[int]:
        """The numbers of the arguments that are constants, and that some condition speaks of."""
        used = {value for op in producers(self.truths) for value in op.operands}
        inputs = enumerate(self._ir.inputs.items())
        return [n for n, (value, key) in inputs if value in used and not isinstance(key, Node)]

    def _add(self, step: Operation) -> None:
        start, scope = len(self._emitted), self._known.scope
        condition, is_negated = self._known.holds(step), bool(stated(step, "isNegated"))
        if isinstance(condition, bool):
            if condition == is_negated:
                raise NoMatch(f"{'not ' * is_negated}{stated(step, 'name')} is never true")
            return
        truth = (~condition if is_negated else condition).at(condition.type)
        own = self._emitted[start:]
        used = {truth, *(value for op in own for value in op.operands)}
        analysed = [
            value
            for node, value in self._ir.values.items()
            if value in used and (node.owner is None or node.owner.operands)
        ]
        self.analysed.update(analysed)
        self.truths.append(truth)
        if self._ir.pins is not None:
            return
        if is_negated and truth.type is not I1:
            truth = scope.emit(InSomeLane.name, [truth], [I1], {}).result
        # As its own parameter, a condition on poison may hold.
        scope.emit(Assume.name, [truth, *[truth] * bool(analysed)], [truth.type], {})
        if analysed:
            own = self._emitted[start:]
            self._emitted[start:start] = self._seen(analysed, own) + _shaped(analysed[0], own)

    def _seen(self, values: Sequence[Value], users: Sequence[Operation]) -> list[Operation]:
        """An analysis may say anything of poison. That of an argument has any bits already."""
        seen = {
            x: Operation(Analysed.name, [x, self._ir.input(x, x.type)], [x.type])
            for x in values
            if x.owner
        }
        for op in users:
            op.operands = [seen[x].result if x in seen else x for x in op.operands]
        return [*seen.values()]


def _shaped(model: Value, ops: Sequence[Operation]) -> list[Operation]:
    """No attribute has a dynamic shape, so such a literal becomes a scalar in that of `model`."""
    lanes = []
    for op in ops:
        value = op.attributes.get("value")
        if isinstance(value, DenseAttr) and not has_constants(value.type):
            element = value.type.element
            lanes.append(constant_op(splat(element, value.elements[0]), element))
            op.name, op.attributes = SymbolicConstant.name, {}
            op.operands = [lanes[-1].result, model]
    return lanes
