"""Products, and the ops that apply one function to each lane."""

from collections.abc import Sequence

from foldcheck.dialects import Builder
from foldcheck.dialects.linalg.contractions import loops_of
from foldcheck.dialects.linalg.elementwise import FUNCTIONS, Function
from foldcheck.dialects.linalg.structured import Axes
from foldcheck.dialects.tensor.signatures import type_of
from foldcheck.ir import Attribute, OpaqueAttr, Operation, Value
from foldcheck.semantics.constraints import is_float
from foldcheck.strategies.dialects.linalg.generics import drawn_axes, drawn_cast, maps_attribute
from foldcheck.strategies.dialects.linalg.nests import (
    Loops,
    anchor,
    converted,
    emit,
    followed,
    is_number,
)
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import add, binary, made_by
from foldcheck.strategies.operands.shaped import Drawing

_PRODUCTS = ("matmul", "batch_matmul", "matvec", "vecmat", "dot")
_KINDS = ("mul", "add", "mul", "add", "mul", "sub", "mul", "max", "min", "div", "negf")


class Product(Generator, of=[f"linalg.{name}" for name in _PRODUCTS]):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        count, maps = loops_of(self.name)
        attributes, unsigned = drawn_cast(drawing) if self.name == "linalg.matmul" else ({}, False)
        if self.name.endswith("matmul") and builder.accepts(self.name, "indexing_maps"):
            maps[:2] = [[*axes[:-2], *drawn_axes(drawing, axes[-2:])] for axes in maps[:2]]
            attributes |= maps_attribute(count, maps)
        place = draw.below(3)
        rank = len(maps[place])
        value = anchor(drawing, "linalg.transpose", ranks=(rank, rank), element=is_number)
        elements = [value.type.element] * 3
        if draw.chance(0.25):
            elements[(place + draw.integer(1, 2)) % 3] = builder.element(is_number)
        *inputs, output = Loops(drawing, count, value, maps[place]).operands(maps, elements, place)

        def body(lanes: list[Value]) -> list[Value]:
            type, suffix = elements[2], "f" if is_float(elements[2]) else "i"
            a, b = (converted(drawing, lane, type, unsigned=unsigned) for lane in lanes[:2])
            return [
                binary(builder, f"add{suffix}", lanes[2], binary(builder, f"mul{suffix}", a, b))
            ]

        return followed(drawing, emit(drawing, self.name, inputs, [output], body, attributes))


def _applied(
    drawing: Drawing,
    name: str,
    function: Function,
    operands: Sequence[Value],
    attributes: dict[str, Attribute],
) -> Operation:
    type = operands[-1].type.element
    inner = function.on_floats if is_float(type) else function.on_integers

    def body(lanes: list[Value]) -> list[Value]:
        return add(drawing.builder, inner, lanes[:-1], type).results

    return followed(drawing, emit(drawing, name, operands[:-1], operands[-1:], body, attributes))


def _operands(
    drawing: Drawing, value: Value, maps: Sequence[Axes], count: int, place: int
) -> list[Value]:
    loops = Loops(drawing, count, value, maps[place])
    return loops.operands(maps, [value.type.element] * len(maps), place)


class Named(Generator, of=[f"linalg.{name}" for name in FUNCTIONS]):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        drawing, function = Drawing(builder), FUNCTIONS[self.name.removeprefix("linalg.")]
        value = anchor(drawing, self.name, element=is_number if function.on_integers else is_float)
        rank, place = type_of(value).rank, builder.draw.below(function.arity)
        operands = _operands(drawing, value, [range(rank)] * (function.arity + 1), rank, place)
        return _applied(drawing, self.name, function, operands, {})


def _kind_attribute(kind: str) -> Attribute:
    return OpaqueAttr(f"#linalg.elementwise_kind<{kind}{'_signed' * (kind in ('max', 'min'))}>")


class Elementwise(Generator, of="linalg.elementwise"):
    weight = 28

    def generate(self, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        value = anchor(drawing, self.name, self.name, self.name, "linalg.mul", element=is_number)
        on_floats, earlier = is_float(value.type.element), made_by(value, self.name)
        kinds = [kind for kind in _KINDS if on_floats or FUNCTIONS[kind].on_integers]
        if earlier and draw.chance(0.8):
            kinds = [kind for kind in kinds if _kind_attribute(kind) == earlier.attributes["kind"]]
        elif value.owner and (named := value.owner.name.removeprefix("linalg.")) in kinds:
            kinds = [named]
        kind = draw.pick(kinds)
        function, rank = FUNCTIONS[kind], type_of(value).rank
        count, place = rank + draw.chance(0.1), draw.below(function.arity)
        maps = [drawn_axes(drawing, range(count), drops=0.1) for _ in range(function.arity)]
        is_square = len(set(drawing.shape(value))) == 1
        maps[place] = drawn_axes(
            drawing, range(count - rank, count), turns=0.5 if is_square else 0.2
        )
        maps.append(drawn_axes(drawing, range(count)))
        attributes = maps_attribute(count, maps) | {"kind": _kind_attribute(kind)}
        operands = _operands(drawing, value, maps, count, place)
        return _applied(drawing, self.name, function, operands, attributes)
