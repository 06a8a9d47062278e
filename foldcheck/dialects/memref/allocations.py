"""Ops that make and free buffers, and that name globals."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from foldcheck.dialects import (
    Context,
    Op,
    attribute,
    instance_of,
    operand,
    operands,
    optional_operand,
    region,
    result,
    results,
)
from foldcheck.dialects.affine.expressions import coordinates, evaluate
from foldcheck.dialects.memref.accesses import Alignment
from foldcheck.dialects.memref.descriptors import is_base
from foldcheck.dialects.runtime import values
from foldcheck.dialects.tensor.extents import as_index, extents, mixed, numbers
from foldcheck.dialects.tensor.signatures import (
    Containers,
    MaybeUnrankedMemRefs,
    MemRefs,
    ShapedOp,
    type_of,
)
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    INDEX,
    UNIT,
    AffineMap,
    MemRefType,
    SymbolAttr,
    Value,
    parse_attribute,
    tensor_type,
)
from foldcheck.reasons import Reading
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.memory.layouts import layout_of, layout_text, memory_space
from foldcheck.semantics.memory.placement import TOO_LARGE
from foldcheck.semantics.memory.views import MemRef, row_major
from foldcheck.semantics.threads import Use
from foldcheck.terms import FALSE, Datum, Int, Position, Shaped, Term, all_of
from foldcheck.terms.shaped import index

_READ_OF_A_GLOBAL = frozenset(
    ["alignment", "constant", "initial_value", "sym_name", "sym_visibility", "type"]
)


def _layout_map(type: MemRefType) -> AffineMap | None:
    text = layout_text(type) or ""
    found = parse_attribute(text) if text.startswith("affine_map") else None
    return found if isinstance(found, AffineMap) else None


def _symbol_count(type: MemRefType) -> int:
    if map := _layout_map(type):
        return map.symbols
    layout = layout_of(type)
    return 0 if layout.plain else layout.numbers.count(None)


def _offset_and_strides(
    ctx: Context, type: MemRefType, shape: Position, symbols: Sequence[Int]
) -> Sequence[Term]:
    layout = layout_of(type)
    if layout.plain:
        return index(0), *row_major(shape)
    if map := _layout_map(type):
        given = numbers(ctx, symbols)
        steps = [[index(int(axis == n)) for axis in range(type.rank)] for n in range(-1, type.rank)]
        start, *ends = (coordinates(map, (*step, *given))[0] for step in steps)
        # If the map is exact at the start and at the end of each axis, so are the strides.
        with ctx.branch(all_of([extent.ne(0) for extent in shape])):
            for step in steps:
                at = [as_index(ctx, i * (n - 1)) for i, n in zip(step, shape, strict=True)]
                evaluate(ctx, map, [*at, *symbols])
        return start, *(end - start for end in ends)
    return numbers(ctx, mixed(layout.numbers, symbols))


def space_of(buffer: Value) -> str | None:
    """A memory space may decide who else sees the buffer, as that of a workgroup does."""
    assert isinstance(buffer.type, MemRefType)
    return "".join(memory_space(buffer.type)) or None


class MakesBuffer(ShapedOp):
    @property
    def unread(self) -> Hashable:
        return space_of(self.operation.result)


class Allocation(MakesBuffer):
    on_stack: ClassVar[bool]
    sizes, symbols = operands(INDEX), operands(INDEX)
    out = result(MemRefs)
    alignment = attribute(Alignment, default=None)

    @property
    def type(self) -> MemRefType:
        assert isinstance(self.out.type, MemRefType)
        return self.out.type

    def is_valid(self) -> bool:
        counts = (self.type.shape.count(None), _symbol_count(self.type))
        return counts == (len(self.sizes), len(self.symbols))

    def meaning(self, ctx: Context, sizes: list[Int], symbols: list[Int]) -> MemRef:
        shape = extents(ctx, self.type.shape, sizes)
        offset, *strides = _offset_and_strides(ctx, self.type, shape, symbols)
        made = ctx.memory.allocate(
            ctx,
            self.type.element,
            offset,
            shape,
            tuple(strides),
            self.alignment,
            on_stack=self.on_stack,
        )
        if not layout_of(self.type).plain:
            ctx.approximate(Direction.FEWER_INPUTS, TOO_LARGE, made.wraps() & ctx.running)
        return made


class Alloc(Allocation, name="memref.alloc"):
    on_stack = False


class Alloca(Allocation, name="memref.alloca"):
    on_stack = True


class Dealloc(ShapedOp, name="memref.dealloc"):
    takes_any_rank = True
    memref = operand(MaybeUnrankedMemRefs)

    def meaning(self, ctx: Context, memref: MemRef) -> None:
        ctx.memory.release(ctx, memref, is_base=is_base(self.memref))


class Realloc(MakesBuffer, name="memref.realloc"):
    Rows = Containers("memref", min_rank=1, max_rank=1, element=lambda type: True)
    source, size = operand(Rows), optional_operand(INDEX)
    out = result(Rows)
    alignment = attribute(Alignment, default=None)

    def is_valid(self) -> bool:
        is_dynamic = type_of(self.out).shape == (None,)
        return self.source.type.element is self.out.type.element and is_dynamic == bool(self.size)

    def meaning(self, ctx: Context, source: MemRef, size: Int | None) -> MemRef:
        shape = extents(ctx, type_of(self.out).shape, [] if size is None else [size])
        made = ctx.memory.allocate(
            ctx, source.element, index(0), shape, (index(1),), self.alignment, on_stack=False
        )
        ctx.memory.access_all(ctx, source, Use.READ)
        kept = ctx.memory.contents(ctx, source)
        ctx.memory.fill(ctx, made, kept, lambda at: at[0].ult(source.shape[0]))
        stays = ctx.contested(Reading.REALLOC_IN_PLACE) & shape[0].ule(source.shape[0])
        with ctx.branch(~stays):
            ctx.memory.release(ctx, source)
        return made if stays is FALSE else replace(source, shape=shape).merge(stays, made)


class AllocaScope(ShapedOp, name="memref.alloca_scope"):
    outs = results()
    body = region()

    def meaning(self, ctx: Context) -> list[Any]:
        first = len(ctx.memory.allocations)
        given = ctx.run(self.body)
        ctx.memory.leave_scope(first)
        return given


class AllocaScopeReturn(Op, name="memref.alloca_scope.return"):
    terminator = True
    values = operands()


class GetGlobal(ShapedOp, name="memref.get_global"):
    out = result(MemRefs)
    symbol = attribute(instance_of(SymbolAttr), name="name")

    def is_valid(self) -> bool:
        type = self.out.type
        return isinstance(type, MemRefType) and type.is_static and layout_of(type).plain

    def meaning(self, ctx: Context) -> MemRef:
        name, type = self.symbol.name, type_of(self.out)
        declared = ctx.symbol(name)
        if declared is None or declared.name != "memref.global":
            raise Unsupported(f"the global @{name} is not declared beside the function")
        shape = extents(ctx, type.shape, ())
        fixed: Datum | None = None
        given = declared.attributes.get("initial_value")
        if has_more := not _READ_OF_A_GLOBAL.issuperset(declared.attributes):
            ctx.relies_on(name)
        if "constant" not in declared.attributes:
            # Both sides start from the same unknown contents, which a first call would not.
            ctx.relies_on(name)
        elif given == UNIT:
            fixed = ctx.unwritten(tensor_type(type.shape, type.element), shape)
        elif given is None:
            ctx.relies_on(name)
            fixed = ctx.unknown(tensor_type(type.shape, type.element), ("global", name))
        else:
            fixed = values.constant_value(ctx, given)
        if has_more and fixed is not None:
            # The attribute may let another value take its place, as a weak linkage does.
            fixed = ctx.or_any(fixed, tensor_type(type.shape, type.element), ("global", name))
        assert fixed is None or isinstance(fixed, Shaped)
        alignment = Alignment.read(declared.attributes.get("alignment", UNIT))
        return ctx.memory.global_view(ctx, type.element, name, shape, alignment, fixed)
