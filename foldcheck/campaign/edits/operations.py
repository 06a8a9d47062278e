"""Fewer ops, results and operands."""

from collections.abc import Iterator

from foldcheck.campaign.edits.draft import (
    Draft,
    drop_operand,
    inner_ops,
    returns,
    types_of,
    used_values,
)
from foldcheck.campaign.traits import computing_ops, is_constant
from foldcheck.ir import Operation, Program, Value

_MAX_BYPASSES = 3


def slices(program: Program) -> Iterator[Program]:
    """The program up to one op, returning that op's results."""
    used = used_values(program.function)
    for op in program.entry.operations[:-1]:
        if op.results and not is_constant(op):
            values = [value for value in op.results if value in used] or op.results
            yield up_to(program, op, values).finish()


def up_to(program: Program, op: Operation, values: list[Value]) -> Draft:
    draft = Draft(program)
    end = program.entry.operations.index(op) + 1
    draft.entry.operations[end:] = [Operation("func.return", [draft[v] for v in values])]
    draft.function.regions = [[draft.entry]]
    return draft


def fewer_results(program: Program) -> Iterator[Program]:
    count = len(program.type.results)
    choices = [[n] for n in range(count)] if count > 2 else []
    choices += [[n for n in range(count) if n != dropped] for dropped in range(count)]
    for kept in choices:
        draft = Draft(program)
        for op in returns(draft.function):
            op.operands = [op.operands[n] for n in kept]
        yield draft.finish()


def deletions(program: Program) -> Iterator[Program]:
    """Without a run of the ops that stand for their effect: halves first, then single ones."""
    used = used_values(program.function)
    unused = [op for op in inner_ops(program) if used.isdisjoint(op.results)]
    length = len(unused)
    while length:
        for start in range(0, len(unused), length):
            draft = Draft(program)
            for op in unused[start : start + length]:
                draft.substitute(draft[op])
            yield draft.finish()
        length //= 2


def cuts(program: Program) -> Iterator[Program]:
    """With arguments in place of one op. Later ops come first, since more falls with them."""
    latest_first = [*inner_ops(program)][::-1]
    for op in sorted(latest_first, key=is_constant):
        if op.results:
            draft = Draft(program)
            draft.cut(draft[op].results)
            yield draft.finish()


def bypasses(program: Program) -> Iterator[Program]:
    """With one of an op's operands in place of its result."""
    used = used_values(program.function)
    for op in inner_ops(program):
        for result in filter(used.__contains__, op.results):
            fitting = [value for value in dict.fromkeys(op.operands) if value.type is result.type]
            for operand in fitting[:_MAX_BYPASSES]:
                draft = Draft(program)
                draft.replace([draft[result]], [draft[operand]])
                yield draft.finish()


def fewer_operands(program: Program) -> Iterator[Program]:
    """Without one operand, in case it is optional or one of many."""
    for op in computing_ops(program):
        if not op.results or len(op.operands) > 2 or len(set(types_of(op.operands))) > 1:
            for position in reversed(range(len(op.operands))):
                draft = Draft(program)
                drop_operand(draft[op], position)
                yield draft.finish()


def separate_uses(program: Program) -> Iterator[Program]:
    """With a new argument at one use of a shared value, so that only needed sharing stays."""
    uses = [(op, n, value) for op in computing_ops(program) for n, value in enumerate(op.operands)]
    values = [value for _, _, value in uses]
    for op, position, value in uses:
        if values.count(value) > 1 or not (value.owner or value in program.entry.arguments):
            draft = Draft(program)
            draft[op].operands[position] = draft.argument(value.type)
            yield draft.finish()


def fewer_kinds_of_op(program: Program) -> Iterator[Program]:
    """With one op turned into another that the program has.

    A slip that a family of patterns shares, over adds and subtracts say, then ends in one form.
    """
    ops = [op for op in computing_ops(program) if op.results and not op.regions]
    names = [op.name for op in ops]
    for op in sorted(ops, key=lambda op: op.name, reverse=True):
        for model in ops:
            if (
                model.name != op.name
                and names.count(op.name) == 1
                and _signature(model) == _signature(op)
            ):
                draft = Draft(program)
                draft[op].name = model.name
                yield draft.finish()


def _signature(op: Operation) -> object:
    return types_of(op.operands), types_of(op.results)


def constants_last(program: Program) -> Iterator[Program]:
    for op in computing_ops(program):
        constant = [bool(value.owner and is_constant(value.owner)) for value in op.operands]
        if constant == [True, False] and op.operands[0].type is op.operands[1].type:
            draft = Draft(program)
            draft[op].operands.reverse()
            yield draft.finish()
