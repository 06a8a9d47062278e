"""Fewer ops, results and operands."""

from collections.abc import Hashable, Iterator
from functools import partial

from foldcheck.findings.features import computing_ops, constant_class, is_lanewise
from foldcheck.ir import (
    I1,
    DenseAttr,
    Operation,
    Program,
    ShapedType,
    Type,
    Value,
    VectorType,
    is_constant,
    types_of,
)
from foldcheck.reduce.edits.draft import Draft, Edit, drop_operand, inner_ops, returns, used_values

_MAX_BYPASSES = 3


def fewer_results(program: Program) -> Iterator[Edit]:
    count = len(program.type.results)
    choices = [[n] for n in range(count)] if count > 2 else []
    choices += [[n for n in range(count) if n != dropped] for dropped in range(count)]
    for kept in choices:
        yield Edit(partial(_return_only, kept), "results")


def _return_only(kept: list[int], draft: Draft) -> None:
    for op in returns(draft.function):
        op.operands = [op.operands[n] for n in kept]


def fewer_arguments(program: Program) -> Iterator[Edit]:
    """Any edit drops the unused ones, but it may be that none has been kept."""
    if not used_values(program.function) >= set(program.entry.arguments):
        yield Edit(lambda draft: None, "arguments")


def deletions(program: Program) -> Iterator[Edit]:
    """Without a run of the ops that stand for their effect: halves first, then single ones."""
    used = used_values(program.function)
    unused = [op for op in inner_ops(program) if used.isdisjoint(op.results)]
    length = len(unused)
    while length:
        for start in range(0, len(unused), length):
            run = unused[start : start + length]
            yield Edit(partial(_delete, run), ("delete", *run))
        length //= 2


def _delete(ops: list[Operation], draft: Draft) -> None:
    for op in ops:
        draft.substitute(draft[op])


def cuts(program: Program) -> Iterator[Edit]:
    """With arguments in place of one op. Later ops come first, since more falls with them."""
    for op in [*inner_ops(program)][::-1]:
        if op.results and (not is_constant(op) or constant_class(op) == "poison"):
            yield Edit(partial(_cut, op), ("replace", op))


def fewer_constants(program: Program) -> Iterator[Edit]:
    """With an argument in place of one constant, or of all that are equal."""
    equals: dict[Hashable, list[Operation]] = {}
    for op in filter(is_constant, program.function.walk()):
        yield Edit(partial(_cut, op), ("replace", op))
        equals.setdefault((*types_of(op.results), *op.attributes.values()), []).append(op)
    for ops in equals.values():
        if len(ops) > 1:
            yield Edit(partial(_cut_as_one, ops), ("replace", ops[0]))


def _cut_as_one(ops: list[Operation], draft: Draft) -> None:
    for op in ops[1:]:
        draft.replace(draft[op].results, draft[ops[0]].results)
    _cut(ops[0], draft)


def _cut(op: Operation, draft: Draft) -> None:
    draft.cut(draft[op].results)


def bypasses(program: Program) -> Iterator[Edit]:
    """With one of an op's operands in place of its result, even if that is a cast of it."""
    used = used_values(program.function)
    for op in inner_ops(program):
        for result in filter(used.__contains__, op.results):
            fitting = [value for value in dict.fromkeys(op.operands) if value.type is result.type]
            if len(op.operands) == 1 and _differ_in_extents(op.operands[0].type, result.type):
                fitting = op.operands
            for operand in fitting[:_MAX_BYPASSES]:
                yield Edit(partial(_bypass, result, operand), ("replace", op))


def _differ_in_extents(first: Type, second: Type) -> bool:
    return (
        isinstance(first, ShapedType)
        and isinstance(second, type(first))
        and (first.rank, first.element) == (second.rank, second.element)
    )


def _bypass(result: Value, operand: Value, draft: Draft) -> None:
    draft.replace([draft[result]], [draft[operand]])


def constants_for_vectors(program: Program) -> Iterator[Edit]:
    """With a splat in place of an op that makes a vector for another, such as a mask."""
    ops = computing_ops(program)
    read = {value for op in ops for value in op.operands}
    for op in ops:
        type = op.result.type if len(op.results) == 1 and op.result in read else None
        if isinstance(type, VectorType) and not op.regions:
            for bits in (1, 0) if type.element is I1 else (0,):
                yield Edit(partial(_make_constant, op, DenseAttr((bits,), type)), ("splat", op))


def _make_constant(op: Operation, value: DenseAttr, draft: Draft) -> None:
    copy = draft[op]
    copy.name, copy.operands, copy.attributes = "arith.constant", [], {"value": value}


def fewer_operands(program: Program) -> Iterator[Edit]:
    """Without one operand, in case it is optional or one of many.

    An op whose body takes arguments keeps its own: an old verifier lets a loop go without bounds.
    """
    for op in computing_ops(program):
        if any(block.arguments for region in op.regions for block in region):
            continue
        if not op.results or len(op.operands) > 2 or len(set(types_of(op.operands))) > 1:
            for position in reversed(range(len(op.operands))):
                yield Edit(partial(_drop_operand, op, position), ("operands", op, position))


def _drop_operand(op: Operation, position: int, draft: Draft) -> None:
    if position < len(draft[op].operands):
        drop_operand(draft[op], position)


def separate_uses(program: Program) -> Iterator[Edit]:
    """With a new argument at one use of a shared value, so that only needed sharing stays.

    Indices and bounds may stay shared, since that reads better and no key records it.
    """
    uses = [(op, n, value) for op in computing_ops(program) for n, value in enumerate(op.operands)]
    values = [value for _, _, value in uses]
    for op, position, value in uses:
        is_inner_argument = not (value.owner or value in program.entry.arguments)
        is_computed = value.owner and not is_constant(value.owner)
        if (values.count(value) > 1 or is_inner_argument) and (is_computed or is_lanewise(op)):
            yield Edit(partial(_separate, op, position, value), ("use", op, position))


def _separate(op: Operation, position: int, value: Value, draft: Draft) -> None:
    if draft[op].operands[position : position + 1] == [draft[value]]:
        draft[op].operands[position] = draft.argument(draft[value].type)


def fewer_kinds_of_op(program: Program) -> Iterator[Edit]:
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
                yield Edit(partial(_rename, op, model.name), "kinds")


def _rename(op: Operation, name: str, draft: Draft) -> None:
    draft[op].name = name


def _signature(op: Operation) -> object:
    return types_of(op.operands), types_of(op.results)


def constants_last(program: Program) -> Iterator[Edit]:
    for op in computing_ops(program):
        constant = [bool(value.owner and is_constant(value.owner)) for value in op.operands]
        if constant == [True, False] and op.operands[0].type is op.operands[1].type:
            yield Edit(partial(_swap, op), ("swap", op))


def _swap(op: Operation, draft: Draft) -> None:
    draft[op].operands.reverse()
