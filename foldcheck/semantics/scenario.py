"""What the runs of both sides have in common."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from foldcheck.ir import INDEX, Operation
from foldcheck.ir.dialect_names import MLIR_DIALECTS
from foldcheck.limits import DYNAMIC_EXTENT_BITS, MAX_STEPS
from foldcheck.reasons import Assumption, Reading
from foldcheck.semantics import registry
from foldcheck.semantics.loop_plans import LoopPlan
from foldcheck.semantics.monotony import Fragile
from foldcheck.semantics.op import Op
from foldcheck.terms import Term

THOROUGH = 3_000_000
QUICK = 20_000
"""Efforts for a user's own functions and for generated ones: about a second, and 10 ms."""

Meanings = Callable[[Operation], type[Op] | None]
"""A source of declarations, asked before the registry. `None` leaves the op to the registry."""


class Options(NamedTuple):
    """What the judge is told. `effort` limits each query, in Z3's `rlimit`.

    `index_width` is judged besides the module's own. With none, 32 is, for functions of `index` ops
    alone. The rest is the engine's word: the `readings` that its release is granted, which ops it
    has registered, which of those have no effects, and whether it prints an op's own attributes
    apart from the discardable ones.
    """

    readings: frozenset[Reading] = frozenset()
    index_width: int | None = None
    meanings: Meanings | None = None
    effort: int = THOROUGH
    is_registered: Callable[[str], bool] | None = None
    is_pure: Callable[[Operation], bool] | None = None
    has_properties: bool = False
    assumptions: frozenset[Assumption] = frozenset()

    def declaration(self, op: Operation) -> type[Op] | None:
        return (self.meanings and self.meanings(op)) or registry.lookup(op.name)

    def is_plainly_registered(self, op: Operation) -> bool:
        """Whether some compiler surely knows what the op does, without asking the engine."""
        has_own_attributes = bool(op.properties) and self.is_registered is None
        return op.dialect in MLIR_DIALECTS or has_own_attributes or bool(self.declaration(op))


@dataclass(frozen=True)
class _Fresh:
    number: int


class Scenario:
    """One attempt at a pair of functions: the samples, names and limits that both sides share.

    `pick(term, condition, turn)` gives a small value that `term` can take while `condition` holds.
    With `by_bytes`, unknown memory is drawn byte by byte, so that all types see the same contents.
    At `full_width`, no extent, stride, rank or `vscale` is sampled. That serves only a proof.
    So does `regroups`, with which the input takes the second of two orders that an op offers,
    and a call that writes nothing is an event all the same.
    """

    def __init__(
        self,
        options: Options,
        pick: Callable[[Term, Term, int], int],
        *,
        attempt: int = 0,
        index_width: int = INDEX.width,
        loops: LoopPlan | None = None,
        max_steps: int = MAX_STEPS,
        by_bytes: bool = False,
        extent_bits: int = DYNAMIC_EXTENT_BITS,
        full_width: bool = False,
        regroups: bool = False,
        is_fragment: bool = False,
        fragile: Fragile | None = None,
    ) -> None:
        self.options = options
        self.pick = pick
        self.attempt = attempt
        self.index_width = index_width
        self.loops = loops or LoopPlan()
        self.max_steps = max_steps
        self.by_bytes = by_bytes
        self.extent_bits = extent_bits
        self.full_width = full_width
        self.is_fragment = is_fragment
        """Whether unknowns stand for what the function itself made, of which less is assumed."""
        self.fragile = fragile
        """That of the whole output, if this pair is only a part of it."""
        self.is_wide = False
        """Whether `full_width` has made a difference."""
        self.regroups = regroups
        self.can_regroup = False
        self.varies = False
        self.pins: dict[Term, int] = {}
        self.ranks: dict[Hashable, int] = {}
        self.vscale: int | None = None
        self.symbols: dict[str, int] = {}
        self.callees: dict[str, object] = {}
        """What each does in a witness, which must be the same for both sides."""
        self._names = count()

    def vary(self) -> int:
        """The number of this attempt, from 0. Asking for it brings on further attempts."""
        self.varies = True
        return self.attempt

    def widens(self) -> bool:
        """Whether to leave open a size that would else be sampled."""
        self.is_wide = self.full_width
        return self.full_width

    def number_of(self, symbol: str) -> int:
        return self.symbols.setdefault(symbol, len(self.symbols))

    def fresh_name(self) -> Hashable:
        """A name for an unknown that no other part of either side has."""
        return _Fresh(next(self._names))

    def is_fresh(self, name: Hashable, since: Hashable = None) -> bool:
        """Whether an unknown's name is made from one of those, no older than `since`."""
        if isinstance(name, _Fresh):
            return not isinstance(since, _Fresh) or name.number >= since.number
        return isinstance(name, tuple) and any(self.is_fresh(part, since) for part in name)
