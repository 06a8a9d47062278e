"""`linalg.elementwise`, and the named ops that apply one function to each lane."""

from collections.abc import Sequence

from foldcheck.dialects import Builder
from foldcheck.dialects.linalg.elementwise import FUNCTIONS, Function
from foldcheck.dialects.linalg.structured import Axes
from foldcheck.dialects.tensor.signatures import type_of
from foldcheck.ir import Attribute, OpaqueAttr, Operation, Value
from foldcheck.semantics.constraints import is_float
from foldcheck.strategies.dialects.linalg.drawing import Loops, anchor, emit, followed, is_number
from foldcheck.strategies.dialects.linalg.generics import drawn_axes, maps_attribute
from foldcheck.strategies.dialects.tensor.drawing import Drawing, made_by
from foldcheck.strategies.generator import Generator

_KINDS = ("mul", "add", "mul", "add", "mul", "sub", "mul", "max", "min", "div", "negf")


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
        return drawing.emit(inner, lanes[:-1], type).results

    return followed(drawing, emit(drawing, name, operands[:-1], operands[-1:], body, attributes))


def _operands(
    drawing: Drawing, value: Value, maps: Sequence[Axes], count: int, place: int
) -> list[Value]:
    loops = Loops(drawing, count, value, maps[place])
    return loops.operands(maps, [value.type.element] * len(maps), place)


class Named(Generator, of=[f"linalg.{name}" for name in FUNCTIONS]):
    weight = 1

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, function = Drawing(builder), FUNCTIONS[cls.name.removeprefix("linalg.")]
        value = anchor(drawing, cls.name, element=is_number if function.on_integers else is_float)
        rank, place = type_of(value).rank, builder.draw.below(function.arity)
        operands = _operands(drawing, value, [range(rank)] * (function.arity + 1), rank, place)
        return _applied(drawing, cls.name, function, operands, {})


def _kind_attribute(kind: str) -> Attribute:
    return OpaqueAttr(f"#linalg.elementwise_kind<{kind}{'_signed' * (kind in ('max', 'min'))}>")


class Elementwise(Generator, of="linalg.elementwise"):
    weight = 28

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        value = anchor(drawing, cls.name, cls.name, cls.name, "linalg.mul", element=is_number)
        on_floats, earlier = is_float(value.type.element), made_by(value, cls.name)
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
        return _applied(drawing, cls.name, function, operands, attributes)
