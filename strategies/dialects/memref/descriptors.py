"""Ops that read a memref's descriptor, or restate it under another type."""

from foldcheck.dialects import Builder
from foldcheck.ir import INDEX, MemRefType, Operation, Value, memref_type
from foldcheck.semantics.memory.layouts import Layout, layout_text
from foldcheck.strategies.dialects.memref.accesses import VIEWS
from foldcheck.strategies.dialects.tensor.drawing import Drawing, view_type
from foldcheck.strategies.dialects.tensor.forms import CastOp, DimOp, OfContainer
from foldcheck.strategies.generator import Generator

_RESHAPES = ("memref.expand_shape", "memref.collapse_shape", "memref.reshape")


class Dim(DimOp, of="memref.dim"):
    producers = (*VIEWS, *_RESHAPES, "memref.alloc", "memref.view")


class Cast(CastOp, of="memref.cast"):
    producers = VIEWS


class MemorySpaceCast(CastOp, of="memref.memory_space_cast"):
    weight = 1
    producers = ("memref.memory_space_cast",)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing)
        old = source.type
        assert isinstance(old, MemRefType)
        extras = filter(None, [layout_text(old), builder.draw.pick(("1", "", "2"))])
        op = cls.emit(builder, [source], [memref_type(old.shape, old.element, *extras)])
        return drawing.planned(op, drawing.shape(source), drawing.layout(source))


class AssumeAlignment(OfContainer, of="memref.assume_alignment"):
    weight = 1
    producers = ("memref.assume_alignment",)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing)
        op = cls.emit(builder, [source], [source.type])
        return drawing.planned(op, drawing.shape(source), drawing.layout(source))


class ExtractStridedMetadata(OfContainer, of="memref.extract_strided_metadata"):
    producers = (*VIEWS, *_RESHAPES)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        return cls.of(drawing := Drawing(builder), cls.drawn_source(drawing))

    @classmethod
    def of(cls, drawing: Drawing, source: Value) -> Operation:
        shape, layout = drawing.shape(source), drawing.layout(source)
        planned = (layout.offset, *shape, *layout.strides)
        types = [view_type(source.type, (), Layout((), 0, plain=True)), *[INDEX] * len(planned)]
        op = cls.emit(drawing.builder, [source], types)
        drawing.plan.numbers.update(zip(op.results[1:], [n or 0 for n in planned], strict=True))
        return op


class Addresses(
    Generator, of=["memref.distinct_objects", "memref.extract_aligned_pointer_as_index"]
):
    generated = False
