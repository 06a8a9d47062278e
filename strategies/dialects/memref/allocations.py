"""Ops that make and free buffers, and that name globals."""

import zlib

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.memref import allocations
from foldcheck.dialects.tensor.signatures import MaybeUnrankedMemRefs
from foldcheck.ir import (
    UNIT,
    Attribute,
    Block,
    DenseAttr,
    MemRefType,
    Operation,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    memref_type,
    tensor_type,
)
from foldcheck.semantics.memory.layouts import layout_of
from foldcheck.strategies.dialects.tensor.drawing import CONSTANT_PREFIX, Drawing
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.type_sets import with_drawn_layout


class Allocation(Generator, of=allocations.Allocation):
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


class Alloca(Allocation, of="memref.alloca"):
    weight = 2


class Dealloc(Generator, of="memref.dealloc"):
    weight = 1

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        buffer = drawing.blank(*drawing.new_type("memref"))
        builder.grow(builder.draw.below(3))
        return cls.emit(builder, [drawing.cast(buffer) if builder.draw.chance(0.3) else buffer], [])


class Realloc(Generator, of="memref.realloc"):
    weight = 1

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


class AllocaScope(Generator, of="memref.alloca_scope"):
    weight = 2

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        if builder.depth > 1:
            raise Discard
        with builder.inside(block := Block()) as body:
            builder.grow(builder.draw.below(2), [Alloca.op])
            builder.grow(builder.draw.integer(1, 3))
            made = [value for op in block.operations for value in op.results]
            given = [value for value in made if not MaybeUnrankedMemRefs.accepts(value.type)][-1:]
            builder.emit("memref.alloca_scope.return", given)
        return cls.emit(builder, [], [value.type for value in given], regions=[body])


class GetGlobal(Generator, of="memref.get_global"):
    weight = 2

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
