"""Ops that combine lanes: reductions, scans and products."""

from math import prod

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.linalg.structured import projection
from foldcheck.dialects.vector.base import FlatVector, RankedVector, Row
from foldcheck.dialects.vector.combining import KINDS, suits
from foldcheck.dialects.vector.products import Floats, extends
from foldcheck.dialects.vector.shapes import UNIT, Dim, Vectors, dims_of, vector_of
from foldcheck.ir import (
    ArrayAttr,
    Attribute,
    IntArrayAttr,
    OpaqueAttr,
    Operation,
    Type,
    integer_attr,
)
from foldcheck.protocol.forms import OpForm
from foldcheck.semantics.constraints import is_float, is_integer
from foldcheck.strategies.dialects.vector.base import VectorOp, produced, vector_or_scalar
from foldcheck.strategies.dialects.vector.masks import Draft, Maskable
from foldcheck.strategies.operands.parts import add, shuffled

_Factor = Vectors(lambda type: is_integer(type) or is_float(type), min_rank=1, max_rank=3)
_MAX_PRODUCTS = 48
_FORMS = {
    **dict.fromkeys(["minnumf", "maxnumf"], OpForm.NUMBER_KINDS),
    **dict.fromkeys(["minimumnumf", "maximumnumf"], OpForm.ORDERED_NUMBER_KINDS),
}


def draw_kind(builder: Builder, element: Type) -> dict[str, Attribute]:
    kinds = [kind for kind in KINDS if suits(kind, element)]
    lacking = [x for x, form in _FORMS.items() if not builder.accepts("vector.reduction", form)]
    kinds = [kind for kind in kinds if kind not in lacking]
    kind = builder.draw.pick(kinds) if builder.draw.chance(0.65) else "add"
    return {"kind": OpaqueAttr(f"#vector.kind<{kind}>")}


class Reducing(Maskable):
    fed_by = "broadcast transpose"


class Reduction(Reducing, of="vector.reduction"):
    weight = 3

    def draft(self, builder: Builder, masked: bool) -> Draft:
        source = self.draw_source(builder, FlatVector)
        element = source.type.element
        acc = produced(builder, element) if builder.draw.chance(0.5) else None
        return Draft([source, acc], [element], draw_kind(builder, element), dims_of(source))


class MultiReduction(Reducing, of="vector.multi_reduction"):
    weight = 6

    def draft(self, builder: Builder, masked: bool) -> Draft:
        source = self.draw_source(builder, RankedVector)
        dims, element = dims_of(source), source.type.element
        unit, other = builder.draw.pick(((0.7, 0.7), (0.7, 0.7), (0.9, 0.1)))
        axes = [n for n, d in enumerate(dims) if builder.draw.chance(unit if d == UNIT else other)]
        type = vector_or_scalar([dim for n, dim in enumerate(dims) if n not in axes], element)
        order = axes[::-1] if builder.draw.chance(0.1) else axes
        attributes = draw_kind(builder, element) | {"reduction_dims": IntArrayAttr(tuple(order))}
        return Draft([source, produced(builder, type)], [type], attributes, dims)


class Scan(VectorOp, of="vector.scan"):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        source = self.draw_source(builder, RankedVector)
        dims, element = dims_of(source), source.type.element
        axis = builder.draw.below(len(dims))
        type = vector_of(dims[:axis] + dims[axis + 1 :], element)
        attributes = draw_kind(builder, element) | {"reduction_dim": integer_attr(axis)}
        return self.emit(
            builder, [source, produced(builder, type)], [source.type, type], attributes
        )


class FMA(VectorOp, of="vector.fma"):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        lhs = self.draw_source(builder, Floats)
        others = [produced(builder, lhs.type, lhs) for _ in range(2)]
        return self.emit(builder, [lhs, *others], [lhs.type])


class OuterProduct(Maskable, of="vector.outerproduct"):
    weight = 1

    def draft(self, builder: Builder, masked: bool) -> Draft:
        lhs = self.draw_source(builder, Row)
        (dim,), element = dims_of(lhs), lhs.type.element
        other = [Dim(builder.extent(), dim.scalable)] if builder.draw.chance(0.7) else []
        rhs = produced(builder, vector_or_scalar(other, element), lhs)
        type = vector_of([dim, *other], element)
        acc = produced(builder, type) if builder.draw.chance(0.6) else None
        return Draft([lhs, rhs, acc], [type], draw_kind(builder, element), dims_of(type))


class Contract(Maskable, of="vector.contract"):
    weight = 3

    def draft(self, builder: Builder, masked: bool) -> Draft:
        draw, lhs = builder.draw, self.draw_source(builder, _Factor)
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
            shuffled(draw, [n for n, role in enumerate(roles) if role not in absent])
            for absent in ("o", "s")
        )
        rhs = produced(builder, vector_of([loops[n] for n in right], element), lhs)
        if draw.chance(0.15):
            element = builder.element(lambda type: extends(lhs.type.element, type))
        type = vector_or_scalar([loops[n] for n in kept], element)
        acc = builder.constant(type, 0) if draw.chance(0.5) else produced(builder, type)
        maps = [projection(len(loops), axes) for axes in (range(len(dims_of(lhs))), right, kept)]
        names = ["reduction" if role == "s" else "parallel" for role in roles]
        attributes = draw_kind(builder, element) | {
            "indexing_maps": ArrayAttr(tuple(maps)),
            "iterator_types": ArrayAttr(
                tuple(OpaqueAttr(f"#vector.iterator_type<{name}>") for name in names)
            ),
        }
        return Draft([lhs, rhs, acc], [type], attributes, tuple(loops))

    def generate(self, builder: Builder) -> Operation:
        """At times something is added to the result, as one would to an accumulator."""
        op = super().generate(builder)
        name = "arith.addf" if is_float(op.result.type.element) else "arith.addi"
        if builder.knows(name) and builder.draw.chance(0.5):
            pair = [op.result, builder.argument(op.result.type)]
            add(builder, name, pair[::-1] if builder.draw.chance(0.5) else pair, op.result.type)
        return op
