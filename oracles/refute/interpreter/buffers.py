"""Real memory: the bytes of a block or a tensor, and which of them are poison."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
WIDEST_WORD = 8
_POISON = 0xFF


class Word(NamedTuple):
    """How bytes are read. An index counts `step` bytes: the word's size, or 1 if unaligned."""

    type: type[np.generic]
    step: int


class Data(NamedTuple):
    bytes: Bytes
    poison: Bytes | None = None

    @classmethod
    def filled(cls, size: int, byte: int | None) -> "Data":
        """`None` stands for poison."""
        size = max(size, WIDEST_WORD)
        data = np.full(size, byte, np.uint8) if byte else np.zeros(size, np.uint8)
        return cls(data, np.full(size, _POISON, np.uint8) if byte is None else None)

    def copy(self) -> "Data":
        return Data(self.bytes.copy(), None if self.poison is None else self.poison.copy())


class Pages:
    """The parts of some tensors that are computed only once they are read.

    So a few lanes of a deep model's result cost what they depend on, and no more.
    """

    def __init__(self, count: int, compute: Callable[[int, int], object]) -> None:
        self.missing = np.ones(count, dtype=bool)
        self._compute: Callable[[int, int], object] | None = compute

    def demand(self, numbers: Any) -> None:
        if self._compute is None or not self.missing[numbers.min() : numbers.max() + 1].any():
            return
        wanted = np.zeros_like(self.missing)
        wanted[numbers] = True
        wanted &= self.missing
        self.missing &= ~wanted
        ends = np.flatnonzero(np.diff(wanted, prepend=False, append=False)).tolist()
        for first, stop in zip(ends[::2], ends[1::2], strict=True):
            self._compute(first, stop - first)
        if not self.missing.any():
            self._compute = None

    def complete(self) -> None:
        self.demand(np.arange(len(self.missing)))


class Buffer:
    """One that is made inside a batch has a part for each lane, which starts at `base`."""

    def __init__(self, scope: object = None) -> None:
        self.scope = scope
        """The body of the loop that makes it, if one does."""
        self.radii: Buffer | None = None
        """At the address of each float, how far it may lie from its real value."""
        self.pages: Pages | None = None
        self.page_size = 1
        self.readers: list[Pages] = []
        self.base: Any = None
        self.hold(Data.filled(0, 0))

    def hold(self, data: Data) -> None:
        self.data = data
        self._views: dict[Word, tuple[Any, Any]] = {}

    def views(self, word: Word) -> tuple[Any, Any]:
        """The words, and a number for each that is 0 unless it is poison."""
        found = self._views.get(word)
        if found is None:
            size = np.dtype(word.type).itemsize
            count = (len(self.data.bytes) - size) // word.step + 1
            types: list[Any] = [word.type, f"i{size}"]
            values, poison = (
                None if plane is None else np.ndarray(count, type, plane, strides=word.step)
                for plane, type in zip(self.data, types, strict=True)
            )
            found = self._views[word] = values, poison
        return found

    def place(self, word: Word, index: Any) -> Any:
        """An index into `views`. Where one lies outside, nothing depends on what it gets."""
        last = len(self.views(word)[0]) - 1
        if self.base is not None:
            index = index + self.base // word.step
        if type(index) is np.ndarray:
            return np.minimum(index, last).view(np.int64)
        return min(int(index), last)

    def read(self, word: Word, place: Any) -> tuple[Any, Any]:
        if self.pages is not None:
            numbers = np.asarray(place) * word.step // self.page_size
            self.pages.demand(np.minimum(numbers, len(self.pages.missing) - 1))
        values, poison = self.views(word)
        return values[place], np.False_ if poison is None else poison[place] != 0

    def write(self, word: Word, place: Any, value: Any, is_poison: Any) -> None:
        if self.data.poison is None and is_poison is not np.False_ and is_poison.any():
            self.hold(Data(self.data.bytes, np.zeros_like(self.data.bytes)))
        values, poison = self.views(word)
        values[place] = value
        if poison is not None:
            poison[place] = -is_poison.view(np.int8)

    def prepare_to_change(self) -> None:
        """Computes all that would otherwise read it, or write it, later."""
        while self.readers:
            self.readers.pop().complete()
        if self.pages is not None:
            self.pages.complete()
            self.pages = None
