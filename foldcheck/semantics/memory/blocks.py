"""The blocks of a run, and the names by which both sides know those that others can reach.

A block's number says where it comes from. Those of the caller are low, and the same on both sides.
Each side numbers its own allocations. One that is handed out gets a public name, from the event
and the operand that first did so: two sides that refine each other give out the same names.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from foldcheck.semantics.memory.views import MemRef
from foldcheck.terms import FALSE, TRUE, Term, any_of, constant
from foldcheck.terms.pointers import BLOCK_BITS as BLOCK_BITS
from foldcheck.terms.pointers import OUTSIDE_BITS as OUTSIDE_BITS
from foldcheck.terms.shaped import index

_GLOBALS = 1 << (OUTSIDE_BITS - 2)
FIRST_ALLOCATION = 1 << OUTSIDE_BITS
_FIRST_NAME = 1 << 30
FIRST_CONSTANT = 1 << 31
_NAMES_PER_EVENT = 1 << 10
FIRST_REACHED, FIRST_ESCAPING = _NAMES_PER_EVENT // 2, _NAMES_PER_EVENT * 3 // 4
"""An event names its operands, then the other blocks that it reaches, then a loop's that escape."""
MOST_REACHED = FIRST_ESCAPING - FIRST_REACHED
PRIVATE = constant(_FIRST_NAME - 1, BLOCK_BITS)
"""The name of a block that has none, and the block of a name that nothing has."""


def is_outside(block: Term) -> Term:
    """Whether the block is the caller's, a callee's, or a global that can be written."""
    return block.ult(FIRST_ALLOCATION)


def is_global(block: Term) -> Term:
    """Whether it is a global that can be written. An argument may point into one."""
    return block.ult(_GLOBALS)


def is_constant(block: Term) -> Term:
    return ~block.ult(FIRST_CONSTANT)


def is_allocated(block: Term) -> Term:
    """Whether the function itself made this block."""
    return ~is_outside(block) & ~is_constant(block)


def public_name(event: Term, place: int) -> Term:
    return event.zext(BLOCK_BITS) * _NAMES_PER_EVENT + (_FIRST_NAME + place)


class Block(NamedTuple):
    """An allocation or a constant global. `start` is its address, which `alignment` divides."""

    whole: MemRef
    alignment: int
    start: Term
    on_stack: bool = False

    @property
    def number(self) -> Term:
        return self.whole.block


def of_block(block: Term, known: Iterable[Block], read: Callable[[Block], Term | int]) -> Term:
    """What `read` gives for the one of `known` that `block` is, or 0."""
    found = index(0)
    for each in known:
        if (here := block.eq(each.number)) is not FALSE:
            found = here.select(index(read(each)), found)
    return found


class Export(NamedTuple):
    """Where `guard` holds, `block` has this name. Unless it `escapes`, only a proof named it."""

    guard: Term
    name: Term
    block: Term
    escapes: bool


class Exports(tuple[Export, ...]):
    def _matching(self, block: Term) -> list[tuple[Term, Export]]:
        rows = [(export.guard & export.block.eq(block), export) for export in self]
        return [row for row in rows if row[0] is not FALSE]

    def is_public(self, block: Term) -> Term:
        outside = is_outside(block)
        return outside if outside is TRUE else any_of([outside, *dict(self._matching(block))])

    def has_escaped(self, block: Term) -> Term:
        """When code outside the function can reach the block."""
        if (outside := is_outside(block)) is TRUE:
            return outside
        return any_of([outside, *(here for here, x in self._matching(block) if x.escapes)])

    def name(self, block: Term) -> Term:
        if (outside := is_outside(block)) is TRUE:
            return block
        found = outside.select(block, PRIVATE)
        for here, export in reversed(self._matching(block)):
            found = here.select(export.name, found)
        return found

    def block(self, name: Term) -> Term:
        if (outside := is_outside(name)) is TRUE:
            return name
        found = outside.select(name, PRIVATE)
        for export in self:
            found = (export.guard & export.name.eq(name)).select(export.block, found)
        return found

    def adding(self, guard: Term, name: Term, block: Term, *, escapes: bool) -> "Exports":
        """A block keeps the name that it got first."""
        is_public = self.is_public(block)
        guard &= is_allocated(block) & ~(self.has_escaped(block) if escapes else is_public)
        if guard is FALSE:
            return self
        name = is_public.select(self.name(block), name)
        return Exports((*self, Export(guard, name, block, escapes)))
