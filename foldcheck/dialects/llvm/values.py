"""Constants, and the members of structs and arrays."""

from itertools import product
from typing import Any

from foldcheck.dialects import AnyAttribute, Context, Integers, Op, attribute, operand, result
from foldcheck.dialects.runtime.values import constant_value
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    ArrayAttr,
    Attribute,
    DenseAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    SparseAttr,
    StringAttr,
    Type,
    VectorType,
    lane_count,
    vector_type,
)
from foldcheck.ir.aggregates import POINTER, member_types
from foldcheck.limits import MAX_CONSTANT_LANES
from foldcheck.semantics.lanes import static_shape
from foldcheck.semantics.memory.pointers import null_pointer
from foldcheck.terms import Datum, Int, Shaped
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.data import constant_lane


def constant_of(ctx: Context, value: Attribute, type: Type) -> Any:
    """The attribute may have another type than the result, as `1 : index` has for an `i64`."""
    members, scalar = member_types(type), type.element
    if isinstance(value, SparseAttr) and lane_count(value.type) <= MAX_CONSTANT_LANES:
        listed = dict(reversed(value.entries))
        places = product(*[range(extent or 0) for extent in value.type.shape])
        value = DenseAttr(tuple(listed.get(at, 0) for at in places), value.type)
    if isinstance(value, ArrayAttr) and members and len(members) == len(value.items):
        return Aggregate(constant_of(ctx, *row) for row in zip(value.items, members, strict=True))
    if isinstance(value, StringAttr) and members:
        text = value.value.encode(errors="surrogateescape")
        return Aggregate(Int.of(byte, 8) for byte in text)
    if isinstance(value, DenseAttr) and members and not lane_count(value.type) % len(members):
        step = lane_count(value.type) // len(members)
        row_type = vector_type([step], value.type.element)
        rows = [
            DenseAttr(value.elements[0 if value.is_splat else n * step :][:step], row_type)
            for n in range(len(members))
        ]
        return Aggregate(constant_of(ctx, *row) for row in zip(rows, members, strict=True))
    if isinstance(value, DenseAttr | IntegerAttr | FloatAttr) and members is None:
        given = value.type.element
        elements: Any = value.elements if isinstance(value, DenseAttr) else (value.bits,)
        if isinstance(given, IntegerType) and isinstance(scalar, IntegerType):
            # A narrower one is sign-extended, unless it is a boolean or unsigned.
            top = 0 if given.width == 1 or given.text[0] == "u" else 1 << given.width - 1
            elements = tuple(((x ^ top) - top) % (1 << scalar.width) for x in elements)
        elif given is not scalar and not _holds_bits(scalar, given):
            elements = ()
        if isinstance(type, VectorType) and len(elements) in (1, lane_count(type)):
            return constant_value(ctx, DenseAttr(elements, type))
        if type is scalar and len(elements) == 1:
            return constant_lane(type, elements[0])
    raise Unsupported(f"the constant {str(value)[:60]} has no meaning as a {type}")


def _holds_bits(type: Type, of: Type) -> bool:
    """LLVM has no narrow floats, and holds their bits in integers."""
    return isinstance(type, IntegerType) and getattr(of, "width", 0) == type.width


def zero_of(ctx: Context, type: Type) -> Datum:
    if type is POINTER:
        return null_pointer()
    if (members := member_types(type)) is not None:
        return Aggregate(zero_of(ctx, member) for member in members)
    lane = constant_lane(type.element, 0)
    return Shaped.of(static_shape(ctx, type), [lane]) if isinstance(type, VectorType) else lane


class Nullary(Op):
    lanewise = False
    out = result()


class Constant(Nullary, name="llvm.mlir.constant"):
    value = attribute(AnyAttribute)

    def meaning(self, ctx: Context) -> Any:
        return constant_of(ctx, self.value, self.out.type)


class Zero(Nullary, name="llvm.mlir.zero"):
    def meaning(self, ctx: Context) -> Datum:
        return zero_of(ctx, self.out.type)


class Poison(Nullary, name="llvm.mlir.poison"):
    def meaning(self, ctx: Context) -> Any:
        return ctx.poison(self.out.type)


class Member(Op):
    lanewise = False
    position = attribute(Integers)

    def is_valid(self) -> bool:
        type = self.operation.operands[0].type
        for place in self.position:
            if not 0 <= place < len(members := member_types(type) or ()):
                return False
            type = members[place]
        return bool(self.position)


class ExtractValue(Member, name="llvm.extractvalue"):
    container = operand()
    out = result()

    def meaning(self, ctx: Context, container: Aggregate) -> Any:
        return container.at(self.position)


class InsertValue(Member, name="llvm.insertvalue"):
    container, value = operand(), operand()
    out = result()

    def meaning(self, ctx: Context, container: Aggregate, value: Datum) -> Aggregate:
        return container.replacing(self.position, value)
