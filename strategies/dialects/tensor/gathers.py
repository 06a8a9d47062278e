"""Reading and writing slices of a tensor at listed coordinates."""

from foldcheck.dialects import Builder
from foldcheck.dialects.tensor.signatures import Containers, type_of
from foldcheck.ir import I32, INDEX, IntArrayAttr, Operation, dense_attr, tensor_type
from foldcheck.strategies.dialects.tensor.drawing import Drawing
from foldcheck.strategies.generator import Generator


class Listed(Generator):
    weight = 1


class Gather(Listed, of="tensor.gather"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        source = drawing.source(Containers("tensor", min_rank=1))
        old = drawing.shape(source)
        axes = sorted({draw.below(len(old)) for _ in range(2)})
        rows = draw.integer(1, 2)
        type = tensor_type([rows, len(axes)], draw.pick((INDEX, I32)))
        numbers = [draw.integer(0, old[axis] - 1) for _ in range(rows) for axis in axes]
        repeats = numbers[: len(axes)] == numbers[len(axes) :]
        is_listed = draw.chance(0.5) and not repeats
        indices = (
            builder.constant(type, dense_attr(numbers, type))
            if is_listed
            else builder.argument(type)
        )
        kept = (
            [n for n in range(len(old)) if n not in axes] if draw.chance(0.5) else range(len(old))
        )
        stated = [rows, *(1 if n in axes else type_of(source).shape[n] for n in kept)]
        attributes = {"gather_dims": IntArrayAttr(tuple(axes))}
        op = cls.emit(
            builder, [source, indices], [tensor_type(stated, source.type.element)], attributes
        )
        return drawing.planned(op, [rows, *(1 if n in axes else old[n] for n in kept)])
