"""Proves or refutes one rule: at each typing, and for each way to choose what it leaves open."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from foldcheck.downstream.rules.applying import Application, Sides
from foldcheck.downstream.rules.cases import CaseJudge, is_open
from foldcheck.downstream.rules.choices import Choices, every_way
from foldcheck.downstream.rules.handles import Handles, no_meaning
from foldcheck.downstream.rules.matched_ir import MatchedIR, Pins
from foldcheck.downstream.rules.matching import Match, Node, NoMatch, declaration
from foldcheck.downstream.rules.natives import Natives
from foldcheck.downstream.rules.reading import Rule
from foldcheck.downstream.rules.rewriting import Flaw
from foldcheck.downstream.rules.typings import Typing, Typings
from foldcheck.downstream.rules.verifying import Verifier
from foldcheck.downstream.rules.witnesses import constant_of
from foldcheck.errors import FoldcheckError, Unsupported
from foldcheck.findings.compact import compact
from foldcheck.findings.trials import Culprit, Judge, Rewriter, Trial
from foldcheck.ir import Program
from foldcheck.reasons import Ground
from foldcheck.strategies.rule_expressions import DoesNotFit
from foldcheck.strategies.vacuity import poisoned, unless_vacuous
from foldcheck.verdicts import Counterexample, Judgement, Verdict, unsupported

_MAX_WAYS = 1024
_PATIENCE = 3
"""How many typings get the solver's full effort in vain, unless one of them meets its limit."""
_WORST_FIRST = (Verdict.WRONG, Verdict.INVALID, Verdict.UNSUPPORTED, Verdict.TESTED)
_NO_VALUE = "what it matches is always undefined or poison"
_VACUOUS = f"its constraints are never true, or {_NO_VALUE}"
_LATE = Judgement(Verdict.UNSUPPORTED, "the budget ran out", blocker="--budget")


class Prover(NamedTuple):
    """`deadline` is a `time.time()`."""

    quick: Judge
    thorough: Judge
    verifier: Verifier
    natives: Natives
    deadline: float


class Outcome(NamedTuple):
    """The worst verdict over a rule's types. `trial` and `notes` are those of its finding."""

    judgement: Judgement
    trial: Trial | None = None
    notes: Sequence[str] = ()


def _worst(judgements: Sequence[Judgement]) -> Judgement:
    """A way or a type at which the rule does not apply counts only if there is no other."""
    return min(
        judgements,
        key=lambda each: (
            _WORST_FIRST.index(each.verdict)
            if each.verdict in _WORST_FIRST
            else len(_WORST_FIRST) + (each.verdict is Verdict.REJECTED)
        ),
    )


class RuleProof:
    def __init__(self, rule: Rule, prover: Prover) -> None:
        self._rule, self._prover = rule, prover
        self._objection = "none of the types that are tried fits all the ops that it matches"
        self._has_witness = self._has_stopped = False
        self._found: Outcome | None = None
        self._probes: dict[int, Sides] = {}

    @cached_property
    def match(self) -> Match:
        match = Match(self._rule.pattern)
        known = {*self._prover.natives, *self._rule.natives}
        if missing := {name: kind for name, kind in match.natives.items() if name not in known}:
            raise no_meaning(missing)
        for step in match.actions:
            if step.name == "pdl.operation":
                declaration(step)
        return match

    @cached_property
    def _typings(self) -> Typings:
        return Typings(self.match)

    def _applied(self, typing: Typing, choices: Choices, pins: Pins | None = None) -> Application:
        ir = MatchedIR(self.match, typing, choices, pins, self._prover.verifier.is_ahead)
        return Application(Handles(ir, self._prover.natives, self._rule.natives))

    def probes(self) -> Iterator[Program]:
        """Both sides, once at each typing, for the verifier to say which are valid."""
        # Whatever goes wrong here does so again in the proof, which reports it.
        with suppress(Exception):
            for number, typing in enumerate(self._typings.all):
                for choices in islice(every_way(), _MAX_WAYS):
                    with suppress(NoMatch, Unsupported, FoldcheckError):
                        sides = self._applied(typing, choices, {}).sides(with_other_users=False)
                        self._probes[number] = sides
                        yield from filter(None, sides[:2])
                        break

    def outcome(self) -> Outcome:
        try:
            judged = self._at_each_typing()
        except Unsupported as missing:
            return Outcome(unsupported(missing)._replace(ground=None))
        except NoMatch as error:
            self._objection, judged = str(error), {}
        if not judged:
            return Outcome(Judgement(Verdict.REJECTED, f"it never applies: {self._objection}"))
        if self._found:
            return self._refuted(self._found, judged)
        worst = _worst([*judged.values()])
        if not self._typings.are_all and not is_open(worst):
            reason = "it admits too many combinations of types, and only some were tried"
            return Outcome(Judgement(Verdict.TESTED, reason, ground=Ground.SAMPLED))
        if worst.verdict is Verdict.UNSUPPORTED and set(judged.values()) == {worst}:
            return Outcome(worst)
        ground = None if worst.ground is Ground.ALWAYS_UNDEFINED else worst.ground
        return Outcome(worst._replace(reason="; ".join(self._remarks(judged)), ground=ground))

    def _refuted(self, found: Outcome, judged: dict[int, Judgement]) -> Outcome:
        failing = [number for number in judged if judged[number].verdict.is_finding]
        where = f"it fails at {self._text(failing, judged)}"
        remarks = [where, *self._remarks(judged)]
        if self._has_stopped:
            remarks = [f"{where}, and was tried no further"]
        reason = "; ".join(filter(None, [found.judgement.reason, *remarks]))
        notes = [*found.notes, *remarks * (not self._has_stopped)]
        return found._replace(judgement=found.judgement._replace(reason=reason), notes=notes)

    def _at_each_typing(self) -> dict[int, Judgement]:
        typings, prover = self._typings, self._prover
        quick, thorough = (CaseJudge(x, prover.thorough) for x in (prover.quick, prover.thorough))
        judged = {}
        for number, typing in enumerate(typings.all):
            if judgement := self._at(number, quick):
                judged[number] = judgement
                # One that fails at an ordinary type needs no list of the others.
                if judgement.verdict.is_finding and typings.is_ordinary(typing):
                    self._has_stopped = len(typings.all) > 1
                    return judged
        hard = [n for n in judged if is_open(judged[n]) and judged[n].ground is not None]
        patience = _PATIENCE
        for number in sorted(hard, key=lambda n: typings.bits(typings.all[n])):
            if patience <= 0 or self._found or time.time() > prover.deadline:
                break
            judged[number] = again = self._at(number, thorough) or judged[number]
            patience -= is_open(again) * (_PATIENCE if again.ground is Ground.SOLVER_LIMIT else 1)
        return judged

    def _text(self, numbers: Sequence[int], judged: Iterable[int]) -> str:
        typings = self._typings.all
        others = [typings[n] for n in judged if n not in numbers]
        return self._typings.text([typings[n] for n in numbers], others)

    def _remarks(self, judged: dict[int, Judgement]) -> Iterator[str]:
        if proved := [n for n in judged if judged[n].verdict is Verdict.PROVED]:
            yield f"proved at {self._text(proved, judged)}"
        others: dict[tuple[bool, str | None], list[int]] = {}
        for number, judgement in judged.items():
            if number not in proved and not judgement.verdict.is_finding:
                others.setdefault((is_open(judgement), judgement.reason), []).append(number)
        for (is_unproved, reason), numbers in others.items():
            where = self._text(numbers, judged)
            yield f"{'no proof' if is_unproved else 'it does not apply'} at {where}: {reason}"

    def _at(self, number: int, cases: CaseJudge) -> Judgement | None:
        """`None` where the rule does not admit the typing."""
        probe, verifier = self._probes.get(number), self._prover.verifier
        if probe and (refusal := verifier.refusal(probe.before)):
            self._objection = f"what it matches is not valid: {refusal}"
            return None
        is_refused = bool(probe and probe.after and verifier.refusal(probe.after))
        judgements: list[Judgement] = []
        for count, choices in enumerate(every_way()):
            if time.time() > self._prover.deadline:
                return _LATE
            if count == _MAX_WAYS:
                reason = f"only {_MAX_WAYS:,} combinations of its attributes were tried"
                return _worst([*judgements, Judgement(Verdict.TESTED, reason)])
            applies = any(each.verdict is Verdict.PROVED for each in judgements)
            if judgement := self._in_one_way(number, choices, cases, is_refused, applies):
                if judgement.verdict.is_finding:
                    return judgement
                judgements.append(judgement)
            if choices.sampled and not any(map(is_open, judgements)):
                reason = f"only some values were tried of {choices.sampled}"
                judgements.append(Judgement(Verdict.TESTED, reason))
        return _worst(judgements) if judgements else None

    def _in_one_way(
        self, number: int, choices: Choices, cases: CaseJudge, is_refused: bool, applies: bool
    ) -> Judgement | None:
        judge = cases.whole
        try:
            applied = self._applied(self._typings.all[number], choices)
            before, after, flaw = applied.sides()
            if (flaw or is_refused) and (invalid := self._invalid(applied, judge)):
                return invalid
            if flaw or after is None:
                raise Unsupported(flaw.reason if flaw else "it builds nothing")
            judgement = cases(before, after, applied.conditions.constants)
            if judgement.verdict is Verdict.WRONG:
                return self._wrong(applied, Trial(before, after, judgement), judge)
            is_doubtful = applied.conditions.truths or judgement.ground is Ground.ALWAYS_UNDEFINED
            if not applies and (is_doubtful or not self._has_witness):
                plain = applied.sides(with_other_users=False, without_poison=True).before
                why = _VACUOUS if applied.conditions.truths else _NO_VALUE
                # A rule that matches poison is about just that.
                seeks_poison = any(op.name.endswith(".poison") for op in applied.ir.ops.values())
                judgement = unless_vacuous(judgement, plain, judge, why, seeks_poison)
                self._has_witness |= judgement.verdict is Verdict.PROVED
            return judgement
        except NoMatch as error:
            self._objection = str(error)
            return None
        except DoesNotFit as error:
            return Judgement(Verdict.REJECTED, str(error))
        except Unsupported as missing:
            return unsupported(missing)._replace(ground=None)
        except FoldcheckError as error:
            return Judgement(Verdict.UNSUPPORTED, str(error))

    def _written_out(self, applied: Application, example: Counterexample | None) -> Application:
        """The same case in plain IR, with the constants that `example` has.

        An operand of which a constraint speaks becomes a constant too, since IR cannot state one.
        """
        ir, pins, analysed = applied.ir, {}, applied.conditions.analysed_inputs
        for (value, key), shown in zip(
            ir.inputs.items(), example.inputs if example else (), strict=False
        ):
            if not isinstance(key, Node) or key in analysed:
                pins[key] = constant_of(shown, value.type)
        known = {key: value for key, value in pins.items() if value}
        return self._applied(ir.typing, ir.choices.again(), known)

    def _invalid(self, applied: Application, judge: Judge) -> Judgement | None:
        example, verifier = None, self._prover.verifier
        if applied.conditions.truths:
            before = applied.sides(with_other_users=False, without_poison=True).before
            met = judge(before, poisoned(before, ()))
            if met.verdict is not Verdict.WRONG:
                return met if is_open(met) else Judgement(Verdict.REJECTED, _VACUOUS)
            example = met.counterexample
        if self._found:
            return Judgement(Verdict.INVALID)
        before, after, flaw = self._written_out(applied, example).sides(with_other_users=False)
        verifier.expect(filter(None, (before, after)))
        if refusal := verifier.refusal(before):
            raise NoMatch(f"what it matches is not valid: {refusal}")
        if after and (flaw is None or (flaw.op and verifier.knows(flaw.op))):
            if refusal := verifier.refusal(after):
                flaw = Flaw(f"it builds IR that fails the verifier: {refusal}", "ill-typed")
            elif flaw:
                raise Unsupported(f"{flaw.reason}, which has no meaning", flaw.op)
        if flaw is None:
            return None
        judgement = Judgement(Verdict.INVALID, flaw.reason)
        return self._keep(
            Trial(before, None, judgement, flaw.key, compact(after) if after else None)
        )

    def _wrong(self, applied: Application, symbolic: Trial, judge: Judge) -> Judgement:
        if self._found:
            return symbolic.judgement
        plain = self._written_out(applied, symbolic.judgement.counterexample)
        for with_other_users in (False, True):
            before, after, _ = plain.sides(with_other_users)
            if after and (judgement := judge(before, after)).verdict is Verdict.WRONG:
                # The verifier has seen this typing with the first of each choice.
                is_seen = not any(taken for taken, _ in applied.ir.choices.made)
                if not is_seen and (refusal := self._prover.verifier.refusal(before)):
                    raise NoMatch(f"what it matches is not valid: {refusal}")
                notes = ["this needs another user of a matched op"] * with_other_users
                if applied.conditions.analysed:
                    notes.append("each operand that a constraint speaks of is shown as a constant")
                return self._keep(Trial(before, after, judgement), notes)
        return self._keep(symbolic, ["each rule.constant stands for a constant of that value"])

    def _keep(self, trial: Trial, notes: Sequence[str] = ()) -> Judgement:
        trial = trial._replace(culprit=Culprit(Rewriter.PATTERN, self._rule.place.name))
        self._found = self._found or Outcome(trial.judgement, trial, notes)
        return trial.judgement
