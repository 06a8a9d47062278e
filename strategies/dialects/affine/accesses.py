"""Loads and stores at the results of a map."""

from dataclasses import replace
from typing import ClassVar

from foldcheck.dialects import AnyInteger, AnyMemRef, Builder
from foldcheck.ir import (
    I1,
    I32,
    AffineBinary,
    Attribute,
    MemRefType,
    Operation,
    Type,
    Value,
    integer_attr,
    memref_type,
    vector_type,
)
from foldcheck.strategies.dialects.affine.drawing import Expressions
from foldcheck.strategies.generator import Generator


class Access(Generator):
    of_vectors: ClassVar[bool] = False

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


class Load(Access, of="affine.load"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        memref, values, attributes, type = cls.draw_place(builder)
        return cls.emit(builder, [memref, values], [type], attributes)


class Store(Access, of="affine.store"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        memref, values, attributes, type = cls.draw_place(builder)
        return cls.emit(builder, [builder.value(type), memref, values], (), attributes)


class VectorLoad(Load, of="affine.vector_load"):
    of_vectors = True


class VectorStore(Store, of="affine.vector_store"):
    of_vectors = True


class Prefetch(Access, of="affine.prefetch"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        memref, values, attributes, _ = cls.draw_place(builder)
        attributes |= dict.fromkeys(("isWrite", "isDataCache"), integer_attr(1, I1))
        attributes["localityHint"] = integer_attr(builder.draw.below(4), I32)
        return cls.emit(builder, [memref, values], (), attributes)
