"""Ops that multiply the lanes of two vectors, and combine the products with a third."""

from collections.abc import Sequence
from math import prod

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.vector.base import Row
from foldcheck.dialects.vector.products import Floats, extends
from foldcheck.dialects.vector.shapes import Dim, Vectors, dims_of, vector_of
from foldcheck.ir import AffineMap, AffineVariable, ArrayAttr, OpaqueAttr, Operation
from foldcheck.semantics.constraints import is_float, is_integer
from foldcheck.strategies.dialects.vector.base import VectorOp
from foldcheck.strategies.dialects.vector.combining import draw_kind
from foldcheck.strategies.dialects.vector.drawing import produced
from foldcheck.strategies.dialects.vector.masking import Draft, Maskable
from foldcheck.strategies.dialects.vector.shapes import vector_or_scalar
from foldcheck.strategies.type_sets import since

_Factor = Vectors(lambda type: is_integer(type) or is_float(type), min_rank=1, max_rank=3)
_MAX_PRODUCTS = 48


class FMA(VectorOp, of="vector.fma"):
    weight = 1
    rank_zero_since = 16

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        lhs = cls.draw_source(builder, Floats)
        others = [produced(builder, lhs.type, lhs) for _ in range(2)]
        return cls.emit(builder, [lhs, *others], [lhs.type])


class OuterProduct(Maskable, of="vector.outerproduct"):
    weight = 1
    scalable_since = 19

    @classmethod
    def draft(cls, builder: Builder, masked: bool) -> Draft:
        lhs = cls.draw_source(builder, Row)
        (dim,), element = dims_of(lhs), lhs.type.element
        other = [Dim(builder.extent(), dim.scalable)] if builder.draw.chance(0.7) else []
        rhs = produced(builder, vector_or_scalar(other, element), lhs)
        type = vector_of([dim, *other], element)
        acc = produced(builder, type) if builder.draw.chance(0.6) else None
        mask_dims = dims_of(type) if since(builder, 19) else ()
        return Draft([lhs, rhs, acc], [type], draw_kind(builder, element), mask_dims)


class Contract(Maskable, of="vector.contract"):
    weight = 3
    scalable_since = 19

    @classmethod
    def draft(cls, builder: Builder, masked: bool) -> Draft:
        draw, lhs = builder.draw, cls.draw_source(builder, _Factor)
        loops, element = list(dims_of(lhs)), lhs.type.element
        # Each dimension of `lhs` is summed over, a batch, or its own. The first kind must be there.
        roles = [draw.pick("sob") for _ in loops]
        roles[draw.below(len(loops))] = "s"
        if draw.chance(0.5):
            loops.append(Dim(builder.extent()))
            roles.append("r")
        if prod(dim.extent for dim in loops) > _MAX_PRODUCTS:
            raise Discard
        right, kept = (
            _shuffled(builder, [n for n, role in enumerate(roles) if role not in absent])
            for absent in ("o", "s")
        )
        rhs = produced(builder, vector_of([loops[n] for n in right], element), lhs)
        if draw.chance(0.15):
            element = builder.element(lambda type: extends(lhs.type.element, type))
        type = vector_or_scalar([loops[n] for n in kept], element)
        acc = builder.constant(type, 0) if draw.chance(0.5) else produced(builder, type)
        maps = [
            AffineMap(len(loops), 0, tuple(AffineVariable("d", n) for n in map))
            for map in (range(len(dims_of(lhs))), right, kept)
        ]
        names = ["reduction" if role == "s" else "parallel" for role in roles]
        attributes = draw_kind(builder, element) | {
            "indexing_maps": ArrayAttr(tuple(maps)),
            "iterator_types": ArrayAttr(
                tuple(OpaqueAttr(f"#vector.iterator_type<{name}>") for name in names)
            ),
        }
        return Draft(
            [lhs, rhs, acc], [type], attributes, tuple(loops) if since(builder, 19) else ()
        )

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        """At times something is added to the result, as one would to an accumulator."""
        op = super().generate(builder)
        name = "arith.addf" if is_float(op.result.type.element) else "arith.addi"
        if builder.knows(name) and builder.draw.chance(0.5):
            pair = [op.result, builder.argument(op.result.type)]
            builder.emit(name, pair[::-1] if builder.draw.chance(0.5) else pair, [op.result.type])
        return op


def _shuffled(builder: Builder, items: Sequence[int]) -> list[int]:
    return [items[n] for n in builder.draw.permutation(len(items))]
