"""`linalg.elementwise`, and the named ops that apply one function to each lane."""

from collections.abc import Sequence
from typing import NamedTuple

from foldcheck.dialects import AnyAttribute, Builder, attribute
from foldcheck.dialects.linalg.drawing import Axes, Loops, anchor, emit, followed, is_number
from foldcheck.dialects.linalg.generics import drawn_axes, maps_attribute
from foldcheck.dialects.linalg.moves import Cast
from foldcheck.dialects.linalg.structured import IndexingMaps, Maps, Structured, declare
from foldcheck.dialects.tensor.drawing import Drawing, made_by
from foldcheck.dialects.tensor.signatures import type_of
from foldcheck.ir import Attribute, OpaqueAttr, Operation, Value
from foldcheck.semantics.constraints import is_float


class _Function(NamedTuple):
    """The op in the body, for each kind of element that the function takes."""

    arity: int
    on_floats: str
    on_integers: str = ""


_FUNCTIONS = {
    "mul": _Function(2, "arith.mulf", "arith.muli"),
    "add": _Function(2, "arith.addf", "arith.addi"),
    "sub": _Function(2, "arith.subf", "arith.subi"),
    "div": _Function(2, "arith.divf", "arith.divsi"),
    "max": _Function(2, "arith.maximumf", "arith.maxsi"),
    "min": _Function(2, "arith.minimumf", "arith.minsi"),
    "negf": _Function(1, "arith.negf"),
    "abs": _Function(1, "math.absf"),
    "ceil": _Function(1, "math.ceil"),
    "floor": _Function(1, "math.floor"),
}
_OTHER_BODIES = {
    "mulf": ("mul", "andi"),
    "addf": ("add", "ori"),
    "subf": ("sub",),
    "divf": ("div",),
}
_ONLY_READ = {
    **{name: rf"{name}\(0\)" for name in ("exp", "log", "round", "sqrt", "rsqrt", "tanh", "erf")},
    "reciprocal": r"divf\(constant\(\),0\)",
    "square": r"mulf\(0,0\)",
    "div_unsigned": r"divui\(0,1\)",
    "powf": r"powf\(0,1\)",
    "select": r"select\(0,1,2\)",
}
_UNSIGNED = {"max_unsigned": r"max(ui|imumf)\(0,1\)", "min_unsigned": r"min(ui|imumf)\(0,1\)"}
_KINDS = ("mul", "add", "mul", "add", "mul", "sub", "mul", "max", "min", "div", "negf")


def _implied_body(kind: str) -> str:
    """Complex numbers and `i1` have ops of their own."""
    if (function := _FUNCTIONS.get(kind.removesuffix("_signed"))) is None:
        return (_ONLY_READ | _UNSIGNED).get(kind, "")
    names = [name.partition(".")[2] for name in function[1:] if isinstance(name, str) and name]
    others = _OTHER_BODIES.get(names[0], ())
    return rf"({'|'.join([*names, *others])})\({'0,1' if function.arity == 2 else '0'}\)"


def _applied(
    drawing: Drawing,
    name: str,
    function: _Function,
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


class Named(Structured):
    weight = 1

    def implied_body(self) -> str:
        return _implied_body(self.name.removeprefix("linalg."))

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, function = Drawing(builder), _FUNCTIONS[cls.name.removeprefix("linalg.")]
        value = anchor(drawing, cls.name, element=is_number if function.on_integers else is_float)
        rank, place = type_of(value).rank, builder.draw.below(function.arity)
        operands = _operands(drawing, value, [range(rank)] * (function.arity + 1), rank, place)
        return _applied(drawing, cls.name, function, operands, {})


declare(Named, _FUNCTIONS)
declare(Named, _ONLY_READ, generated=False)


class Elemwise(Structured):
    """The forerunners of `linalg.elementwise`, up to MLIR 20."""

    generated = False
    fun = attribute(AnyAttribute, default=None)
    cast = attribute(Cast, default=None)


declare(Elemwise, ["elemwise_unary", "elemwise_binary"])


def _kind_attribute(kind: str) -> Attribute:
    return OpaqueAttr(f"#linalg.elementwise_kind<{kind}{'_signed' * (kind in ('max', 'min'))}>")


class Elementwise(Structured, name="linalg.elementwise"):
    weight = 28
    kind = attribute(AnyAttribute)
    indexing_maps = attribute(IndexingMaps, default=None)

    def implied_body(self) -> str:
        return _implied_body(getattr(self.kind, "body", ""))

    def maps(self) -> Maps:
        return self.indexing_maps or super().maps()

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        value = anchor(drawing, cls.name, cls.name, cls.name, "linalg.mul", element=is_number)
        on_floats, earlier = is_float(value.type.element), made_by(value, cls.name)
        kinds = [kind for kind in _KINDS if on_floats or _FUNCTIONS[kind].on_integers]
        if earlier and draw.chance(0.8):
            kinds = [kind for kind in kinds if _kind_attribute(kind) == earlier.attributes["kind"]]
        elif value.owner and (named := value.owner.name.removeprefix("linalg.")) in kinds:
            kinds = [named]
        kind = draw.pick(kinds)
        function, rank = _FUNCTIONS[kind], type_of(value).rank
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
