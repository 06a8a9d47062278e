"""How the memory that a callee or the caller can see may differ between the two sides.

The other code is given pointers, and reaches the whole of each block that it has ever been given.
So the pointers must be equal, but for the names of the blocks, and so must all public bytes.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

from foldcheck.ir import I8, Type
from foldcheck.ir.aggregates import member_types
from foldcheck.oracles.kernel.differences import Moment, Text, every_position, named
from foldcheck.reasons import Ground, Reading, Reason, contested
from foldcheck.semantics.behaviour import Behaviour
from foldcheck.semantics.lanes import some_position
from foldcheck.semantics.memory.blocks import is_allocated, is_constant, is_outside, of_block
from foldcheck.semantics.memory.cells import to_bytes
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.memory.views import MemRef, blocks_in, byte_size, fills_its_bytes
from foldcheck.semantics.memory.writes import Fill, Overwrite, Place, Store, is_in_step
from foldcheck.terms import FALSE, TRUE, Term, any_of
from foldcheck.terms.aggregates import Aggregate, leaves
from foldcheck.terms.data import ValueOf
from foldcheck.terms.logic import AND, unless
from foldcheck.terms.pointers import NULL_BLOCK
from foldcheck.terms.shaped import index, inside, same
from foldcheck.terms.tokens import mixed_pointers

_OTHER_BLOCK = Reason(
    Ground.UNMODELLED,
    "a memref that is handed out lies otherwise in its allocation, or that has another size, "
    "less alignment or a shorter life",
)
_WRAPPED = Reason(
    Ground.UNMODELLED, "a memref that is handed out is made of a view whose addresses may wrap"
)
_NEW_WRITE = Reason(
    Ground.UNMODELLED,
    "only the output writes some memory, which may race or spread a poison byte",
)
_OTHER_BYTES = Reason(
    Ground.UNMODELLED, "only the input stores a value that does not fill its bytes, and tidies them"
)
_PAST_THE_VIEW = Reason(
    Ground.UNMODELLED, "the allocation of a memref that is handed out differs outside that view"
)


def compare_data(
    moment: Moment,
    names: Sequence[str],
    types: Sequence[Type],
    old: tuple[Sequence[Any], Memory | None],
    new: tuple[Sequence[Any], Memory | None],
    when: Term,
) -> None:
    """The operands of an event, or the results, each with the memory that they point into."""
    views = []
    for name, type, was, now in _by_leaf(names, types, old[0], new[0]):
        if not isinstance(was, MemRef):
            moment.compare(name, type, was, now, when)
        elif not isinstance(now, MemRef):
            raise mixed_pointers()
        elif len(was.shape) != len(now.shape):
            moment.differ(when & ~was.poison, f"{name} has another rank")
        else:
            assert old[1] and new[1]
            _compare_pointers(moment, name, was, now, old[1], new[1], when & ~was.poison)
            views.append((was, now))
    for (a, b), (c, d) in combinations(views, 2):
        usable = when & ~(a.poison | c.poison | a.is_empty | c.is_empty) & is_allocated(a.block)
        shared = [x.block.eq(y.block) & x.origin.eq(y.origin) for x, y in ((a, c), (b, d))]
        moment.differ(usable & (shared[0] ^ shared[1]), "new buffers share memory in another way")


def _by_leaf(names: Iterable[str], *columns: Any) -> Iterator[tuple[str, Type, Any, Any]]:
    for name, type, was, now in zip(names, *columns, strict=True):
        if isinstance(was, Aggregate):
            members = member_types(type), was.members, now.members
            yield from _by_leaf([name] * len(was.members), *members)
        else:
            yield name, type, was, now


def _compare_pointers(
    moment: Moment, label: str, old: MemRef, new: MemRef, was: Memory, now: Memory, when: Term
) -> None:
    moment.differ(when & unless(new.poison, old.poison), f"{label} is poison")
    moment.differ(when & unless(new.forbidden, old.forbidden), f"{label} may not be accessed")
    moment.doubt(when & unless(new.hides_a_wrap, old.wrapped), _WRAPPED)
    moment.differ(when & ~same(old.shape, new.shape), f"{label} has another shape")
    allocated = is_allocated(old.block) & is_allocated(new.block)
    constant = is_constant(old.block) & is_constant(new.block)
    one_name = was.exports.name(old.block).eq(now.exports.name(new.block))
    in_place = is_outside(old.block) & one_name & old.same_places(new)
    # A new buffer may stand for a constant, and one that the source has freed may be used again.
    is_copy = is_constant(old.block) & is_allocated(new.block)
    is_reused = is_allocated(old.block) & is_outside(new.block) & was.is_freed(new.block)
    is_elsewhere = ~any_of([allocated, constant, old.is_empty, in_place, is_copy, is_reused])
    is_null = [x.block.eq(NULL_BLOCK) for x in (old, new)]
    is_elsewhere |= (is_null[0] ^ is_null[1]) | (is_null[0] & old.base.ne(new.base))
    moment.differ(when & is_elsewhere, f"{label} is a view of other memory")
    live = when & ~was.is_freed(old.block)
    moment.differ(live & allocated & now.is_freed(new.block), f"{label} has been freed")

    alignments = [
        of_block(x.block, m.own_blocks, lambda b: b.alignment) for x, m in ((old, was), (new, now))
    ]
    # Code that goes on from here can tell two equal constants apart, as a copy between them does.
    stands_in = constant & old.block.eq(new.block) if moment.is_exact else constant
    corresponds = (
        (one_name & ~is_constant(old.block) & ~is_constant(new.block) | stands_in)
        & same((old.base, old.offset, *old.strides), (new.base, new.offset, *new.strides))
        & was.size_of(old.block).eq(now.size_of(new.block))
    )
    lives_as_long = was.is_on_stack(old.block) | ~now.is_on_stack(new.block)
    promises_as_much = alignments[0].ule(alignments[1]) & lives_as_long
    moment.doubt(when & ~(corresponds & promises_as_much), _OTHER_BLOCK)
    is_kept = was.exports.is_public(old.block)
    moment.out_of_step |= when & ~corresponds & allocated & is_kept
    if is_copy | is_reused is not FALSE and moment.place:
        moment.out_of_step |= when & (is_copy | is_reused)
    # Its own elements must agree however the rest lies. Public blocks are compared whole, below.
    if (own := live & (constant | is_copy | allocated & ~(corresponds & is_kept))) is not FALSE:
        _compare_elements(moment, label, old, new, was, now, own)
    for first, fill in was.constants:
        for second, other in now.constants:
            both = when & old.block.eq(first.number) & new.block.eq(second.number)
            moment.doubt(both & _constants_differ(moment, fill, other, both), _PAST_THE_VIEW)


def _compare_elements(
    moment: Moment, label: str, old: MemRef, new: MemRef, was: Memory, now: Memory, when: Term
) -> None:
    first, second = was.contents(moment.source.run, old), now.contents(moment.target.run, new)
    for at in every_position(first.shape):
        applies, name = when & inside(at, first.shape), named("element", at, label + moment.place)
        moment.compare_lanes(old.scalar, first.at(at), second.at(at), applies, name)


def _constants_differ(moment: Moment, old: Fill, new: Fill, when: Term) -> Term:
    if when is FALSE or (old.view.scalar, old.view.shape) != (new.view.scalar, new.view.shape):
        return TRUE
    inner = Moment(moment.source, moment.target)
    inner.compare("", old.view.scalar, old.lanes, new.lanes, TRUE)
    return any_of([difference.condition for difference in inner.differences])


def compare_public(
    moment: Moment, old: Memory, new: Memory, when: Term, *, is_last: bool = False
) -> None:
    """What an event can see. After the last, a block that only a checkpoint named is private."""
    for guard, block in new.releases:
        freed = when & guard & is_outside(block) & ~old.is_freed(block)
        moment.differ(freed, "the output frees the caller's memory")
    for export in old.exports:
        twin, is_live = new.exports.block(export.name), export.guard & ~old.is_freed(export.block)
        if export.escapes:
            moment.doubt(when & is_live & new.is_freed(twin), contested(Reading.KEPT_BUFFER))
            is_shorter = unless(new.is_on_stack(twin), old.is_on_stack(export.block))
            moment.doubt(when & is_live & is_shorter, _OTHER_BLOCK)
        is_dead = new.is_dormant(twin) & ~old.is_dormant(export.block)
        moment.doubt(when & is_live & is_dead, _OTHER_BLOCK)
    for place, exists in _changed_places(old, new, when):
        shown = old.exports.has_escaped(old.exports.block(place.block)) if is_last else TRUE
        _compare_place(moment, old, new, place, when & exists & shown)


def compare_at_return(moment: Moment, when: Term) -> None:
    """The results, and what the caller can see."""
    source, target = moment.source, moment.target
    types = source.run.program.type.results
    labels = [f"result {number}" for number in range(len(types))]
    if source.memory is None and target.memory is None and not blocks_in(source.results):
        compare_data(moment, labels, types, (source.results, None), (target.results, None), when)
        return
    old, new = (side.memory or Memory() for side in (source, target))
    compare_public(moment, old, new, when, is_last=True)
    old, new = _with_results(source, old), _with_results(target, new)
    compare_data(moment, labels, types, (source.results, old), (target.results, new), when)
    for was, now in zip(leaves(source.results), leaves(target.results), strict=True):
        if isinstance(was, MemRef) and isinstance(now, MemRef) and len(was.shape) == len(now.shape):
            _compare_returned(moment, was, now, old, new, when & ~was.poison)


def _with_results(side: Behaviour, memory: Memory) -> Memory:
    memory = memory.copy()
    blocks = [(n, x.block) for n, x in enumerate(leaves(side.results)) if isinstance(x, MemRef)]
    memory.export(side.run, blocks, side.run.trace.count, escapes=True)
    return memory


def _compare_returned(
    moment: Moment, was: MemRef, now: MemRef, old: Memory, new: Memory, when: Term
) -> None:
    """The elements of a returned allocation must agree. The rest of it may be of no use."""
    when &= is_allocated(was.block) & is_allocated(now.block) & ~old.is_freed(was.block)
    if when is FALSE:
        return
    _compare_elements(moment, "a new buffer", was, now, old, new, when)
    is_whole = was.is_dense and was.origin.known == 0 and was.end is old.size_of(was.block)
    if not is_whole or was.element is not was.scalar or _is_written_in_parts(old, was):
        rest, name = Moment(moment.source, moment.target), old.exports.name(was.block)
        for place, exists in _changed_places(old, new, FALSE):
            _compare_place(rest, old, new, place, when & exists & place.block.eq(name))
        moment.doubt(any_of([each.condition for each in rest.differences]), _PAST_THE_VIEW)


def _is_written_in_parts(memory: Memory, view: MemRef) -> bool:
    """Then an element that is poison may still have bytes that are not."""
    written = (write.view for write in memory.writes if not isinstance(write, Overwrite))
    return any(
        other.scalar is not view.scalar or not is_in_step(view.scalar, other.base, view.base)
        for other in written
        if other.block.eq(view.block) is not FALSE
    )


def _changed_places(old: Memory, new: Memory, when: Term) -> Iterator[tuple[Place, Term]]:
    """Each public place that either side may have written, by its public name, and when it is one.

    An event that both sides had, as `when` shows, left alike all that was public by then.
    """
    lasts = [_last_event(memory) for memory in (old, new)]
    marks = {(write.identity, write.guard) if write else None for _, write in lasts}
    is_shared = len(marks) == 1 and (mark := marks.pop()) is not None and _implies(when, mark[1])
    seen: set[object] = set()
    for memory, (since, last) in zip((old, new), lasts, strict=True):
        newer = [export.block for export in memory.exports[last.exports if last else 0 :]]
        for number, write in enumerate(
            memory.writes if newer or not is_shared else memory.writes[since:]
        ):
            if isinstance(write, Overwrite):
                continue
            block = write.view.block
            if is_shared and newer and number < since and all(block.eq(x) is FALSE for x in newer):
                continue
            if isinstance(write, Store):
                place, exists = write.place, memory.exports.is_public(block)
            else:
                at = some_position(write.view.shape, "written", "lane")
                place = Place.of(write.view, at)
                exists = memory.exports.is_public(block) & inside(at, write.view.shape)
            if exists is not FALSE:
                place = place._replace(block=memory.exports.name(block))
                if (key := (*place[:3], exists)) not in seen:
                    seen.add(key)
                    yield place, exists


def _last_event(memory: Memory) -> tuple[int, Overwrite | None]:
    for number in reversed(range(len(memory.writes))):
        if isinstance(write := memory.writes[number], Overwrite) and write.identity is not None:
            return number, write
    return 0, None


def _implies(condition: Term, other: Term) -> bool:
    """Whether each conjunct of `other` is plainly one of `condition`."""
    known, wanted = ({*x.args} if x.op is AND else {x} for x in (condition, other))
    return other is TRUE or wanted <= known


def _compare_place(moment: Moment, old: Memory, new: Memory, place: Place, when: Term) -> None:
    """`place` has a public name for its block."""
    first, second = (place._replace(block=side.exports.block(place.block)) for side in (old, new))
    when &= old.exports.is_public(first.block) & new.exports.is_public(second.block)
    when &= ~old.is_freed(first.block)
    if when is FALSE:
        return
    when &= is_outside(place.block) | ~moment.out_of_step
    was, now = old.cell(moment.source.run, first), new.cell(moment.target.run, second)
    name, is_mixed = partial(_place_name, moment, place), was.is_mixed
    # A block that only a checkpoint has named goes on as it is, so it must be the same to the bit.
    is_private = ~old.exports.has_escaped(first.block)
    moment.compare_lanes(place.scalar, was.lane, now.lane, when & ~is_mixed, name, is_private)
    if not moment.source.run.stance.is_lenient:
        for byte in range(1 if is_mixed is now.is_mixed is FALSE else byte_size(place.scalar)):
            given = [cell.is_given(byte, is_outside(place.block)) for cell in (was, now)]
            moment.doubt(when & unless(*given), _NEW_WRITE)
            if not fills_its_bytes(place.scalar):
                moment.doubt(when & unless(given[1], given[0]), _OTHER_BYTES)
    # One poison byte makes the source's whole lane poison, and must not excuse the others.
    if is_mixed is not FALSE:
        others = now.bytes or to_bytes(moment.target.run, now.lane, place.scalar)
        for number, pair in enumerate(zip(was.bytes, others, strict=True)):
            moment.compare_lanes(I8, *pair, when & is_mixed, partial(_byte_name, number, name))


def _byte_name(number: int, cell: Text, value_of: ValueOf) -> str:
    return f"byte {number} of {cell(value_of)}"


def _place_name(moment: Moment, place: Place, value_of: ValueOf) -> str:
    """The element of each argument that lies at this place."""
    if not value_of(is_outside(place.block)):
        number = value_of(place.address) // byte_size(place.scalar)
        return f"element {number} of a new buffer{moment.place}"
    names = []
    for number, argument in enumerate(moment.source.arguments):
        if isinstance(argument, MemRef) and argument.scalar is place.scalar:
            found, at = argument.scalars().locate(index(value_of(place.address)))
            if value_of(found & argument.block.eq(place.block)):
                names.append(named("element", at, f"argument {number}")(value_of))
    name = ", which is ".join(names) + "," * (len(names) > 1)
    return f"{name or 'memory outside the arguments'}{moment.place}"
