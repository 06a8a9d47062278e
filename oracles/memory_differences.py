"""How the memory that the caller, or a callee, can see may differ between the two sides."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from foldcheck.dialects.runtime.lanes import some_position
from foldcheck.ir import Type, signed
from foldcheck.oracles.memory_doubts import overlooked
from foldcheck.semantics.context import Context
from foldcheck.semantics.memory.state import Memory, MemRef, is_allocated, is_constant
from foldcheck.semantics.memory.views import OUTSIDE, row_major
from foldcheck.semantics.memory.writes import Escape, Fill, Overwrite, Place, Store, Write
from foldcheck.terms import FALSE, TRUE, Datum, Position, Shaped, Term, all_of
from foldcheck.terms.data import ValueOf
from foldcheck.terms.logic import AND
from foldcheck.terms.shaped import few_positions, index, inside, same, static

if TYPE_CHECKING:
    from foldcheck.oracles.outcomes import Comparison

SHARED_BYTES = "memref.view has no meaning where its bytes are used as two types"

_KEPT = "whether a callee keeps a buffer"
"""MLIR's passes free a buffer after a call that it was given to."""
_RETURN = index(-1)
"""Stands for the return where events are numbered."""


def contents(ctx: Context, memref: MemRef, *, at_entry: bool) -> Shaped:
    """What a memref holds when the function starts, or when it ends."""
    return (Memory() if at_entry else ctx.memory.copy()).contents(ctx, memref)


def remarks(arguments: Sequence[Datum], value_of: ValueOf) -> Iterator[str]:
    """What the contents of the memref arguments do not show: odd strides, and overlaps."""
    views = [(n, x.scalars()) for n, x in enumerate(arguments) if isinstance(x, MemRef)]
    for number, view in views:
        strides = [signed(value_of(stride), 64) for stride in view.strides]
        is_usual = strides == [value_of(stride) for stride in row_major(view.shape)]
        if not is_usual and static(view.strides) is None:
            yield f"argument {number} has the strides {strides}"
    for (first, a), (second, b) in combinations(views, 2):
        gap = signed(value_of(b.origin - a.origin), 64)
        if a.scalar is b.scalar and -value_of(b.span) < gap < value_of(a.span):
            place = f"{abs(gap)} {'after' if gap > 0 else 'before'}" if gap else "at"
            yield f"argument {second} starts {place} the first element of argument {first}"


def compare_memrefs(
    comparison: "Comparison", label: str, type: Type, old: MemRef, new: MemRef, when: Term
) -> None:
    """Compares two descriptors. What they hold, if it can change, is left to `compare_visible`."""
    when &= ~old.poison
    if len(old.shape) != len(new.shape):
        comparison.add(when, lambda _: f"{label} has another rank")
        return
    comparison.add(when & new.poison, lambda _: f"{label} is poison")
    comparison.add(when & ~same(old.shape, new.shape), lambda _: f"{label} has another shape")
    both_fresh = is_allocated(old.buffer) & is_allocated(new.buffer)
    both_constant = is_constant(old.buffer) & is_constant(new.buffer)
    in_place = old.buffer.eq(new.buffer) & old.same_places(new)
    alike = both_fresh | both_constant | old.is_empty | in_place
    comparison.add(when & ~alike, lambda _: f"{label} is a view of other memory")
    if both_constant is not FALSE:
        was = contents(comparison.before.ctx, old, at_entry=False)
        now = contents(comparison.after.ctx, new, at_entry=False)
        comparison.compare(label, old.scalar, was, now, when & both_constant)


def compare_memory(comparison: "Comparison") -> None:
    """Compares the memory that the two sides leave to their caller."""
    ends = []
    for run in (comparison.before, comparison.after):
        end = run.ctx.memory.copy()
        end.leave_scope()
        ends.append(end.hand_out(run.ctx, run.results, _RETURN))
    compare_visible(comparison, ends[0], ends[1], comparison.both_return)
    if reason := overlooked(*ends):
        comparison.before.ctx.sampled(reason)
    if shares_bytes(*ends):
        comparison.before.ctx.scenario.unknown_ops.setdefault("memref.view", SHARED_BYTES)


def shares_bytes(*memories: Memory) -> bool:
    """Whether viewed bytes are used as two types. Those are kept apart, so values may be untrue."""
    used = {view.scalar for memory in memories for _, view in memory.accesses}
    used.update(view.scalar for memory in memories for view, _ in memory.constants)
    return len(used & {type for memory in memories for type in memory.puns}) > 1


def compare_visible(
    comparison: "Comparison", old: Memory, new: Memory, when: Term, moment: str = ""
) -> None:
    """Compares the caller's memory, and the allocations that have escaped, at one moment."""
    if when is FALSE:
        return
    before, after = comparison.before.ctx, comparison.after.ctx
    changes = _changes(old, new, when)
    for place, written in _written_outside(changes):
        applies = when & written & place.buffer.eq(OUTSIDE)
        outside = place._replace(buffer=OUTSIDE)
        comparison.compare_lanes(
            place.scalar,
            old.lane(before, outside),
            new.lane(after, outside),
            applies & ~old.is_freed(OUTSIDE, place.view.base),
            partial(_place_name, comparison, outside, moment),
        )
    for guard, buffer, base in new.releases:
        only_after = when & guard & buffer.eq(OUTSIDE) & ~old.is_freed(OUTSIDE, base)
        comparison.add(only_after, lambda _: f"the output frees the caller's memory{moment}")
    _compare_escaped(comparison, old, new, when, moment, _buffers(changes))


def _changes(old: Memory, new: Memory, when: Term) -> list[Write | Escape]:
    """What either side did since the last event that both had, which left their memory alike."""
    lasts = [
        next((n for n in reversed(range(len(log))) if isinstance(log[n], Overwrite)), None)
        for log in (old.writes, new.writes)
    ]
    if lasts[0] is not None and lasts[1] is not None:
        a, b = old.writes[lasts[0]], new.writes[lasts[1]]
        assert isinstance(a, Overwrite) and isinstance(b, Overwrite)
        if (a.guard, a.name, a.at) == (b.guard, b.name, b.at) and _implies(when, a.guard):
            writes = old.writes[lasts[0] + 1 :] + new.writes[lasts[1] + 1 :]
            return [*writes, *old.escapes[len(a.escapes) :], *new.escapes[len(b.escapes) :]]
    return [*old.writes, *new.writes, *old.escapes, *new.escapes]


def _implies(condition: Term, other: Term) -> bool:
    """Whether each conjunct of `other` is plainly one of `condition`."""
    known, wanted = ({*x.args} if x.op is AND else {x} for x in (condition, other))
    return other is TRUE or wanted <= known


def _buffers(changes: Sequence[Write | Escape]) -> set[Term]:
    return {
        change.place.buffer if isinstance(change, Store) else change.view.buffer
        for change in changes
        if not isinstance(change, Overwrite)
    }


def _written_outside(changes: Sequence[Write | Escape]) -> Iterator[tuple[Place, Term]]:
    """Each place of the caller's that either side may write, and when it is a place at all."""
    seen: set[object] = set()
    for write in changes:
        if isinstance(write, Store):
            place, exists = write.place, TRUE
        elif isinstance(write, Fill):
            at = some_position(write.view.shape, "written", "lane")
            place, exists = Place.of(write.view, at), inside(at, write.view.shape)
        else:
            continue
        key = (*place[:3], exists)
        if key not in seen and place.buffer.eq(OUTSIDE) is not FALSE:
            seen.add(key)
            yield place, exists


def _compare_escaped(
    comparison: "Comparison", old: Memory, new: Memory, when: Term, moment: str, changed: set[Term]
) -> None:
    before, after = comparison.before.ctx, comparison.after.ctx
    pairs: list[tuple[Term, MemRef, MemRef]] = []
    for (a, b), matched in _matching(before, old.escapes, new.escapes).items():
        is_alike = a.scalar is b.scalar and len(a.shape) == len(b.shape)
        alike = same(a.shape, b.shape) if is_alike else FALSE
        # Views that cannot be compared would still be given the same data.
        comparison.add(when & matched & ~alike, lambda _: f"a new buffer has another shape{moment}")
        if (live := all_of([when, matched, alike, ~old.is_dead(a)])) is not FALSE:
            pairs.append((live, a, b))
    given = _matching(before, old.handed, new.handed)
    for live, a, b in pairs:
        if (freed := live & new.is_dead(b)) is not FALSE:
            freed &= given.get((a, b), FALSE) | before.doubted(_KEPT)
            comparison.add(freed, lambda _: f"a new buffer has been freed{moment}")
        if all(x.eq(view.buffer) is FALSE for x in changed for view in (a, b)):
            continue
        before.spend(len(pairs) // 16)
        few = few_positions(a.shape)
        for at in [some_position(a.shape, "compared", "lane")] if few is None else few:
            lanes = old.lane(before, Place.of(a, at)), new.lane(after, Place.of(b, at))
            name = partial(_element_name, at, f"a new buffer{moment}")
            comparison.compare_lanes(a.scalar, *lanes, live & inside(at, a.shape), name)
        for also_live, c, d in pairs:
            if (differs := _sharing_differs(a, c, b, d)) is not FALSE:
                at_once = given.get((a, b), FALSE) & given.get((c, d), FALSE)
                both = live & also_live & differs & (at_once | before.doubted(_KEPT))
                comparison.add(both, lambda _: f"new buffers share memory in another way{moment}")


def _matching(
    ctx: Context, old: Sequence[Escape], new: Sequence[Escape]
) -> dict[tuple[MemRef, MemRef], Term]:
    """When each two views were handed out in the same place."""
    # A run uses each label once, so an escape with an exact twin can match no other.
    twins = {(escape.guard, escape.label): escape for escape in new}
    paired = {(escape.guard, escape.label) for escape in old}
    unpaired = [escape for key, escape in twins.items() if key not in paired]
    matches: dict[tuple[MemRef, MemRef], Term] = {}
    for first in old:
        twin = twins.get((first.guard, first.label))
        others = [twin] if twin else unpaired
        ctx.spend(len(others) // 8)
        for second in others:
            both = first.guard & second.guard & first.label.eq(second.label)
            if both is not FALSE:
                views = first.view.scalars(), second.view.scalars()
                matches[views] = matches.get(views, FALSE) | both
    return matches


def _sharing_differs(a: MemRef, c: MemRef, b: MemRef, d: MemRef) -> Term:
    """When `a` and `c` do not meet at the same pairs of positions as `b` and `d`."""
    if a.buffer.eq(c.buffer) is FALSE and b.buffer.eq(d.buffer) is FALSE:
        return FALSE
    i, j = some_position(a.shape, "shared", "lane"), some_position(c.shape, "sharing", "lane")
    first = a.buffer.eq(c.buffer) & a.address(i).eq(c.address(j))
    second = b.buffer.eq(d.buffer) & b.address(i).eq(d.address(j))
    return (first ^ second) & ~a.is_empty & ~c.is_empty


def _element_name(at: Position, of: str, value_of: ValueOf) -> str:
    return f"element {[value_of(i) for i in at]} of {of}"


def _place_name(comparison: "Comparison", place: Place, moment: str, value_of: ValueOf) -> str:
    """The element of each argument that lies at this place."""
    address, names = value_of(place.address), []
    for number, argument in enumerate(comparison.before.arguments):
        if isinstance(argument, MemRef) and argument.scalar is place.scalar:
            view = argument.scalars()
            found, at = view.locate(index(address))
            if value_of(found):
                names.append(_element_name(at, f"argument {number}", value_of))
    name = ", which is ".join(names) + "," * (len(names) > 1)
    return f"{name or 'memory outside the arguments'}{moment}"
