"""What a rehearsal suggests of the values that a loop carries, on every iteration."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from foldcheck.ir import TensorType, Type
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.ranges import Rehearsal
from foldcheck.semantics.control.unrolling import identical
from foldcheck.semantics.unknowns import input_lane
from foldcheck.terms import Shaped


class Invariant:
    """It holds at the start. A proof may rest on it only if an iteration is shown to keep it.

    A value that does not vary is the initial one, and twins equal the first of them. The two sides
    must agree on the `kept` places. Any other is unknown, though a tensor may keep its shape.
    """

    def __init__(
        self,
        rehearsal: Rehearsal,
        types: Sequence[Type],
        initial: Sequence[Any],
        needed: Collection[int],
    ) -> None:
        self.types, self.initial = types, initial
        varying, start, end = rehearsal.varying, rehearsal.start, rehearsal.end

        def are_twins(a: int, b: int) -> bool:
            return types[a] is types[b] and all(identical(x[a], x[b]) for x in (initial, end))

        self.firsts = {n: next(m for m in varying if are_twins(m, n)) for n in varying}
        self.kept = sorted({self.firsts[n] for n in varying if n in needed})
        self.shaped = {
            n
            for n in {*self.firsts.values()} - {*self.kept}
            if isinstance(types[n], TensorType) and _has_shape_of(end[n], start[n])
        }

    def state(self, ctx: Context, agreed: Sequence[Any]) -> list[Any]:
        """Any state in which it holds, with these values at the `kept` places."""
        state, known = list(self.initial), dict(zip(self.kept, agreed, strict=True))
        for place, first in self.firsts.items():
            if place != first:
                state[place] = state[first]
            elif place in known:
                state[place] = known[place]
            elif place in self.shaped:
                lane = partial(input_lane, ctx, self.types[place], ctx.scenario.fresh_name())
                state[place] = Shaped(state[place].shape, lane, state[place].shape_poison)
            else:
                state[place] = ctx.any_result(self.types[place], ctx.scenario.fresh_name())
        return state

    def holds_in(self, state: Sequence[Any]) -> bool:
        return all(
            identical(datum, state[self.firsts[n]] if n in self.firsts else self.initial[n])
            for n, datum in enumerate(state)
        ) and all(_has_shape_of(state[n], self.initial[n]) for n in self.shaped)


def _has_shape_of(a: Shaped, b: Shaped) -> bool:
    return a.shape == b.shape and a.shape_poison is b.shape_poison
