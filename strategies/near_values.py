"""Other constants, attribute values and types for a program that is being edited."""

import math
from collections.abc import Iterable, Sequence
from functools import partial

from foldcheck.dialects import Discard
from foldcheck.ir import (
    I1,
    INDEX,
    Attribute,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    Program,
    ShapedType,
    Type,
    Value,
    integer_type,
    lane_count,
    tensor_type,
    vector_type,
)
from foldcheck.ir.declarations import stored
from foldcheck.ir.retyping import Retype, with_elements
from foldcheck.protocol.constants import constant_attr, constant_of
from foldcheck.semantics.custom_types import declared
from foldcheck.semantics.fields import REQUIRED
from foldcheck.strategies.constant_values import draw_constant
from foldcheck.strategies.editor import Editor, Kit
from foldcheck.strategies.mentions import constants_for

_WIDTHS = (2, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 8, 8, 1, 12, 16, 32, 33, 64, 64, 65, 128)
_MAX_LANES = 16


def options_of(kit: Kit, op: Operation) -> dict[str, Sequence[Attribute | None]]:
    """The declared values of each attribute that may change alone. `None` leaves it out."""
    fields = kit.classes[op.name].attribute_fields if op.name in kit.free else ()
    return {
        field.name: [*[None] * (field.default is not REQUIRED), *field.kind.options]
        for field in fields
        if field.kind.options and kit.grammar.accepts_attribute(op.name, field.name)
    }


def near_constant(editor: Editor, old: Value) -> Attribute:
    """A constant for the place of `old`: an edge, or one that the program or its rules suggest."""
    draw, type, constant = editor.draw, old.type, constant_of(old)
    earlier = [attribute for attribute, _ in editor.constants]
    kind, named = draw.below(10), editor.kit.numbers
    if kind == 0 and named and (options := constants_for([draw.pick(named)], type)):
        return draw.pick(options)
    if constant and isinstance(type, ShapedType) and kind < 4 and (lanes := _few_lanes(old)):
        # One lane apart from the rest, which a rule that reads only some lanes will miss.
        other = getattr(draw_constant(draw, type.element, earlier), "bits", 0)
        lanes[draw.below(len(lanes))] = other
        return constant_attr(lanes, type) or constant.attribute
    if isinstance(stored(type).element, IntegerType) and kind < 6:
        now = constant.signed if constant else None
        number = _related_number(editor, bits_of(type), now, earlier)
        return constant_attr(number, type) or draw_constant(draw, type, earlier)
    return draw_constant(draw, type, earlier)


def _few_lanes(value: Value) -> list[int]:
    constant, type = constant_of(value), value.type
    is_small = isinstance(type, ShapedType) and (lane_count(type) or 0) <= _MAX_LANES
    return list(constant.lanes or ()) if constant and is_small else []


def _related_number(editor: Editor, width: int, old: int | None, seen: Sequence[Attribute]) -> int:
    draw = editor.draw
    seen = [*seen, *(value for op in editor.ops for value in op.attributes.values())]
    numbers = [each.value for each in seen if isinstance(each, IntegerAttr)]
    numbers += _parameters(editor.elements)
    near = draw.pick([*numbers, *(n for n in editor.kit.numbers if isinstance(n, int)), width])
    kind, step = draw.below(9), draw.pick((0, 0, 0, 1, -1))
    if kind == 8:
        # With the other number, it makes a sum or a product at the edge of some width.
        extra = draw.pick([0, *(n for n in numbers if 0 < n <= width)])
        edge = draw.pick((1, -1)) << (width + extra - draw.pick((1, 1, 0)))
        return draw.pick((edge - near, edge // (near or 1), (edge - 1) // (near or 1))) + step
    if kind < 2 and old is not None:
        flipped = old ^ (1 << draw.below(width))
        return draw.pick((old + 1, old - 1, -old, ~old, old << 1, old >> 1, flipped))
    if kind < 3:
        return draw.pick((near, -near, width - near, (1 << (width - 1)) - near)) + step
    if kind < 6:
        # Few significant bits make ties, exact quotients, masks and carries.
        is_shift = 0 < near <= width and draw.chance(0.6)
        shift = near - draw.below(2) if is_shift else draw.below(width)
        return (draw.pick((1, -1, 1, -1, 3, -3, 5, -5, 7, -7)) << shift) + step
    return draw.below(1 << width) if kind < 7 else draw.integer(-17, 17)


def _parameters(elements: Iterable[Type]) -> list[int]:
    owns = filter(None, map(declared, elements))
    return [n for own in owns for key in own.parameters if isinstance(n := vars(own)[key], int)]


def landmarks(program: Program, type: Type) -> list[Attribute]:
    """Constants at the bounds that a rule may derive from type parameters and attributes."""
    if not isinstance(stored(type).element, IntegerType):
        return []
    ops = [op for op in program.entry.operations if op.operands]
    numbers = _parameters(dict.fromkeys(value.type.element for op in ops for value in op.operands))
    numbers += [a.value for op in ops for a in op.attributes.values() if isinstance(a, IntegerAttr)]
    bounds = [sign * bound for n in numbers for bound in (n // 2, n, 2 * n) for sign in (1, -1)]
    near = [(bound + step) % (1 << bits_of(type)) for bound in bounds for step in (0, 1, -1)]
    own = declared(type.element)
    valid = filter(own.admits, dict.fromkeys(near)) if own else dict.fromkeys(near)
    return [*filter(None, (constant_attr(bits, type) for bits in valid))]


def bits_of(type: Type) -> int:
    """Those of one lane, or a guess."""
    return getattr(stored(type).element, "width", 64)


def kin_of(editor: Editor, element: Type) -> list[Type]:
    """The instances of a declared type that programs may have. A builtin type has none."""
    own = declared(element)
    families = editor.vocabulary.elements.families if own else ()
    return [each for types, _ in families for each in types if own and own.matches(each)]


def near_type(editor: Editor, type: Type) -> Type:
    element, draw = type.element, editor.draw
    if kin := kin_of(editor, element):
        return type.with_element(draw.pick(kin))
    if not isinstance(element, IntegerType) or element.sign:
        return other_types(editor)(type)
    width = draw.pick((element.width + 1, element.width - 1, 2 * element.width, 1, 2, 3))
    if width < 1 or not editor.vocabulary.elements.allowed(integer_type(width)):
        raise Discard
    return type.with_element(integer_type(width))


def _elements(editor: Editor) -> list[Type]:
    return list(dict.fromkeys(value.type.element for value in editor.values()))


def small_types(editor: Editor, least: int) -> Retype:
    """Makes the narrowest integers `least` bits wide, and each declared type as near as can be."""
    changes = _small_integers(editor, least)
    for element in _elements(editor):
        if kin := [each for each in kin_of(editor, element) if each not in changes.values()]:
            nearest = min(abs(bits_of(each) - least) for each in kin)
            changes[element] = editor.draw.pick(
                [each for each in kin if abs(bits_of(each) - least) <= nearest + 1]
            )
    if not changes:
        raise Discard
    return partial(with_elements, changes)


def _small_integers(editor: Editor, least: int) -> dict[Type, Type]:
    """They keep their order, or at times their ratios."""
    integers = [t for t in _elements(editor) if isinstance(t, IntegerType) and not t.sign]
    # Beside other types, `i1` and `index` have parts of their own.
    is_alone = len(_elements(editor)) == 1
    own = [type for type in integers if is_alone or type not in (I1, INDEX)]
    own.sort(key=lambda type: type.width)
    widths = [least + rank for rank in range(len(own))]
    if len(own) > 1 and editor.draw.chance(0.5):
        unit = math.gcd(*(type.width for type in own))
        scale = max(1, least * unit // own[0].width)
        widths = [type.width // unit * scale for type in own]
    return dict(zip(own, map(integer_type, widths), strict=True))


def other_types(editor: Editor) -> Retype:
    """Other widths, another type for one element, or another shape."""
    draw, elements = editor.draw, _elements(editor)
    kind = draw.below(8)
    if kind == 0:
        shape = draw.pick(([2], [2], [3], [2, 2]))
        container = tensor_type if draw.chance(0.3) else vector_type
        return lambda type: container(shape, type) if type is type.element else type.element
    old = draw.pick([type for type in elements if type is not I1] or elements)
    if kin := kin_of(editor, old):
        return partial(with_elements, {old: draw.pick(kin)})
    if kind < 6 and isinstance(old, IntegerType):
        return small_types(editor, draw.pick(_WIDTHS))
    kin = [other for other in elements if type(other) is type(old) and other is not old]
    if kin and draw.chance(0.4):
        return partial(with_elements, {old: draw.pick(kin)})
    is_kin = _is_float if isinstance(old, FloatType) else _is_integer
    return partial(with_elements, {old: editor.vocabulary.elements.draw(draw, is_kin)})


def _is_float(type: Type) -> bool:
    return isinstance(type, FloatType)


def _is_integer(type: Type) -> bool:
    return isinstance(type, IntegerType)
