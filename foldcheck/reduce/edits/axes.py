"""Lower ranks for ops that take an index for each axis of an operand, as loads and transfers do."""

from collections.abc import Iterator
from functools import partial
from typing import TypeGuard

from foldcheck.ir import (
    INDEX,
    AffineExpr,
    AffineMap,
    AffineVariable,
    ArrayAttr,
    Attribute,
    Operation,
    Program,
    ShapedType,
    Type,
    VectorType,
)
from foldcheck.ir.retyping import convert
from foldcheck.reduce.edits.draft import Draft, Edit, drop_operand
from foldcheck.reduce.edits.types import RANK, without_axis


def _indexed(op: Operation) -> tuple[int, int] | None:
    """The rank of the tensor or memref that indices follow, and where those start."""
    for position, value in enumerate(op.operands):
        if isinstance(value.type, ShapedType) and not isinstance(value.type, VectorType):
            indices = op.operands[position + 1 :][: value.type.rank]
            if sum(index.type is INDEX for index in indices) == value.type.rank:
                return value.type.rank, position + 1
    return None


def fewer_indexed_axes(program: Program) -> Iterator[Edit]:
    """Without an axis of the base and the vector's axis that runs along it, or without either."""
    for op in program.function.walk():
        if not (indexed := _indexed(op)):
            continue
        rank, types = indexed[0], [value.type for value in (*op.operands, *op.results)]
        lanes = next((type.rank for type in types if isinstance(type, VectorType)), 0)
        maps = (a.results for a in op.attributes.values() if _is_map(a, rank, lanes))
        along = next(maps, tuple(AffineVariable("d", n) for n in range(rank - lanes, rank)))
        pairs: list[tuple[int | None, int | None]] = [
            (None, lane) for lane, result in enumerate(along) if result == 0
        ]
        for axis in range(rank):
            variable = AffineVariable("d", axis)
            pairs.append((axis, along.index(variable) if variable in along else None))
        for base_axis, lane_axis in pairs if rank > 1 or lanes > 1 else ():
            yield Edit(partial(_drop, rank, base_axis, lanes, lane_axis), (RANK, *types))
        return


def _is_map(attribute: Attribute, rank: int, lanes: int) -> TypeGuard[AffineMap]:
    return (
        isinstance(attribute, AffineMap)
        and attribute.dimensions == rank
        and len(attribute.results) == lanes
    )


def _drop(rank: int, axis: int | None, lanes: int, lane: int | None, draft: Draft) -> None:
    def renumbered(result: AffineExpr) -> AffineExpr:
        if isinstance(result, AffineVariable) and axis is not None and result.position > axis:
            return result._replace(position=result.position - 1)
        return result

    def restated(attribute: Attribute) -> Attribute:
        if _is_map(attribute, rank, lanes):
            kept = [renumbered(e) for n, e in enumerate(attribute.results) if n != lane]
            return AffineMap(rank - (axis is not None), attribute.symbols, tuple(kept))
        if isinstance(attribute, ArrayAttr) and len(attribute.items) == lanes:
            return ArrayAttr(tuple(item for n, item in enumerate(attribute.items) if n != lane))
        return attribute

    def retype(type: Type) -> Type:
        if isinstance(type, VectorType):
            return type if lane is None else without_axis(lanes, lane, type)
        return type if axis is None else without_axis(rank, axis, type)

    for op in draft.function.walk():
        if (indexed := _indexed(op)) and indexed[0] == rank:
            op.attributes = {key: restated(item) for key, item in op.attributes.items()}
            if axis is not None:
                drop_operand(op, indexed[1] + axis)
    convert(draft.function, retype)
