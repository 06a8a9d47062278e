"""What the model of memory leaves out. Where it may matter to a pair, there is no proof."""

from foldcheck.semantics.memory.state import Memory, is_allocated
from foldcheck.semantics.memory.views import OUTSIDE, byte_size
from foldcheck.semantics.memory.writes import Overwrite, Touch
from foldcheck.terms import FALSE
from foldcheck.terms.term import ordered


def overlooked(old: Memory, new: Memory) -> str | None:
    """Why the two sides may differ though their terms agree, given the memory that each leaves."""
    is_reordered = _writes(old) != _writes(new)
    if _mixes_types(old, is_reordered) or _mixes_types(new, is_reordered):
        return "memrefs of different element types were kept apart"
    if _may_meet_stranger(old, new):
        return "a memref that unknown code gives was kept apart from those it was given"
    if new.atomics < old.atomics:
        return "the output has fewer atomic updates, and no other thread was run"
    if _loses_alignment(old, new):
        return "a buffer that other code is given states less alignment"
    if any(x.view.roams and not x.view.shape and not x.is_whole for x in old.escapes):
        return "a buffer that is handed out by its base was compared at one element"
    return None


def _writes(memory: Memory) -> list[Touch]:
    """The places of the caller's that are written, in order."""
    touches = [write.touch() for write in memory.writes if not isinstance(write, Overwrite)]
    return [touch for touch in touches if touch.buffer.eq(OUTSIDE) is not FALSE]


def _mixes_types(memory: Memory, in_any_order: bool) -> bool:
    """Whether one buffer is written as one type and later read as another, or used at any time."""
    uses = [(writing, view.scalar, view.buffer) for writing, view in memory.accesses]
    firsts = {use: n for n, use in reversed([*enumerate(uses)])}
    lasts = {use: n for n, use in enumerate(uses)}
    return any(
        in_any_order or (first < last and not writes_too)
        for (writing, scalar, buffer), first in firsts.items()
        for (writes_too, other, second), last in lasts.items()
        if writing and scalar is not other and buffer.eq(second) is not FALSE
    )


def _may_meet_stranger(*memories: Memory) -> bool:
    """Whether a memref from unknown code is used or freed, and so is an escaped allocation."""
    strangers = {base for memory in memories for base in memory.strangers}
    uses_stranger = uses_escaped = False
    for memory in memories if strangers else ():
        used = {(view.buffer, view.base) for _, view in memory.accesses}
        used.update((release.buffer, release.base) for release in memory.releases)
        uses_stranger |= not strangers.isdisjoint(ordered([base for _, base in used]))
        uses_escaped |= any(
            is_allocated(buffer) & buffer.eq(escape.view.buffer) is not FALSE
            for escape in memory.escapes
            for buffer, _ in used
        )
    return uses_stranger and uses_escaped


def _loses_alignment(old: Memory, new: Memory) -> bool:
    """Whether an allocation that is handed out may state less than the input's did."""
    promised = {
        (escape.label, stated)
        for escape in old.escapes
        for buffer, stated in old.alignments
        if stated > byte_size(escape.view.scalar) and buffer.eq(escape.view.buffer) is not FALSE
    }
    return any(
        stated < wanted
        and label.eq(escape.label) is not FALSE
        and is_allocated(buffer) & buffer.eq(escape.view.buffer) is not FALSE
        for label, wanted in promised
        for escape in new.escapes
        for buffer, stated in new.alignments
    )
