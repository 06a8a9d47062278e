"""Lower ranks for ops with indexing maps, where one loop is another dimension in each operand."""

from collections.abc import Iterator
from functools import partial

from foldcheck.ir import (
    AffineMap,
    AffineVariable,
    ArrayAttr,
    DenseAttr,
    Operation,
    Program,
    ShapedType,
    Value,
)
from foldcheck.reduce.edits.draft import Draft, Edit
from foldcheck.reduce.edits.types import RANK


def _projections(op: Operation) -> list[list[int]] | None:
    """For each operand, the loop of each dimension."""
    given = op.attributes.get("indexing_maps")
    maps = (
        [x for x in given.items if isinstance(x, AffineMap)] if isinstance(given, ArrayAttr) else []
    )
    rows = [[e.position for e in map.results if isinstance(e, AffineVariable)] for map in maps]
    ranks = [getattr(value.type, "rank", 0) for value in op.operands]
    return rows if rows and list(map(len, rows)) == ranks else None


def fewer_loops(program: Program) -> Iterator[Edit]:
    """Without one loop, and each dimension that it runs over, in all the ops that those reach."""
    for op in program.function.walk():
        for loop in sorted({loop for row in _projections(op) or () for loop in row}):
            yield Edit(partial(_drop_loop, op, loop), (RANK, op, op.attributes["indexing_maps"]))


def _drop_loop(original: Operation, loop: int, draft: Draft) -> None:
    first = draft[original]
    nests = {op: rows for op in draft.function.walk() if (rows := _projections(op))}
    if first not in nests:
        return
    places = {op: _places(op, rows) for op, rows in nests.items()}
    loops, axes = {first: loop}, dict[Value, int]()
    pending = [first]
    for op in pending:
        axes |= {value: row.index(loops[op]) for value, row in places[op] if loops[op] in row}
        for other in nests:
            for value, row in places[other]:
                if other not in loops and value in axes:
                    loops[other] = row[axes[value]]
                    pending.append(other)
    for op, dropped in loops.items():
        _restate(op, nests[op], dropped)
    for value, axis in axes.items():
        assert isinstance(value.type, ShapedType)
        value.type = value.type.with_shape(value.type.shape[:axis] + value.type.shape[axis + 1 :])
        if value.owner and isinstance(dense := value.owner.attributes.get("value"), DenseAttr):
            value.owner.attributes = {"value": DenseAttr(dense.elements[:1], value.type)}


def _places(op: Operation, rows: list[list[int]]) -> list[tuple[Value, list[int]]]:
    """The results have the maps of the last operands."""
    values = op.operands + op.results
    return list(zip(values, rows + rows[len(rows) - len(op.results) :], strict=False))


def _restate(op: Operation, rows: list[list[int]], dropped: int) -> None:
    count = len({loop for row in rows for loop in row}) - 1
    kept = [[AffineVariable("d", n - (n > dropped)) for n in row if n != dropped] for row in rows]
    maps = ArrayAttr(tuple([AffineMap(count, 0, tuple(row)) for row in kept]))
    op.attributes = {**op.attributes, "indexing_maps": maps}
    if isinstance(kinds := op.attributes.get("iterator_types"), ArrayAttr):
        left = kinds.items[:dropped] + kinds.items[dropped + 1 :]
        op.attributes = {**op.attributes, "iterator_types": ArrayAttr(left)}
