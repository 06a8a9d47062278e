"""What a fold answers."""

from typing import Final

from foldcheck.ir import Attribute, Value

Slot = Value | Attribute | None
"""What a fold says of one result: use this value, use this constant, or keep it."""

KEEP: Final = None


class FoldResults:
    """A slot for each result of an op, or none at all, and whether the op itself was changed.

    The `fold` of an op class may also put a `Constant` or a number in a slot. A number fills
    every lane of the result's type.
    """

    __slots__ = ("in_place", "slots")

    def __init__(self, *slots: object, in_place: bool = False) -> None:
        self.slots: tuple[Slot, ...] = slots  # type: ignore[assignment]
        self.in_place = in_place

    @property
    def replaces_any(self) -> bool:
        return self.slots.count(KEEP) < len(self.slots)

    @property
    def replaces_all(self) -> bool:
        return bool(self.slots) and KEEP not in self.slots

    @property
    def succeeded(self) -> bool:
        return self.in_place or self.replaces_any

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, FoldResults):
            return NotImplemented
        return (self.slots, self.in_place) == (other.slots, other.in_place)

    def __hash__(self) -> int:
        return hash((self.slots, self.in_place))

    def __repr__(self) -> str:
        parts = ["KEEP" if slot is KEEP else str(slot) for slot in self.slots]
        return f"FoldResults({', '.join(parts + ['in_place=True'] * self.in_place)})"


FAILURE: Final = FoldResults()
IN_PLACE: Final = FoldResults(in_place=True)


class ProtocolError(Exception):
    """A programmer's error, which C++ asserts on. It is never the same as a fold that fails."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(rule, message)
        self.rule = rule
        self.message = message

    def __str__(self) -> str:
        return f"{self.rule}: {self.message}"
