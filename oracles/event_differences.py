"""How the events of the two sides may differ: in number, in kind, or in what they are given."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from foldcheck.dialects.runtime.events import Event, Events
from foldcheck.oracles import memory_differences
from foldcheck.terms import FALSE, Term, any_of
from foldcheck.terms.data import ValueOf

if TYPE_CHECKING:
    from foldcheck.oracles.outcomes import Comparison


def compare_events(comparison: "Comparison") -> None:
    before, after = comparison.before.ctx.events, comparison.after.ctx.events
    # A run that loops for ever in silence asks as little as an undefined one.
    comparison.undefined_before |= before.endless
    for old, new, when in _pairs(comparison, before, after):
        _compare_pair(comparison, old, new, when)
    if before.count is not after.count:
        fewer, more = after.count.ult(before.count), before.count.ult(after.count)
        comparison.add(
            any_of([fewer, more & ~before.skipped]),
            lambda value_of: _unmatched(before, after, value_of),
        )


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
        memory_differences.compare_exposed(comparison, name, old.memory, new.memory, when)


def _unmatched(before: Events, after: Events, value_of: ValueOf) -> str:
    count = value_of(before.count)
    shared = min(count, value_of(after.count))
    side, events = ("input", before) if count > shared else ("output", after)
    first = next(e for e in events.log if value_of(e.guard) and value_of(e.number) == shared)
    return f"only the {side} has {first.label.name}, as event {shared + 1}"
