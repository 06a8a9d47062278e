"""The type of a tensor: reading it, and changing it."""

from foldcheck.dialects import Builder
from foldcheck.dialects.tensor.casts import bit_width
from foldcheck.dialects.tensor.signatures import Tensors
from foldcheck.ir import Operation
from foldcheck.strategies.dialects.tensor.drawing import Drawing
from foldcheck.strategies.dialects.tensor.forms import CastOp, DimOp
from foldcheck.strategies.generator import Generator

_RESIZING = ("extract_slice", "expand_shape", "collapse_shape", "reshape", "pad", "generate")


class Dim(DimOp, of="tensor.dim"):
    producers = tuple(f"tensor.{name}" for name in (*_RESIZING, "concat", "empty"))


class Cast(CastOp, of="tensor.cast"):
    producers = ("tensor.cast", "tensor.extract_slice", "tensor.pad", "tensor.empty")


class Bitcast(Generator, of="tensor.bitcast"):
    weight = 1

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = drawing.source(Tensors, cls.name)
        element = builder.element(lambda new: bit_width(new) == bit_width(source.type.element) > 0)
        op = cls.emit(builder, [source], [source.type.with_element(element)])
        return drawing.planned(op, drawing.shape(source))
