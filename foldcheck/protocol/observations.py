"""What can be seen of an engine that runs one fold configuration. It is all plain text.

A value is `result:I`, `operand:I` by its first position, or `const:X` for a new constant.
"""

from typing import NamedTuple


class Outcome(NamedTuple):
    """Fold results."""

    slots: tuple[str, ...] = ()
    in_place: bool = False

    @property
    def is_full(self) -> bool:
        return bool(self.slots) and "keep" not in self.slots

    def __str__(self) -> str:
        slots = f"[{', '.join(self.slots)}] " if self.slots else ""
        return (slots + "in place" * self.in_place).strip() or "failure"


class Observation(NamedTuple):
    """A field that the entry point does not give keeps its default."""

    error: str | None = None
    """The rule of the `ProtocolError` that was raised."""
    outcome: Outcome | None = None
    ok: bool | None = None
    values: tuple[str | None, ...] = ()
    listed: tuple[str, ...] | None = None
    """The legacy list of constants, if it was touched."""
    calls: tuple[str, ...] = ()
    constants: tuple[tuple[str | None, ...], ...] = ()
    """The constant operands that each call was given."""
    requests: tuple[str, ...] = ()
    """What the materializer was asked for, as `X : type`."""
    inserted: tuple[str, ...] = ()
    destroyed: tuple[str, ...] = ()
    changes: int = 0
    """The steps in place that the op still shows."""
    intact: bool = True
    """Whether the IR is as it was, but for those steps and the inserted constants."""
