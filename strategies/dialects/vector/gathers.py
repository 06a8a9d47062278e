"""`gather` and `scatter`."""

from collections.abc import Sequence
from math import prod

from foldcheck.dialects import Builder
from foldcheck.dialects.vector.base import RankedVector
from foldcheck.dialects.vector.shapes import Dim, dims_of, extents_of, is_scalable, vector_of
from foldcheck.ir import I32, INDEX, Operation, TensorType, Value, dense_attr
from foldcheck.semantics.constraints import is_integer, width_of
from foldcheck.strategies.dialects.vector.accesses import Access
from foldcheck.strategies.dialects.vector.counting import Step
from foldcheck.strategies.dialects.vector.drawing import mask_of, produced
from foldcheck.strategies.dialects.vector.masking import Draft, Maskable
from foldcheck.strategies.type_sets import since


class Indexed(Access):
    @classmethod
    def draw_operands(
        cls, builder: Builder, tensors: float
    ) -> tuple[list[Value | Sequence[Value]], Value, Value]:
        """All the operands, then the base and the vector among them."""
        vector = cls.draw_vector(builder, RankedVector)
        dims, count = dims_of(vector), prod(extents_of(vector))
        base, indices = cls.draw_site(builder, vector.type, [Dim(count)], tensors)
        assert isinstance(base, Value)
        offsets = cls._draw_offsets(builder, vector, count)
        return [base, indices, offsets, mask_of(builder, dims), vector], base, vector

    @classmethod
    def _draw_offsets(cls, builder: Builder, vector: Value, count: int) -> Value:
        draw, dims = builder.draw, dims_of(vector)
        element = builder.element(is_integer) if draw.chance(0.25) else draw.pick((I32, INDEX))
        kind, type = draw.below(8), vector_of(dims, element)
        if kind == 7 and len(dims) == 1 and builder.knows(Step.name):
            return Step.emit(builder, [], [vector_of(dims, INDEX)]).result
        if kind >= 5 or is_scalable(dims):
            return produced(builder, type) if draw.chance(0.2) else builder.argument(type)
        start = draw.pick((0, 0, 0, 1, -1))
        order = draw.permutation(count) if kind >= 3 else range(start, start + count)
        return builder.constant(type, dense_attr([n % 2 ** width_of(element) for n in order], type))


class Gather(Indexed, Maskable, of="vector.gather"):
    weight = 2

    @classmethod
    def draft(cls, builder: Builder, masked: bool) -> Draft:
        given, _, vector = cls.draw_operands(builder, 0.25 if since(builder, 16) else 0.0)
        return Draft(given, [vector.type], {}, dims_of(vector) if since(builder, 19) else ())


class Scatter(Indexed, of="vector.scatter"):
    weight = 2

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        given, base, _ = cls.draw_operands(builder, 0.25 if since(builder, 22) else 0.0)
        return cls.emit(builder, given, [base.type] * isinstance(base.type, TensorType))
