"""Ops that read and write the elements of a memref."""

from foldcheck.dialects import Builder
from foldcheck.dialects.memref import accesses
from foldcheck.dialects.memref.accesses import KINDS, suits
from foldcheck.ir import Operation, Value, integer_attr
from foldcheck.strategies.dialects.tensor.drawing import Drawing, Operands
from foldcheck.strategies.dialects.tensor.forms import OfContainer
from foldcheck.strategies.generator import Generator

VIEWS = tuple(f"memref.{name}" for name in ("cast", "subview", "reinterpret_cast", "transpose"))


class Access(OfContainer):
    producers = VIEWS

    @classmethod
    def drawn_place(cls, drawing: Drawing, memref: Value) -> list[Value]:
        """A position, often one that the program has used on a memref of this shape."""
        shape = drawing.shape(memref)
        known = drawing.plan.places.get(shape)
        if not known or not drawing.draw.chance(0.5) or not all(map(drawing.is_visible, known)):
            known = drawing.plan.places[shape] = drawing.coordinates(memref)
        return known


class Load(Access, of="memref.load"):
    weight = 6

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        memref = cls.drawn_source(drawing)
        return cls.emit(builder, [memref, cls.drawn_place(drawing, memref)], [memref.type.element])


class Store(Access, of="memref.store"):
    weight = 6

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        memref = drawing.writable(cls.drawn_source(drawing))
        value = builder.value(memref.type.element)
        op = cls.emit(builder, [value, memref, cls.drawn_place(drawing, memref)], [])
        drawing.read_back(memref)
        return op


_IN_EVERY_RELEASE = ("assign", "addi", "andi", "maxs", "minu", "muli", "ori", "addf", "mulf")


class AtomicRMW(Access, of="memref.atomic_rmw"):
    weight = 1

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        memref = drawing.writable(drawing.source(accesses.AtomicRMW.T, *VIEWS))
        element = memref.type.element
        kind = builder.draw.pick([kind for kind in _IN_EVERY_RELEASE if suits(kind, element)])
        given: Operands = [builder.value(element), memref, cls.drawn_place(drawing, memref)]
        return cls.emit(builder, given, [element], {"kind": integer_attr(KINDS.index(kind))})


class Prefetch(Access, of="memref.prefetch"):
    weight = 1

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        memref = cls.drawn_source(drawing)
        return cls.emit(builder, [memref, drawing.coordinates(memref)], [])


class Copy(OfContainer, of="memref.copy"):
    weight = 6
    producers = VIEWS

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        first = cls.drawn_source(drawing)
        pair = [first, drawing.like(first, drawing.shape(first))]
        source, target = reversed(pair) if builder.draw.chance(0.5) else pair
        op = cls.emit(builder, [source, drawing.writable(target)], [])
        drawing.read_back(target)
        return op


class Transfer(Generator, of=["memref.dma_start", "memref.dma_wait"]):
    generated = False
