"""How the events of the two sides may differ."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foldcheck.oracles.outcomes import Comparison


def compare_events(comparison: "Comparison") -> None:
    """No meaning has events yet."""
