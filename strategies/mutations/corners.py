"""The corners that a rule's author is likely to forget, each as one change to a program.

A free mutation reaches any one of them once in a hundred times or less.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from foldcheck.dialects import Discard
from foldcheck.ir import I1, INDEX, FloatType, IntegerType, Type, parse_type
from foldcheck.strategies.mutations import attributes, operands, structure, types
from foldcheck.strategies.mutations.mutant import Mutant

Mutation = Callable[[Mutant], None]
_LARGEST = 2**63 - 1
_POWERS_OF_TWO, _INEXACT = (2, 0.5, 4, 0.25), (3, 0.1, 5, 7)


class Corner(NamedTuple):
    """`odds` are those that a visit to a rule tries it.

    After one that `is_cautious`, a built-in op that still fits its declaration is valid.
    """

    change: Mutation
    odds: float = 1
    is_cautious: bool = True


def _is_narrow(type: Type) -> bool:
    return isinstance(type, IntegerType) and 1 < type.width <= 4


def _is_wide(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.width > 64


def _is_tiny_float(type: Type) -> bool:
    return isinstance(type, FloatType) and type.width <= 8


def _on_tiny_floats(mutant: Mutant) -> None:
    types.all_floats(mutant, _is_tiny_float)
    if mutant.draw.chance(0.6):
        operands.to_any_floats(mutant)


def _on_floats(mutant: Mutant) -> None:
    types.on_floats(mutant)
    with suppress(Discard):
        operands.to_scales(mutant, mutant.draw.pick((_POWERS_OF_TWO, _INEXACT)))


def _flagged_extremes(mutant: Mutant) -> None:
    """Constants that overflow when they are joined, under flags that rule out overflow."""
    operands.to_extremes(mutant)
    attributes.flag_all(mutant)


def _transposed_squares(mutant: Mutant) -> None:
    types.to_squares(mutant)
    attributes.other_indexing(mutant)


def _in_dynamic_tensors(mutant: Mutant) -> None:
    """They have no constants, so a rule that has to make one is in trouble."""
    operands.constants_to_arguments(mutant)
    types.lifted(mutant, parse_type("tensor<?xi8>"))


def _with_unequal_lanes(mutant: Mutant) -> None:
    types.lifted(mutant, parse_type("vector<2xi8>"))
    operands.other_lane(mutant)


def _unsure(change: Mutation, odds: float = 1) -> Corner:
    return Corner(change, odds, is_cautious=False)


ON_FLOATS = Corner(_on_floats)
"""It changes a body that an op's name stands for, and rightly."""

POISON = Corner(operands.to_poison, 0.7)
OF_INDEX = Corner(partial(types.other_element, accepts=lambda type: type is INDEX), 0.5)
TINY_FLOATS = Corner(_on_tiny_floats)
DYNAMIC = _unsure(_in_dynamic_tensors, 0.7)

CORNERS = (
    *(POISON, OF_INDEX, TINY_FLOATS, DYNAMIC, ON_FLOATS, ON_FLOATS),
    Corner(operands.to_sparse),
    Corner(operands.to_extremes, 0.6),
    *[Corner(_flagged_extremes, 0.8)] * 2,
    Corner(attributes.flag_all, 0.7),
    Corner(attributes.flag_one),
    Corner(partial(operands.to_scales, scales=_POWERS_OF_TWO), 0.5),
    Corner(partial(operands.to_scales, scales=_INEXACT), 0.3),
    Corner(operands.constant_to_argument, 0.5),
    Corner(operands.arguments_to_constants, 0.5),
    Corner(operands.other_lane, 0.4),
    Corner(operands.shared_leaves, 0.15),
    Corner(attributes.other_indexing),
    *[Corner(_transposed_squares)] * 2,
    Corner(partial(operands.to_index, numbers=(-1,)), 0.8),
    Corner(partial(operands.to_index, numbers=(0,)), 0.4),
    Corner(partial(operands.to_index, numbers=(_LARGEST, _LARGEST, -_LARGEST, 1 << 32)), 0.7),
    Corner(partial(types.other_element, accepts=lambda type: type is I1), 0.3),
    Corner(partial(types.other_element, accepts=_is_narrow), 0.2),
    Corner(partial(types.other_element, accepts=_is_wide), 0.2),
    _unsure(partial(types.lifted, container=parse_type("vector<[2]xi8>")), 0.3),
    _unsure(_with_unequal_lanes, 0.4),
    *[_unsure(types.to_scalable)] * 2,
    _unsure(partial(types.to_extent, extent=None), 0.8),
    _unsure(partial(types.to_extent, extent=1), 0.5),
    _unsure(partial(types.to_extent, extent=0), 0.2),
    _unsure(types.to_rank_zero, 0.7),
    _unsure(types.other_rank, 0.4),
    _unsure(types.to_strided),
    _unsure(attributes.other_numbers, 0.7),
    _unsure(structure.new_producer, 0.15),
)
