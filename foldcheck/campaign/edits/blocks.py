"""Fewer blocks, branches and block arguments."""

from collections.abc import Iterator

from foldcheck.campaign.edits.draft import Draft, drop_operand, types_of
from foldcheck.ir import Block, Operation, Program, Region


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


def fewer_blocks(program: Program) -> Iterator[Program]:
    for region in _branching_regions(program):
        branches = _branches(region)
        targets = [block for branch in branches for block in branch.successors]
        for branch in branches:
            for number, target in enumerate(branch.successors):
                if len(branch.successors) > 1:
                    yield _one_way(program, branch, number)
                elif targets.count(target) == 1 and branch not in target.operations:
                    yield _merged(program, branch)
        if _unreachable(region):
            draft = Draft(program)
            _drop_blocks(draft, _unreachable(region))
            yield draft.finish()
        for block in region[1:]:
            if block not in targets:
                draft = Draft(program)
                _drop_blocks(draft, [block])
                yield draft.finish()
            elif len(block.operations) == 1 and block.operations[0].successors:
                yield from _skipped(program, branches, block)


def _one_way(program: Program, branch: Operation, number: int) -> Program:
    draft = Draft(program)
    passed = [draft[branch.operands[n]] for n in _passed(branch, number)]
    jump = Operation("cf.br", passed, successors=[draft[branch.successors[number]]])
    draft.substitute(draft[branch], [jump])
    return draft.finish()


def _merged(program: Program, branch: Operation) -> Program:
    draft, (target,) = Draft(program), branch.successors
    draft.substitute(draft[branch], draft[target].operations)
    if types_of(branch.operands) == types_of(target.arguments):
        draft.replace(draft[target].arguments, draft[branch].operands)
    draft[target].operations = []
    _drop_blocks(draft, [target])
    return draft.finish()


def _skipped(program: Program, branches: list[Operation], block: Block) -> Iterator[Program]:
    """With branches to `block`, which only branches on, sent straight to where it goes."""
    for onward in block.operations[0].successors:
        if onward is not block and types_of(onward.arguments) == types_of(block.arguments):
            draft = Draft(program)
            for branch in branches:
                targets = [onward if target is block else target for target in branch.successors]
                draft[branch].successors = [draft[target] for target in targets]
            _drop_blocks(draft, [block])
            yield draft.finish()


def _unreachable(region: Region) -> list[Block]:
    reached = [region[0]]
    for block in reached:
        for branch in _branches([block]):
            reached += [b for b in dict.fromkeys(branch.successors) if b not in reached]
    return [block for block in region if block not in reached]


def _drop_blocks(draft: Draft, originals: list[Block]) -> None:
    dropped = [draft[block] for block in originals]
    for op in (draft.function, *draft.function.walk()):
        op.regions = [[block for block in region if block not in dropped] for region in op.regions]
    for block in dropped:
        draft.cut([*block.arguments, *(value for op in block.operations for value in op.results)])


def fewer_block_arguments(program: Program) -> Iterator[Program]:
    for region in _branching_regions(program):
        for block in region[1:]:
            for position in range(len(block.arguments)):
                draft = Draft(program)
                for branch in _branches(region):
                    for number in reversed(range(len(branch.successors))):
                        if branch.successors[number] is block:
                            for operand in _passed(branch, number)[position : position + 1]:
                                drop_operand(draft[branch], operand)
                draft.cut([draft[block].arguments.pop(position)])
                yield draft.finish()
