"""Ops that make and free buffers, and that name globals."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from foldcheck.dialects import (
    Builder,
    Context,
    Discard,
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
from foldcheck.dialects.affine.expressions import coordinates
from foldcheck.dialects.memref.accesses import Alignment
from foldcheck.dialects.runtime import values
from foldcheck.dialects.tensor.drawing import CONSTANT_PREFIX, Drawing
from foldcheck.dialects.tensor.extents import extents, mixed, numbers
from foldcheck.dialects.tensor.signatures import (
    Containers,
    MaybeUnrankedMemRefs,
    MemRefs,
    ShapedOp,
    type_of,
    with_drawn_layout,
)
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    INDEX,
    UNIT,
    AffineMap,
    Attribute,
    Block,
    DenseAttr,
    MemRefType,
    Operation,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    memref_type,
    parse_attribute,
    tensor_type,
)
from foldcheck.semantics.memory.layouts import layout_of, layout_text
from foldcheck.semantics.memory.state import MemRef
from foldcheck.semantics.memory.views import row_major
from foldcheck.terms import FALSE, Int, Position, Shaped, Term
from foldcheck.terms.shaped import index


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
        return start, *(end - start for end in ends)
    return numbers(ctx, mixed(layout.numbers, symbols))


class Allocation(ShapedOp):
    on_stack: ClassVar[bool]
    sizes, symbols = operands(INDEX), operands(INDEX)
    out = result(MemRefs)
    alignment = attribute(Alignment, default=1)

    @property
    def type(self) -> MemRefType:
        assert isinstance(self.out.type, MemRefType)
        return self.out.type

    def fits(self) -> bool:
        counts = (self.type.shape.count(None), _symbol_count(self.type))
        return counts == (len(self.sizes), len(self.symbols))

    def meaning(self, ctx: Context, sizes: list[Int], symbols: list[Int]) -> MemRef:
        shape = extents(ctx, self.type.shape, sizes)
        offset, *strides = _offset_and_strides(ctx, self.type, shape, symbols)
        return ctx.memory.allocate(
            self.type.element, offset, shape, tuple(strides), self.alignment, on_stack=self.on_stack
        )

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        plain, shape = drawing.new_type("memref")
        assert isinstance(plain, MemRefType)
        type = with_drawn_layout(builder, plain) if builder.draw.chance(0.3) else plain
        stated, actual = layout_of(type), drawing.layout_for(type, shape)
        symbols = [] if stated.plain else drawing.sizes_of(stated.numbers, actual.numbers)
        op = cls.emit(builder, [drawing.sizes_of(type.shape, shape), symbols], [type])
        return drawing.planned(op, shape)


class Alloc(Allocation, name="memref.alloc"):
    on_stack = False


class Alloca(Allocation, name="memref.alloca"):
    weight = 2
    on_stack = True


class Dealloc(ShapedOp, name="memref.dealloc"):
    weight = 1
    memref = operand(MaybeUnrankedMemRefs)

    def meaning(self, ctx: Context, memref: MemRef) -> None:
        ctx.memory.release(ctx, memref)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        buffer = drawing.blank(*drawing.new_type("memref"))
        builder.grow(builder.draw.below(3))
        return cls.emit(builder, [drawing.cast(buffer) if builder.draw.chance(0.3) else buffer], [])


class Realloc(ShapedOp, name="memref.realloc"):
    weight = 1
    Rows = Containers("memref", min_rank=1, max_rank=1, element=lambda type: True)
    source, size = operand(Rows), optional_operand(INDEX)
    out = result(Rows)
    alignment = attribute(Alignment, default=1)

    def fits(self) -> bool:
        is_dynamic = type_of(self.out).shape == (None,)
        return self.source.type.element is self.out.type.element and is_dynamic == bool(self.size)

    def meaning(self, ctx: Context, source: MemRef, size: Int | None) -> MemRef:
        shape = extents(ctx, type_of(self.out).shape, [] if size is None else [size])
        made = ctx.memory.allocate(
            source.element, index(0), shape, (index(1),), self.alignment, on_stack=False
        )
        kept = ctx.memory.contents(ctx, source)
        ctx.memory.fill(ctx, made, kept, lambda at: at[0].ult(source.shape[0]))
        stays = ctx.contested("a realloc in place") & shape[0].ule(source.shape[0])
        with ctx.branch(~stays):
            ctx.memory.release(ctx, source)
        return made if stays is FALSE else replace(source, shape=shape).merge(stays, made)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        element = drawing.new_type("memref")[0].element
        old, new = (builder.extent(),), (builder.extent(),)
        source = drawing.blank(memref_type(drawing.blurred(old), element), old)
        drawing.emit("memref.store", [builder.value(element), source, *drawing.coordinates(source)])
        type = memref_type(drawing.blurred(new), element)
        op = cls.emit(builder, [source, drawing.sizes_of(type.shape, new)], [type])
        return drawing.planned(op, new)


class AllocaScope(ShapedOp, name="memref.alloca_scope"):
    weight = 2
    outs = results()
    body = region()

    def meaning(self, ctx: Context) -> list[Any]:
        first = len(ctx.memory.allocations)
        given = ctx.run(self.body)
        ctx.memory.leave_scope(first)
        return given

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        if builder.depth > 1:
            raise Discard
        with builder.inside(block := Block()) as body:
            builder.grow(builder.draw.below(2), [Alloca])
            builder.grow(builder.draw.integer(1, 3))
            made = [value for op in block.operations for value in op.results]
            given = [value for value in made if not MaybeUnrankedMemRefs.accepts(value.type)][-1:]
            builder.emit("memref.alloca_scope.return", given)
        return cls.emit(builder, [], [value.type for value in given], regions=[body])


class AllocaScopeReturn(Op, name="memref.alloca_scope.return"):
    terminator = True
    values = operands()


class GetGlobal(ShapedOp, name="memref.get_global"):
    weight = 2
    out = result(MemRefs)
    symbol = attribute(instance_of(SymbolAttr), name="name")

    def fits(self) -> bool:
        type = self.out.type
        return isinstance(type, MemRefType) and type.is_static and layout_of(type).plain

    def meaning(self, ctx: Context) -> MemRef:
        name, type = self.symbol.name, type_of(self.out)
        declared = ctx.program.symbols.get(name)
        if declared is None or declared.name != "memref.global":
            raise Unsupported(f"the global @{name} is not declared beside the function")
        shape, fixed = extents(ctx, type.shape, ()), None
        given = declared.attributes.get("initial_value", UNIT)
        if "constant" not in declared.attributes:
            # Both sides start from the same unknown contents, which a first call would not.
            if ctx.scenario.shared.setdefault(self.name, {}).setdefault(name, given) != given:
                ctx.sampled(f"the initial value of @{name} changed, which was not judged")
        elif given == UNIT:
            fixed = values.input_value(ctx, tensor_type(type.shape, type.element), ("global", name))
        else:
            fixed = values.constant_value(ctx, given)
        assert fixed is None or isinstance(fixed, Shaped)
        alignment = Alignment.read(declared.attributes.get("alignment", UNIT)) or 1
        return ctx.memory.global_buffer(ctx, type.element, name, shape, alignment, fixed)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawn, shape = Drawing(builder).new_type("memref")
        type = memref_type(shape, drawn.element)
        made = builder.constant(tensor_type(shape, drawn.element)).owner
        value = made and made.attributes["value"]
        if not isinstance(value, DenseAttr):
            raise Discard
        is_constant = builder.draw.chance(0.6)
        # Programs are judged in batches, where one name must mean one global.
        name = f"{CONSTANT_PREFIX if is_constant else 'global_'}{zlib.crc32(str(value).encode()):x}"
        attributes: dict[str, Attribute] = {"constant": UNIT} if is_constant else {}
        attributes |= {"initial_value": value, "sym_name": StringAttr(name), "type": TypeAttr(type)}
        builder.declare(Operation("memref.global", attributes=attributes))
        return cls.emit(builder, [], [type], {"name": SymbolAttr(name)})
