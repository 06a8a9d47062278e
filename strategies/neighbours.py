"""The programs near one that took some way through a fold: smaller, one step on, and at random."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations

from foldcheck.dialects import Discard, Draw, Op
from foldcheck.ir import POISON, Attribute, MemRefType, Operation, Program, Value
from foldcheck.protocol.constants import constant_of
from foldcheck.strategies.constant_values import has_constants
from foldcheck.strategies.editor import Editor, Fidelity, Kit
from foldcheck.strategies.near_values import (
    near_constant,
    near_type,
    options_of,
    other_types,
    small_types,
)

Edit = Callable[[Editor], object]
_EMPTIED = 6
_MAX_ORDERS = 6
_MAX_OPTIONS = 12


def edited(program: Program, kit: Kit, draw: Draw, *edits: Edit) -> Program | None:
    """`None` where the edits lead to no valid program."""
    with suppress(Discard):
        editor = Editor(kit, draw, program)
        for edit in edits:
            edit(editor)
        return editor.finish()
    return None


def cuts(editor: Editor, narrows: bool = True) -> Iterator[Edit]:
    """Edits that leave fewer ops, constants and shared values, the boldest first."""
    places = [(editor.ops.index(op), n, op.operands[n]) for op, n in editor.places()]
    for at, op in enumerate(editor.ops):
        if op.name == editor.kit.op.name and editor.results != op.results:
            yield partial(_return_only, at)
    operands = [value for _, _, value in places]
    for at, n, value in places:
        if value.owner or operands.count(value) > 1:
            yield partial(_to_argument, at, n)
    yield _return_the_unused
    for at, op in enumerate(editor.ops):
        if any(value in operands for value in op.results):
            yield partial(_cut_out, at)
    yield from (partial(_narrow, width) for width in (4, 3, 2) if narrows)


def steps(editor: Editor) -> Iterator[Edit]:
    """Each small change by which a rule's next condition may come to hold."""
    kit = editor.kit
    for op, n in editor.places():
        at, value = editor.ops.index(op), op.operands[n]
        if value.owner in editor.ops:
            yield from (partial(_other_result, at, n), partial(_to_lookalike, at, n))
        else:
            yield from [partial(_to_constant, at, n)] * 2
            yield from (partial(_to_producer, at, n, cls) for cls in kit.named)
            yield partial(_to_twin, at, n)
            yield from [partial(_to_near_type, at, n)] * (1 if op.name in kit.free else 3)
            yield from (partial(_to_results, at, n, cls) for cls in kit.named if _has_several(cls))
        for index, other in enumerate(editor.values(op)):
            if other is not value and (other.type is value.type or not other.owner):
                yield partial(_to_value, at, n, index)
    for at, op in enumerate(editor.ops):
        yield from [partial(_redraw, at, None)] * (op.name not in kit.free) * 3
        if op.name != kit.op.name or op is not editor.ops[-1]:
            yield from (partial(_redraw, at, cls) for cls in kit.named if cls.name != op.name)
        for name, options in options_of(kit, op).items():
            others = [option for option in options if option != op.attributes.get(name)]
            yield from (partial(_set, at, name, option) for option in others[:_MAX_OPTIONS])
        yield from (partial(_toggle_result, at, n) for n in range(len(op.results)))
        if not kit.classes.get(op.name, Op).has_only_single_operands:
            yield from (partial(_resize, at, count) for count in range(4))
        for source in range(at):
            if 1 < (count := len(editor.ops[source].results)) <= _MAX_ORDERS:
                orders = [*permutations(range(count))]
                for order in {orders[-1], *orders[:_MAX_ORDERS]}:
                    yield partial(_feed, at, source, order)


def random_edit(editor: Editor) -> None:
    draw, kit = editor.draw, editor.kit
    if any(op.name not in kit.free for op in editor.ops[:-1]) and draw.chance(0.2):
        _all_anew(editor)
        return
    if draw.chance(0.3):
        draw.pick(_OF_PROGRAMS)(editor)
        return
    cls = draw.pick(kit.named if draw.chance(0.75) else [*kit.classes.values()])
    if draw.chance(0.35):
        at = draw.below(len(editor.ops))
        op = draw.pick(editor.ops[at : at + 1])
        draw.pick(
            [
                *[partial(_other_attribute, at)] * 5,
                partial(_redraw, at, None),
                partial(_redraw, at, cls),
                partial(_toggle_result, at, draw.below(len(op.results))),
                partial(_resize, at, draw.below(6)),
                partial(_reorder, at),
            ]
        )(editor)
        return
    op, n = draw.pick(editor.places())
    at = editor.ops.index(op)
    draw.pick(
        [
            *[partial(_to_constant, at, n)] * 5,
            *[partial(_to_producer, at, n, cls), partial(_to_any_value, at, n)] * 3,
            *[partial(_to_twin, at, n), partial(_to_argument, at, n)] * 2,
            partial(_to_results, at, n, cls),
            *[partial(_to_near_type, at, n)] * (1 if op.name in kit.free else 5),
            partial(_to_lookalike, at, n),
            partial(_to_poison, at, n),
        ]
    )(editor)


def emptied(kit: Kit, draw: Draw) -> Iterator[Program]:
    """The kit's op alone, with no value for a variadic operand."""
    for _ in range(_EMPTIED):
        with suppress(Discard):
            editor = Editor(kit, draw)
            op = editor.insert(kit.op, None, (), (), lambda op: [True])
            editor.results = list(op.results)
            _resize(editor.ops.index(op), 0, editor)
            if [] in kit.op(op).by_field(op.operands):
                yield editor.finish()


def _has_several(cls: type[Op]) -> bool:
    return len(cls.result_fields) > 1 or not cls.has_only_single_results


def _return_only(at: int, editor: Editor) -> None:
    editor.results = list(editor.ops[at].results)


def _return_the_unused(editor: Editor) -> None:
    used = {value for op in editor.ops for value in op.operands}
    editor.results += [value for op in editor.ops for value in op.results if value not in used]


def _cut_out(at: int, editor: Editor) -> None:
    editor.replace({value: editor.argument(value.type) for value in editor.ops[at].results})


def _narrow(width: int, editor: Editor) -> None:
    editor.retype(small_types(editor, width))


def _to_argument(at: int, n: int, editor: Editor) -> None:
    operands = editor.ops[at].operands
    operands[n] = editor.argument(operands[n].type)


def _to_constant(at: int, n: int, editor: Editor) -> None:
    operands = editor.ops[at].operands
    if not has_constants(operands[n].type):
        raise Discard
    operands[n] = editor.constant(operands[n].type, near_constant(editor, operands[n]))


def _to_near_type(at: int, n: int, editor: Editor) -> None:
    """Where an op takes several types, a rule may confuse them."""
    op = editor.ops[at]
    type, is_constant = near_type(editor, op.operands[n].type), constant_of(op.operands[n])
    old, new = op.operands[n], editor.constant(type) if is_constant else editor.argument(type)
    places = [(user, m) for user, m in editor.places() if user.operands[m] is old]
    for user, m in places if editor.draw.chance(0.6) else [(op, n)]:
        if user in editor.ops and user.operands[m : m + 1] == [old]:
            _give(editor, user, m, new)


def _to_poison(at: int, n: int, editor: Editor) -> None:
    operands = editor.ops[at].operands
    if not editor.knows("ub.poison") or isinstance(operands[n].type, MemRefType):
        raise Discard
    operands[n] = editor.constant(operands[n].type, POISON)


def _to_value(at: int, n: int, index: int, editor: Editor) -> None:
    _give(editor, editor.ops[at], n, editor.values(editor.ops[at])[index])


def _to_any_value(at: int, n: int, editor: Editor) -> None:
    op = editor.ops[at]
    others = [value for value in editor.values(op) if value is not op.operands[n]]
    alike = [value for value in others if value.type is op.operands[n].type]
    _give(editor, op, n, editor.draw.pick(alike if alike and editor.draw.chance(0.7) else others))


def _other_result(at: int, n: int, editor: Editor) -> None:
    op = editor.ops[at]
    old = op.operands[n]
    assert old.owner
    _give(editor, op, n, editor.draw.pick([v for v in old.owner.results if v is not old]))


def _to_lookalike(at: int, n: int, editor: Editor) -> None:
    """The same result of a copy of its producer, which has arguments of its own."""
    op = editor.ops[at]
    model = op.operands[n].owner
    if model not in editor.ops or model is None:
        raise Discard
    copy = model.clone()
    copy.operands = [v if constant_of(v) else editor.argument(v.type) for v in copy.operands]
    op.operands[n] = copy.results[model.results.index(op.operands[n])]
    editor.ops.insert(at, copy)


def _give(editor: Editor, op: Operation, n: int, value: Value) -> None:
    old, op.operands[n] = op.operands[n], value
    if old.type is value.type:
        return
    try:
        editor.refit(op)
    except Discard:
        if op not in editor.ops:
            raise
        # The other operands of the old type must then be of the new one.
        op.operands = [v for v in op.operands if v.type is not old.type]
        editor.redraw(op, Fidelity.LOOSE)


def _producer(editor: Editor, user: Operation, n: int, cls: type[Op]) -> Operation:
    old = user.operands[n]
    wishes = [old] if old.owner in editor.ops or editor.draw.chance(0.2) else []

    def rank(op: Operation) -> list[bool]:
        return [bool(op.results), any(value.type is old.type for value in op.results)]

    return editor.insert(cls, user, wishes, [old.type], rank)


def _to_producer(at: int, n: int, cls: type[Op], editor: Editor) -> None:
    op = editor.ops[at]
    results = _producer(editor, op, n, cls).results
    alike = [value for value in results if value.type is op.operands[n].type]
    _give(editor, op, n, editor.draw.pick(alike or results))


def _to_results(at: int, n: int, cls: type[Op], editor: Editor) -> None:
    """A new producer, all of whose results become the operands."""
    op = editor.ops[at]
    op.operands = list(_producer(editor, op, n, cls).results)
    editor.refit(op)


def _feed(at: int, source: int, order: Sequence[int], editor: Editor) -> None:
    op = editor.ops[at]
    op.operands = [editor.ops[source].results[n] for n in order]
    editor.refit(op)


def _to_twin(at: int, n: int, editor: Editor) -> None:
    """A copy of an op that is there already, most often with one operand of its own."""
    op, draw = editor.ops[at], editor.draw
    model = draw.pick([value for value in editor.values(op) if value.owner in editor.ops])
    assert model.owner
    twin = model.owner.clone()
    editor.ops.insert(at, twin)
    _give(editor, op, n, twin.results[model.owner.results.index(model)])
    if twin.name not in editor.kit.free and draw.chance(0.5):
        editor.redraw(twin, Fidelity.OPERANDS)
    elif (own := [m for owner, m in editor.places() if owner is twin]) and draw.chance(0.8):
        m = draw.pick(own)
        (_to_constant if constant_of(twin.operands[m]) else _to_argument)(at, m, editor)


def _redraw(at: int, cls: type[Op] | None, editor: Editor) -> None:
    op = editor.ops[at]
    is_used = any(value.owner is op for user in editor.ops for value in user.operands)
    types = [value.type for value in op.results] if is_used and editor.draw.chance(0.6) else ()
    editor.redraw(op, Fidelity.OPERANDS if editor.draw.chance(0.7) else Fidelity.LOOSE, types, cls)


def _set(at: int, name: str, value: Attribute | None, editor: Editor) -> None:
    editor.set_attribute(editor.ops[at], name, value)


def _other_attribute(at: int, editor: Editor) -> None:
    """Many rules need one value on every op of a chain, so at times all that can take it do."""
    op, draw = editor.ops[at], editor.draw
    if op.name not in editor.kit.free:
        editor.redraw(op, Fidelity.OPERANDS, [value.type for value in op.results])
        return
    name, options = draw.pick([*options_of(editor.kit, op).items()])
    value = draw.pick(options)
    for each in editor.ops if draw.chance(0.4) else [op]:
        if value in options_of(editor.kit, each).get(name, ()):
            editor.set_attribute(each, name, value)


def _toggle_result(at: int, n: int, editor: Editor) -> None:
    """A rule may ask whether a result is used, or is used once."""
    for value in editor.ops[at].results[n : n + 1]:
        others = [other for other in editor.results if other is not value]
        editor.results = others if value in editor.results else [*others, value]


def _resize(at: int, count: int, editor: Editor) -> None:
    """Gives a variadic or optional operand this many values."""
    op, draw = editor.ops[at], editor.draw
    cls = editor.kit.classes.get(op.name, Op)
    field = draw.pick([field for field in cls.operand_fields if field.count != "one"])
    if op.name not in editor.kit.free:
        op.operands = _resized(editor, op.operands, count, op)
        editor.refit(op)
        return
    old = field.__get__(cls(op), cls)
    values = _resized(editor, [old] if isinstance(old, Value) else old or [], count, op)
    field.__set__(cls(op), values if field.count == "variadic" else values[:1])


def _resized(editor: Editor, old: Sequence[Value], count: int, op: Operation) -> list[Value]:
    values, draw = list(old), editor.draw
    while len(values) > count:
        del values[draw.below(len(values))]
    while len(values) < count:
        model = draw.pick(values or [*op.operands, *op.results])
        is_repeated = values and draw.chance(0.2)
        is_constant = has_constants(model.type) and draw.chance(0.4)
        new = editor.constant(model.type) if is_constant else editor.argument(model.type)
        values.insert(draw.below(len(values) + 1), model if is_repeated else new)
    return values


def _reorder(at: int, editor: Editor) -> None:
    op, draw = editor.ops[at], editor.draw
    own = [n for owner, n in editor.places() if owner is op]
    first = draw.pick(own)
    second = draw.pick([n for n in own if n != first])
    one, other = op.operands[first], op.operands[second]
    op.operands[first], op.operands[second] = other, one
    if one.type is not other.type:
        editor.refit(op)


def _other_constant(editor: Editor) -> None:
    """Changes a constant in each place that it has, since a rule may need them equal."""
    places = [(op, n) for op, n in editor.places() if constant_of(op.operands[n])]
    op, n = editor.draw.pick(places)
    old = op.operands[n]
    _to_constant(editor.ops.index(op), n, editor)
    for other, m in places:
        if other.operands[m] is old:
            other.operands[m] = op.operands[n]


def _all_anew(editor: Editor) -> None:
    """Keeps only the wiring, for a condition that no one change can meet."""
    for op, n in editor.places():
        if constant_of(op.operands[n]) and editor.draw.chance(0.7):
            _to_constant(editor.ops.index(op), n, editor)
    for op in list(editor.ops):
        for name, options in options_of(editor.kit, op).items():
            if editor.draw.chance(0.5):
                editor.set_attribute(op, name, editor.draw.pick(options))
    # Drawing one op again may replace those after it, so each is found by its place from the end.
    for at in range(-len(editor.ops), 0):
        is_drawn = -at <= len(editor.ops) and editor.ops[at].name not in editor.kit.free
        if is_drawn and editor.draw.chance(0.8):
            editor.redraw(editor.ops[at], Fidelity.OPERANDS)


def _other_types(editor: Editor) -> None:
    editor.retype(other_types(editor))


def _one_more_user(editor: Editor) -> None:
    last = editor.draw.pick(editor.results)
    op = editor.insert(editor.kit.op, None, [last], [last.type], lambda op: [last in op.operands])
    editor.results = [*(value for value in editor.results if value is not last), *op.results]


_OF_PROGRAMS: tuple[Edit, ...] = (
    *[_other_constant] * 4,
    *[_other_types] * 3,
    *[_all_anew] * 2,
    _one_more_user,
)
