"""Ops that turn tensors into buffers and back, and that own buffers."""

from collections.abc import Hashable
from typing import Any

from foldcheck.dialects import (
    AnyAttribute,
    Context,
    Unit,
    attribute,
    operand,
    operands,
    optional_operand,
    result,
    results,
)
from foldcheck.dialects.memref.allocations import space_of
from foldcheck.dialects.memref.descriptors import is_base
from foldcheck.dialects.tensor.casts import Cast
from foldcheck.dialects.tensor.extents import as_tensor, as_view, extents
from foldcheck.dialects.tensor.signatures import (
    Containers,
    MemRefs,
    ShapedOp,
    Tensors,
    may_be_cast,
    type_of,
)
from foldcheck.ir import I1, INDEX, MemRefType, Type, Value
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.memory.layouts import layout_of, memory_space
from foldcheck.semantics.memory.lending import buffer_of, lend, tensor_of
from foldcheck.semantics.memory.overlaps import overlaps_itself
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.threads import Use
from foldcheck.terms import FALSE, TRUE, Int, Shaped, Term, any_of
from foldcheck.terms.shaped import same

Buffers = Containers("memref")

_COMPARES = Reason(Ground.UNMODELLED, "a `dealloc` of the output compares the addresses of buffers")
_CLONES = Reason(Ground.UNMODELLED, "a clone in the output may be a copy, or its source itself")
_WRITABLE = Reason(Ground.UNMODELLED, "ops on a `writable` tensor may be meant to write its buffer")
_PROMISE = Reason(Ground.UNMODELLED, "the output promises `restrict` or `read_only` of a buffer")


class AllocTensor(ShapedOp, name="bufferization.alloc_tensor"):
    sizes, copy, size_hint = operands(INDEX), optional_operand(Tensors), optional_operand(INDEX)
    out = result(Tensors)
    memory_space = attribute(AnyAttribute, default=None)

    @property
    def unread(self) -> Hashable:
        return None if self.memory_space is None else str(self.memory_space)

    def is_valid(self) -> bool:
        wanted = 0 if self.copy else type_of(self.out).shape.count(None)
        return not self.size_hint and len(self.sizes) == wanted

    def meaning(self, ctx: Context, sizes: list[Int], copy: Shaped | None, hint: None) -> Shaped:
        type = type_of(self.out)
        return ctx.unwritten(type, extents(ctx, type.shape, sizes)) if copy is None else copy


class Backed(Shaped):
    """A tensor that was made of `buffer`, which has the type `type`."""

    __slots__ = ("buffer", "type")
    buffer: MemRef
    type: MemRefType


class Bridge(ShapedOp):
    @property
    def is_local(self) -> bool:
        """What it does to a buffer bears on all other uses of that."""
        return False


class Conversion(Bridge):
    def is_valid(self) -> bool:
        old, new = self.operation.operands[0].type, self.operation.result.type
        return old.element is new.element and may_be_cast(old, new)


class ToTensor(Conversion, name="bufferization.to_tensor"):
    buffer = operand(Buffers)
    out = result(Tensors)
    restrict, writable = attribute(Unit, default=False), attribute(Unit, default=False)

    def meaning(self, ctx: Context, buffer: MemRef) -> Shaped:
        contents = tensor_of(ctx, buffer)
        if self.restrict:
            ctx.left_open(_PROMISE)
        if self.writable:
            ctx.approximate(Direction.FEWER_INPUTS, _WRITABLE)
            # What is computed from the tensor may be written into the buffer.
            with ctx.branch(ctx.permitted(Reading.LENT_BUFFER)):
                ctx.memory.fill(ctx, buffer, ctx.unwritten(type_of(self.out), buffer.shape))
        made = Backed(contents.shape, contents.at)
        # A tensor that nothing uses shares nothing. Older passes leave such ops behind.
        made.buffer = lend(ctx, buffer) if ctx.users_of(self.out) else buffer
        made.type = _memref(self.buffer.type)
        return as_tensor(ctx, made, self.out.type)


def _memref(type: Type) -> MemRefType:
    assert isinstance(type, MemRefType)
    return type


def _says_no_more(type: MemRefType, known: MemRefType) -> bool:
    """Whether each buffer of the `known` type is one of this type too."""
    layout, other = layout_of(type), layout_of(known)
    pairs = zip(layout.numbers, other.numbers, strict=True)
    fits = other.plain if layout.plain else all(a in (None, b) for a, b in pairs)
    return fits and memory_space(type) == memory_space(known)


def _was_a_buffer(tensor: Value) -> bool:
    """Any other op makes a tensor of its own, though its meaning may hand on the same lanes."""
    while cast := Cast.defining(tensor):
        tensor = cast.source
    return ToTensor.defining(tensor) is not None


class ToBuffer(Conversion, name="bufferization.to_buffer"):
    tensor = operand(Tensors)
    out = result(Buffers)
    read_only = attribute(Unit, default=False)

    @property
    def unread(self) -> Hashable:
        return space_of(self.out)

    def meaning(self, ctx: Context, tensor: Any) -> MemRef:
        type = _memref(self.out.type)
        is_backed = isinstance(tensor, Backed) and _was_a_buffer(self.tensor)
        if self.read_only:
            ctx.left_open(_PROMISE)
        if is_backed and _says_no_more(type, tensor.type):
            return as_view(ctx, tensor.buffer, type)
        made = buffer_of(ctx, as_tensor(ctx, tensor, type), type)
        ctx.memory.read_only += (made.block,) * self.read_only
        return lend(ctx, made).poison_if(tensor.shape_poison if None in type.shape else FALSE)


class Clone(Conversion, name="bufferization.clone"):
    source = operand(Buffers)
    out = result(Buffers)

    def is_valid(self) -> bool:
        return super().is_valid() and not memory_space(_memref(self.out.type))

    def meaning(self, ctx: Context, source: MemRef) -> MemRef:
        type = _memref(self.out.type)
        ctx.left_open(_CLONES)
        contents = tensor_of(ctx, lend(ctx, source, may_be_freed=True))
        return lend(ctx, buffer_of(ctx, as_tensor(ctx, contents, type), type), may_be_freed=True)


class MaterializeInDestination(Bridge, name="bufferization.materialize_in_destination"):
    source, dest = operand(Tensors), operand(Containers("tensor", "memref"))
    outs = results(Tensors)
    restrict, writable = attribute(Unit, default=False), attribute(Unit, default=False)

    def is_valid(self) -> bool:
        gives = len(self.outs) == (not isinstance(self.dest.type, MemRefType))
        return gives and may_be_cast(self.source.type, self.dest.type)

    def meaning(self, ctx: Context, source: Shaped, dest: Shaped | MemRef) -> list[Shaped]:
        if isinstance(dest, Shaped):
            ctx.require(same(source.shape, dest.shape))
            return [as_tensor(ctx, source, self.dest.type)]
        ctx.undefined_if(dest.poison | ~same(source.shape, dest.shape) | overlaps_itself(ctx, dest))
        if self.restrict:
            ctx.left_open(_PROMISE)
        ctx.memory.access_all(ctx, dest, Use.WRITE)
        ctx.memory.fill(ctx, dest, source)
        return []


class Dealloc(ShapedOp, name="bufferization.dealloc"):
    memrefs, conditions, retained = operands(MemRefs), operands(I1), operands(MemRefs)
    outs = results(I1)

    def is_valid(self) -> bool:
        return (len(self.memrefs), len(self.retained)) == (len(self.conditions), len(self.outs))

    def meaning(
        self, ctx: Context, memrefs: list[MemRef], conditions: list[Int], retained: list[MemRef]
    ) -> list[Int]:
        rows, beside = list(zip(memrefs, conditions, strict=True)), ctx.memory.beside
        is_lost = any_of([x.poison for x in retained])
        ctx.undefined_if(any_of([on.poison | on.bits & (x.poison | is_lost) for x, on in rows]))
        is_plain = len(memrefs) == 1 and not retained
        ctx.left_open(_COMPARES, memrefs[0].poison if is_plain else TRUE)

        def are_one(a: MemRef, b: MemRef) -> Term:
            return beside(ctx, a, b).block.eq(beside(ctx, b, a).block)

        for place, (memref, condition) in enumerate(rows):
            is_kept = any_of([are_one(memref, other) for other in retained])
            is_done = any_of([on.bits & are_one(memref, x) for x, on in rows[:place]])
            with ctx.branch(condition.bits & ~is_kept & ~is_done):
                ctx.memory.release(ctx, memref, is_base=is_base(self.memrefs[place]))
        return [Int(any_of([on.bits & are_one(x, y) for x, on in rows])) for y in retained]
