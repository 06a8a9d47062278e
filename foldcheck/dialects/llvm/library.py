"""The functions of C and of MLIR's runtime that the lowering of `memref` calls by name."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import product

from foldcheck.dialects import Context
from foldcheck.dialects.builtin.descriptors import descriptor_type, memref_of
from foldcheck.dialects.llvm.accesses import load
from foldcheck.dialects.llvm.allocations import allocate
from foldcheck.dialects.memref.accesses import copy
from foldcheck.errors import Unsupported
from foldcheck.ir import I8, Operation, Type, integer_type, memref_type, parse_type
from foldcheck.reasons import Reading
from foldcheck.semantics.effects import (
    ARGUMENTS,
    NO_READ,
    NO_WRITE,
    OTHER,
    RETURNS,
    TARGET,
    function_attrs,
)
from foldcheck.semantics.function_attributes import further_claims, is_tail_call
from foldcheck.semantics.memory.blocks import is_allocated
from foldcheck.semantics.memory.lifetimes import or_null
from foldcheck.semantics.memory.pointers import alignment_gap, is_null, moved, view_at
from foldcheck.semantics.memory.views import MALLOC_ALIGNMENT, MemRef
from foldcheck.semantics.undef import definite
from foldcheck.terms import Datum, Int, Shaped

_MAX_RANK = 64


def _allocating(kind: int, size: int, *others: str) -> set[str]:
    """`kind` and `size` are as LLVM packs them."""
    passed = f'["allockind", "{kind}"]', f'["allocsize", "{size}"]', _FAMILY
    return {*passed, "res_attrs 0 llvm.noalias", *others}


_FAMILY = '["alloc-family", "malloc"]'
_CLAIMS = {
    "malloc": _allocating(9, 0xFFFF_FFFF),
    "calloc": _allocating(17, 1),
    "aligned_alloc": _allocating(41, 0x1_FFFF_FFFF, "arg_attrs 0 llvm.allocalign"),
    "free": {'["allockind", "4"]', _FAMILY, "arg_attrs 0 llvm.allocptr"},
    "memrefCopy": set[str](),
}
"""What LLVM itself says of each function."""


def is_as_in_c(op: Operation, name: str) -> bool:
    """Whether a call or a declaration promises only what the function of that name keeps."""
    kept: set[Hashable] = {*RETURNS, "mustprogress", *product((NO_READ, NO_WRITE), (OTHER, TARGET))}
    if name == "free":
        kept |= {("nocapture", 0)}
    elif name.endswith("alloc"):
        kept |= {"nofree", (NO_READ, ARGUMENTS), (NO_WRITE, ARGUMENTS)}
    else:
        kept = set()
    # Only `memrefCopy` is handed the stack, which a tail call may not access.
    is_barred = name == "memrefCopy" and is_tail_call(op)
    return further_claims(op) <= _CLAIMS[name] and function_attrs(op) <= kept and not is_barred


def _malloc(ctx: Context, size: Int) -> list[Datum]:
    return [or_null(ctx, allocate(ctx, size, 1, MALLOC_ALIGNMENT, on_stack=False))]


def _calloc(ctx: Context, count: Int, size: Int) -> list[Datum]:
    count, size = (definite(ctx, x, or_poison=False) for x in (count, size))
    made = allocate(ctx, count.zext(128) * size.zext(128), 1, MALLOC_ALIGNMENT, on_stack=False)
    row = view_at(made, I8, (count.bits * size.bits,))
    ctx.memory.fill(ctx, row, Shaped.of(row.shape, [Int.of(0, 8)]))
    return [or_null(ctx, made)]


def _aligned_alloc(ctx: Context, alignment: Int, size: Int) -> list[Datum]:
    if (wanted := alignment.bits.known) is None or wanted.bit_count() != 1:
        raise Unsupported("aligned_alloc has no constant power of two as its alignment")
    return [or_null(ctx, allocate(ctx, size, 1, wanted, on_stack=False))]


def _free(ctx: Context, pointer: MemRef) -> list[Datum]:
    pointer = definite(ctx, pointer, or_poison=False)
    with ctx.branch(~is_null(pointer)):
        is_inside = is_allocated(pointer.block) & pointer.base.ne(0)
        if pointer.roams:
            # It comes from a descriptor, whose allocated pointer lies before the memref's base.
            pointer = moved(pointer, alignment_gap(ctx.memory, pointer.block))
            is_inside &= pointer.base.ne(0)
            ctx.perhaps_undefined_if(is_inside, Reading.FREE_THROUGH_VIEW)
        else:
            ctx.undefined_if(is_inside)
        ctx.memory.release(ctx, replace(pointer, roams=True), is_base=True)
    return []


def _described(ctx: Context, unranked: MemRef, element: Type) -> MemRef:
    """The memref behind a pointer to a rank and a pointer to its descriptor."""
    rank, descriptor = load(ctx, unranked, parse_type("!llvm.struct<(i64, ptr)>")).members
    if (axes := rank.bits.known) is None or axes > _MAX_RANK:
        raise Unsupported("memrefCopy is given a memref of no constant rank")
    _, aligned, *numbers = load(ctx, descriptor, descriptor_type(axes, 64)).members
    return memref_of(ctx, memref_type([None] * axes, element), aligned, numbers)


def _memref_copy(ctx: Context, size: Int, source: MemRef, target: MemRef) -> list[Datum]:
    if size.bits.known not in (1, 2, 4, 8, 16):
        raise Unsupported("memrefCopy is given elements of no usual size")
    element = integer_type(8 * size.bits.value)
    copy(ctx, _described(ctx, source, element), _described(ctx, target, element))
    return []


LIBRARY: dict[str, tuple[str, Callable[..., list[Datum]]]] = {
    "malloc": ("(i64) -> !llvm.ptr", _malloc),
    "calloc": ("(i64, i64) -> !llvm.ptr", _calloc),
    "aligned_alloc": ("(i64, i64) -> !llvm.ptr", _aligned_alloc),
    "free": ("(!llvm.ptr) -> ()", _free),
    "memrefCopy": ("(i64, !llvm.ptr, !llvm.ptr) -> ()", _memref_copy),
}
