"""`vector.mask`, and the ops that can stand in it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from foldcheck.dialects import Builder
from foldcheck.dialects.vector import masking
from foldcheck.dialects.vector.base import RankedVector
from foldcheck.dialects.vector.masking import Yield
from foldcheck.dialects.vector.shapes import Dims, dims_of, is_scalable
from foldcheck.ir import Attribute, Block, Operation, Type, Value
from foldcheck.semantics import registry
from foldcheck.strategies.dialects.vector.base import VectorOp
from foldcheck.strategies.dialects.vector.drawing import mask_of, produced
from foldcheck.strategies.generator import generator_of
from foldcheck.strategies.type_sets import since


class Draft(NamedTuple):
    """An op whose operands have been made. `mask_dims` are empty if it cannot be masked."""

    operands: Sequence[Value | Sequence[Value] | None]
    types: Sequence[Type]
    attributes: Mapping[str, Attribute]
    mask_dims: Dims


class Maskable(VectorOp):
    @classmethod
    def draft(cls, builder: Builder, masked: bool) -> Draft:
        raise NotImplementedError

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        return cls.add(builder, builder.knows(Mask.name) and builder.draw.chance(0.2))

    @classmethod
    def add(cls, builder: Builder, masked: bool) -> Operation:
        given, types, attributes, mask_dims = cls.draft(builder, masked)
        if not masked or not mask_dims or (is_scalable(mask_dims) and not since(builder, 19)):
            return cls.emit(builder, given, types, attributes)
        mask = mask_of(builder, mask_dims)
        with builder.inside(Block()) as body:
            builder.emit(Yield.name, cls.emit(builder, given, types, attributes).results)
        return Mask.emit(builder, [mask, None], types, regions=[body])


class Mask(VectorOp, of="vector.mask"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        if not since(builder, 19) or not builder.draw.chance(0.5):
            ops = [op for op in registry.all_ops("vector") if issubclass(op, masking.Maskable)]
            chosen = generator_of(builder.draw.pick(ops))
            assert issubclass(chosen, Maskable)
            return chosen.add(builder, masked=True)
        value = cls.draw_source(builder, RankedVector)
        mask = mask_of(builder, dims_of(value))
        passthru = produced(builder, value.type) if builder.draw.chance(0.6) else None
        with builder.inside(Block()) as body:
            builder.emit(Yield.name, [value])
        return cls.emit(builder, [mask, passthru], [value.type], regions=[body])
