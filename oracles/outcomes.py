"""Runs both sides on the same unknown arguments, and states how their outcomes can differ."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from foldcheck.dialects.runtime.lanes import POISON_EXTENTS, some_position
from foldcheck.dialects.runtime.values import input_value
from foldcheck.errors import Unsupported
from foldcheck.ir import Program, Type
from foldcheck.oracles import event_differences, memory_differences, promises
from foldcheck.semantics.context import Context
from foldcheck.semantics.memory.state import MemRef
from foldcheck.semantics.scenario import Scenario
from foldcheck.terms import FALSE, TRUE, Datum, Lane, Position, Shaped, Symbol, Term, any_of
from foldcheck.terms.data import ValueOf
from foldcheck.terms.logic import unless
from foldcheck.terms.shaped import few_positions, inside, same


class Run(NamedTuple):
    ctx: Context
    arguments: list[Datum]
    results: list[Datum]


def execute(ctx: Context, arguments: Sequence[Datum] | None = None) -> Run:
    """Runs the context's program, on unknown arguments unless some are given."""
    program = ctx.program
    if arguments is None:
        arguments = [input_value(ctx, v.type, n) for n, v in enumerate(program.entry.arguments)]
    results = ctx.run(program.function.regions[0], arguments)
    if len(results) != len(program.type.results):
        if ctx.alive is not FALSE:
            raise Unsupported("the function does not return the values that it declares")
        results = [ctx.poison(type) for type in program.type.results]
    return Run(ctx, list(arguments), results)


def is_excusing(symbol: Symbol) -> bool:
    """The unknowns that work for the rewrite: the input's choices, and all readings."""
    if symbol.role != "choice":
        return symbol.role == "reading"
    name = symbol.name
    while isinstance(name, tuple):
        name = name[0]
    return name == "before"


class Difference(NamedTuple):
    """`describe` says what differs, for an assignment under which `condition` holds."""

    condition: Term
    describe: Callable[[ValueOf], str | None]
    lanes: tuple[Lane, Lane] | None = None


class Comparison:
    """Both sides under one scenario. With `separate`, each side makes its own choices."""

    def __init__(
        self, before: Program, after: Program, scenario: Scenario, *, separate: bool, lenient: bool
    ) -> None:
        self.before = execute(Context(before, scenario, "before" if separate else "", lenient))
        second = Context(after, scenario, "after" if separate else "", lenient)
        first = self.before.ctx
        if lenient:
            first.undefined.append(promises.broken(first, self.before.arguments))
        if not separate:
            first.record.origins.share_with(second.record.origins)
        self.undefined_before = any_of(first.undefined)
        second.premise = unless(first.alive, self.undefined_before)
        self.after = execute(second)
        self.undefined_after = any_of(second.undefined)
        self.differences: list[Difference] = []
        self.both_return = first.alive & second.alive
        pairs = zip(before.type.results, self.before.results, self.after.results, strict=True)
        for number, (type, old, new) in enumerate(pairs):
            self.compare(f"result {number}", type, old, new, self.both_return)
        if not (first.is_pure and second.is_pure):
            memory_differences.compare_memory(self)
            event_differences.compare_events(self)
        if second.alive is not TRUE:
            self.add(first.alive & ~second.alive, lambda value_of: "the output does not return")

    def add(
        self,
        condition: Term,
        describe: Callable[[ValueOf], str | None],
        lanes: tuple[Lane, Lane] | None = None,
    ) -> None:
        self.differences.append(Difference(condition, describe, lanes))

    def compare(self, label: str, type: Type, old: Any, new: Any, when: Term) -> None:
        """Notes each way in which the datum `new` can fail to refine `old`, while `when` holds."""
        if isinstance(old, MemRef):
            memory_differences.compare_memrefs(self, label, type, old, new, when)
        elif isinstance(old, Shaped):
            self._compare_shaped(label, type, old, new, when)
        else:
            self.compare_lanes(type, old, new, when, lambda value_of: label)

    def compare_lanes(
        self, type: Type, old: Lane, new: Lane, when: Term, place: Callable[[ValueOf], str]
    ) -> None:
        def describe(value_of: ValueOf) -> str:
            was, now = (lane.show(type.element, value_of) for lane in (old, new))
            return f"{place(value_of)} is {was} in the input and {now} in the output"

        self.add(old.mismatch(new, self.before.ctx.contested) & when, describe, (old, new))

    def _compare_shaped(self, label: str, type: Type, old: Shaped, new: Shaped, when: Term) -> None:
        if len(old.shape) != len(new.shape):
            self.add(when & ~old.shape_poison, lambda _: f"{label} has another rank")
            return
        reshaped = ~same(old.shape, new.shape)
        self.add(unless(reshaped, old.shape_poison) & when, lambda _: f"{label} has another shape")
        if None in getattr(type, "shape", ()):
            lost = unless(new.shape_poison, old.shape_poison) & when
            if lost is not FALSE:
                lost &= ~self.after.ctx.contested(POISON_EXTENTS)
                self.add(lost, lambda _: f"{label} has poison extents")
        few = few_positions(old.shape)
        for at in [some_position(old.shape, "compared", "lane")] if few is None else few:
            applies = when & inside(at, old.shape) & ~reshaped
            self.compare_lanes(type, old.at(at), new.at(at), applies, _lane_name(label, at))

    def cut(self, run: Run) -> Term:
        return any_of([condition for condition, _ in run.ctx.record.cuts])

    @property
    def covered(self) -> Term:
        """When the input is defined, and the terms describe both sides."""
        return ~any_of([self.undefined_before, self.cut(self.before), self.cut(self.after)])

    @property
    def fails(self) -> Term:
        """When the output does not refine the input."""
        differs = unless(any_of([d.condition for d in self.differences]), self.cut(self.after))
        excuse = self.undefined_before | self.cut(self.before)
        return unless(self.undefined_after | differs, excuse)


def _lane_name(label: str, at: Position) -> Callable[[ValueOf], str]:
    return lambda value_of: f"lane {[value_of(i) for i in at]} of {label}"
