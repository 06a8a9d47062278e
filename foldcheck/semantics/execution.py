"""Runs ops, blocks and regions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from foldcheck.dialects.runtime import lanes
from foldcheck.errors import Unsupported
from foldcheck.ir import Block, Operation, Region, ShapedType, Type
from foldcheck.semantics import registry
from foldcheck.semantics.control.graphs import run_graph
from foldcheck.semantics.op import Op
from foldcheck.semantics.uninterpreted import stand_in
from foldcheck.terms import FALSE, Datum, Int, Shaped, any_of

if TYPE_CHECKING:
    from foldcheck.semantics.context import Context


_SEQUENCES = (tuple, list)


def declaration(ctx: "Context", op: Operation) -> type[Op] | None:
    meanings = ctx.scenario.meanings
    return (meanings and meanings(op)) or registry.lookup(op.name)


def run_region(ctx: "Context", region: Region, arguments: Sequence[Datum]) -> list[Any]:
    if not region:
        return []
    last = region[0].operations[-1] if region[0].operations else None
    cls = None if last is None else declaration(ctx, last)
    if last is None or cls is None or not cls.terminator or cls.meaning or last.successors:
        return run_graph(ctx, region, arguments)
    cls(last).check()
    return ctx.get(run_block(ctx, region[0], arguments).operands)


def run_block(ctx: "Context", block: Block, arguments: Sequence[Datum]) -> Operation:
    if len(arguments) != len(block.arguments) or not block.operations:
        raise Unsupported("a block does not have the form that its op declares")
    ctx.data.update(zip(block.arguments, arguments, strict=True))
    ctx.spend(len(block.operations))
    for op in block.operations[:-1]:
        run_operation(ctx, op)
    return block.operations[-1]


def run_operation(ctx: "Context", op: Operation) -> None:
    operands = ctx.get(op.operands)
    cls = declaration(ctx, op)
    try:
        if cls is None or cls.meaning is None:
            raise Unsupported(f"{op.name} has no meaning", op.name)
        instance = cls(op)
        instance.check()
    except Unsupported as missing:
        results = stand_in(ctx, op, operands, missing)
    else:
        try:
            if op.results and isinstance(type := op.results[0].type, ShapedType):
                results = _apply_shaped(ctx, instance, operands, type)
            else:
                results = call(ctx, instance, operands)
        except Unsupported as missing:
            missing.op = missing.op or op.name
            raise
    if len(results) != len(op.results):
        raise TypeError(
            f"the meaning of {op.name} gives {len(results)} of {len(op.results)} results"
        )
    for number, value in enumerate(op.results):
        ctx.data[value] = results[number]


def _apply_shaped(
    ctx: "Context", instance: Op, operands: list[Any], type: ShapedType
) -> Sequence[Datum]:
    outputs = instance.operation.results
    if not instance.lanewise:
        results = call(ctx, instance, operands)
    else:
        shaped = [operand for operand in operands if isinstance(operand, Shaped)]

        def lane(ctx: "Context", at: lanes.Position) -> Sequence[Any]:
            scalars = [x.at(at) if isinstance(x, Shaped) else x for x in operands]
            return call(ctx, instance, scalars)

        shape, mismatch = lanes.common_shape(ctx, type, shaped)
        results = [
            x.poison_if(mismatch) for x in lanes.tabulate_many(ctx, shape, lane, len(outputs))
        ]
    pairs = zip(operands, instance.operation.operands, strict=True)
    sources = [x.shape_poison for x, v in pairs if isinstance(x, Shaped) and _is_dynamic(v.type)]
    if (inherited := any_of(sources)) is FALSE:
        return results
    # Dynamic extents that come from poison ones are poison. Only a lanewise op surely has those.
    if not instance.lanewise:
        inherited &= ~ctx.unsettled(lanes.POISON_EXTENTS)
    return [
        Shaped(x.shape, x.at, x.shape_poison | inherited)
        if isinstance(x, Shaped) and _is_dynamic(value.type)
        else x
        for x, value in zip(results, outputs, strict=False)
    ]


def _is_dynamic(type: Type) -> bool:
    return not isinstance(type, ShapedType) or None in type.shape


def call(ctx: "Context", instance: Op, operands: Sequence[Any]) -> Sequence[Any]:
    """The results of an op's meaning on these operands, as they are: no lanes are taken."""
    outer, ctx.result_poison = ctx.result_poison, FALSE
    meaning: Any = instance.meaning
    given = meaning(ctx, *instance.by_field(operands))
    poison, ctx.result_poison = ctx.result_poison, outer
    if poison is FALSE and type(given) is Int:
        return (given,)
    results = given if isinstance(given, _SEQUENCES) else () if given is None else (given,)
    if results and isinstance(results[-1], (int, float)):
        raise TypeError(
            f"the meaning of {instance.name} gives a plain number; use Int.of(n, width)"
        )
    return results if poison is FALSE else [result.poison_if(poison) for result in results]
