"""Ops that make masks, `vector.mask`, and what the ops that can stand in it share."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from foldcheck.dialects import Builder
from foldcheck.dialects.arith.comparisons import PREDICATES
from foldcheck.dialects.vector import masking
from foldcheck.dialects.vector.base import RankedVector
from foldcheck.dialects.vector.counting import Indices, Masks
from foldcheck.dialects.vector.masking import Yield
from foldcheck.dialects.vector.shapes import UNIT, Dim, Dims, dims_of, is_scalable
from foldcheck.ir import (
    INDEX,
    Attribute,
    Block,
    IntArrayAttr,
    Operation,
    Type,
    Value,
    integer_type,
)
from foldcheck.protocol.forms import OpForm
from foldcheck.semantics import registry
from foldcheck.strategies.dialects.vector.base import VectorOp, mask_of, produced
from foldcheck.strategies.generator import generator_of
from foldcheck.strategies.operands.parts import binary, comparison, passing
from foldcheck.strategies.operands.values import index_below


class PrefixMask(VectorOp):
    def add(self, builder: Builder, type: Type) -> Operation:
        raise NotImplementedError

    def generate(self, builder: Builder) -> Operation:
        return self.add(builder, Masks.draw(builder))

    def make(self, builder: Builder, type: Type) -> Value:
        return self.add(builder, type).result


class CreateMask(PrefixMask, of="vector.create_mask"):
    weight = 3

    def add(self, builder: Builder, type: Type) -> Operation:
        return self.emit(
            builder, [[self._bound(builder, d) for d in dims_of(type) or (UNIT,)]], [type]
        )

    def _bound(self, builder: Builder, dim: Dim) -> Value:
        draw = builder.draw
        if draw.chance(0.4):
            return builder.argument(INDEX)
        if not draw.chance(0.5 if dim.scalable else 0.03) or not builder.knows("arith.muli"):
            return index_below(builder, dim.extent + 1)
        vscale = VScale().generate(builder).result
        factor = builder.constant(INDEX, draw.integer(-1, dim.extent + 1))
        return binary(builder, "muli", vscale, factor)


class ConstantMask(PrefixMask, of="vector.constant_mask"):
    weight = 2

    def add(self, builder: Builder, type: Type) -> Operation:
        draw, dims = builder.draw, dims_of(type) or (UNIT,)
        sizes = [
            d.extent if d.scalable or draw.chance(0.3) else draw.integer(1, d.extent) for d in dims
        ]
        if draw.chance(0.15) or (
            is_scalable(dims) and not builder.accepts(self.name, OpForm.SCALABLE_MASK)
        ):
            sizes = [0] * len(dims)
        return self.emit(builder, [], [type], {"mask_dim_sizes": IntArrayAttr(tuple(sizes))})


class Step(VectorOp, of="vector.step"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        """It is mostly there to be compared with a bound, which makes a mask."""
        draw, type = builder.draw, Indices.draw(builder)
        if builder.accepts(self.name, OpForm.NARROW_LANES) and draw.chance(0.4):
            type = type.with_element(integer_type(draw.pick((8, 8, 16, 32))))
        op = self.emit(builder, [], [type])
        if draw.chance(0.7) and builder.knows("arith.cmpi"):
            bound = builder.constant(type, draw.integer(-1, dims_of(type)[0].extent + 1))
            other = produced(builder, type) if draw.chance(0.2) else bound
            predicate = draw.below(len(PREDICATES))
            a, b = (other, op.result) if draw.chance(0.3) else (op.result, other)
            comparison(builder, a, b, predicate)
        return op


class VScale(VectorOp, of="vector.vscale"):
    generated = False


class Draft(NamedTuple):
    """An op whose operands have been made. `mask_dims` are empty if it cannot be masked."""

    operands: Sequence[Value | Sequence[Value] | None]
    types: Sequence[Type]
    attributes: Mapping[str, Attribute]
    mask_dims: Dims


class Maskable(VectorOp):
    def draft(self, builder: Builder, masked: bool) -> Draft:
        raise NotImplementedError

    def generate(self, builder: Builder) -> Operation:
        return self.add(builder, builder.knows(Mask.name) and builder.draw.chance(0.2))

    def add(self, builder: Builder, masked: bool) -> Operation:
        given, types, attributes, mask_dims = self.draft(builder, masked)
        forms = [OpForm.MASKED, *[OpForm.SCALABLE_MASK] * is_scalable(mask_dims)]
        if not (masked and mask_dims and all(builder.accepts(self.name, x) for x in forms)):
            return self.emit(builder, given, types, attributes)
        mask = mask_of(builder, mask_dims)
        with builder.inside(Block()) as body:
            builder.emit(Yield.name, self.emit(builder, given, types, attributes).results)
        return Mask().emit(builder, [mask, None], types, regions=[body])


class Mask(VectorOp, of="vector.mask"):
    def generate(self, builder: Builder) -> Operation:
        if not builder.accepts(self.name, OpForm.EMPTY_BODY) or not builder.draw.chance(0.5):
            ops = [op for op in registry.all_ops("vector") if issubclass(op, masking.Maskable)]
            chosen = generator_of(builder.draw.pick(ops))
            assert isinstance(chosen, Maskable)
            return chosen.add(builder, masked=True)
        value = self.draw_source(builder, RankedVector)
        mask = mask_of(builder, dims_of(value))
        passthru = produced(builder, value.type) if builder.draw.chance(0.6) else None
        body = passing(builder, Yield.name, [value])
        return self.emit(builder, [mask, passthru], [value.type], regions=[body])
