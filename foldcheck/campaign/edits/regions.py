"""Fewer regions, and fewer values carried through them."""

from collections.abc import Iterator

from foldcheck.campaign.edits.draft import Draft, drop_operand, inner_ops, types_of, used_values
from foldcheck.ir import Block, Operation, Program


def inlinings(program: Program) -> Iterator[Program]:
    """With the body of one region in place of its op, as if it ran once."""
    for op in inner_ops(program):
        for region in op.regions:
            if len(region) != 1 or not region[0].operations:
                continue
            draft = Draft(program)
            outer, body = draft[op], draft[region[0]]
            yielded = body.operations[-1].operands
            yielded = yielded[max(0, len(yielded) - len(outer.results)) :]
            draft.substitute(outer, body.operations[:-1])
            if types_of(yielded) == types_of(outer.results):
                draft.replace(outer.results, yielded)
            else:
                draft.cut(outer.results)
            draft.cut(body.arguments)
            yield draft.finish()


def fewer_carried_values(program: Program) -> Iterator[Program]:
    """Without one unused result of an op with regions.

    Results, yields, a loop's initial values and its block arguments line up at their ends.
    """
    used = used_values(program.function)
    for op in inner_ops(program):
        for number, result in enumerate(op.results if op.regions else ()):
            if result in used:
                continue
            position = number - len(op.results)
            draft = Draft(program)
            del draft[op].results[position]
            for block in _bodies(draft[op]):
                _drop_last(block.operations[-1], position)
                if len(block.arguments) >= -position:
                    draft.cut([block.arguments.pop(position)])
            if any(len(block.arguments) >= -position for block in _bodies(op)):
                _drop_last(draft[op], position)
            yield draft.finish()


def _bodies(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region if block.operations]


def _drop_last(op: Operation, position: int) -> None:
    if len(op.operands) >= -position:
        drop_operand(op, len(op.operands) + position)
