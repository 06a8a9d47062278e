"""One rewrite with every constant and attribute value at small widths, and samples at others."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, combinations, groupby, permutations, zip_longest
from random import Random
from typing import Any, NamedTuple

from foldcheck.dialects import Discard, Draw
from foldcheck.ir import (
    FLOAT_FORMATS,
    Attribute,
    FloatType,
    Program,
    Type,
    Value,
    defined_values,
    float_type,
)
from foldcheck.ir.retyping import converted, with_elements
from foldcheck.protocol.constants import Constant, constant_attr, constant_of
from foldcheck.semantics.custom_types import declared
from foldcheck.strategies.constant_values import edge_constants
from foldcheck.strategies.editor import Editor, Kit
from foldcheck.strategies.near_values import (
    bits_of,
    kin_of,
    landmarks,
    near_constant,
    options_of,
    other_types,
    small_types,
)
from foldcheck.strategies.neighbours import Edit, edited

_SMALL_WIDTHS = (1, 2, 3, 4)
_TRIES_AT_A_WIDTH = 3
_MAX_LISTED_BITS = 8
_MAX_LISTED_VALUES = 512
_MAX_INSTANCES = 8
_BASES_OF_A_PAIR = 6
_MAX_CHEAP_BITS = 10
_MAX_COMBINATIONS = 1 << 14
_REDRAWS = 40
_WIDE_WIDTHS = (128, 8, 64, 5, 32, 6, 16, 7, 65, 33)
_MAX_NAMED_WIDTHS = 3
_ROUNDS_OF_WIDTHS = 4
_SAMPLES_PER_SETTING = 4


class _Setting(NamedTuple):
    """A constant or an attribute. With no `values`, it has too many to list, and draws one."""

    values: Sequence[Any]
    apply: Callable[[Any, Editor], None]


def outline_of(program: Program) -> Hashable:
    """What the programs of one sweep share: their ops and wiring, and how their types compare."""
    numbers: dict[Value, int] = {}
    ops = [op for op in program.entry.operations if not any(map(constant_of, op.results))]
    types = {value.type for op in ops for value in (*op.operands, *op.results)}
    order = sorted(types, key=lambda type: (bits_of(type), type.text))

    def part(value: Value) -> Hashable:
        name = None if constant_of(value) else numbers.setdefault(value, len(numbers))
        return name, order.index(value.type), value.type is value.type.element

    return tuple((op.name, *map(part, op.operands), *map(part, op.results)) for op in ops)


def _is_dear(program: Program) -> bool:
    """Whether its arguments have too many values to try, so that a verdict may need the solver."""
    return sum(bits_of(value.type) for value in program.entry.arguments) > _MAX_CHEAP_BITS


def sweep(program: Program, kit: Kit, draw: Draw, random: Random) -> Iterator[Program | None]:
    """Takes turns between the full sweeps and the samples, so that any part of it has both."""
    forms = _small_forms(program, kit, draw)
    groups = [list(group) for _, group in groupby(forms, _widest)]
    in_full = (
        _in_turns(_every_value(form, kit, draw, random) for form in group) for group in groups
    )
    wider = _wider_forms(program, kit, draw)
    alone = _in_turns(_one_at_a_time(form, kit, draw, random) for form in wider)
    paired = _in_turns(_related_pairs(form, kit, draw) for form in wider)
    # Most values of one constant fire nothing, and cost little.
    lines = chain(paired, alone)
    yield from _in_turns([chain.from_iterable(in_full), lines, _samples(program, kit, draw), lines])


def formats(chain: Program, kit: Kit, draw: Draw, random: Random) -> Iterator[Program | None]:
    """Its first two float types, as each format or pair of formats, the narrowest first.

    Those differ most in what they can hold. A third type stays, or leads back to the first.
    """
    olds = [type for type in _types(chain) if isinstance(type, FloatType)]
    known = list(filter(kit.grammar.elements.allowed, map(float_type, FLOAT_FORMATS)))
    rows = list(permutations(known, len(olds[:2])))
    random.shuffle(rows)
    for news in sorted(rows, key=lambda row: max(map(bits_of, row), default=0) > _MAX_LISTED_BITS):
        for types in [news, (*news, news[0])] if len(olds) > 2 else [news]:
            retype = partial(with_elements, dict(zip(olds, types, strict=False)))
            yield edited(converted(chain, retype), kit, draw)


def _in_turns(streams: Iterable[Iterator[Program | None]]) -> Iterator[Program | None]:
    ended: Any = object()
    rounds = zip_longest(*streams, fillvalue=ended)
    return (program for program in chain.from_iterable(rounds) if program is not ended)


def _small_forms(program: Program, kit: Kit, draw: Draw) -> list[Program]:
    """It at each small width, narrowest first. A width may have several declared types."""
    edits = [partial(_at_width, width) for width in _SMALL_WIDTHS * _TRIES_AT_A_WIDTH]
    forms = [*filter(None, (edited(program, kit, draw, edit) for edit in edits))] or [program]
    return sorted({_types(form): form for form in forms}.values(), key=_widest)


def _wider_forms(program: Program, kit: Kit, draw: Draw) -> list[Program]:
    """It on bytes, or at each of some instances of a declared type."""
    edits: list[Edit] = [partial(_at_width, _MAX_LISTED_BITS)]
    if own := next((type.element for type in _types(program) if declared(type.element)), None):
        kin = kin_of(Editor(kit, draw), own)
        chosen = [kin[n] for n in draw.permutation(len(kin))[:_MAX_INSTANCES]]
        edits = [partial(_with_element, own, each) for each in chosen]
    return [*filter(None, (edited(program, kit, draw, edit) for edit in edits))] or [program]


def _with_element(old: Type, new: Type, editor: Editor) -> None:
    editor.retype(partial(with_elements, {old: new}))


def _one_at_a_time(form: Program, kit: Kit, draw: Draw, random: Random) -> Iterator[Program | None]:
    """Each value or landmark of each constant, with all else as it was when the rewrite fired."""
    edits = [
        partial(_set_constant, at, n, value)
        for at, n, constant in _constants(form, kit, draw)
        for value in _all_constants(constant.type)
        or [*landmarks(form, constant.type), *edge_constants(constant.type)]
    ]
    return (edited(form, kit, draw, edit) for edit in random.sample(edits, len(edits)))


def _related_pairs(form: Program, kit: Kit, draw: Draw) -> Iterator[Program | None]:
    """Two constants that are equal or adjacent, or whose sum is at an edge."""
    constants = [each for each in _constants(form, kit, draw) if each[2].bits is not None]
    pairs = list(combinations(constants, 2))
    for _ in range(_BASES_OF_A_PAIR if pairs else 0):
        (at, n, first), (other_at, m, second) = draw.pick(pairs)
        own, width = declared(second.type.element), second.width
        listed = _all_constants(first.type)
        base = Constant(draw.pick(listed), first.type).bits if listed else None
        base = draw.below(1 << first.width) if base is None else base
        sums = [0, -1, 1 << width - 1, width, *(own.edges[2:4] if own else ())]
        for number in (base, base + 1, base - 1, *(total - base for total in sums)):
            edits = (
                partial(_set_constant, at, n, constant_attr(base, first.type)),
                partial(_set_constant, other_at, m, constant_attr(number, second.type)),
            )
            yield edited(form, kit, draw, *edits)


def _constants(program: Program, kit: Kit, draw: Draw) -> list[tuple[int, int, Constant]]:
    """Each with the number of the op that takes it, and of the operand."""
    with suppress(Discard):
        editor = Editor(kit, draw, program)
        return [
            (editor.ops.index(op), n, constant)
            for op, n in editor.places()
            if (constant := constant_of(op.operands[n])) and not constant.is_poison
        ]
    return []


def _types(program: Program) -> tuple[Type, ...]:
    return tuple(dict.fromkeys(value.type for value in defined_values(program.function)))


def _widest(program: Program) -> int:
    return max(map(bits_of, _types(program)), default=0)


def _every_value(form: Program, kit: Kit, draw: Draw, random: Random) -> Iterator[Program | None]:
    settings = _settings(form, kit, draw)
    total = math.prod(len(setting.values) or 1 for setting in settings)
    for number in random.sample(range(total), total) if total <= _MAX_COMBINATIONS else ():
        edits = []
        for values, apply in settings:
            number, digit = divmod(number, len(values) or 1)
            edits.append(partial(apply, values[digit] if values else None))
        yield edited(form, kit, draw, *edits)


def _at_width(width: int, editor: Editor) -> None:
    editor.retype(small_types(editor, width))


def _samples(program: Program, kit: Kit, draw: Draw) -> Iterator[Program | None]:
    named = [n + 1 for n in kit.numbers if isinstance(n, int) and 8 <= n < _WIDE_WIDTHS[0]]
    for width in [*_WIDE_WIDTHS, *named[:_MAX_NAMED_WIDTHS]] * _ROUNDS_OF_WIDTHS:
        yield from _samples_of(program, partial(_at_width, width), kit, draw)
        yield from _samples_of(program, at_other_types, kit, draw)


def at_other_types(editor: Editor) -> None:
    editor.retype(other_types(editor))


def _samples_of(program: Program, retype: Edit, kit: Kit, draw: Draw) -> Iterator[Program | None]:
    form = edited(program, kit, draw, retype)
    # The caller may take apart what it is given.
    yield form and form.clone()
    settings = _settings(form or program, kit, draw, is_listed=False)
    for _ in range(len(settings) * (1 if _is_dear(form or program) else _SAMPLES_PER_SETTING)):
        # A rewrite may fire only for some values, so a few stay as they were.
        changed = [setting for setting in settings if draw.chance(0.75)]
        edits = [partial(apply, draw.pick(values or [None])) for values, apply in changed]
        yield edited(form or program, kit, draw, *edits)


def _settings(program: Program, kit: Kit, draw: Draw, is_listed: bool = True) -> list[_Setting]:
    settings = [
        _Setting(_all_constants(constant.type) if is_listed else (), partial(_set_constant, at, n))
        for at, n, constant in _constants(program, kit, draw)
    ]
    with suppress(Discard):
        editor = Editor(kit, draw, program)
        for at, op in enumerate(editor.ops):
            for name, options in options_of(kit, op).items():
                settings.append(_Setting(options, partial(_set_attribute, at, name)))
            is_drawn = op.name in kit.classes and op.name not in kit.free and not op.regions
            if is_drawn and len(drawn := _drawn_attributes(editor, at, is_listed)) > 1:
                settings.append(_Setting(drawn, partial(_set_attributes, at)))
    return settings


@lru_cache(maxsize=256)
def _all_constants(type: Type) -> Sequence[Attribute]:
    """A type that allows few values has them listed however wide its storage is."""
    own, count = declared(type.element), 1 << bits_of(type)
    if own and own.is_restricted:
        values = [bits for bits in range(min(count, _MAX_LISTED_VALUES)) if own.admits(bits)]
    else:
        values = list(range(count)) if bits_of(type) <= _MAX_LISTED_BITS else []
    if len(values) == _MAX_LISTED_VALUES:
        return ()
    return [*filter(None, (constant_attr(bits, type) for bits in values))]


def _drawn_attributes(editor: Editor, at: int, is_thorough: bool) -> list[object]:
    """Those that the op's own generator gives it on the same operands and result types."""
    op = editor.ops[at]
    types, tries = [value.type for value in op.results], _REDRAWS if is_thorough else _REDRAWS // 4
    found = [op.attributes] + [
        other.attributes
        for other, _ in editor.attempts(editor.kit.classes[op.name], op.operands, types, tries)
        if other.operands == op.operands and [value.type for value in other.results] == types
    ]
    return list({frozenset(each.items()): each for each in found}.values())


def _set_constant(at: int, n: int, value: Any, editor: Editor) -> None:
    operands = editor.ops[at].operands
    operands[n] = editor.constant(operands[n].type, value or near_constant(editor, operands[n]))


def _set_attribute(at: int, name: str, value: Any, editor: Editor) -> None:
    editor.set_attribute(editor.ops[at], name, value)


def _set_attributes(at: int, attributes: Any, editor: Editor) -> None:
    editor.ops[at].attributes = attributes
