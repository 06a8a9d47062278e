"""The ops that tensors and memrefs both have for reading and changing a type: dim, rank, cast."""

from typing import ClassVar

from foldcheck.dialects import Builder
from foldcheck.dialects.tensor import forms
from foldcheck.dialects.tensor.signatures import Containers
from foldcheck.ir import INDEX, MemRefType, Operation, ShapedType, Value, parse_type
from foldcheck.semantics.memory.layouts import memory_space
from foldcheck.strategies.dialects.tensor.drawing import Drawing
from foldcheck.strategies.generator import Generator


class OfContainer(Generator):
    producers: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def keyword(cls) -> str:
        return cls.name.partition(".")[0]

    @classmethod
    def drawn_source(cls, drawing: Drawing, min_rank: int = 0, *, unranked: bool = False) -> Value:
        wanted = Containers(cls.keyword(), min_rank=min_rank, unranked=unranked)
        return drawing.source(wanted, *cls.producers)


class DimOp(OfContainer):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing, 1, unranked=True)
        shape = drawing.shape(source)
        axis = builder.draw.integer(0, len(shape) - 1)
        number = drawing.index(axis, constant=0.75)
        op = cls.emit(builder, [source, number], [INDEX])
        drawing.plan.numbers[op.result] = shape[axis]
        return op


class RankOp(OfContainer, of=forms.RankOp):
    weight = 1

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        return cls.emit(builder, [cls.drawn_source(Drawing(builder), unranked=True)], [INDEX])


class CastOp(OfContainer):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing, unranked=True)
        if isinstance(source.type, ShapedType) and builder.draw.chance(0.12):
            space = memory_space(source.type) if isinstance(source.type, MemRefType) else ()
            body = ", ".join([source.type.element.text, *space])
            op = cls.emit(builder, [source], [parse_type(f"{cls.keyword()}<*x{body}>")])
            layout = drawing.layout(source) if isinstance(source.type, MemRefType) else None
            return drawing.planned(op, drawing.shape(source), layout)
        made = drawing.cast(source).owner
        assert made
        return made
