"""Decides whether one function refines another."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from foldcheck.errors import Unsupported
from foldcheck.ir import INDEX, Program, StringAttr
from foldcheck.limits import MAX_STEPS, MAX_TERMS
from foldcheck.oracles import promises
from foldcheck.oracles.loop_stages import by_loop_plans
from foldcheck.oracles.outcomes import Comparison, is_excusing
from foldcheck.oracles.prove.solver import NoModel
from foldcheck.oracles.refute.counterexamples import counterexample
from foldcheck.oracles.refute.witness import Witness
from foldcheck.oracles.search import satisfy, satisfy_for_all, small_value
from foldcheck.protocol.verdicts import Judgement, Verdict
from foldcheck.reasons import Ground
from foldcheck.semantics.loop_plans import LoopPlan
from foldcheck.semantics.scenario import Meanings, Scenario
from foldcheck.semantics.uninterpreted import list_registered
from foldcheck.terms import FALSE, TRUE, Term, any_of, forget
from foldcheck.terms.logic import OR, unless
from foldcheck.terms.term import UNKNOWN, ordered

THOROUGH = 3_000_000
QUICK = 20_000
"""Efforts for a user's own functions and for generated ones: about a second, and 10 ms."""

_QUICK_SHARE = 25
"""A search gives up on a pair at this fraction of the limits: it has others to try."""
_REMARK = 5_000
_SAMPLES = 3
_MAX_ATTEMPTS = 6
_PROVED = Judgement(Verdict.PROVED)
_NOTHING_TRIED = Judgement(
    Verdict.UNSUPPORTED,
    "no arguments were found on which the input is defined and can be followed",
    ground=Ground.NOTHING_TRIED,
)


class Options(NamedTuple):
    """`readings` come from the engine's release. `effort` limits each query, in Z3's `rlimit`.

    `index_width` is judged besides 64 bits. With none, 32 is, for functions of `index` ops alone.
    `is_registered` says whether the engine knows an op: one that it does not know is an event.
    """

    readings: frozenset[str] = frozenset()
    index_width: int | None = None
    meanings: Meanings | None = None
    effort: int = THOROUGH
    is_registered: Callable[[str], bool] | None = None


_DEFAULTS = Options()


def judge(before: Program, after: Program, options: Options = _DEFAULTS) -> Judgement:
    """Whether `after` does only what `before` may do, for all arguments."""
    if before.same_as(after):
        return Judgement(Verdict.UNCHANGED)
    if before.type is not after.type:
        is_private = before.function.attributes.get("sym_visibility") == StringAttr("private")
        verdict = Verdict.UNSUPPORTED if is_private else Verdict.INVALID
        return Judgement(verdict, f"the signature changed from {before.type} to {after.type}")
    thorough = options.effort > QUICK
    first = by_loop_plans(partial(_judge_at, INDEX.width, before, after, options), thorough)
    width = options.index_width or (32 if _is_index_dialect(before) else INDEX.width)
    if width == INDEX.width or first.verdict not in (Verdict.PROVED, Verdict.TESTED):
        return first
    second = by_loop_plans(partial(_judge_at, width, before, after, options), thorough)
    return first if second.verdict is Verdict.PROVED else second


def _is_index_dialect(program: Program) -> bool:
    found = False
    for op in program.function.walk():
        if op.name.startswith("index."):
            found = True
        elif op.name not in ("arith.constant", "ub.poison", "func.return"):
            return False
    return found


def _judge_at(
    index_width: int, before: Program, after: Program, options: Options, loops: LoopPlan
) -> Judgement:
    best, tried = _NOTHING_TRIED, 0
    share = 1 if options.effort > QUICK else _QUICK_SHARE
    for attempt in range(_MAX_ATTEMPTS):
        # A new graph for each attempt makes every query, and so every answer, repeatable.
        forget(MAX_TERMS // share)
        scenario = Scenario(
            partial(small_value, effort=options.effort),
            attempt=attempt,
            index_width=index_width,
            readings=options.readings,
            meanings=options.meanings,
            is_registered=options.is_registered,
            loops=loops,
            max_steps=MAX_STEPS // share,
        )
        trial = _Attempt(before, after, scenario, options.effort)
        try:
            judgement = trial.judge()
        except Unsupported as missing:
            blocker = missing.cause or missing.op
            judgement = Judgement(
                Verdict.UNSUPPORTED, missing.reason, None, None, blocker, missing.ground, missing.op
            )
        except RecursionError:
            judgement = Judgement(Verdict.UNSUPPORTED, "its meaning nests too deeply")
        trial.close()
        if judgement.verdict in (Verdict.PROVED, Verdict.WRONG) or not scenario.varies:
            return judgement
        if judgement.verdict is Verdict.TESTED:
            best, tried = judgement, tried + 1
        elif judgement is not _NOTHING_TRIED:
            # Other samples are no excuse for a difference that could not be judged.
            if scenario.unknown_ops or not tried:
                return judgement
            break
        if tried == _SAMPLES:
            break
    return best


def _is_inherited(poison: Term) -> bool:
    """Whether a lane is poison only where an input is."""
    sources = poison.args if poison.op is OR else [poison]
    return poison is FALSE or all(source.op is UNKNOWN for source in sources)


class _Attempt:
    def __init__(self, before: Program, after: Program, scenario: Scenario, effort: int) -> None:
        self.sides = before, after
        self.scenario = scenario
        self.effort = effort
        self.comparisons: list[Comparison] = []

    def compare(self, *, separate: bool, lenient: bool) -> Comparison:
        made = Comparison(*self.sides, self.scenario, separate=separate, lenient=lenient)
        self.comparisons.append(made)
        return made

    def close(self) -> None:
        """Lanes and their runs refer to each other, which only the collector would free."""
        for comparison in self.comparisons:
            comparison.differences.clear()
            comparison.before.ctx.data.clear()
            comparison.after.ctx.data.clear()

    def judge(self) -> Judgement:
        # If the input can always copy the output's choices, that is a proof with no quantifier.
        shared = self.compare(separate=False, lenient=False)
        if self.scenario.sampled:
            # No proof can come, so the solver only hunts.
            self.effort = min(self.effort, max(QUICK, self.effort // 10))
        hunts = bool(self.scenario.sampled and not self.scenario.unknown_ops)
        found = satisfy(shared.fails, self.effort, hunts)
        if found is NoModel.IMPOSSIBLE:
            return self.no_difference(shared)
        list_registered(self.scenario)
        if self.scenario.unknown_ops:
            op, reason = next(iter(self.scenario.unknown_ops.items()))
            return Judgement(
                Verdict.UNSUPPORTED, reason, blocker=op, ground=Ground.NO_MEANING, op=op
            )
        if isinstance(found, NoModel):
            return self.no_difference(shared, found.value)
        from foldcheck.oracles.refute import relaxed

        lenient = self.compare(separate=True, lenient=True)
        found = satisfy_for_all(lenient.fails, is_excusing, self.effort)
        if isinstance(found, Witness):
            reviewed = relaxed.review(lenient, found, self.effort)
            if isinstance(reviewed, str):
                return self.no_difference(shared, reviewed)
            return Judgement(Verdict.WRONG, counterexample=counterexample(lenient, reviewed))
        if found is not NoModel.IMPOSSIBLE:
            return self.no_difference(shared, f"a difference rests on choices, and {found.value}")
        if self.choices_can_match():
            return self.no_difference(shared)
        rows = sorted(lenient.before.ctx.record.rows | lenient.after.ctx.record.rows)
        reason = f"it is right only under another accepted reading ({', '.join(rows)})"
        reason = reason if rows else "the input's choices were sampled"
        excuse = relaxed.excuse(lenient)
        judgement = self.no_difference(shared, excuse or reason)
        is_contested = rows and not excuse and judgement.verdict is Verdict.TESTED
        return judgement._replace(ground=Ground.CONTESTED) if is_contested else judgement

    def choices_can_match(self) -> bool:
        """Whether, under the reference readings, the input can always choose to match."""
        reference = self.compare(separate=True, lenient=False)
        fails = reference.fails
        # Choices must serve all lanes at once, so they may not follow an unknown position.
        if reference.after.ctx.record.has_late_choices or any(
            term.op is UNKNOWN and term.value.role == "lane" for term in ordered([fails])
        ):
            fails = Witness().fix(fails, is_excusing)
        elif (origins := reference.before.ctx.record.origins).repeating:
            # Nor may one that is made outside a loop follow the trip.
            fails = Witness().fix(fails, lambda x: is_excusing(x) and origins.serves_many(x.name))
        return satisfy_for_all(fails, is_excusing, self.effort) is NoModel.IMPOSSIBLE

    def no_difference(self, comparison: Comparison, doubt: str | None = None) -> Judgement:
        """`proved`, if there is no doubt and the terms cover every input."""
        doubt = doubt or next(iter(self.scenario.sampled), None) or self.uncovered(comparison)
        if doubt:
            is_tried = self.is_possible(comparison.covered) is True
            return Judgement(Verdict.TESTED, doubt) if is_tried else _NOTHING_TRIED
        if attribute := promises.gained(*self.sides):
            return Judgement(Verdict.TESTED, f"only the output has the attribute {attribute}")
        lanes = [d.lanes[0] for d in comparison.differences if d.lanes]
        all_lanes = len(lanes) == len(comparison.before.results) > 0
        has_value = TRUE
        if (
            all_lanes
            and comparison.before.ctx.is_pure
            and not any(_is_inherited(lane.poison) for lane in lanes)
        ):
            has_value = any_of([~lane.poison for lane in lanes])
        # This only adds a remark to a proof, so it gets little of the effort.
        if self.is_possible(unless(has_value, comparison.undefined_before), _REMARK) is False:
            reason = "the input is undefined or poison for all arguments"
            return Judgement(Verdict.PROVED, reason, ground=Ground.ALWAYS_UNDEFINED)
        return _PROVED

    def uncovered(self, comparison: Comparison) -> str | None:
        """Why some defined input lies beyond the terms, if one may."""
        cuts: dict[str, Term] = {}
        for run in (comparison.before, comparison.after):
            for condition, reason in run.ctx.record.cuts:
                cuts[reason] = cuts.get(reason, FALSE) | condition
        for reason, condition in cuts.items():
            if self.is_possible(unless(condition, comparison.undefined_before)) is not False:
                return reason
        return None

    def is_possible(self, condition: Term, effort: int | None = None) -> bool | None:
        if condition is TRUE or any(Witness(fill).value(condition) for fill in (1, 0)):
            return True
        found = satisfy(condition, effort or self.effort)
        return (
            True if isinstance(found, Witness) else False if found is NoModel.IMPOSSIBLE else None
        )
