"""A pointer as memory holds it: the number of a block, and an address in that."""

from typing import Self

from foldcheck.ir import Type, integer_type
from foldcheck.terms.data import Source, ValueOf
from foldcheck.terms.term import Term, constant
from foldcheck.terms.tokens import Token

BLOCK_BITS = 32
OUTSIDE_BITS = 16
"""The caller's blocks have the numbers that fit in so many bits."""
NULL_BLOCK = constant((1 << BLOCK_BITS) - 1, BLOCK_BITS)
"""A constant block with no bytes, which the null pointer points into."""


class StoredPointer(Token):
    """An unknown one is null, or points into the caller's memory."""

    __slots__ = ()

    @classmethod
    def build(cls, type: Type, source: Source) -> Self:
        bits, poison = source(0, integer_type(64 + BLOCK_BITS))
        outside = bits.extract(64, OUTSIDE_BITS).zext(BLOCK_BITS)
        block = bits.extract(64 + OUTSIDE_BITS, 1).select(NULL_BLOCK, outside)
        return cls(block.above(bits.extract(0, 64)), poison)

    @property
    def block(self) -> Term:
        return self.bits.extract(64, BLOCK_BITS)

    @property
    def address(self) -> Term:
        return self.bits.extract(0, 64)

    def show(self, type: Type, value_of: ValueOf) -> str:
        return show_pointer(self.block, self.address, self.poison, value_of)


def show_pointer(block: Term, address: Term, poison: Term, value_of: ValueOf) -> str:
    if value_of(poison):
        return "poison"
    number, offset = value_of(block), value_of(address)
    name = "null" if number == NULL_BLOCK.known else f"block {number}"
    return f"<{name} + {offset}>" if offset else f"<{name}>"
