"""The ways in which a target can fail to refine its source, and those of two plain values."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from foldcheck.ir import FunctionType, Type
from foldcheck.ir.declarations import stored
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.behaviour import Behaviour
from foldcheck.semantics.lanes import some_position
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.monotony import EVERYTHING, Fragile
from foldcheck.semantics.own_attributes import may_capture
from foldcheck.terms import FALSE, TRUE, Lane, Position, Shaped, Term, any_of
from foldcheck.terms.aggregates import leaves
from foldcheck.terms.data import ValueOf
from foldcheck.terms.logic import unless
from foldcheck.terms.shaped import few_positions, inside, same

Text = Callable[[ValueOf], str]
"""Words for an assignment of the unknowns."""

LESS_POISON = Reason(
    Ground.UNMODELLED,
    "the output has a value in the place of poison, and a later op may be undefined on that",
)


def fragile_at(target: Behaviour, *, is_event: bool) -> Fragile:
    """What must stay poison where it is handed on, to ops that are not run on it.

    Any event may give back what it got, if only by leaving memory alone.
    """
    run = target.run
    if run.stance.is_lenient:
        return Fragile()
    if may_capture(run):
        # A value in the place of poison may be what captures the pointer.
        return EVERYTHING
    return run.fragile if is_event or run.hides_own_code else Fragile()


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
        self.fragile = fragile_at(target, is_event=bool(place))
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
        scalar = self.target.run.scalar_type
        is_fragile = any(scalar(type) is scalar(each) for each in self.fragile.types)
        compare = partial(self.compare_lanes, type, is_fragile=is_fragile)
        if not isinstance(old, Shaped):
            compare(old, new, when, lambda _: label)
        elif len(old.shape) != len(new.shape):
            self.differ(when & ~old.shape_poison, f"{label} has another rank")
            self.doubt(when if self.fragile.any else FALSE, LESS_POISON)
        else:
            reshaped = ~same(old.shape, new.shape)
            self.differ(unless(reshaped, old.shape_poison) & when, f"{label} has another shape")
            lost = unless(new.shape_poison, old.shape_poison) & when
            # What goes on from here may cast static extents to dynamic ones.
            if lost is not FALSE and (self.is_exact or None in getattr(type, "shape", (None,))):
                lost &= ~self.target.run.contested(Reading.POISON_EXTENTS)
                self.differ(lost, f"{label} has poison extents")
            if self.fragile.any:
                self.doubt(when & unless(old.shape_poison, new.shape_poison), LESS_POISON)
            for at in every_position(old.shape):
                applies = when & inside(at, old.shape) & ~reshaped
                compare(old.at(at), new.at(at), applies, named("lane", at, label))

    def compare_lanes(
        self,
        type: Type,
        old: Lane,
        new: Lane,
        when: Term,
        name: Text,
        is_exact: Term = FALSE,
        *,
        is_fragile: bool = False,
    ) -> None:
        def describe(value_of: ValueOf) -> str:
            was, now = (lane.show(stored(type.element), value_of) for lane in (old, new))
            return f"{name(value_of)} is {was} in the input and {now} in the output"

        condition = old.mismatch(new, self.source.run.contested) & when
        if (is_exact := TRUE if self.is_exact else is_exact) is not FALSE:
            for (a, poison), (b, _) in zip(old.parts(), new.parts(), strict=True):
                condition |= unless(a.ne(b), poison) & when & is_exact
        self.differences.append(Difference(condition, describe, (old, new)))
        if is_fragile or self.fragile.all:
            for (_, was), (_, now) in zip(old.parts(), new.parts(), strict=True):
                self.doubt(when & unless(was, now), LESS_POISON)


def _has_body(side: Behaviour, pointer: Any) -> Term:
    """When a function is one of the module's own. Another one may do just the same."""
    run = side.run
    functions = {name: run.symbol(name) for name in sorted(run.record.function_pointers)}
    defined = [name for name, op in functions.items() if op and any(op.regions)]
    return any_of([pointer.bits.eq(run.scenario.number_of(name)) for name in defined])


def revived_memrefs(source: Behaviour, target: Behaviour) -> Term:
    """When the source hands on a poison memref that is fragile, and the target does not."""
    found = []
    for old in source.events:
        places = [n for n, x in enumerate(old.operands) if _may_be_a_poison_memref(x)]
        if places and fragile_at(target, is_event=True).any:
            source.run.spend(len(target.events) // 8)
            twins = [new for new in target.events if new.label == old.label]
            for n in places:
                kept = [x.guard & x.number.eq(old.number) & x.operands[n].poison for x in twins]
                excuse = any_of([old.undefined, *kept])
                found.append(unless(old.guard & old.operands[n].poison, excuse))
    if fragile_at(target, is_event=False).any:
        for was, now in zip(leaves(source.results), leaves(target.results), strict=True):
            if _may_be_a_poison_memref(was):
                found.append(unless(source.returns & was.poison, now.poison | source.undefined))
    return any_of(found)


def _may_be_a_poison_memref(datum: Any) -> bool:
    return isinstance(datum, MemRef) and datum.poison is not FALSE


def every_position(shape: Position) -> list[Position]:
    """Each one of a small shape, or an unknown one that stands for each."""
    few = few_positions(shape)
    return [some_position(shape, "compared", "lane")] if few is None else list(few)


def named(part: str, at: Position, whole: str) -> Text:
    return lambda value_of: f"{part} {[value_of(i) for i in at]} of {whole}"
