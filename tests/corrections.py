"""Respells the ops that MLIR 22 lowers wrongly, so that the runner shows what a program means.

Each correction keeps the meaning for all operands. It changes an op in place, and gives the ops
that must come before it.
"""

from foldcheck.ir import (
    I1,
    I32,
    I64,
    INDEX,
    IntArrayAttr,
    Operation,
    index_attr,
    integer_attr,
    integers_of,
)


def corrected(program):
    program = program.clone()
    for top in (program.function, *program.symbols.values()):
        masked = {op.regions[0][0] for op in top.walk() if op.name == "vector.mask"}
        for block in list(top.blocks()):
            if block not in masked:
                block.operations = [new for op in block.operations for new in (*_correct(op), op)]
    return program


def _correct(op):
    mask = op if op.name == "vector.mask" else None
    if mask:
        op = mask.regions[0][0].operations[0]
    return CORRECTIONS[op.name](op, mask) if op.name in CORRECTIONS else []


def _replace_operand(op, place, name, type, **attributes):
    new = Operation(name, [op.operands[place]], [type], attributes)
    op.operands[place] = new.result
    return new


def _reduce_a_new_dimension(op, mask):
    """With no dimension to reduce, the folder drops the accumulator, and lowerings run folders."""
    if integers_of(op.attributes["reduction_dims"]):
        return []
    op.attributes = {**op.attributes, "reduction_dims": IntArrayAttr((0,), I64)}
    widened = [(user, user.operands[0].type) for user in (op, mask) if user]
    return [
        _replace_operand(user, 0, "vector.broadcast", type.with_shape((1, *type.shape)))
        for user, type in widened
    ]


def _copy_the_destination(op, mask):
    """Bufferization takes a write of a whole tensor to need no copy, though a mask spares lanes."""
    if not op.results:
        return []
    sizes = IntArrayAttr((0, 1, 0), I32)
    type = op.result.type
    return [_replace_operand(op, 1, "bufferization.alloc_tensor", type, operandSegmentSizes=sizes)]


def _number_the_cases(op, mask):
    """The lowering cuts the selector and the cases to 32 bits."""

    def constant(number):
        return add("arith.constant", [], INDEX, value=index_attr(number))

    def add(name, operands, type, **attributes):
        ops.append(Operation(name, operands, [type], attributes))
        return ops[-1].result

    ops, cases = [], integers_of(op.attributes["cases"])
    chosen = constant(len(cases))
    for number, case in enumerate(cases):
        same = add("arith.cmpi", [op.operands[0], constant(case)], I1, predicate=integer_attr(0))
        chosen = add("arith.select", [same, constant(number), chosen], INDEX)
    op.operands[0] = chosen
    op.attributes = {**op.attributes, "cases": IntArrayAttr(tuple(range(len(cases))), I64)}
    return ops


def _branch_to_the_default(op, mask):
    """A switch with no cases crashes the translation to LLVM."""
    if len(op.successors) == 1:
        op.name, op.operands, op.attributes, op.properties = "cf.br", op.operands[1:], {}, ()
    return []


CORRECTIONS = {
    "cf.switch": _branch_to_the_default,
    "scf.index_switch": _number_the_cases,
    "vector.multi_reduction": _reduce_a_new_dimension,
    "vector.transfer_write": _copy_the_destination,
}
