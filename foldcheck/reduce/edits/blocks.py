"""Fewer blocks, branches and block arguments."""

from collections.abc import Iterator
from functools import partial

from foldcheck.ir import Block, Operation, Program, Region, Value, types_of
from foldcheck.reduce.edits.draft import WHOLE, Draft, Edit, drop_operand


def _branching_regions(program: Program) -> list[Region]:
    ops = (program.function, *program.function.walk())
    return [region for op in ops for region in op.regions if len(region) > 1]


def _branches(region: Region) -> list[Operation]:
    return [op for block in region for op in block.operations[-1:] if op.successors]


def _passed(branch: Operation, number: int) -> range:
    """Where the values for successor `number` stand: those of all successors end the operands."""
    counts = [len(block.arguments) for block in branch.successors]
    start = max(0, len(branch.operands) - sum(counts[number:]))
    return range(start, min(start + counts[number], len(branch.operands)))


def fewer_blocks(program: Program) -> Iterator[Edit]:
    for region in _branching_regions(program):
        branches = _branches(region)
        targets = [block for branch in branches for block in branch.successors]
        if dead := _unreachable(region):
            yield Edit(partial(_drop_blocks, dead), WHOLE)
        for branch in branches:
            for number, target in enumerate(branch.successors):
                if len(branch.successors) > 1:
                    yield Edit(partial(_one_way, branch, number), WHOLE)
                elif targets.count(target) == 1 and branch not in target.operations:
                    yield Edit(partial(_merge, branch), WHOLE)
        for block in region[1:]:
            if block not in targets:
                yield Edit(partial(_drop_blocks, [block]), WHOLE)
            elif len(block.operations) == 1:
                for onward in block.operations[0].successors:
                    alike = types_of(onward.arguments) == types_of(block.arguments)
                    if alike and onward is not block:
                        yield Edit(partial(_skip, branches, block, onward), WHOLE)


def _one_way(branch: Operation, number: int, draft: Draft) -> None:
    passed = [draft[branch].operands[n] for n in _passed(draft[branch], number)]
    jump = Operation("cf.br", passed, successors=[draft[branch.successors[number]]])
    draft.substitute(draft[branch], [jump])


def _merge(branch: Operation, draft: Draft) -> None:
    (target,) = branch.successors
    draft.substitute(draft[branch], draft[target].operations)
    if types_of(draft[branch].operands) == types_of(draft[target].arguments):
        draft.replace(draft[target].arguments, draft[branch].operands)
    _drop_blocks([target], draft)


def _skip(branches: list[Operation], block: Block, onward: Block, draft: Draft) -> None:
    """Sends branches to `block`, which only branches on, straight to where it goes."""
    for branch in branches:
        targets = [onward if target is block else target for target in branch.successors]
        draft[branch].successors = [draft[target] for target in targets]
    _drop_blocks([block], draft)


def _unreachable(region: Region) -> list[Block]:
    reached = [region[0]]
    for block in reached:
        for branch in _branches([block]):
            reached += [b for b in dict.fromkeys(branch.successors) if b not in reached]
    return [block for block in region if block not in reached]


def _drop_blocks(originals: list[Block], draft: Draft) -> None:
    dropped = [draft[block] for block in originals]
    for op in (draft.function, *draft.function.walk()):
        op.regions = [[block for block in region if block not in dropped] for region in op.regions]


def fewer_block_arguments(program: Program) -> Iterator[Edit]:
    for region in _branching_regions(program):
        for block in region[1:]:
            for value in block.arguments:
                yield Edit(partial(_drop_argument, _branches(region), block, value), value)


def _drop_argument(branches: list[Operation], block: Block, value: Value, draft: Draft) -> None:
    position = draft[block].arguments.index(draft[value])
    for branch in branches:
        for number in reversed(range(len(branch.successors))):
            if branch.successors[number] is block:
                for operand in _passed(draft[branch], number)[position : position + 1]:
                    drop_operand(draft[branch], operand)
    del draft[block].arguments[position]
