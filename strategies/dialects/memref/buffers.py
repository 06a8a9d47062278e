"""Ops that make and free buffers, and that read and write their elements."""

import zlib

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.memref import accesses, allocations
from foldcheck.dialects.memref.accesses import KINDS, suits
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
    Value,
    integer_attr,
    memref_type,
    tensor_type,
)
from foldcheck.semantics.memory.layouts import layout_of
from foldcheck.strategies.dialects.tensor.shared import OfContainer
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import add, literal
from foldcheck.strategies.operands.shaped import CONSTANT_PREFIX, Drawing, Operands
from foldcheck.strategies.type_sets import with_drawn_layout

VIEWS = tuple(f"memref.{name}" for name in ("cast", "subview", "reinterpret_cast", "transpose"))


class Access(OfContainer):
    producers = VIEWS

    def drawn_place(self, drawing: Drawing, memref: Value) -> list[Value]:
        """A position, often one that the program has used on a memref of this shape."""
        shape = drawing.shape(memref)
        known = drawing.plan.places.get(shape)
        if not known or not drawing.draw.chance(0.5) or not all(map(drawing.is_visible, known)):
            known = drawing.plan.places[shape] = drawing.coordinates(memref)
        return known


class Load(Access, of="memref.load"):
    weight = 6

    def on(self, drawing: Drawing, source: Value) -> Operation:
        return self.emit(
            drawing.builder, [source, self.drawn_place(drawing, source)], [source.type.element]
        )


class Store(Access, of="memref.store"):
    weight = 6

    def on(self, drawing: Drawing, source: Value) -> Operation:
        memref = drawing.writable(source)
        value = drawing.builder.value(memref.type.element)
        op = self.emit(drawing.builder, [value, memref, self.drawn_place(drawing, memref)], [])
        drawing.read_back(memref)
        return op


_IN_EVERY_RELEASE = ("assign", "addi", "andi", "maxs", "minu", "muli", "ori", "addf", "mulf")


class AtomicRMW(Access, of="memref.atomic_rmw"):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        memref = drawing.writable(drawing.source(accesses.AtomicRMW.T, *VIEWS))
        element = memref.type.element
        kind = builder.draw.pick([kind for kind in _IN_EVERY_RELEASE if suits(kind, element)])
        given: Operands = [builder.value(element), memref, self.drawn_place(drawing, memref)]
        return self.emit(builder, given, [element], {"kind": integer_attr(KINDS.index(kind))})


class Prefetch(Access, of="memref.prefetch"):
    weight = 1

    def on(self, drawing: Drawing, source: Value) -> Operation:
        return self.emit(drawing.builder, [source, drawing.coordinates(source)], [])


class Copy(OfContainer, of="memref.copy"):
    weight = 6
    producers = VIEWS

    def on(self, drawing: Drawing, source: Value) -> Operation:
        pair = [source, drawing.like(source, drawing.shape(source))]
        source, target = reversed(pair) if drawing.draw.chance(0.5) else pair
        op = self.emit(drawing.builder, [source, drawing.writable(target)], [])
        drawing.read_back(target)
        return op


class Transfer(Generator, of=["memref.dma_start", "memref.dma_wait"]):
    generated = False


class Allocation(Generator, of=allocations.Allocation):
    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        plain, shape = drawing.new_type("memref")
        assert isinstance(plain, MemRefType)
        type = with_drawn_layout(builder, plain) if builder.draw.chance(0.3) else plain
        stated, actual = layout_of(type), drawing.layout_for(type, shape)
        symbols = [] if stated.plain else drawing.sizes_of(stated.numbers, actual.numbers)
        op = self.emit(builder, [drawing.sizes_of(type.shape, shape), symbols], [type])
        return drawing.planned(op, shape)


class Alloca(Allocation, of="memref.alloca"):
    weight = 2


class Dealloc(Generator, of="memref.dealloc"):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        buffer = drawing.blank(*drawing.new_type("memref"))
        builder.grow(builder.draw.below(3))
        return self.emit(
            builder, [drawing.cast(buffer) if builder.draw.chance(0.3) else buffer], []
        )


class Realloc(Generator, of="memref.realloc"):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        element = drawing.new_type("memref")[0].element
        old, new = (builder.extent(),), (builder.extent(),)
        source = drawing.blank(memref_type(drawing.blurred(old), element), old)
        add(
            drawing.builder,
            "memref.store",
            [builder.value(element), source, *drawing.coordinates(source)],
        )
        type = memref_type(drawing.blurred(new), element)
        op = self.emit(builder, [source, drawing.sizes_of(type.shape, new)], [type])
        return drawing.planned(op, new)


class AllocaScope(Generator, of="memref.alloca_scope"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        if builder.depth > 1:
            raise Discard
        with builder.inside(block := Block()) as body:
            builder.grow(builder.draw.below(2), [Alloca.op])
            builder.grow(builder.draw.integer(1, 3))
            made = [value for op in block.operations for value in op.results]
            given = [value for value in made if not MaybeUnrankedMemRefs.accepts(value.type)][-1:]
            builder.emit("memref.alloca_scope.return", given)
        return self.emit(builder, [], [value.type for value in given], regions=[body])


class GetGlobal(Generator, of="memref.get_global"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        drawn, shape = Drawing(builder).new_type("memref")
        type = memref_type(shape, drawn.element)
        value = literal(builder.constant(tensor_type(shape, drawn.element)))
        if not isinstance(value, DenseAttr):
            raise Discard
        is_constant = builder.draw.chance(0.6)
        # Programs are judged in batches, where one name must mean one global.
        name = f"{CONSTANT_PREFIX if is_constant else 'global_'}{zlib.crc32(str(value).encode()):x}"
        attributes: dict[str, Attribute] = {"constant": UNIT} if is_constant else {}
        attributes |= {"initial_value": value, "sym_name": StringAttr(name), "type": TypeAttr(type)}
        builder.declare(Operation("memref.global", attributes=attributes))
        return self.emit(builder, [], [type], {"name": SymbolAttr(name)})
