"""Runs ops, blocks and regions. Each op is read by its meaning, or else is left uninterpreted."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import (
    DYNAMIC,
    INDEX,
    Block,
    MemRefType,
    Operation,
    Region,
    ShapedType,
    Type,
    UnrankedType,
    signed,
)
from foldcheck.ir.declarations import declared_storage
from foldcheck.ir.operations import captured_by, in_dominance_order, type_of
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics import declared_rules, lanes, undef, uninterpreted
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.graphs import Edge, run_graph
from foldcheck.semantics.custom_dialects import dialects
from foldcheck.semantics.op import Op
from foldcheck.semantics.trace import Label
from foldcheck.terms import FALSE, TRUE, Datum, Int, Position, Shaped, any_of

_SEQUENCES = (tuple, list)
_NUMBER = re.compile(r"-?\b\d{1,20}\b")


class Execution(Context):
    def run(self, region: Region, arguments: Sequence[Datum] = ()) -> list[Any]:
        if not region:
            return []
        last = region[0].operations[-1] if region[0].operations else None
        cls = None if last is None else self.scenario.options.declaration(last)
        if last is None or cls is None or not cls.terminator or cls.meaning or last.successors:
            return run_graph(self, region, arguments, self._edges)
        cls(last).check(has_properties=self.scenario.options.has_properties)
        return self.get(self.run_block(region[0], arguments).operands)

    def run_block(self, block: Block, arguments: Sequence[Datum] = ()) -> Operation:
        if len(arguments) != len(block.arguments) or not block.operations:
            raise Unsupported("a block does not have the form that its op declares")
        self.data.update(zip(block.arguments, arguments, strict=True))
        self.spend(len(block.operations))
        self.note_block(block)
        if self.late_lane:
            self.runs_late_body = True
        ops = block.operations[:-1]
        for op in in_dominance_order(ops) if self.is_foreign else ops:
            self.run_operation(op)
        return block.operations[-1]

    def note_block(self, block: Block) -> None:
        self.record.blocks.append((block, self.running))

    def run_foreign(self, region: Region, arguments: Sequence[Datum]) -> None:
        outer, self.is_foreign = self.is_foreign, True
        run_graph(self, region, arguments, self._foreign_edges)
        self.is_foreign = outer

    def run_foreign_function(self, arguments: Sequence[Datum]) -> list[Any]:
        """Runs a function of a dialect that has no declaration, such as `llvm.func`."""
        self.is_foreign = True
        edges = partial(self._edges, returning=self.program.type.results)
        return run_graph(self, self.program.function.regions[0], arguments, edges)

    def has_meaning(self, op: Operation) -> bool:
        try:
            self._instance(op)
        except Unsupported:
            return False
        return True

    def _instance(self, op: Operation) -> Op:
        cls = self.scenario.options.declaration(op)
        if cls is None or cls.meaning is None:
            raise Unsupported(f"{op.name} has no meaning", op.name)
        instance = cls(op)
        instance.check(has_properties=self.scenario.options.has_properties)
        return instance

    def _edges(
        self, block: Block, arguments: Sequence[Datum], returning: Sequence[Type] | None = None
    ) -> Sequence[Edge]:
        last = self.run_block(block, arguments)
        cls, operands = self.scenario.options.declaration(last), self.get(last.operands)
        if cls is not None:
            return self._declared_edges(cls, last, operands)
        if returning is not None and self._returns(last, returning):
            # Whatever else it may do, it must do on both sides.
            if not self.stance.is_lenient:
                details = uninterpreted.signature(last)
                self.emit(Label(last.name, details=details, is_checkpoint=True))
            return [Edge(TRUE, None, operands)]
        edges = uninterpreted.leave(self, last, operands)
        if self.calls or block not in self.program.function.regions[0]:
            # It may well hand control back to the op around it, or to the caller.
            reason = Reason(Ground.NO_MEANING, f"{last.name} has no meaning", last.name)
            if edges:
                self.approximate(Direction.FEWER_INPUTS, reason, self.running)
            else:
                self.assume(FALSE, reason)
        if not edges:
            self.stop_if(TRUE)
        return edges

    def _returns(self, op: Operation, results: Sequence[Type]) -> bool:
        """Whether a terminator hands back the results. With none, only its name can tell."""
        function = self.program.function
        is_plain = not op.successors and not op.regions and op.dialect == function.dialect
        is_clear = bool(results) or "return" in op.name.lower()
        return is_plain and is_clear and [*map(type_of, op.operands)] == [*results]

    def _declared_edges(self, cls: type[Op], op: Operation, operands: list[Any]) -> Sequence[Edge]:
        if not cls.terminator:
            raise Unsupported(f"a block ends in {op.name}, which is no terminator")
        instance: Any = cls(op)
        instance.check(has_properties=self.scenario.options.has_properties)
        if cls.meaning is None:
            return [Edge(TRUE, None, operands)]
        _note_steering(self, op, operands)
        edges: Sequence[Edge] = instance.meaning(self, *instance.by_field(operands))
        return edges

    def _foreign_edges(self, block: Block, arguments: Sequence[Datum]) -> Sequence[Edge]:
        out = [Edge(TRUE, None, ())]
        if not block.operations:
            return out
        last = self.run_block(block, arguments)
        cls = self.scenario.options.declaration(last)
        if cls is None or (cls.terminator and not cls.meaning):
            if (last.results or last.regions) and not last.successors:
                self.run_operation(last)
                return out
            return uninterpreted.leave(self, last, self.get(last.operands)) or out
        if cls.terminator:
            return self._declared_edges(cls, last, self.get(last.operands))
        self.run_operation(last)
        return out

    def run_operation(self, op: Operation) -> None:
        operands, unread = self.get(op.operands), None
        if self.record.has_undef:
            _note_steering(self, op, operands)
        if op.attributes and self.scenario.index_width < INDEX.width:
            _require_narrow_numbers(op, self.scenario.index_width)
        try:
            instance = self._instance(op)
        except Unsupported as missing:
            results = uninterpreted.run_uninterpreted(self, op, operands, missing)
        else:
            if (unread := instance.unread) is not None:
                uninterpreted.pin(self, op, unread, op.operands + captured_by(op))
            if dialects or declared_storage:
                declared_rules.assume_no_poison(self, instance, operands)
            try:
                if op.results and isinstance(type := op.results[0].type, ShapedType):
                    results = self._apply_shaped(instance, operands, type)
                elif op.results and isinstance(op.results[0].type, UnrankedType):
                    results = self._inheriting(instance, operands, self.apply(instance, operands))
                else:
                    results = self.apply(instance, operands)
            except Unsupported as missing:
                missing.op = missing.op or op.name
                raise
            if declared_storage and len(results) == len(op.results):
                declared_rules.require_valid(self, instance, results)
        if len(results) != len(op.results):
            raise TypeError(
                f"the meaning of {op.name} gives {len(results)} of {len(op.results)} results"
            )
        for number, value in enumerate(op.results):
            self.data[value] = results[number]
        if unread is not None:
            uninterpreted.pin(self, op, unread, op.results)

    def _apply_shaped(self, instance: Op, operands: list[Any], type: ShapedType) -> Sequence[Datum]:
        outputs = instance.operation.results
        if not instance.lanewise:
            results = self.apply(instance, operands)
        else:
            shaped = [operand for operand in operands if isinstance(operand, Shaped)]

            def lane(ctx: Context, at: Position) -> Sequence[Any]:
                scalars = [x.at(at) if isinstance(x, Shaped) else x for x in operands]
                return ctx.apply(instance, scalars)

            shape, mismatch = lanes.common_shape(self, type, shaped)
            results = [
                x.poison_if(mismatch) for x in lanes.tabulate_many(self, shape, lane, len(outputs))
            ]
        return self._inheriting(instance, operands, results)

    def _inheriting(
        self, instance: Op, operands: list[Any], results: Sequence[Datum]
    ) -> Sequence[Datum]:
        pairs = zip(operands, instance.operation.operands, strict=True)
        sources = [
            x.shape_poison for x, v in pairs if isinstance(x, Shaped) and _is_dynamic(v.type)
        ]
        if (inherited := any_of(sources)) is FALSE:
            return results
        # Extents that come from poison ones are poison. Only a lanewise op surely has those.
        if not instance.lanewise:
            inherited &= ~self.unsettled(Reading.POISON_EXTENTS)
        return [
            Shaped(x.shape, x.at, x.shape_poison | inherited)
            if isinstance(x, Shaped) and _is_dynamic(value.type)
            else x
            for x, value in zip(results, instance.operation.results, strict=False)
        ]

    def apply(self, instance: Op, operands: Sequence[Any]) -> Sequence[Any]:
        outer, self.result_poison = self.result_poison, FALSE
        meaning: Any = instance.meaning
        given = meaning(self, *instance.by_field(operands))
        poison, self.result_poison = self.result_poison, outer
        if poison is FALSE and type(given) is Int:
            return (given,)
        results = given if isinstance(given, _SEQUENCES) else () if given is None else (given,)
        if results and isinstance(results[-1], (int, float)):
            raise TypeError(
                f"the meaning of {instance.name} gives a plain number; use Int.of(n, width)"
            )
        return results if poison is FALSE else [result.poison_if(poison) for result in results]


def _note_steering(ctx: Context, op: Operation, operands: Sequence[Datum]) -> None:
    has_memory = any(isinstance(value.type, MemRefType) for value in op.operands)
    if op.dialect != "llvm" and (op.regions or len(op.successors) > 1 or has_memory):
        undef.note_steering(ctx, operands)


def _require_narrow_numbers(op: Operation, width: int) -> None:
    """A constant keeps its low bits. What any other op makes of a wider number is not stated."""
    values = [*op.operands, *op.results, *(x for block in op.blocks() for x in block.arguments)]
    if (op.operands or op.regions) and any(x.type.element is INDEX for x in values):
        for number in map(int, _NUMBER.findall(" ".join(map(str, op.attributes.values())))):
            if number != DYNAMIC and signed(number % (1 << width), width) != number:
                text = f"{op.name} states {number}, which an index of {width} bits cannot hold"
                raise Unsupported(text, op.name)


def _is_dynamic(type: Type) -> bool:
    return not isinstance(type, ShapedType) or None in type.shape
