"""A tour: new programs that take every op in turn, in each of a few styles.

Left to chance, one op would get fifty of a search's first programs and its neighbour none.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import cycle, islice, product
from typing import NamedTuple

from foldcheck.dialects import Discard, Draw, Op
from foldcheck.ir import Attribute, Operation, Program, Value
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.constant_values import edge_constants
from foldcheck.strategies.generator import generator_of
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.mutations.corners import DYNAMIC, OF_INDEX, POISON, TINY_FLOATS, Corner
from foldcheck.strategies.recipes import Recipe, leading_to
from foldcheck.strategies.styles import (
    ArgumentBuilder,
    ChainBuilder,
    ConstantBuilder,
    IdentityBuilder,
    LinkedBuilder,
)

_STOPS_PER_WEIGHT = 3
_USERS_PER_WEIGHT, _MAX_USERS = 10, 24
_NEUTRALS = _FOLDS_OF_CONSTANTS = 4

Fan = Callable[[Grammar, Draw], Program]
"""Makes a program of many small experiments, which costs little if the engine changes none."""


class Stop(NamedTuple):
    """Its program is put into the `corner`, if it has one."""

    op: str
    style: Recipe | Fan
    corner: Corner | None = None


def lap_of(ops: Sequence[type[Op]]) -> list[Stop]:
    return [stop for op in ops for stop in (_of_lanes if _is_plain(op) else _of_others)(op)]


def _of_lanes(op: type[Op]) -> list[Stop]:
    """The light ops of a large dialect, most of which have no rule, get two stops."""
    name, weight, is_unary = op.name, generator_of(op).weight, len(op.operand_fields) == 1
    constants = Recipe([(name, ())] * _FOLDS_OF_CONSTANTS, ConstantBuilder)
    users, neutrals = partial(_with_users, op), partial(_on_neutrals, op)
    stops = [Stop(name, constants), Stop(name, users if is_unary else neutrals)]
    if weight > 1:
        stops += [Stop(name, Recipe([(name, ())], ConstantBuilder)), Stop(name, users)]
        stops += [Stop(name, constants, corner) for corner in (TINY_FLOATS, POISON)]
        stops += [Stop(name, neutrals, corner) for corner in (OF_INDEX, DYNAMIC) if not is_unary]
        stops += [Stop(name, leading_to(name, [""]))] * (weight // 4)
        stops += [Stop(name, partial(_with_users, op, operands=2))] * (1 + weight // 2)
    return stops


def _of_others(op: type[Op]) -> list[Stop]:
    weight, alone = generator_of(op).weight, [(op.name, ())]
    used = Recipe([*alone, ("", ())], LinkedBuilder)
    if not (op.operand_fields or op.region_fields or op.terminator):
        return [Stop(op.name, used)] * weight
    styles = (
        Recipe(alone),
        Recipe(alone, ConstantBuilder),
        leading_to(op.name, [""]),
        Recipe(alone, opens_extents=True),
        Recipe(alone, IdentityBuilder),
        used,
        Recipe(alone, LinkedBuilder),
        leading_to(op.name, [op.name]),
        Recipe(alone),
    )
    stops = [Stop(op.name, each) for each in islice(cycle(styles), _STOPS_PER_WEIGHT * weight - 1)]
    if op.has_only_single_operands and 1 < len(op.operand_fields) < 4 and not op.region_fields:
        stops += [Stop(op.name, partial(_on_neutrals, op))] * bool(op.result_fields)
    return stops


def _is_plain(op: type[Op]) -> bool:
    """Whether it computes each lane from the same lane of its operands."""
    return bool(op.lanewise and op.operand_fields and op.result_fields and not op.region_fields)


class _Unflagged(FunctionBuilder):
    """Flags excuse the very values at which a fold goes wrong."""

    def accepts(self, op: str, attribute: str) -> bool:
        return False


class _OnArguments(_Unflagged, ArgumentBuilder):
    pass


class _Linked(_Unflagged, ChainBuilder):
    pass


def _on_neutrals(op: type[Op], grammar: Grammar, draw: Draw) -> Program:
    """The op with each neutral constant in each place, and with one value in all places."""
    builder = _OnArguments(grammar, draw)
    model = op.generate(builder)
    if any(value.owner for value in model.operands):
        raise Discard
    neutrals = [edge_constants(value.type)[:_NEUTRALS] for value in model.operands]
    cases: list[dict[int, Attribute]] = [{n: x} for n, own in enumerate(neutrals) for x in own]
    if (last := len(neutrals) - 1) > 1:
        pairs = product(neutrals[-2][:2], neutrals[-1][:2])
        cases += [{last - 1: first, last: second} for first, second in pairs]
    for case in cases:
        constants = {n: builder.constant(model.operands[n].type, x) for n, x in case.items()}
        _again(builder, model, [constants.get(n, v) for n, v in enumerate(model.operands)])
    firsts = {value.type: value for value in reversed(model.operands)}
    _again(builder, model, [firsts[value.type] for value in model.operands])
    return builder.finish()


def _again(builder: FunctionBuilder, model: Operation, operands: Sequence[Value]) -> None:
    builder.emit(model.name, operands, [value.type for value in model.results], model.attributes)


def _with_users(op: type[Op], grammar: Grammar, draw: Draw, operands: int = 1) -> Program:
    """The op, and on its result many ops of so many operands: any may undo it or see through it."""
    builder = _Linked(grammar, draw)
    builder.link(op)
    ends = builder.unused
    if not (len(builder.entry.operations) == 1 and ends and builder.entry.arguments):
        raise Discard
    takers = dict.fromkeys(grammar.takers(ends[-1].type))
    users = [user for user in takers if _is_plain(user) and len(user.operand_fields) == operands]
    count = min(_USERS_PER_WEIGHT * generator_of(op).weight, _MAX_USERS)
    for n in draw.permutation(len(users))[:count]:
        builder.unused = list(ends)
        with suppress(Discard):
            builder.link(users[n])
    return builder.finish()
