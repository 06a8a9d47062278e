"""Casts that stand for a conversion still to be made."""

from collections.abc import Callable, Iterator
from typing import Any

from foldcheck.dialects import Context, Kind, Op, Unit, attribute, operands, results
from foldcheck.ir import Type, Value, types_of
from foldcheck.ir.aggregates import leaf_types, member_types
from foldcheck.semantics.uninterpreted import converted
from foldcheck.terms import Datum
from foldcheck.terms.aggregates import Aggregate, leaves

AT_BOUNDARY = "foldcheck.boundary"


class UnrealizedConversionCast(Op, name="builtin.unrealized_conversion_cast"):
    """Casts that lead back to a type undo each other. Any other follows the types' relation.

    Where they have none, it is some total function.
    """

    lanewise = False
    inputs, outs = operands(), results()
    at_boundary = attribute(Kind(Unit.read), name=AT_BOUNDARY, default=False)
    """Marks one that stands for a caller, and so undoes nothing: a buffer may have been written."""

    @property
    def is_local(self) -> bool:
        return self.at_boundary or not self._before_the_casts(types_of(self.outs))

    def meaning(self, ctx: Context, inputs: list[Datum]) -> list[Datum]:
        from foldcheck.dialects.builtin.relations import is_buffered, relation

        given, wanted = types_of(self.inputs), types_of(self.outs)
        if leaf_types(given) == leaf_types(wanted):
            parts = iter(leaves(inputs))
            return [_grouped(type, parts) for type in wanted]
        if not self.at_boundary and (earlier := self._before_the_casts(wanted)):
            return ctx.get(earlier)
        if len(given) == len(wanted) == 1:
            if found := relation(given[0], wanted[0], ctx.index_width):
                return [found.lower(ctx, inputs[0])]
            if found := relation(wanted[0], given[0], ctx.index_width):
                if self.at_boundary and is_buffered(wanted[0], given[0]):
                    return [_read_by_the_caller(ctx, inputs[0], found.lift)]
                return [found.lift(ctx, inputs[0])]
        return converted(ctx, self.operation, inputs)

    def _before_the_casts(self, wanted: list[Type]) -> list[Value] | None:
        values, seen = self.inputs, set()
        while values and (op := values[0].owner) and op.name == self.name and op not in seen:
            if op.results != values or type(self)(op).at_boundary:
                break
            values = op.operands
            seen.add(op)
            if types_of(values) == wanted:
                return values
        return None


def _read_by_the_caller(ctx: Context, buffer: Any, read: Callable[[Context, Any], Datum]) -> Datum:
    """The function's stack is gone by then. A poison buffer stands for a poison tensor."""
    with ctx.branch(~buffer.poison):
        ctx.undefined_if(ctx.memory.is_on_stack(buffer.block))
        tensor = read(ctx, buffer)
    return tensor.poison_if(buffer.poison)


def _grouped(type: Type, parts: Iterator[Datum]) -> Datum:
    members = member_types(type)
    return next(parts) if members is None else Aggregate(_grouped(x, parts) for x in members)
