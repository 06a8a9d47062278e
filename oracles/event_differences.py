"""How the events of the two sides may differ: in number, in kind, or in what they are given."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from foldcheck.oracles import memory_differences
from foldcheck.semantics.control.free_orders import is_freer
from foldcheck.semantics.events import Event, Events
from foldcheck.terms import FALSE, TRUE, Lane, Term, all_of, any_of
from foldcheck.terms.data import ValueOf

if TYPE_CHECKING:
    from foldcheck.oracles.outcomes import Comparison


def compare_events(comparison: "Comparison") -> None:
    before, after = comparison.before.ctx.events, comparison.after.ctx.events
    # A run that loops for ever in silence asks as little as an undefined one.
    comparison.undefined_before |= before.endless
    unordered = [event for event in before.log if event.unordered]
    any_order = bool(unordered) and comparison.before.ctx.contested("C19") is not FALSE
    for old, new, when in _pairs(comparison, before, after):
        if not (any_order and old.unordered):
            _compare_pair(comparison, old, new, when)
    # Which trips come before one that ends the run is free too.
    in_full = comparison.before.ctx.alive | comparison.after.ctx.alive if any_order else TRUE
    for old in unordered if any_order else ():
        _require_somewhere(comparison, old, after, in_full)
    if before.count is not after.count:
        fewer, more = after.count.ult(before.count), before.count.ult(after.count)
        comparison.add(
            any_of([fewer, more & ~before.skipped]) & in_full,
            lambda value_of: _unmatched(before, after, value_of),
        )
    # It comes last, when every lane that is read has been built.
    if is_freer(after.free_orders, before.free_orders):
        comparison.before.ctx.sampled("work that became parallel was run in one order only")


def _pairs(
    comparison: "Comparison", before: Events, after: Events
) -> Iterator[tuple[Event, Event, Term]]:
    """The events that may have the same number, and when they do."""
    left = {(event.guard, event.number): event for event in after.log}
    unpaired = []
    for old in before.log:
        if new := left.pop((old.guard, old.number), None):
            yield old, new, old.guard
        else:
            unpaired.append(old)
    for old in unpaired:
        comparison.before.ctx.spend(len(left) // 8)
        for new in left.values():
            if old.least <= new.number.maximum and new.least <= old.number.maximum:
                when = old.guard & new.guard & old.number.eq(new.number)
                if when is not FALSE:
                    yield old, new, when


def _compare_pair(comparison: "Comparison", old: Event, new: Event, when: Term) -> None:
    name = old.label.name
    if old.label != new.label:
        other = "another form of it" if new.label.name == name else new.label.name
        comparison.add(when, lambda _: f"where the input has {name}, the output has {other}")
        return
    operands = zip(old.label.operand_types, old.operands, new.operands, strict=True)
    for place, (type, was, now) in enumerate(operands):
        if was is not now:
            comparison.compare(f"operand {place} of {name}", type, was, now, when)
    if old.memory and new.memory:
        memory_differences.compare_visible(comparison, old.memory, new.memory, when, f" at {name}")


def _require_somewhere(comparison: "Comparison", old: Event, after: Events, when: Term) -> None:
    """An event of a parallel loop may come at any time. Only its scalar operands tell it."""
    ctx, missing = comparison.before.ctx, [old.guard, when]
    ctx.spend(len(after.log) // 8)
    for new in after.log:
        if new.label == old.label:
            pairs = zip(old.operands, new.operands, strict=True)
            differences = [a.mismatch(b, ctx.contested) for a, b in pairs if isinstance(a, Lane)]
            missing.append(any_of([~new.guard, *differences]))
    comparison.add(all_of(missing), lambda _: f"the output lacks one instance of {old.label.name}")


def _unmatched(before: Events, after: Events, value_of: ValueOf) -> str:
    count = value_of(before.count)
    shared = min(count, value_of(after.count))
    side, events = ("input", before) if count > shared else ("output", after)
    first = next(e for e in events.log if value_of(e.guard) and value_of(e.number) == shared)
    return f"only the {side} has {first.label.name}, as event {shared + 1}"
