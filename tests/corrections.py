"""Respells the ops that MLIR 22 lowers wrongly, so that the runner shows what a program means.

Each correction changes an op in place, and keeps its meaning for all operands.
"""

import re
from itertools import product

from foldcheck.ir import (
    I1,
    I8,
    I32,
    I64,
    INDEX,
    ComplexType,
    IntArrayAttr,
    MemRefType,
    Operation,
    ShapedType,
    SparseAttr,
    Value,
    VectorType,
    dense_attr,
    index_attr,
    integer_attr,
    integers_of,
)
from foldcheck.strategies.constant_values import splat

# A choice between equal constants would fold.
UNUSUAL_BITS = 0x5A


def corrected(program):
    program = program.clone()
    for top in program.tops:
        masked = {op.regions[0][0] for op in top.walk() if op.name == "vector.mask"}
        for block in list(top.blocks()):
            if block not in masked:
                block.operations = [new for op in block.operations for new in _Site(op).corrected()]
    return program


class _Site:
    """An op, the `vector.mask` around it if there is one, and what is added before and after."""

    def __init__(self, op):
        self.outer, self.before, self.after = op, [], []
        self.mask = op if op.name == "vector.mask" else None
        self.op = op.regions[0][0].operations[0] if self.mask else op

    def corrected(self):
        if self.op.dialect in ("complex", "vector") or self.op.name == "math.atan2":
            _hide_the_operands(self)
        if re.search("vector.*(transfer|load|store|gather|scatter)", self.op.name):
            _keep_bits_in_bytes(self)
        if self.op.name.startswith("vector.transfer_"):
            _bound_the_indices(self)
        if self.op.name in CORRECTIONS:
            CORRECTIONS[self.op.name](self, self.op)
        return [*self.before, self.outer, *self.after]

    def add(self, name, operands, type, **attributes):
        self.before.append(Operation(name, operands, [type], attributes))
        return self.before[-1].result

    def constant(self, value):
        return self.add("arith.constant", [], value.type, value=value)

    def hidden(self, value):
        """The same value, chosen by a condition that no folder can see through."""
        true = self.add("llvm.freeze", [self.constant(integer_attr(1, I1))], I1)
        name = "complex.constant" if isinstance(value.type, ComplexType) else "arith.constant"
        other = self.add(name, [], value.type, value=splat(value.type, UNUSUAL_BITS))
        return self.add("arith.select", [true, value, other], value.type)

    def pass_through(self, op, place, name, type, **attributes):
        op.operands[place] = self.add(name, [op.operands[place]], type, **attributes)


def _hide_the_operands(site):
    """Lowerings run folders, and some that look at where an operand comes from are wrong."""
    op = site.op
    # A position in a vector can only be lowered where it is a constant.
    shown = INDEX if op.name in ("vector.extract", "vector.insert") else None
    for place, value in enumerate(op.operands):
        if value.owner and value.type is not shown and not _is_buffer(value.type):
            op.operands[place] = site.hidden(value)


def _keep_bits_in_bytes(site):
    """LLVM packs a vector of `i1` into bits, where a buffer has a byte for each."""
    op = site.op
    if not any(_is_buffer(value.type) and value.type.element is I1 for value in op.operands):
        return
    data = [(op, place) for place in range(len(op.operands)) if place != _place_of_mask(op)]
    data += [(site.mask, 1)] * bool(site.mask and site.mask.operands[1:])
    for user, place in data:
        if (type := user.operands[place].type).element is I1:
            is_memory = isinstance(type, MemRefType)
            cast = "builtin.unrealized_conversion_cast" if is_memory else "arith.extui"
            site.pass_through(user, place, cast, _in_bytes(type))
    for place, value in enumerate(site.outer.results):
        site.outer.results[place] = Value(_in_bytes(value.type), site.outer)
        op.results[place].type = site.outer.results[place].type
        site.after.append(Operation("arith.trunci", [site.outer.results[place]]))
        site.after[-1].results, value.owner = [value], site.after[-1]


def _bound_the_indices(site):
    """The lowering adds the lane to an index before it checks the bounds, which may overflow."""
    first = 2 if site.op.name == "vector.transfer_write" else 1
    for place in range(
        first, first + integers_of(site.op.attributes["operandSegmentSizes"])[first]
    ):
        sides = [site.op.operands[place], site.constant(index_attr(2**30))]
        site.op.operands[place] = site.add("arith.minsi", sides, INDEX)


def _is_buffer(type):
    return isinstance(type, ShapedType) and not isinstance(type, VectorType)


def _in_bytes(type):
    return type.with_element(I8) if isinstance(type, ShapedType) else I8


def _place_of_mask(op):
    if op.name.startswith("vector.transfer_"):
        has_mask = integers_of(op.attributes["operandSegmentSizes"])[-1]
        return len(op.operands) - 1 if has_mask else None
    return None if re.search(r"[._](load|store)$", op.name) else len(op.operands) - 2


def _reduce_a_new_dimension(site, op):
    """With no dimension to reduce, the folder drops the accumulator."""
    if not integers_of(op.attributes["reduction_dims"]):
        op.attributes = {**op.attributes, "reduction_dims": IntArrayAttr((0,), I64)}
        for user in filter(None, (op, site.mask)):
            type = user.operands[0].type
            site.pass_through(user, 0, "vector.broadcast", type.with_shape((1, *type.shape)))


def _copy_the_destination(site, op):
    """Bufferization takes a write of a whole tensor to need no copy, though a mask spares lanes."""
    if op.results:
        sizes = {"operandSegmentSizes": IntArrayAttr((0, 1, 0), I32)}
        site.pass_through(op, 1, "bufferization.alloc_tensor", op.result.type, **sizes)


def _write_out_every_lane(site, op):
    """Folders read stray memory for the zeros of a sparse constant of `index`."""
    value = op.attributes["value"]
    if isinstance(value, SparseAttr) and value.type.element is INDEX:
        listed = dict(reversed(value.entries))
        lanes = [listed.get(at, 0) for at in product(*map(range, value.type.shape))]
        op.attributes = {"value": dense_attr(lanes, value.type)}


def _join_the_masks(site, op):
    """Under `vector.mask`, the lowering forgets a gather's own mask and passthru."""
    if site.mask:
        masks = [site.mask.operands[0], op.operands[-2]]
        op.operands[-2] = site.add("arith.andi", masks, masks[0].type)
        site.outer, op.results = op, site.mask.results
        op.result.owner = op


def _read_the_first_values(site, op):
    """Bufferization lets the body use a shared tensor as room for its own results."""
    (body,), count = op.regions[0], len(op.results)
    first = dict(zip(body.arguments[::-1][:count], op.operands[::-1], strict=False))
    for inner in op.walk():
        kept = 1 if inner.name == "tensor.parallel_insert_slice" else None
        inner.operands = [v if n == kept else first.get(v, v) for n, v in enumerate(inner.operands)]


def _number_the_cases(site, op):
    """The lowering cuts the selector and the cases to 32 bits."""
    cases = integers_of(op.attributes["cases"])
    chosen = site.constant(index_attr(len(cases)))
    for number, case in enumerate(cases):
        sides = [op.operands[0], site.constant(index_attr(case))]
        same = site.add("arith.cmpi", sides, I1, predicate=integer_attr(0))
        chosen = site.add("arith.select", [same, site.constant(index_attr(number)), chosen], INDEX)
    op.operands[0] = chosen
    op.attributes = {**op.attributes, "cases": IntArrayAttr(tuple(range(len(cases))), I64)}


def _branch_to_the_default(site, op):
    """A switch with no cases crashes the translation to LLVM."""
    if len(op.successors) == 1:
        op.name, op.operands, op.attributes, op.properties = "cf.br", op.operands[1:], {}, ()


CORRECTIONS = {
    "arith.constant": _write_out_every_lane,
    "cf.switch": _branch_to_the_default,
    "scf.forall": _read_the_first_values,
    "scf.index_switch": _number_the_cases,
    "vector.gather": _join_the_masks,
    "vector.multi_reduction": _reduce_a_new_dimension,
    "vector.transfer_write": _copy_the_destination,
}
