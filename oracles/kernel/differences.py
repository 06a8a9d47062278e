"""The ways in which a target can fail to refine its source, and those of two plain values."""

from collections.abc import Callable
from typing import Any, NamedTuple

from foldcheck.ir import FunctionType, Type
from foldcheck.ir.declarations import stored
from foldcheck.reasons import Reading, Reason
from foldcheck.semantics.behaviour import Behaviour
from foldcheck.semantics.lanes import some_position
from foldcheck.terms import FALSE, TRUE, Lane, Position, Shaped, Term, any_of
from foldcheck.terms.data import ValueOf
from foldcheck.terms.logic import unless
from foldcheck.terms.shaped import few_positions, inside, same

Text = Callable[[ValueOf], str]
"""Words for an assignment of the unknowns."""


class Difference(NamedTuple):
    condition: Term
    describe: Text
    lanes: tuple[Lane, Lane] | None = None


class Moment:
    """What differs at one event, or at the end.

    A difference refutes. A doubt blocks a proof, but no witness may rest on it: a callee, a caller
    or a reading that would show it may not exist.
    """

    def __init__(
        self, source: Behaviour, target: Behaviour, place: str = "", *, is_exact: bool = False
    ) -> None:
        self.is_exact = is_exact
        """Whether a free NaN too must have the same bits."""
        self.source, self.target, self.place = source, target, place
        self.differences: list[Difference] = []
        self.doubts: list[tuple[Reason, Term]] = []
        self.out_of_step = FALSE
        """When blocks that were handed out do not correspond. Later data then means nothing."""

    def differ(self, condition: Term, words: str | Text) -> None:
        if condition is not FALSE:
            describe = words if callable(words) else lambda _: f"{words}{self.place}"
            self.differences.append(Difference(condition, describe))

    def doubt(self, condition: Term, reason: Reason) -> None:
        if condition is not FALSE:
            self.doubts.append((reason, condition))

    def compare(self, label: str, type: Type, old: Any, new: Any, when: Term) -> None:
        """Of two scalars, vectors or tensors."""
        if isinstance(type, FunctionType) and self.source.run.stance.is_lenient:
            when &= new.poison | ~(_has_body(self.source, old) | _has_body(self.target, new))
        if not isinstance(old, Shaped):
            self.compare_lanes(type, old, new, when, lambda _: label)
        elif len(old.shape) != len(new.shape):
            self.differ(when & ~old.shape_poison, f"{label} has another rank")
        else:
            reshaped = ~same(old.shape, new.shape)
            self.differ(unless(reshaped, old.shape_poison) & when, f"{label} has another shape")
            lost = unless(new.shape_poison, old.shape_poison) & when
            # What goes on from here may cast static extents to dynamic ones.
            if lost is not FALSE and (self.is_exact or None in getattr(type, "shape", (None,))):
                lost &= ~self.target.run.contested(Reading.POISON_EXTENTS)
                self.differ(lost, f"{label} has poison extents")
            for at in every_position(old.shape):
                applies = when & inside(at, old.shape) & ~reshaped
                self.compare_lanes(type, old.at(at), new.at(at), applies, named("lane", at, label))

    def compare_lanes(
        self, type: Type, old: Lane, new: Lane, when: Term, name: Text, is_exact: Term = FALSE
    ) -> None:
        def describe(value_of: ValueOf) -> str:
            was, now = (lane.show(stored(type.element), value_of) for lane in (old, new))
            return f"{name(value_of)} is {was} in the input and {now} in the output"

        condition = old.mismatch(new, self.source.run.contested) & when
        if (is_exact := TRUE if self.is_exact else is_exact) is not FALSE:
            for (a, poison), (b, _) in zip(old.parts(), new.parts(), strict=True):
                condition |= unless(a.ne(b), poison) & when & is_exact
        self.differences.append(Difference(condition, describe, (old, new)))


def _has_body(side: Behaviour, pointer: Any) -> Term:
    """When a function is one of the module's own. Another one may do just the same."""
    run = side.run
    functions = {name: run.symbol(name) for name in sorted(run.record.function_pointers)}
    defined = [name for name, op in functions.items() if op and any(op.regions)]
    return any_of([pointer.bits.eq(run.scenario.number_of(name)) for name in defined])


def every_position(shape: Position) -> list[Position]:
    """Each one of a small shape, or an unknown one that stands for each."""
    few = few_positions(shape)
    return [some_position(shape, "compared", "lane")] if few is None else list(few)


def named(part: str, at: Position, whole: str) -> Text:
    return lambda value_of: f"{part} {[value_of(i) for i in at]} of {whole}"
