"""What the generators of vector ops share: a way to draw what feeds an op."""

from typing import ClassVar

from foldcheck.dialects import Builder
from foldcheck.dialects.vector.base import Vector
from foldcheck.dialects.vector.shapes import Dims, Vectors, is_scalable
from foldcheck.ir import Value
from foldcheck.semantics import registry
from foldcheck.strategies.dialects.vector.drawing import leaf, some_constant
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.type_sets import since


class VectorOp(Generator):
    fed_by: ClassVar[str] = ""
    """The ops whose results a folder may see through from here, each as often as it is drawn."""
    on_constants: ClassVar[float] = 0.05
    """The chance that it starts anew, from a constant."""
    rank_zero_since: ClassVar[int] = 0
    scalable_since: ClassVar[int] = 0
    """The releases of MLIR from which such operands are generated."""

    @classmethod
    def feed(cls, builder: Builder) -> None:
        """At times adds an op for this one to take from: most often where there is none yet."""
        if cls.fed_by and builder.draw.chance(0.2 if builder.region[-1].operations else 0.6):
            ops = [registry.lookup(f"vector.{name}") for name in cls.fed_by.split()]
            builder.grow(1, [op for op in ops if op and builder.knows(op.name)] or [cls.op])

    @classmethod
    def can_write(cls, builder: Builder, dims: Dims) -> bool:
        """Whether the engine reads a vector of these dimensions on this op."""
        if not is_scalable(dims):
            return bool(dims) or since(builder, cls.rank_zero_since)
        return since(builder, cls.scalable_since) and (
            since(builder, 19) or not is_scalable(dims[:-1])
        )

    @classmethod
    def readable(cls, builder: Builder, wanted: Vectors) -> Vectors:
        """The part of `wanted` that the engine takes for this op."""
        min_rank = max(wanted.min_rank, not since(builder, cls.rank_zero_since))
        static = wanted.static or not since(builder, cls.scalable_since)
        return Vectors(wanted.element, min_rank, wanted.max_rank, static)

    @classmethod
    def draw_source(cls, builder: Builder, wanted: Vectors = Vector) -> Value:
        """The vector that continues the chain of ops."""
        wanted = cls.readable(builder, wanted)
        if builder.draw.chance(cls.on_constants):
            return some_constant(builder, wanted.draw(builder))
        cls.feed(builder)
        old = builder.existing(lambda value: wanted.accepts(value.type))
        return old if old and not builder.draw.chance(0.05) else leaf(builder, wanted.draw(builder))


class Print(Generator, of="vector.print"):
    generated = False
