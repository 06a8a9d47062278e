"""What all vector ops share: a check of their shapes, and a way to draw what feeds them."""

from typing import ClassVar

from foldcheck.dialects import Builder, Op, Types
from foldcheck.dialects.vector.drawing import Vectors, leaf, since, some_constant
from foldcheck.dialects.vector.shapes import Dims, is_element, is_scalable
from foldcheck.errors import Unsupported
from foldcheck.ir import Value
from foldcheck.semantics import registry

Vector = Vectors()
RankedVector = Vectors(min_rank=1)
FlatVector = Vectors(max_rank=1)
Row = Vectors(min_rank=1, max_rank=1)
FixedVector = Vectors(static=True)
Scalar = Types(is_element)
ScalarOrVector = Types(is_element, "scalar", "vector")


class VectorOp(Op):
    lanewise = False
    fed_by: ClassVar[str] = ""
    """The ops whose results a folder may see through from here, each as often as it is drawn."""
    on_constants: ClassVar[float] = 0.05
    """The chance that it starts anew, from a constant."""
    rank_zero_since: ClassVar[int] = 0
    scalable_since: ClassVar[int] = 0
    """The releases of MLIR from which such operands are generated."""

    def is_valid(self) -> bool:
        """Whether the shapes, element types and attributes agree with each other."""
        return True

    def check(self) -> None:
        super().check()
        if not self.is_valid():
            values = self.operation.operands + self.operation.results
            types = ", ".join(dict.fromkeys(str(value.type) for value in values))
            raise Unsupported(f"{self.name} has no meaning on {types}", self.name)

    def has_one_element_type(self, *values: Value | None) -> bool:
        """Of these values, or of all operands and results."""
        given = values or (*self.operation.operands, *self.operation.results)
        return len({value.type.element for value in given if value}) <= 1

    @classmethod
    def feed(cls, builder: Builder) -> None:
        """At times adds an op for this one to take from: most often where there is none yet."""
        if cls.fed_by and builder.draw.chance(0.2 if builder.region[-1].operations else 0.6):
            ops = [registry.lookup(f"vector.{name}") for name in cls.fed_by.split()]
            builder.grow(1, [op for op in ops if op and builder.knows(op.name)] or [cls])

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
