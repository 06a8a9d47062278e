"""The relaxed check: for library functions, fastmath rewrites and reductions in a free order.

None of these has one right answer, so a difference between exact results proves nothing. It
stands only where no approximation reaches it, or where the two sides' intervals are disjoint.
"""

from copy import copy

from foldcheck.dialects.arith import float_freedom as freedom
from foldcheck.oracles.outcomes import Comparison, Run
from foldcheck.oracles.refute.witness import Witness
from foldcheck.oracles.search import satisfy_for_all
from foldcheck.terms import Term
from foldcheck.terms.term import UNKNOWN, ordered


def _permits(run: Run) -> set[str]:
    found: set[str] = run.ctx.record.notes.get(freedom.PERMITS, set())
    return found


def excuse(comparison: Comparison) -> str | None:
    """Why the floats of a pair have no one right value, if that is so."""
    if rewriting := sorted(_permits(comparison.before) & freedom.REWRITING):
        return (
            f"floats may be rounded otherwise ({', '.join(rewriting)}); sampled intervals overlap"
        )
    if freedom.LIBRARY in _permits(comparison.before) | _permits(comparison.after):
        return "a library function was sampled, within its tolerance"
    return None


def review(comparison: Comparison, witness: Witness, effort: int) -> Witness | str:
    """A counterexample that stands, or the reason why the pair is only `tested`."""
    permits = _permits(comparison.before)
    if not permits:
        return witness
    from foldcheck.oracles.refute.interval_search import disjoint

    strict = _again(comparison, "strict")
    found = _beyond_approximation(strict, effort) or disjoint(strict.fails, witness, finite=False)
    if found is None and permits & freedom.REWRITING:
        found = disjoint(_again(comparison, "wide").fails, witness, finite=True)
    if found is not None and found.value(comparison.fails):
        return found
    return excuse(comparison) or ""


def _again(comparison: Comparison, mode: freedom.Mode) -> Comparison:
    before, after = comparison.before.ctx, comparison.after.ctx
    before.scenario.shared[freedom.MODE] = mode
    try:
        return Comparison(
            before.program, after.program, before.scenario, separate=True, lenient=True
        )
    finally:
        del before.scenario.shared[freedom.MODE]


def _is_exact(condition: Term) -> bool:
    return not any(
        term.op is UNKNOWN and freedom.is_inexact(term.value) for term in ordered([condition])
    )


def _beyond_approximation(strict: Comparison, effort: int) -> Witness | None:
    """A counterexample in a lane that depends on nothing approximate."""
    from foldcheck.oracles.outcomes import is_excusing

    exact = copy(strict)
    exact.differences = [d for d in strict.differences if _is_exact(d.condition)]
    if not _is_exact(exact.fails):
        return None
    found = satisfy_for_all(exact.fails, is_excusing, effort)
    return found if isinstance(found, Witness) else None
