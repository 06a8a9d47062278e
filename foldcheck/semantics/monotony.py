"""Where a value may be worse than poison.

Most ops are monotone: on a value, they do only what they may do on poison. `math.ipowi` is not. It
is undefined on 0 and -1, and only gives poison on poison and -1. A proof that lets both sides go on
from the same unknowns never runs such an op on the output's value in the place of the input's
poison. So it must ask for poison in the same cases, of all that may flow into one.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from foldcheck.ir import INDEX, FloatType, Operation, Program, Type, Value, symbol_name
from foldcheck.ir.aggregates import is_pointer, leaf_types
from foldcheck.ir.program import is_function
from foldcheck.ir.symbols import paths_in
from foldcheck.semantics.op import Op

MONOTONE = frozenset(
    [
        *("affine", "arith", "bufferization", "builtin", "cf", "complex", "func", "index"),
        *("linalg", "llvm", "math", "memref", "scf", "tensor", "tosa", "ub", "vector"),
    ]
)
"""The dialects whose ops are, but for those below. Nothing is taken for granted of any other."""
_NOT_MONOTONE = (
    *("affine.apply", "affine.delinearize_index", "affine.linearize_index", "affine.max"),
    *("affine.min", "affine.prefetch", "builtin.unrealized_conversion_cast", "llvm.intr.assume"),
    *("llvm.intr.masked.", "llvm.inttoptr", "math.ipowi", "memref.reinterpret_cast"),
)
_VIEWS = frozenset(
    f"memref.{name}"
    for name in (
        *("assume_alignment", "cast", "collapse_shape", "distinct_objects", "expand_shape"),
        *("memory_space_cast", "reinterpret_cast", "reshape", "subview", "transpose", "view"),
    )
)
"""They check less of a poison memref than of any other."""
_MEASURES = frozenset(["memref.dim", "memref.extract_strided_metadata", "tensor.dim"])
_READ_NO_MEMORY = _MEASURES | (_VIEWS - {"memref.reshape"}) | {"arith.select"}
INDIRECT_CALLS = ("func.call_indirect", "llvm.call")
_ADDRESSES = ("llvm.mlir.addressof", "memref.get_global")


class Fragile(NamedTuple):
    """What may flow into such an op: lanes of these `types`, or `all`, even those in memory.

    If anything does, so may the poison of a whole memref, or of a tensor's extents.
    """

    types: frozenset[Type] = frozenset()
    all: bool = False
    any: bool = False


EVERYTHING = Fragile(all=True, any=True)


def fragile_operands(op: Operation) -> list[Value]:
    """Of an op of the `MONOTONE` dialects, those on which it is not."""
    # A masked access may check the alignment of an index that no lane uses, unless that is poison.
    is_aligned = op.dialect == "vector" and "alignment" in op.attributes
    if is_aligned or op.name.startswith(_NOT_MONOTONE):
        return op.operands
    if op.name.startswith("vector.transfer_"):
        # With no lane on, a negative index is undefined, and one that is poison is not.
        return [x for x in op.operands if x.type is INDEX]
    return [x for x in op.operands if _is_buffer(x)] if op.name in _VIEWS else []


def fragile_in(program: Program, declaration: Callable[[Operation], type[Op] | None]) -> Fragile:
    ops = [op for top in program.tops for op in (top, *top.walk())]
    found: list[Value] = []
    for op in ops:
        if op.dialect in MONOTONE:
            found += fragile_operands(op)
        elif op.operands and _has_meaning(declaration(op)):
            return EVERYTHING
    return _flowing_into(found, ops, _unseen(ops, declaration)) if found else Fragile()


def _unseen(
    ops: list[Operation], declaration: Callable[[Operation], type[Op] | None]
) -> Callable[[Operation], bool]:
    """Whether an op's results or block arguments may come from code that is not among `ops`.

    Such code may make them of anything that it was ever given, or can read.
    """
    passed_on = {path[-1] for op in ops if op.name != "func.call" for path in paths_in(op)}
    defined = {
        symbol_name(op)
        for op in ops
        if op.name == "func.func" and any(op.regions) and "llvm.linkage" not in op.attributes
    }

    def is_unseen(op: Operation) -> bool:
        ends = (x for block in op.blocks() for x in block.operations[-1:] if x.successors)
        if not all(_has_meaning(declaration(x)) for x in ends):
            return True
        if is_function(op):
            return symbol_name(op) in passed_on
        if op.name == "func.call":
            return any(path[-1] not in defined for path in paths_in(op))
        may_call = op.name in INDIRECT_CALLS or (paths_in(op) and op.name not in _ADDRESSES)
        return bool(may_call) or not _has_meaning(declaration(op))

    return is_unseen


def _flowing_into(
    found: list[Value], ops: list[Operation], is_unseen: Callable[[Operation], bool]
) -> Fragile:
    holders = {x: op for op in ops for region in op.regions for b in region for x in b.arguments}
    seen, followed = set(found), set[tuple[Operation, Type]]()
    # A tensor of floats mostly gets here by its extents alone.
    floats_count = any(_is_float(x.type) and not _is_buffer(x) for x in found)
    for value in found:
        op, element = value.owner or holders.get(value), value.type.element
        if op is None or (op, element) in followed:
            continue
        followed.add((op, element))
        if is_unseen(op):
            return EVERYTHING
        own = op.operands
        if op.regions and op.dialect in ("affine", "scf"):
            own = [x for x in own if x.type.element is element]
        elif op.name not in _READ_NO_MEMORY and any(map(_is_buffer, own)):
            return EVERYTHING
        if op.name not in _MEASURES and not _is_float(element):
            floats_count |= any(_is_float(x.type) for x in own)
        for source in (*own, *(x for x in _passed_to(op, ops) if x.type.element is element)):
            if source not in seen:
                seen.add(source)
                found.append(source)
    types = {leaf.element for x in found if not _is_buffer(x) for leaf in leaf_types([x.type])}
    return Fragile(frozenset(x for x in types if floats_count or not _is_float(x)), any=True)


def _passed_to(op: Operation, ops: list[Operation]) -> Iterator[Value]:
    """What may become one of its results or block arguments, by a terminator or a call."""
    yield from _handed_on([op])
    if is_function(op):
        yield from (x for call in ops if call.name == "func.call" for x in call.operands)
    elif op.name == "scf.reduce":
        yield from (x for loop in ops if loop.name == "scf.parallel" for x in loop.operands)
    elif op.name == "func.call":
        yield from _handed_on(filter(is_function, ops))


def _handed_on(ops: Iterable[Operation]) -> Iterator[Value]:
    for block in (block for op in ops for block in op.blocks()):
        for op in block.operations:
            if op is block.operations[-1] or op.name == "tensor.parallel_insert_slice":
                yield from op.operands


def _has_meaning(declared: type[Op] | None) -> bool:
    """An op with none is an event, which is defined to take any refinement of its operands."""
    return bool(declared and declared.meaning)


def _is_buffer(value: Value) -> bool:
    leaves = leaf_types([value.type])
    return any(is_pointer(x) or getattr(x, "keyword", "") == "memref" for x in leaves)


def _is_float(type: Type) -> bool:
    return isinstance(getattr(type.element, "part", type.element), FloatType)
