"""Loads and stores at the results of a map."""

from typing import Any

from foldcheck.dialects import (
    AnyAttribute,
    AnyMemRef,
    AnyVector,
    Context,
    Op,
    Types,
    attribute,
    instance_of,
    operand,
    operands,
    result,
)
from foldcheck.dialects.affine.expressions import evaluate
from foldcheck.dialects.memref.accesses import Alignment, aligned_place
from foldcheck.dialects.vector import accesses as vector
from foldcheck.dialects.vector.shapes import dims_of
from foldcheck.errors import Unsupported
from foldcheck.ir import INDEX, AffineMap, Operation, Value, integer_attr, types_of
from foldcheck.semantics.fields import upcoming
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.threads import Use
from foldcheck.terms import Int, Shaped

MemRefs = Types(lambda element: True, "memref")


class Access(Op):
    lanewise = False
    map = attribute(instance_of(AffineMap))

    def indices(self, ctx: Context, memref: MemRef, values: list[Int]) -> list[Int]:
        if len(self.map.results) != len(memref.shape):
            raise Unsupported(f"the map of {self.name} does not have the rank of its memref")
        return evaluate(ctx, self.map, values)


class Aligned(Access):
    alignment = upcoming(attribute(Alignment, default=0))

    def place(self, ctx: Context, memref: MemRef, values: list[Int], use: Use) -> Any:
        indices = self.indices(ctx, memref, values)
        return aligned_place(ctx, memref, indices, use, self.alignment or 1)

    def as_lowered(self, ctx: Context, cls: type[Op], data: list[Any], values: list[Int]) -> Any:
        """What the op of `vector` gives. `data` are the operands up to the memref."""
        op, indices = self.operation, self.indices(ctx, data[-1], values)
        given = op.operands[: len(data)]
        lanes, memref = [*op.results, *given][0].type, given[-1].type
        if len(dims_of(lanes)) > len(indices) or lanes.element is not memref.element:
            raise Unsupported(f"{self.name} has no meaning on {lanes} in {memref}")
        given += [Value(INDEX) for _ in indices]
        aligned = {"alignment": integer_attr(self.alignment)} if self.alignment else {}
        lowered = Operation(cls.name, given, types_of(op.results), aligned)
        return ctx.apply(cls(lowered), [*data, *indices])


class Loading(Aligned):
    """Of a scalar or a vector."""


class Storing(Aligned):
    """Of a scalar or a vector."""


class Load(Loading, name="affine.load"):
    memref, values = operand(MemRefs), operands(INDEX)
    out = result()

    def meaning(self, ctx: Context, memref: MemRef, values: list[Int]) -> Any:
        return ctx.memory.read(ctx, memref, self.place(ctx, memref, values, Use.READ))


class Store(Storing, name="affine.store"):
    value, memref, values = operand(), operand(MemRefs), operands(INDEX)

    def meaning(self, ctx: Context, value: Any, memref: MemRef, values: list[Int]) -> None:
        ctx.memory.write(ctx, memref, self.place(ctx, memref, values, Use.WRITE), value)


class VectorLoad(Loading, name="affine.vector_load"):
    memref, values = operand(AnyMemRef), operands(INDEX)
    out = result(AnyVector)

    def meaning(self, ctx: Context, memref: MemRef, values: list[Int]) -> Any:
        return self.as_lowered(ctx, vector.Load, [memref], values)


class VectorStore(Storing, name="affine.vector_store"):
    value, memref, values = operand(AnyVector), operand(AnyMemRef), operands(INDEX)

    def meaning(self, ctx: Context, value: Shaped, memref: MemRef, values: list[Int]) -> None:
        self.as_lowered(ctx, vector.Store, [value, memref], values)


class Prefetch(Access, name="affine.prefetch"):
    """A hint, which a program cannot observe."""

    memref, values = operand(MemRefs), operands(INDEX)
    is_write = attribute(AnyAttribute, name="isWrite")
    locality = attribute(AnyAttribute, name="localityHint")
    is_data = attribute(AnyAttribute, name="isDataCache")

    def meaning(self, ctx: Context, memref: MemRef, values: list[Int]) -> None:
        self.indices(ctx, memref, values)
