"""The relaxed check: for library functions, fastmath rewrites and reductions in a free order.

None of these has one right answer, so a difference between exact results proves nothing. It
stands only where no approximation reaches it, or where the two sides' intervals are disjoint.
"""

from collections.abc import Callable
from functools import partial

from foldcheck.oracles.kernel.differences import Difference
from foldcheck.oracles.kernel.refines import Refinement
from foldcheck.oracles.prove.decider import Decider
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute.witnesses import mixed_types, plainest
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics import rounding
from foldcheck.semantics.run import Rounding, Stance
from foldcheck.terms import Term
from foldcheck.terms.term import UNKNOWN, ordered


def excuse(refinement: Refinement) -> Reason | None:
    """Why the floats of a pair have no one right value, if that is so."""
    source, target = refinement.source.run, refinement.target.run
    old, new = rounding.licences_of(source, target), target.record.licences
    if gained := sorted((new - old) & rounding.FASTMATH_REWRITES):
        text = f"only the output has the fastmath flag {gained[0]}, which may change its values"
    elif rewriting := sorted(old & rounding.REWRITING):
        text = (
            f"floats may be rounded otherwise ({', '.join(rewriting)}); sampled intervals overlap"
        )
    elif rounding.LIBRARY in old | new:
        text = "a library function was sampled, within its tolerance"
    elif rounding.STATED in old:
        text = "the floats that were sampled lie within the tolerance of the specification"
    else:
        return None
    return Reason(Ground.ROUNDING, text)


def confirmed(
    lenient: Refinement, witness: Witness, compare: Callable[[Stance], Refinement], decider: Decider
) -> Witness | None:
    """A counterexample that stands however the source's floats are rounded."""
    licences = rounding.licences_of(lenient.source.run, lenient.target.run)
    if not licences:
        return witness
    from foldcheck.oracles.refute.interval_search import disjoint

    stance = lenient.target.run.stance._replace(is_source=True)
    tolerant = compare(stance._replace(rounding=Rounding.TOLERANT))
    found = _beyond_approximation(tolerant, decider) or disjoint(
        tolerant.fails, witness, finite=False
    )
    if found is None and licences & rounding.REWRITING:
        real = compare(stance._replace(rounding=Rounding.REAL))
        found = disjoint(real.fails, witness, finite=True)
    return found if found and found.value(lenient.fails & ~mixed_types(lenient)) else None


def _is_exact(condition: Term) -> bool:
    return not any(
        term.op is UNKNOWN and rounding.is_inexact(term.value) for term in ordered([condition])
    )


def _beyond_approximation(tolerant: Refinement, decider: Decider) -> Witness | None:
    """A counterexample in a lane that depends on nothing approximate."""

    def exact(differences: list[Difference]) -> list[Difference]:
        return [difference for difference in differences if _is_exact(difference.condition)]

    fails = tolerant.failing(exact(tolerant.at_events), exact(tolerant.at_end))
    formula, satisfy = fails & ~mixed_types(tolerant), partial(plainest, decider)
    found = decider.satisfy_for_all(formula, satisfy) if _is_exact(fails) else None
    return found if isinstance(found, Witness) else None
