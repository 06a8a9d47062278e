"""What a user's assumptions make of a function's inputs.

They speak only of what its caller gives. A callee is run on what it is really handed, and a value
that stands for a loop's state or for a call's result stays as free as it was.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from foldcheck.ir import INDEX, FloatType, MemRefType, TensorType, Type, UnrankedType
from foldcheck.ir.aggregates import leaf_types
from foldcheck.reasons import Assumption, Reading
from foldcheck.semantics.memory.blocks import BLOCK_BITS, FIRST_ALLOCATION
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.run import Run
from foldcheck.terms import FALSE, Term, constant

FIRST_CONTENTS = "memory"
"""The name of what the caller's memory holds at the start. An argument's name is its number."""


class Part(NamedTuple):
    """The name of one of the values that the unknown `whole` consists of."""

    whole: Hashable
    number: int


def narrowed(ctx: Run, type: Type, name: Hashable, bits: Term, poison: Term) -> tuple[Term, Term]:
    """One part of a lane of the unknown value `name`."""
    while isinstance(name, Part):
        name = name.whole
    assumed, is_argument = ctx.scenario.options.assumptions, isinstance(name, int)
    if (is_argument or name == FIRST_CONTENTS) and _has_no_poison(ctx):
        poison = FALSE
    if Assumption.SMALL_INDICES in assumed and is_argument and type.element is INDEX:
        bits = bits.extract(0, bits.width // 2).sext(bits.width)
    return bits, poison


def _has_no_poison(ctx: Run) -> bool:
    options = ctx.scenario.options
    if options.readings and Reading.SPIRV_ARGUMENTS in options.readings:
        is_read_so = ctx.contested(Reading.SPIRV_ARGUMENTS) is not FALSE
        return is_read_so or Assumption.NO_POISON in options.assumptions
    return Assumption.NO_POISON in options.assumptions


def kept_apart(ctx: Run, name: Hashable, view: MemRef) -> MemRef:
    """A distinct argument has a block of its own, from the end that globals do not reach."""
    if Assumption.DISTINCT_ARGUMENTS in ctx.scenario.options.assumptions and isinstance(name, int):
        return replace(view, block=constant(FIRST_ALLOCATION - 1 - name, BLOCK_BITS))
    return view


def covers_every_call(ctx: Run, inputs: Sequence[Type]) -> bool:
    """Whether unknown arguments stand for all that the function's own ops could pass.

    Even with no assumption, none has poison extents, is misaligned, or is an `f80` of stray bits.
    """
    if ctx.scenario.options.assumptions - {Assumption.PURE_UNKNOWN_OPS}:
        return False
    return not any(
        isinstance(type, MemRefType | TensorType | UnrankedType)
        or (isinstance(type.element, FloatType) and type.element.format.stores_integer_bit)
        for type in leaf_types(inputs)
    )
