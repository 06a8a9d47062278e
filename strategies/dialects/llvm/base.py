"""What the generators of `llvm` share: its types, and a check of each op that was drawn."""

from collections.abc import Mapping, Sequence
from typing import Any

from foldcheck.dialects import Builder, Constraint, Types
from foldcheck.dialects.llvm.base import Instruction, Numbers, is_number
from foldcheck.ir import I32, Attribute, Operation, Region, Type, Value, parse_type
from foldcheck.ir.aggregates import POINTER, leaf_types
from foldcheck.strategies.generator import Generator, declaration

_IN_MEMORY = ("i8", "i16", "i32", "i64", "f16", "f32", "f64")


def struct_of(*members: Type) -> Type:
    return parse_type(f"!llvm.struct<({', '.join(map(_spelt_inside, members))})>")


def array_of(length: int, element: Type) -> Type:
    return parse_type(f"!llvm.array<{length} x {_spelt_inside(element)}>")


def _spelt_inside(type: Type) -> str:
    return type.text.removeprefix("!llvm.")


Storable = Types(
    lambda x: x.text in _IN_MEMORY, "scalar", "vector", min_rank=1, max_rank=1, static=True
)
Member = Types(lambda x: x.text in _IN_MEMORY and x.text != "i64")
"""Targets align an `i64` differently, so a struct that has one may have no one layout."""


class _Aggregates(Constraint):
    def accepts(self, type: Type) -> bool:
        return type.text.startswith(("!llvm.struct", "!llvm.array"))

    def draw(self, builder: Builder) -> Type:
        draw = builder.draw

        def member() -> Type:
            kind = draw.below(16)
            return (
                self.draw(builder) if kind > 13 else POINTER if kind == 13 else Member.draw(builder)
            )

        if draw.chance(0.4):
            return array_of(draw.pick((2, 2, 1, 3, 4)), member())
        return struct_of(*[member() for _ in range(draw.pick((2, 2, 1, 3)))])


class _Anything(Constraint):
    def accepts(self, type: Type) -> bool:
        return all(x is POINTER or Numbers.accepts(x) for x in leaf_types([type]))

    def draw(self, builder: Builder) -> Type:
        return (Aggregates if builder.draw.chance(0.1) else Numbers).draw(builder)


Aggregates, Anything, Scalar = _Aggregates(), _Anything(), Types(is_number)


def emit(
    builder: Builder, name: str, operands: Sequence[Any], *types: Type, **given: Attribute
) -> Operation:
    """An op of `llvm`. Its other attributes are drawn."""
    return declaration(f"llvm.{name}").emit(builder, operands, types, given)


def position(builder: Builder, limit: int) -> Value:
    """Mostly a constant below `limit`."""
    draw = builder.draw
    if draw.chance(0.15):
        return builder.value(Types(lambda x: x.text in ("i8", "i32", "i64")))
    return builder.constant(I32, limit if draw.chance(0.04) else draw.below(limit))


class Verified(Generator, of=Instruction):
    """Few of these ops have a folder, so most are seldom drawn."""

    weight = 1
    is_checked = True

    def instance(
        self,
        builder: Builder,
        operands: Sequence[Value | Sequence[Value] | None],
        result_types: Sequence[Type],
        attributes: Mapping[str, Attribute] | None = None,
        regions: Sequence[Region] = (),
    ) -> Operation:
        """Passes over what a generator of `arith` would add."""
        return Generator.instance(self, builder, operands, result_types, attributes, regions)
