"""Finds what an output's concrete run shows that its input's run does not allow."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from foldcheck.errors import Unsupported
from foldcheck.ir import FloatType, FunctionType, Type
from foldcheck.ir.aggregates import is_pointer, leaf_types
from foldcheck.ir.types import scalar_of
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute.interpreter.buffers import Buffer, Data
from foldcheck.oracles.refute.interpreter.inputs import unpacked
from foldcheck.oracles.refute.interpreter.runs import Ending, Ran
from foldcheck.oracles.refute.interpreter.tensors import Stored
from foldcheck.semantics.memory.views import MemRef, byte_size
from foldcheck.semantics.rounding import FASTMATH_REWRITES, LOOSE, licences_of
from foldcheck.semantics.trace import Printed
from foldcheck.terms import FALSE, Lane, Shaped, constant
from foldcheck.terms.aggregates import leaves
from foldcheck.terms.data import lane_class
from foldcheck.terms.float_columns import decode, quietly
from foldcheck.terms.float_layout import layout_of
from foldcheck.terms.shaped import index

_LANES_AT_ONCE = 1 << 18
_OTHER_PRINTS = Unsupported("the same text may be printed in other pieces")


class Shown(NamedTuple):
    """Something that a run shows. `place` names a lane by its number in `buffer`."""

    label: str
    scalar: Type
    shape: tuple[int, ...]
    buffer: Buffer
    place: Callable[[int], str]
    has_poison_extents: bool = False

    def part(self, start: int, stop: int, buffer: Buffer | None = None) -> tuple[Any, Any]:
        buffer, size = buffer or self.buffer, byte_size(self.scalar)
        if buffer.pages:
            first, last = start * size // buffer.page_size, (stop * size - 1) // buffer.page_size
            buffer.pages.demand(np.arange(first, last + 1))
        data = Data(*[x if x is None else x[start * size :] for x in buffer.data])  # type: ignore[arg-type]
        bits, poison = unpacked(self.scalar, data, stop - start)
        width = getattr(scalar_of(self.scalar), "width", 32)
        return (bits if width == 8 * bits.itemsize else bits & (1 << width) - 1), poison

    def text(self, number: int) -> str:
        bits, poison = self.part(number, number + 1)
        return lane_text(self.scalar, bits, poison)


def lane_text(scalar: Type, bits: Any, poison: Any) -> str:
    lane = lane_class(scalar).build(
        scalar, lambda n, part: (constant(int(bits[n]), part.width), constant(int(poison[n]), 1))
    )
    return lane.show(scalar, Witness().value)


def value_shown(ran: Ran, label: str, type: Type, datum: Any) -> Shown:
    if is_pointer(type):
        raise Unsupported("real runs do not compare pointers")
    if isinstance(type, FunctionType) and ran.machine.record.function_pointers:
        raise Unsupported("real runs do not tell whether two functions do the same")
    tensor, scalar = ran.tensor(datum), ran.machine.scalar_type(type.element)
    shape = ran.extents(tensor)
    if not isinstance(tensor, Stored):
        tensor = ran.machine.tensors.own(tensor, FALSE)
    word = "element" if isinstance(datum, MemRef) else "lane"

    def place(number: int) -> str:
        at = [int(i) for i in np.unravel_index(number, shape)]
        return label if isinstance(datum, Lane) else f"{word} {at} of {label}"

    is_lost = isinstance(datum, Shaped) and datum.shape_poison is not FALSE
    return Shown(label, scalar, shape, tensor.buffer, place, is_lost)


def _block_shown(ran: Ran, label: str, memref: MemRef) -> Shown | None:
    allocation, view = ran.machine.memory.of(memref.block), memref.scalars()
    if allocation.freed is not FALSE:
        return None
    size = byte_size(view.scalar)

    def place(number: int) -> str:
        found, at = view.locate(view.base % size + index(number * size))
        inside = f"element {[i.known for i in at]} of {label}"
        return inside if found.known else f"memory beside {label}"

    if view.base.value % size:
        raise Unsupported(f"{label} is not aligned")
    count = len(allocation.buffer.data.bytes) // size
    return Shown(label, view.scalar, (count,), allocation.buffer, place)


def _arguments(ran: Ran) -> dict[str, Any]:
    return {f"argument {n}": x for n, x in enumerate(ran.machine.inputs.arguments)}


def _all_shown(ran: Ran) -> dict[str, Shown]:
    machine, found = ran.machine, []
    for number, call in enumerate(ran.machine.events, 1):
        rows = enumerate(zip(call.label.operand_types, call.operands, strict=True))
        for place, (type, datum) in rows:
            label = f"operand {place} of {call.label.name}, as event {number},"
            found.append(value_shown(ran, label, type, datum))
    if ran.ending is Ending.RETURNS:
        results = zip(leaf_types(machine.program.type.results), leaves(ran.results), strict=True)
        found += [value_shown(ran, f"result {n}", *row) for n, row in enumerate(results)]
        views = _arguments(ran) | {f"@{name}": x for name, x in machine.memory.globals.items()}
        for label, view in views.items():
            if isinstance(view, MemRef) and (shown := _block_shown(ran, label, view)):
                found.append(shown)
    return {shown.label: shown for shown in found}


class Comparison:
    """`with_radii` runs a side again, and its floats say how far they may be from the truth."""

    def __init__(self, source: Ran, with_radii: Callable[[Ran], Ran]) -> None:
        self.source = self._target = source
        self.old = _all_shown(source)
        self._with_radii = with_radii
        self._loose: dict[Ran, dict[str, Shown]] = {}
        self.has_values = not self.old
        """Whether the source has shown anything but poison."""
        self.has_differed = False
        """Whether a target has shown anything else, though rounding or a reading may excuse it."""

    @property
    def _licences(self) -> set[str]:
        return licences_of(self.source.machine, self._target.machine)

    def difference(self, target: Ran) -> str | None:
        """In words. It raises `Unsupported` where it cannot tell."""
        self._target = target
        if (found := self._in_course(target)) is not None:
            self.has_differed = True
            if self._licences:
                # Rounding must not have decided where the input went.
                self._loosely(self.source)
            return found
        new = _all_shown(target)
        if self.source.ending is Ending.RETURNS:
            for label in _arguments(self.source):
                if label in self.old and label not in new:
                    self.has_differed = True
                    return f"the output frees {label}"
        pairs = [(shown, new[label]) for label, shown in self.old.items() if label in new]
        pairs = [(a, b) for a, b in pairs if a.shape == b.shape or not a.has_poison_extents]
        for old, now in pairs:
            if old.shape != now.shape:
                self.has_differed = True
                return f"{old.label} has another shape"
        for is_scouting in (True, False):
            for old, now in pairs:
                for start, stop in _stretches(old, now, is_scouting):
                    if (number := self._first_mismatch(old, now, start, stop)) is not None:
                        was, is_now = old.text(number), now.text(number)
                        return (
                            f"{old.place(number)} is {was} in the input and {is_now} in the output"
                        )
        return None

    def _in_course(self, target: Ran) -> str | None:
        if target.ending is Ending.UNDEFINED:
            return "the output is undefined"
        old, new = ([call.label for call in ran.machine.events] for ran in (self.source, target))
        if old != new:
            if any(isinstance(label.details, Printed) for label in old):
                raise _OTHER_PRINTS
            shared = next(n for n, x in enumerate([*old, None]) if [x] != new[n : n + 1])
            names = [x[shared].name if shared < len(x) else "none" for x in (old, new)]
            return f"as event {shared + 1}, the input has {names[0]} and the output {names[1]}"
        if self.source.ending is Ending.RETURNS and target.ending is not Ending.RETURNS:
            return "the output does not return"
        return None

    def _loosely(self, side: Ran) -> dict[str, Shown]:
        if side not in self._loose:
            ran = self._with_radii(side)
            if ran.ending is Ending.UNDEFINED:
                raise Unsupported("rounding may decide where a run goes")
            self._loose[side] = _all_shown(ran)
        return self._loose[side]

    def _first_mismatch(self, old: Shown, new: Shown, start: int, stop: int) -> int | None:
        (was, lost), (now, spoilt) = old.part(start, stop), new.part(start, stop)
        self.source.machine.stage.meter.spend(len(was))
        self.has_values |= not lost.all()
        differs = ((was != now) | spoilt) & ~lost
        part, licences = scalar_of(old.scalar), self._licences
        if isinstance(part, FloatType) and differs.any():
            is_nan = layout_of(part.format).is_nan
            differs &= spoilt | ~(is_nan(was) & is_nan(now))
        self.has_differed |= bool(differs.any())
        if licences and differs.any():
            differs &= self._beyond_rounding(old.label, start, stop, spoilt, now)
        return start + int(differs.argmax()) * (stop - start) // len(was) if differs.any() else None

    def _beyond_rounding(self, label: str, start: int, stop: int, spoilt: Any, exact: Any) -> Any:
        """Where the two sides differ as functions of real numbers."""
        old = self._loosely(self.source)[label]
        was, lost = old.part(start, stop)
        if not isinstance(part := scalar_of(old.scalar), FloatType):
            now, unsure = self._loosely(self._target)[label].part(start, stop)
            return ~lost & (spoilt | (~unsure & (was != now)))
        if part.width > 64:
            raise Unsupported(f"the rounding of {part} is not followed")

        def numbers(bits: Any) -> Any:
            return quietly(decode, layout_of(part.format), bits.astype(np.uint64))

        a, r = numbers(was), numbers(old.part(start, stop, old.buffer.radii)[0])
        is_bounded = ~lost & np.isfinite(a) & np.isfinite(r)
        if not self._licences & (FASTMATH_REWRITES | LOOSE):
            spoilt = spoilt | ~np.isfinite(numbers(exact))
        if (is_bounded & spoilt).any():
            return is_bounded & spoilt
        new = self._loosely(self._target)[label]
        now, unsure = new.part(start, stop)
        b, s = numbers(now), numbers(new.part(start, stop, new.buffer.radii)[0])
        with np.errstate(all="ignore"):
            # The radii were rounded too.
            return is_bounded & ~unsure & (abs(a - b) > 2 * (r + s))


def _stretches(old: Shown, new: Shown, is_scouting: bool) -> Iterator[tuple[int, int]]:
    """Lanes that are computed on demand are first tried at a few places."""
    count = math.prod(old.shape)
    pages = [x.buffer.page_size // byte_size(x.scalar) for x in (old, new) if x.buffer.pages]
    if is_scouting and pages:
        for start in (count // 2, 0, count - 1):
            yield start, start + 1
            first = start - start % min(pages)
            yield first, first + min(pages)
    elif is_scouting != bool(pages):
        for start in range(0, count, _LANES_AT_ONCE):
            yield start, min(start + _LANES_AT_ONCE, count)
