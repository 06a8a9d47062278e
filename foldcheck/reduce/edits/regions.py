"""Fewer regions, plainer bodies, and fewer values carried through them."""

from collections.abc import Iterator
from functools import partial

from foldcheck.ir import Block, IntArrayAttr, Operation, Program, types_of
from foldcheck.reduce.edits.draft import Draft, Edit, drop_operand, inner_ops, used_values
from foldcheck.semantics.fields import SEGMENTS

_BOUNDS = 3


def inlinings(program: Program) -> Iterator[Edit]:
    """With the body of one region in place of its op, as if it ran once."""
    for op in inner_ops(program):
        for region in op.regions:
            if len(region) == 1 and region[0].operations:
                yield Edit(partial(_inline, op, region[0]), ("inline", op))


def _inline(op: Operation, block: Block, draft: Draft) -> None:
    outer, body = draft[op], draft[block]
    yielded = body.operations[-1].operands
    yielded = yielded[max(0, len(yielded) - len(outer.results)) :]
    draft.substitute(outer, body.operations[:-1])
    if types_of(yielded) == types_of(outer.results):
        draft.replace(outer.results, yielded)


def fewer_carried_values(program: Program) -> Iterator[Edit]:
    """Without one unused result of an op with regions.

    Results, yields, a loop's initial values and its block arguments line up at their ends.
    """
    used = used_values(program.function)
    for op in inner_ops(program):
        for number, result in enumerate(op.results if op.regions else ()):
            if result not in used:
                yield Edit(partial(_drop_carried, op, number), ("carried", op, number))


def _drop_carried(original: Operation, number: int, draft: Draft) -> None:
    op = draft[original]
    position = op.results.index(draft[original.results[number]]) - len(op.results)
    has_initial = False
    for block in (block for region in op.regions for block in region if block.operations):
        end = block.operations[-1]
        if len(end.regions) == len(end.operands) == len(op.results):
            # The terminator combines each value in a region, and the body is not handed it.
            end.regions = [r for r in end.regions if r is not end.regions[position]]
            has_initial = True
        elif len(block.arguments) >= -position:
            del block.arguments[position]
            has_initial = True
        _drop_last(end, position)
    del op.results[position]
    if has_initial:
        _drop_last(op, position)


def _drop_last(op: Operation, position: int) -> None:
    if len(op.operands) >= -position:
        drop_operand(op, len(op.operands) + position)


def fewer_dimensions(program: Program) -> Iterator[Edit]:
    """Without one counter of a loop that has two bounds and a step for each of several."""
    for op in inner_ops(program):
        body, sizes = next(op.blocks(), None), op.attributes.get(SEGMENTS)
        if not body or not isinstance(sizes, IntArrayAttr):
            continue
        count = len(body.arguments)
        for number in range(count if sizes.values[:_BOUNDS] == (count,) * _BOUNDS else 0):
            yield Edit(partial(_drop_counter, op, body, number), ("counter", op, number))


def _drop_counter(op: Operation, body: Block, number: int, draft: Draft) -> None:
    counters = draft[body].arguments
    if len(counters) > 1:
        position = counters.index(draft[body.arguments[number]])
        for group in reversed(range(_BOUNDS)):
            drop_operand(draft[op], group * len(counters) + position)
        del counters[position]
