"""Symbolic runs that stand for every real one, since one iteration stands for each loop."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import Program
from foldcheck.oracles.prove.decider import Decider
from foldcheck.oracles.prove.witness import Witness
from foldcheck.semantics.behaviour import Behaviour, behaviour_of
from foldcheck.semantics.execution import Execution
from foldcheck.semantics.loop_plans import LoopPlan, Method
from foldcheck.semantics.run import Stance
from foldcheck.semantics.scenario import QUICK, Options, Scenario
from foldcheck.terms import Term, all_of, forget

_MAX_STEPS = 10_000
_STRETCH = 8


class Survey:
    def __init__(
        self, sides: Sequence[Program], options: Options, width: int, decider: Decider
    ) -> None:
        self.sides, self.options, self.width, self.decider = sides, options, width, decider

    def _behaviours(self, sides: Sequence[Program], *, full_width: bool) -> list[Behaviour]:
        forget()
        scenario = Scenario(
            self.options,
            lambda *_: 1,
            index_width=self.width,
            loops=LoopPlan(Method.INDUCTION, self.options.effort > QUICK),
            max_steps=_MAX_STEPS,
            full_width=full_width,
        )
        try:
            return [
                behaviour_of(Execution(side, scenario, Stance(is_source=not number)))
                for number, side in enumerate(sides)
            ]
        except (Unsupported, RecursionError):
            return []

    def of_all_inputs(self) -> list[Behaviour]:
        """Of both sides, or of neither if they cannot be followed."""
        return self._behaviours(self.sides, full_width=True)

    @cached_property
    def _source(self) -> list[Behaviour]:
        return self._behaviours(self.sides[:1], full_width=False)

    def fitting(
        self, slots: Sequence[tuple[int, int | None]], usual: Sequence[int], wishes: Sequence[int]
    ) -> tuple[int, ...] | None:
        """Extents near `wishes` that agree as the input needs, and the `usual` other numbers."""
        if not self._source:
            return None
        arguments: Sequence[Any] = self._source[0].arguments
        terms: list[Term] = [
            arguments[place].bits if axis is None else arguments[place].shape[axis]
            for place, axis in slots
        ]
        rows = list(zip(terms, slots, usual, wishes, strict=True))
        extents = [(term, wish) for term, (_, axis), _, wish in rows if axis is not None]
        sane = [(term - 1).ult(_STRETCH * wish) for term, wish in extents]
        formula = ~self._source[0].undefined & all_of(sane)
        best = None
        # A wish that the earlier ones rule out is dropped.
        for term, wish in [*extents, *((t, n) for t, (_, axis), n, _ in rows if axis is None)]:
            wanted = formula & term.eq(wish)
            found = best if best and best.value(wanted) else self.decider.satisfy(wanted)
            if isinstance(found, Witness):
                formula, best = wanted, found
        return tuple(map(best.value, terms)) if best else None
