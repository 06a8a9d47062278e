"""Builders that give ops the operands which one sort of rule looks for."""

import math
from collections.abc import Sequence
from contextlib import suppress

from foldcheck.dialects import Constraint, Discard, Op
from foldcheck.ir import (
    POISON,
    Attribute,
    ComplexType,
    Element,
    FloatType,
    IntegerAttr,
    MemRefType,
    Type,
    Value,
)
from foldcheck.ir.declarations import stored
from foldcheck.ir.operations import used_by
from foldcheck.protocol.constants import constant_of
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.constant_values import edge_constants, has_constants

# Recipes tell questions apart by their number of answers, so these are ones that no other has.
_KINDS_OF_OPERAND = 19
_KINDS_OF_NEUTRAL = 17
_TRIES_TO_LINK = 4
_NEUTRAL_FLOATS = (0.0, 1.0, -0.0, -1.0, *(0.0, 1.0, -0.0) * 2, math.inf, -math.inf, math.nan)


class LinkedBuilder(FunctionBuilder):
    """Avoids what would fold one op by itself: poison, constants alone, and most zeros and ones."""

    def value(self, wanted: Constraint | Type) -> Value:
        fits = wanted.accepts if isinstance(wanted, Constraint) else lambda type: type is wanted
        for value in reversed(self.unused):
            if fits(value.type):
                self.unused.remove(value)
                return value
        kind = self.draw.below(_KINDS_OF_OPERAND)
        if kind >= 14 and self.visible and (old := [v for v in self.leaves if fits(v.type)]):
            return self.draw.pick(old)
        type = wanted.draw(self) if isinstance(wanted, Constraint) else wanted
        if not (4 <= kind < 14 and self.leaves and has_constants(type)):
            return self.argument(type)
        value = self.constant(type)
        if kind < 12 and (made := constant_of(value)) and _is_neutral(made.attribute):
            self.leaves = [leaf for leaf in self.leaves if leaf is not value]
            return self.constant(type)
        return value


class ChainBuilder(LinkedBuilder):
    """Makes a chain of given ops. Their generators put no other op between two links."""

    def value(self, wanted: Constraint | Type) -> Value:
        """Beside the link, a rule most often asks for 0, 1 or -1."""
        value = super().value(wanted)
        if self.visible and constant_of(value) and self.draw.chance(0.65):
            edges = edge_constants(value.type)
            return self.constant(value.type, self.draw.pick(edges[:1] + edges[:3] or [None]))
        return value

    def grow(self, count: int, among: Sequence[type[Op]] | None = None) -> None:
        if self.depth or not self.unused:
            super().grow(count, among)

    def link(self, cls: type[Op]) -> None:
        """Draws an instance again until it takes a result of the op before, if that has any."""
        block, unused, visible = self.block, self.unused, self.visible
        ops, blocks = len(block.operations), len(self.region)
        ends = {value for value in unused if value.owner is unused[-1].owner}
        for _ in range(_TRIES_TO_LINK):
            self.block, self.unused, self.visible = block, list(unused), list(visible)
            with suppress(Discard):
                op = cls.generate(self)
                if not ends or not ends.isdisjoint(used_by(op)):
                    return
            del block.operations[ops:], self.region[blocks:]
        self.block, self.unused, self.visible = block, unused, visible
        raise Discard


class ArgumentBuilder(FunctionBuilder):
    """Every operand is an argument of its own."""

    def value(self, wanted: Constraint | Type) -> Value:
        return self.argument(wanted.draw(self) if isinstance(wanted, Constraint) else wanted)


class ConstantBuilder(FunctionBuilder):
    """Every operand is a constant, if its type has any."""

    def value(self, wanted: Constraint | Type) -> Value:
        type = wanted.draw(self) if isinstance(wanted, Constraint) else wanted
        return self.constant(type) if has_constants(type) else super().value(type)


class IdentityBuilder(FunctionBuilder):
    """One operand is an argument. The others are that again, poison, or a neutral constant."""

    def value(self, wanted: Constraint | Type) -> Value:
        type = wanted.draw(self) if isinstance(wanted, Constraint) else wanted
        same = [value for value in self.entry.arguments if value.type is type]
        kind = self.draw.below(_KINDS_OF_NEUTRAL)
        if not self.leaves or isinstance(type, MemRefType):
            return self.argument(type)
        if kind >= 15 and self.knows("ub.poison"):
            return self.constant(type, POISON)
        if kind >= 11 or not has_constants(type):
            return same[-1] if same else self.argument(type)
        return self.constant(type, self._neutral(stored(type).element))

    def _neutral(self, type: Type) -> Element:
        if isinstance(type, FloatType):
            return type.format.encode(self.draw.pick(_NEUTRAL_FLOATS))
        if isinstance(type, ComplexType) and isinstance(type.part, FloatType):
            real, imaginary = self.draw.pick(_NEUTRAL_FLOATS[:4]), self.draw.pick((0.0, -0.0, 0.0))
            return type.part.format.encode(real), type.part.format.encode(imaginary)
        return self.draw.pick((0, 1, -1))


def _is_neutral(constant: Attribute) -> bool:
    return isinstance(constant, IntegerAttr) and abs(constant.value) <= 1
