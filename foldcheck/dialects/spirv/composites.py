"""Constants, and the parts of vectors, arrays and structs."""

from collections.abc import Sequence
from typing import Any

from foldcheck.dialects import (
    AnyAttribute,
    Context,
    Integers,
    attribute,
    element_of,
    operand,
    operands,
    result,
    same_type,
)
from foldcheck.dialects.llvm.values import constant_of
from foldcheck.dialects.spirv.signatures import (
    Instruction,
    ScalarInt,
    Vectors,
    components,
    composed,
    count_of,
)
from foldcheck.ir import Type, types_of
from foldcheck.ir.aggregates import member_types
from foldcheck.terms import Datum, Int, Term
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.shaped import pick

NO_SOURCE = (-1, 0xFFFFFFFF)


def part_types(type: Type) -> Sequence[Type]:
    return [type.element] * count_of(type) if Vectors.accepts(type) else member_types(type) or ()


def parts_of(composite: Datum) -> Sequence[Any]:
    return composite.members if isinstance(composite, Aggregate) else components(composite)


class Composite(Instruction):
    lanewise = False


class Constant(Composite, name="spirv.Constant"):
    out = result()
    value = attribute(AnyAttribute)

    def is_valid(self) -> bool:
        return bool(part_types(self.out.type)) or getattr(self.value, "type", 0) is self.out.type

    def meaning(self, ctx: Context) -> Any:
        if getattr(self.value, "type", None) is self.out.type:
            return ctx.constant(self.value)
        return constant_of(ctx, self.value, self.out.type)


class CompositeConstruct(Composite, name="spirv.CompositeConstruct"):
    constituents = operands()
    out = result()

    def is_valid(self) -> bool:
        given = types_of(self.constituents)
        if Vectors.accepts(self.out.type):
            given = [x.element for x in given for _ in range(count_of(x))]
        return bool(given) and given == [*part_types(self.out.type)]

    def meaning(self, ctx: Context, constituents: list[Datum]) -> Datum:
        if Vectors.accepts(self.out.type):
            return composed([lane for x in constituents for lane in components(x)])
        return Aggregate(constituents)


class Indexed(Composite):
    indices = attribute(Integers)

    def leads(self, whole: Type, part: Type) -> bool:
        for place in self.indices:
            if not 0 <= place < len(parts := part_types(whole)):
                return False
            whole = parts[place]
        return whole is part


class CompositeExtract(Indexed, name="spirv.CompositeExtract"):
    composite = operand()
    out = result()

    def is_valid(self) -> bool:
        return self.leads(self.composite.type, self.out.type)

    def meaning(self, ctx: Context, composite: Datum) -> Datum:
        for place in self.indices:
            composite = parts_of(composite)[place]
        return composite


def _replacing(whole: Datum, path: Sequence[int], part: Datum) -> Datum:
    if not path:
        return part
    parts = list(parts_of(whole))
    parts[path[0]] = _replacing(parts[path[0]], path[1:], part)
    return Aggregate(parts) if isinstance(whole, Aggregate) else composed(parts)


class CompositeInsert(Indexed, name="spirv.CompositeInsert"):
    part, composite = operand(), operand()
    out = result()

    def is_valid(self) -> bool:
        return self.out.type is self.composite.type and self.leads(self.out.type, self.part.type)

    def meaning(self, ctx: Context, part: Datum, composite: Datum) -> Datum:
        return _replacing(composite, self.indices, part)


def _checked(ctx: Context, index: Int, lanes: Sequence[Datum]) -> Term:
    ctx.undefined_if(index.uge(len(lanes)))
    return index.bits.zext(64)


class VectorExtractDynamic(Composite, name="spirv.VectorExtractDynamic"):
    T = same_type(Vectors)
    vector, index = operand(T), operand(ScalarInt)
    out = result(element_of(T))

    def meaning(self, ctx: Context, vector: Datum, index: Int) -> Datum:
        lanes = components(vector)
        return pick(_checked(ctx, index, lanes), lanes)


class VectorInsertDynamic(Composite, name="spirv.VectorInsertDynamic"):
    T = same_type(Vectors)
    vector, component, index = operand(T), operand(element_of(T)), operand(ScalarInt)
    out = result(T)

    def meaning(self, ctx: Context, vector: Datum, component: Any, index: Int) -> Datum:
        lanes = components(vector)
        place = _checked(ctx, index, lanes)
        return composed([component.merge(place.eq(n), lane) for n, lane in enumerate(lanes)])


class VectorShuffle(Composite, name="spirv.VectorShuffle"):
    first, second = operand(Vectors), operand(Vectors)
    out = result(Vectors)
    components = attribute(Integers)

    def is_valid(self) -> bool:
        given, wanted = types_of(self.operation.operands), self.out.type
        return (
            all(x.element is wanted.element for x in given)
            and len(self.components) == count_of(wanted)
            and all(n in NO_SOURCE or 0 <= n < sum(map(count_of, given)) for n in self.components)
        )

    def meaning(self, ctx: Context, first: Datum, second: Datum) -> Datum:
        lanes, element = components(first) + components(second), self.out.type.element
        return composed(
            [ctx.any_value(element) if n in NO_SOURCE else lanes[n] for n in self.components]
        )
