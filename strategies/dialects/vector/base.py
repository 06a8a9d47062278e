"""What the generators of vector ops share: operands that other vector ops make."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, ClassVar

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.vector.base import Vector
from foldcheck.dialects.vector.shapes import Dim, Dims, Vectors, is_scalable, vector_of
from foldcheck.ir import I1, Type, Value, VectorType
from foldcheck.protocol.forms import OpForm
from foldcheck.strategies.generator import Generator, declaration, generator_of
from foldcheck.strategies.operands.parts import factors, grow_one_of, is_constant
from foldcheck.strategies.operands.values import leaf, some_constant


def vector_or_scalar(dims: Sequence[Dim], element: Type) -> Type:
    return vector_of(dims, element) if dims else element


def produced(builder: Builder, type: Type, beside: Value | None = None) -> Value:
    """An operand of a given type, which at times a new op makes."""
    is_mask = type.element is I1 and isinstance(type, VectorType)
    if not (beside and is_constant(beside)) and builder.draw.chance(0.5 if is_mask else 0.25):
        with suppress(Discard):
            return builder.draw.pick(_makers(isinstance(type, VectorType), is_mask))(builder, type)
    return leaf(builder, type, beside)


@cache
def _makers(is_vector: bool, is_mask: bool) -> list[Callable[[Builder, Type], Value]]:
    """The `make` of each op that has one: it adds an instance with a given result type."""
    names = ["broadcast", "shape_cast", "transpose", "from_elements"] if is_vector else []
    names += ["extract", *["create_mask", "constant_mask"] * 4 * is_mask]
    ops: list[Any] = [generator_of(declaration(f"vector.{name}")) for name in names]
    return [op.make for op in ops]


def mask_of(builder: Builder, dims: Sequence[Dim]) -> Value:
    type = vector_of(dims, I1)
    if builder.draw.chance(0.25):
        return builder.constant(type, 1 - builder.draw.below(3) // 2)
    return produced(builder, type)


def draw_factors(builder: Builder, count: int) -> Dims:
    """Fixed dimensions with `count` lanes in all."""
    rank = builder.draw.pick((1, 1, 2, 2, 2, 3, 3))
    return tuple(map(Dim, factors(builder.draw, count, rank)))


class VectorOp(Generator):
    fed_by: ClassVar[str] = ""
    """The ops whose results a folder may see through from here, each as often as it is drawn."""
    on_constants: ClassVar[float] = 0.05
    """The chance that it starts anew, from a constant."""

    def feed(self, builder: Builder) -> None:
        """At times adds an op for this one to take from: most often where there is none yet."""
        if self.fed_by and builder.draw.chance(0.2 if builder.region[-1].operations else 0.6):
            grow_one_of(builder, [f"vector.{name}" for name in self.fed_by.split()])

    def can_write(self, builder: Builder, dims: Dims) -> bool:
        """Whether the engine reads a vector of these dimensions on this op."""
        if not is_scalable(dims):
            return bool(dims) or builder.accepts(self.name, OpForm.RANK_ZERO)
        return builder.accepts(self.name, OpForm.SCALABLE) and (
            builder.accepts(self.name, OpForm.INNER_SCALABLE) or not is_scalable(dims[:-1])
        )

    def readable(self, builder: Builder, wanted: Vectors) -> Vectors:
        """The part of `wanted` that the engine takes for this op."""
        min_rank = max(wanted.min_rank, not builder.accepts(self.name, OpForm.RANK_ZERO))
        static = wanted.static or not builder.accepts(self.name, OpForm.SCALABLE)
        return Vectors(wanted.element, min_rank, wanted.max_rank, static)

    def draw_source(self, builder: Builder, wanted: Vectors = Vector) -> Value:
        """The vector that continues the chain of ops."""
        wanted = self.readable(builder, wanted)
        if builder.draw.chance(self.on_constants):
            return some_constant(builder, wanted.draw(builder))
        self.feed(builder)
        old = builder.existing(lambda value: wanted.accepts(value.type))
        return old if old and not builder.draw.chance(0.05) else leaf(builder, wanted.draw(builder))


class Print(Generator, of="vector.print"):
    generated = False
