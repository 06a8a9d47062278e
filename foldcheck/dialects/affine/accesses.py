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
from foldcheck.errors import Unsupported
from foldcheck.ir import INDEX, AffineMap, Type, VectorType
from foldcheck.reasons import Reading, contested
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.threads import Use
from foldcheck.terms import Int, Shaped, all_of
from foldcheck.terms.shaped import position

MemRefs = Types(lambda element: True, "memref")


class Access(Op):
    lanewise = False
    map = attribute(instance_of(AffineMap))

    def indices(self, ctx: Context, memref: MemRef, values: list[Int]) -> list[Int]:
        if len(self.map.results) != len(memref.shape):
            raise Unsupported(f"the map of {self.name} does not have the rank of its memref")
        return evaluate(ctx, self.map, values)

    def block(
        self, ctx: Context, memref: MemRef, values: list[Int], type: Type, use: Use
    ) -> MemRef:
        """The view that a vector of this type covers, along the last dimensions."""
        assert isinstance(type, VectorType)
        outer = len(memref.shape) - type.rank
        is_contiguous = memref.strides[-1:] in ((), position([1]))
        if (
            outer < 0
            or not is_contiguous
            or not type.is_static
            or memref.element is not ctx.scalar_type(type)
        ):
            raise Unsupported(f"{self.name} has no meaning on {type}")
        at = ctx.memory.checked(ctx, memref, self.indices(ctx, memref, values), use)
        sizes = position([1] * outer + [extent or 0 for extent in type.shape])
        fits = all_of([(i + n).ule(end) for i, n, end in zip(at, sizes, memref.shape, strict=True)])
        # It lowers to `vector.load`, which may read past the end of a row.
        if use is Use.WRITE:
            ctx.undefined_if(~fits & ~ctx.contested(Reading.PAST_THE_ROW))
        ctx.assume(fits, contested(Reading.PAST_THE_ROW))
        view = memref.window(at, sizes).axes(range(outer, len(sizes)))
        ctx.memory.access_all(ctx, view, use)
        return view


class Loading(Access):
    """Of a scalar or a vector."""


class Storing(Access):
    """Of a scalar or a vector."""


class Load(Loading, name="affine.load"):
    memref, values = operand(MemRefs), operands(INDEX)
    out = result()

    def meaning(self, ctx: Context, memref: MemRef, values: list[Int]) -> Any:
        return ctx.memory.load(ctx, memref, self.indices(ctx, memref, values))


class Store(Storing, name="affine.store"):
    value, memref, values = operand(), operand(MemRefs), operands(INDEX)

    def meaning(self, ctx: Context, value: Any, memref: MemRef, values: list[Int]) -> None:
        ctx.memory.store(ctx, memref, self.indices(ctx, memref, values), value)


class VectorLoad(Loading, name="affine.vector_load"):
    memref, values = operand(AnyMemRef), operands(INDEX)
    out = result(AnyVector)

    def meaning(self, ctx: Context, memref: MemRef, values: list[Int]) -> Shaped:
        view = self.block(ctx, memref, values, self.out.type, Use.READ)
        return ctx.memory.contents(ctx, view)


class VectorStore(Storing, name="affine.vector_store"):
    value, memref, values = operand(AnyVector), operand(AnyMemRef), operands(INDEX)

    def meaning(self, ctx: Context, value: Shaped, memref: MemRef, values: list[Int]) -> None:
        ctx.memory.fill(ctx, self.block(ctx, memref, values, self.value.type, Use.WRITE), value)


class Prefetch(Access, name="affine.prefetch"):
    """A hint, which a program cannot observe."""

    memref, values = operand(MemRefs), operands(INDEX)
    is_write = attribute(AnyAttribute, name="isWrite")
    locality = attribute(AnyAttribute, name="localityHint")
    is_data = attribute(AnyAttribute, name="isDataCache")

    def meaning(self, ctx: Context, memref: MemRef, values: list[Int]) -> None:
        self.indices(ctx, memref, values)
