"""Why a run of `verify` that found nothing has still not checked some op."""

from collections.abc import Sequence
from difflib import get_close_matches

from foldcheck.campaign.verify import OpSearch
from foldcheck.dialects import Op
from foldcheck.findings.trials import INTERNAL_ERROR
from foldcheck.reasons import Ground
from foldcheck.semantics import registry
from foldcheck.text import counted
from foldcheck.verdicts import Verdict

_MOST_REFUSED = 0.9
"""Past this share of its programs, an op's generator does not fit the engine's verifier."""


def gaps(searches: Sequence[OpSearch], passed_over: Sequence[OpSearch]) -> list[str]:
    """A line for each such op. Those `passed_over` were never run."""
    # Another engine does not say which of a dialect's ops are meant to fold.
    rules_are_known = any(search.rules_are_named for search in searches)
    must_fire = rules_are_known or all(search.is_idle for search in searches)
    found = {search.op_class.name: _gap(search, must_fire) for search in searches}
    for search in passed_over:
        if rules_are_known and search.fired and not registry.is_built_in(search.op_class):
            found[search.op_class.name] = (
                f"{' and '.join(search.fired)} never ran, since the op cannot be generated"
            )
    return [f"{name}: {gap}" for name, gap in found.items() if gap]


def _gap(search: OpSearch, must_fire: bool) -> str | None:
    op, counts = search.op_class, search.tally.counts
    obstacle = search.obstacle.reason or ""
    if search.obstacle.ground is Ground.INTERNAL_ERROR:
        return f"its meaning raised {obstacle.removeprefix(INTERNAL_ERROR)}"
    if lost := search.tally.lost:
        why = next(iter(search.tally.internal_errors or lost))
        return f"{counted(lost.total(), 'program')} got no verdict: {why}"
    if search.idle_rules and must_fire:
        never = f"{' and '.join(search.idle_rules)} never fired in {counts.total():,} programs"
        refused = "" if counts[Verdict.UNCHANGED] else obstacle
        return f"{never}, so there was nothing to check. {refused}".strip()
    if counts[Verdict.REJECTED] > _MOST_REFUSED * counts.total():
        refused = f"{counts[Verdict.REJECTED]:,} of {counts.total():,} programs"
        return f"the engine refused {refused}, so too little was checked. {obstacle}".strip()
    if search.is_idle:
        return None
    if op.meaning is None:
        return _unless_waived(op)
    if search.unjudged_rules:
        rules = " and ".join(search.unjudged_rules)
        return f"{rules} fired, and no rewrite could be judged: {obstacle}".rstrip(": ")
    if not registry.is_built_in(op) and search.is_never_defined():
        return "its meaning is always undefined, or a result always poison, so any fold would pass"
    return None


def _unless_waived(op: type[Op]) -> str | None:
    own = [name for base in op.__mro__ if base not in Op.__mro__ for name in vars(base)]
    if "meaning" in own:
        return None
    near = "".join(f" (only `{name}`)" for name in get_close_matches("meaning", own, n=1))
    return (
        f"it has no `meaning`{near}, so no rewrite was judged. Write one, or check only types and "
        f"the protocol: set `meaning = None`, or for xDSL pass `meaning={{{op.__name__}: None}}`"
    )
