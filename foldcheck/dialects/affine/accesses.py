"""Loads and stores at the results of a map."""

from dataclasses import replace
from typing import Any, ClassVar

from foldcheck.dialects import (
    AnyAttribute,
    AnyInteger,
    AnyMemRef,
    AnyVector,
    Builder,
    Context,
    Op,
    Types,
    attribute,
    instance_of,
    operand,
    operands,
    result,
)
from foldcheck.dialects.affine.drawing import Expressions
from foldcheck.dialects.affine.expressions import evaluate
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    I1,
    I32,
    INDEX,
    AffineBinary,
    AffineMap,
    Attribute,
    MemRefType,
    Operation,
    Type,
    Value,
    VectorType,
    integer_attr,
    memref_type,
    vector_type,
)
from foldcheck.semantics.memory.state import MemRef
from foldcheck.terms import Int, Shaped, all_of
from foldcheck.terms.shaped import position

MemRefs = Types(lambda element: True, "memref")


class Access(Op):
    lanewise = False
    of_vectors: ClassVar[bool] = False
    map = attribute(instance_of(AffineMap))

    def indices(self, ctx: Context, memref: MemRef, values: list[Int]) -> list[Int]:
        if len(self.map.results) != len(memref.shape):
            raise Unsupported(f"the map of {self.name} does not have the rank of its memref")
        return evaluate(ctx, self.map, values)

    def block(
        self, ctx: Context, memref: MemRef, values: list[Int], type: Type, *, writing: bool
    ) -> MemRef:
        """The view that a vector of this type covers, along the last dimensions."""
        assert isinstance(type, VectorType)
        outer = len(memref.shape) - type.rank
        if outer < 0 or not type.is_static or memref.element is not type.element:
            raise Unsupported(f"{self.name} has no meaning on {type}")
        at = ctx.memory.checked(ctx, memref, self.indices(ctx, memref, values), writing=writing)
        sizes = position([1] * outer + [extent or 0 for extent in type.shape])
        fits = all_of([(i + n).ule(end) for i, n, end in zip(at, sizes, memref.shape, strict=True)])
        ctx.undefined_if(~fits & ~ctx.contested("C16"))
        ctx.assume(fits, "a vector reaches past the end of its row (C16)")
        return memref.window(at, sizes).axes(range(outer, len(sizes)))

    @classmethod
    def draw_place(cls, builder: Builder) -> tuple[Value, list[Value], dict[str, Attribute], Type]:
        """A memref, the operands and the map that index it, and the type that is moved."""
        draw = builder.draw
        memref = builder.existing(_is_plain_memref) if draw.chance(0.8) else None
        if memref is None:
            shape = [draw.pick((64, 64, 16, None)) for _ in range(draw.integer(1, 2))]
            memref = builder.argument(memref_type(shape, AnyInteger.draw(builder)))
        assert isinstance(memref.type, MemRefType)
        drawn, type = Expressions(builder, semi_affine=0.1), memref.type.element
        moved = vector_type([2], type) if cls.of_vectors else type
        map = drawn.map(memref.type.rank)
        if any(value.owner for value in drawn.operands) or draw.chance(0.3):
            # Operands that the function computes would often be out of bounds on every input.
            map = replace(map, results=tuple(AffineBinary("mod", e, 15) for e in map.results))
        return memref, drawn.operands, {"map": map}, moved


def _is_plain_memref(value: Value) -> bool:
    type = value.type
    return (
        AnyMemRef.accepts(type)
        and AnyInteger.accepts(type.element)
        and getattr(type, "rank", 0) > 0
    )


class Loading(Access):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        memref, values, attributes, type = cls.draw_place(builder)
        return cls.emit(builder, [memref, values], [type], attributes)


class Storing(Access):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        memref, values, attributes, type = cls.draw_place(builder)
        return cls.emit(builder, [builder.value(type), memref, values], (), attributes)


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
    of_vectors = True
    memref, values = operand(AnyMemRef), operands(INDEX)
    out = result(AnyVector)

    def meaning(self, ctx: Context, memref: MemRef, values: list[Int]) -> Shaped:
        view = self.block(ctx, memref, values, self.out.type, writing=False)
        return ctx.memory.contents(ctx, view)


class VectorStore(Storing, name="affine.vector_store"):
    of_vectors = True
    value, memref, values = operand(AnyVector), operand(AnyMemRef), operands(INDEX)

    def meaning(self, ctx: Context, value: Shaped, memref: MemRef, values: list[Int]) -> None:
        ctx.memory.fill(ctx, self.block(ctx, memref, values, self.value.type, writing=True), value)


class Prefetch(Access, name="affine.prefetch"):
    """A hint, which a program cannot observe."""

    memref, values = operand(MemRefs), operands(INDEX)
    is_write = attribute(AnyAttribute, name="isWrite")
    locality = attribute(AnyAttribute, name="localityHint")
    is_data = attribute(AnyAttribute, name="isDataCache")

    def meaning(self, ctx: Context, memref: MemRef, values: list[Int]) -> None:
        self.indices(ctx, memref, values)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        memref, values, attributes, _ = cls.draw_place(builder)
        attributes |= dict.fromkeys(("isWrite", "isDataCache"), integer_attr(1, I1))
        attributes["localityHint"] = integer_attr(builder.draw.below(4), I32)
        return cls.emit(builder, [memref, values], (), attributes)
