"""Runs many iterations of a loop at once, as one axis of numpy arrays, and checks that it may.

A batch runs each statement for all of its iterations before the next statement. That is the same
as one iteration after another if each cell is accessed in the same order. So each access carries
the time at which it would have come, and one that comes too late is a `Conflict`. Its loop is then
run in order, and the nest starts again.

A time is a row of bit fields: for each loop from the outermost in, the iteration, and then how many
of the body's own loops have begun and ended.
"""

import math
from typing import Any

import numpy as np

from foldcheck.errors import TooLarge

TIME_BITS = 61


class Frame:
    """The iterations of one loop that are running now.

    `sizes` has how many of each loop around them run at once, by its axis. The lanes that `mask`
    leaves out have ended. This loop's iteration is the bits of `time` from `low` to below `top`.
    """

    __slots__ = ("is_batch", "loop", "low", "mask", "outer", "sizes", "time", "top", "unit")

    def __init__(self, outer: "Frame | None" = None, loop: Any = None, height: int = 0) -> None:
        self.outer, self.loop = outer, loop
        self.sizes: tuple[int, ...] = outer.sizes if outer else (1,) * height
        self.is_batch: bool = outer.is_batch if outer else False
        self.mask: Any = outer.mask if outer else None
        self.time: Any = outer.time if outer else 1 << TIME_BITS
        self.top: int = outer.unit if outer else TIME_BITS
        self.low = self.top
        self.unit: int = self.top - (0 if outer else 2)

    @property
    def lanes(self) -> int:
        return math.prod(self.sizes)

    def take_bits(self, iterations: int, steps: int) -> None:
        self.low = self.top - (iterations - 1).bit_length()
        self.unit = self.low - steps.bit_length()
        if self.unit < 0:
            raise TooLarge(1 << TIME_BITS, "iterations")

    def holds(self, condition: Any) -> bool:
        return bool((condition if self.mask is None else condition & self.mask).any())

    def running(self, guard: Any, *values: Any) -> list[Any]:
        """Each value as a row, with an entry for each lane that runs and where `guard` holds."""
        mask = guard if self.mask is None else guard & self.mask
        whole = [np.broadcast_to(value, self.sizes) for value in values]
        if mask is np.True_ or mask.all():
            return [value.reshape(-1) for value in whole]
        mask = np.broadcast_to(mask, self.sizes)
        return [value[mask] for value in whole]

    def around(self) -> list["Frame"]:
        """This one and those of the loops around it, the innermost first."""
        return [] if self.outer is None else [self, *self.outer.around()]


class Conflict(Exception):
    """Two iterations of `loop` met in memory, and their order matters."""

    def __init__(self, frame: Frame, times: Any, others: Any, clashes: Any) -> None:
        first = int(clashes.argmax())
        bit = int(times[first] ^ others[first]).bit_length() - 1
        self.loop = next(each for each in frame.around() if bit < each.top).loop


class Order:
    """For each cell of a buffer, the latest time of a write, and of any access."""

    def __init__(self, cells: int) -> None:
        self.written, self.accessed = np.zeros((2, cells), np.int64)

    def read(self, frame: Frame, cells: Any, times: Any) -> None:
        _require_earlier(frame, self.written[cells], times)
        np.maximum.at(self.accessed, cells, times)

    def write(self, frame: Frame, cells: Any, times: Any) -> None:
        _require_earlier(frame, self.accessed[cells], times)
        self.written[cells] = self.accessed[cells] = times
        if (clashes := (kept := self.written[cells]) != times).any():
            raise Conflict(frame, times, kept, clashes)


def _require_earlier(frame: Frame, others: Any, times: Any) -> None:
    if (clashes := others > times).any():
        raise Conflict(frame, times, others, clashes)


class Races:
    """For each cell, which iteration of a parallel loop wrote it, and two that read it."""

    def __init__(self, cells: int) -> None:
        self.writer, self.reader, self.other_reader = np.zeros((3, cells), np.int64)

    def meet(self, cells: Any, times: Any, low: int, top: int, *, is_write: bool) -> bool:
        """Notes accesses. Times that differ only from bit `low` to below `top` are unordered."""

        def unordered(others: Any) -> Any:
            difference = others ^ times
            return (difference >> top == 0) & (difference >> low != 0)

        found = unordered(self.writer[cells])
        if is_write:
            self.writer[cells] = times
            for others in (self.writer, self.reader, self.other_reader):
                found |= unordered(others[cells])
        else:
            earlier = self.reader[cells]
            self.reader[cells] = times
            differs = unordered(earlier)
            self.other_reader[cells[differs]] = earlier[differs]
            differs = unordered(self.reader[cells])
            self.other_reader[cells[differs]] = times[differs]
        return bool(found.any())
