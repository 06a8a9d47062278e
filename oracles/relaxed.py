"""The relaxed check, for rewrites that fastmath flags or a free order of reduction permit."""

from foldcheck.oracles.outcomes import Comparison
from foldcheck.oracles.witness import Witness


def review(comparison: Comparison, witness: Witness, effort: int) -> Witness | str:
    """A counterexample that stands, or the reason why the pair is only `tested`."""
    return witness
