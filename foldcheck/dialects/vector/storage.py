"""What the ops that read and write memrefs and tensors share."""

from collections.abc import Sequence

from foldcheck.dialects import Context, Types
from foldcheck.dialects.vector.shapes import is_element
from foldcheck.ir import MemRefType, ShapedType, Type, Value, VectorType
from foldcheck.semantics.memory.layouts import layout_of
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.threads import Use
from foldcheck.terms import Int, Position, Shaped, Term, any_of
from foldcheck.terms.shaped import index

Base = MemRef | Shaped


def _is_cell(type: Type) -> bool:
    return is_element(type.element if isinstance(type, VectorType) else type)


MemRefs = Types(_is_cell, "memref")
Bases = Types(_is_cell, "memref", "tensor")


def type_of(base: Value) -> ShapedType:
    assert isinstance(base.type, ShapedType)
    return base.type


def scalars_from(base: Base, indices: Sequence[Int]) -> tuple[Base, Position, Term]:
    """`base` with scalars for elements, where `indices` point in it, and when they are poison."""
    view = base.scalars() if isinstance(base, MemRef) else base
    start = [i.bits.sext(64) for i in indices] + [index(0)] * (len(view.shape) - len(indices))
    return view, tuple(start), any_of([i.poison for i in indices])


def lanes_of(ctx: Context, base: Base) -> Shaped:
    return ctx.memory.contents(ctx, base) if isinstance(base, MemRef) else base


def require_buffer(ctx: Context, base: Base) -> None:
    """A poison memref is undefined even where no lane is accessed."""
    if isinstance(base, MemRef):
        ctx.undefined_if(base.poison)


def access(ctx: Context, base: Base, at: Position, when: Term, *, writing: bool) -> None:
    """Notes an access. Its position is not checked against the shape."""
    if isinstance(base, MemRef):
        with ctx.branch(when):
            ctx.memory.access(ctx, base, at, Use.WRITE if writing else Use.READ)


def has_unit_stride(type: ShapedType) -> bool:
    return not isinstance(type, MemRefType) or layout_of(type).strides[-1:] in ((), (1,))
