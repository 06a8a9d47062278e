"""Generators for the ops of `llvm` that compute, and for its aggregates."""

from typing import Any

from foldcheck.dialects import Builder, Discard, Types
from foldcheck.dialects.llvm import casts, float_intrinsics, floats, hints, integer_intrinsics
from foldcheck.dialects.llvm.base import (
    Floats,
    Ints,
    Numbers,
    ScalarInt,
    is_native_float,
    is_number,
)
from foldcheck.dialects.vector.shapes import Dim, dims_of, vector_of
from foldcheck.ir import (
    I1,
    I32,
    I64,
    ArrayAttr,
    Attribute,
    IntArrayAttr,
    OpaqueAttr,
    Operation,
    Type,
    Value,
    dense_attr,
    integer_type,
    tensor_type,
)
from foldcheck.ir.aggregates import member_types
from foldcheck.semantics.constraints import width_of
from foldcheck.strategies.constant_values import draw_constant, has_constants
from foldcheck.strategies.dialects import arith
from foldcheck.strategies.dialects.llvm.base import Aggregates, Anything, Verified, emit, struct_of
from foldcheck.strategies.operands.parts import definition

_MOST_LANES = 16


def _named(names: str) -> list[str]:
    return [f"llvm.{name}" for name in names.split()]


class Common(Verified, of=_named("add sub mul and or xor icmp zext sext trunc")):
    weight = 3


class Shift(Common, arith.Shift, of=_named("shl lshr ashr intr.sshl.sat intr.ushl.sat")):
    weight = 2


class Division(Verified, arith.Division, of=_named("udiv sdiv urem srem")): ...


class Float(Verified, arith.FloatOp, of=[floats.FloatUnary, floats.FloatBinary, "llvm.fcmp"]): ...


class ByteSwap(Verified, of="llvm.intr.bswap"):
    def generate(self, builder: Builder) -> Operation:
        value = builder.value(integer_type(builder.draw.pick((16, 32, 64))))
        return self.emit(builder, [value], [value.type])


class ToNearest(Verified, of=float_intrinsics.ToNearest):
    def generate(self, builder: Builder) -> Operation:
        """To the one type that every target has."""
        return self.emit(builder, [builder.value(Types(is_native_float))], [I64])


class PowI(Verified, of="llvm.intr.powi"):
    def generate(self, builder: Builder) -> Operation:
        base = builder.value(Floats)
        return self.emit(builder, [base, builder.value(I32)], [base.type])


class Select(Common, of="llvm.select"):
    def generate(self, builder: Builder) -> Operation:
        draw, given = builder.draw, builder.existing(lambda value: value.type is I1)
        first = builder.value(Anything)
        arms = [first, builder.value(first.type)][:: draw.pick((1, -1))]
        by_lane = dims_of(first) and draw.chance(0.6)
        condition = builder.value(first.type.with_element(I1)) if by_lane else given
        none = {"fastmathFlags": OpaqueAttr("#llvm.fastmath<none>")}
        flags = {} if is_native_float(first.type.element) else none
        return self.emit(builder, [condition or builder.value(I1), *arms], [first.type], flags)


class Freeze(Common, of="llvm.freeze"):
    def generate(self, builder: Builder) -> Operation:
        value = builder.value(Anything)
        return self.emit(builder, [value], [value.type])


class Bitcast(Common, of="llvm.bitcast"):
    def generate(self, builder: Builder) -> Operation:
        value = builder.value(Numbers)
        if value.owner and value.owner.name == self.name and builder.draw.chance(0.4):
            return self.emit(builder, [value], [value.owner.operands[0].type])
        size, scales = casts.size_of(value.type)
        element = builder.element(lambda x: is_number(x) and size % width_of(x) == 0)
        count = size // width_of(element)
        is_scalar = count == 1 and not scales and not builder.draw.chance(0.2)
        type = element if is_scalar else vector_of([Dim(count, scales)], element)
        if count > _MOST_LANES:
            raise Discard
        return self.emit(builder, [value], [type])


class Leaf(Common, of=_named("mlir.undef mlir.zero mlir.poison")):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        beside = builder.existing(lambda value: Anything.accepts(value.type))
        is_alike = beside and not builder.draw.chance(0.3)
        return self.emit(
            builder, [], [beside.type if beside and is_alike else Anything.draw(builder)]
        )


class Assume(Verified, of=hints.Assume):
    def generate(self, builder: Builder) -> Operation:
        a = builder.value(ScalarInt)
        holds = emit(builder, "icmp", [a, builder.argument(a.type)], I1).result
        return self.emit(builder, [holds, []], [], {"op_bundle_sizes": IntArrayAttr((), I32)})


class Undrawn(Verified, of=[hints.Copy, hints.Prefetch, casts.ConstrainedFPTrunc]):
    generated = False


def taken_apart(builder: Builder, op: Operation) -> Operation:
    """Mostly follows an op that gives a struct with a use of each member."""
    for place, type in enumerate(member_types(op.result.type) or ()):
        if not builder.draw.chance(0.15):
            emit(builder, "extractvalue", op.results, type, position=IntArrayAttr((place,)))
    return op


class WithOverflow(Verified, of=integer_intrinsics.WithOverflow):
    def generate(self, builder: Builder) -> Operation:
        a = builder.value(Ints)
        both = struct_of(a.type, a.type.with_element(I1))
        return taken_apart(builder, self.emit(builder, [a, builder.value(a.type)], [both]))


class SinCos(Verified, of="llvm.intr.sincos"):
    def generate(self, builder: Builder) -> Operation:
        a = builder.value(Floats)
        return taken_apart(builder, self.emit(builder, [a], [struct_of(a.type, a.type)]))


def _aggregate(builder: Builder) -> Value:
    """One that is there, an argument, or one of the constants that folds look through."""
    if (old := builder.existing(lambda value: Aggregates.accepts(value.type))) is not None:
        return old
    type, kind = Aggregates.draw(builder), builder.draw.below(8)
    members = member_types(type) or ()
    if kind < 3:
        return builder.argument(type)
    if kind < 6 or not all(map(has_constants, members)):
        return emit(builder, f"mlir.{('undef', 'poison', 'zero')[kind % 3]}", [], type).result
    items = [draw_constant(builder.draw, member) for member in members]
    value: Attribute = ArrayAttr(tuple(items))
    if type.text.startswith("!llvm.array"):
        bits: Any = [getattr(item, "bits", 0) for item in items]
        value = dense_attr(bits, tensor_type([len(bits)], members[0]))
    return builder.emit("llvm.mlir.constant", [], [type], {"value": value}).result


def _member(builder: Builder, type: Type) -> tuple[IntArrayAttr, Type]:
    path: list[int] = []
    while (members := member_types(type)) and not (path and builder.draw.chance(0.3)):
        path.append(builder.draw.below(len(members)))
        type = members[path[-1]]
    return IntArrayAttr(tuple(path)), type


class ExtractValue(Verified, of="llvm.extractvalue"):
    weight = 6

    def generate(self, builder: Builder) -> Operation:
        whole = _aggregate(builder)
        path, type = _member(builder, whole.type)
        return self.emit(builder, [whole], [type], {"position": path})


class InsertValue(Verified, of="llvm.insertvalue"):
    weight = 6

    def generate(self, builder: Builder) -> Operation:
        whole = _aggregate(builder)
        for _ in range(builder.draw.pick((1, 1, 2, 3))):
            path, type = _member(builder, whole.type)
            whole = self.emit(
                builder, [whole, builder.value(type)], [whole.type], {"position": path}
            ).result
        op = definition(whole)
        return taken_apart(builder, op) if builder.draw.chance(0.5) else op
