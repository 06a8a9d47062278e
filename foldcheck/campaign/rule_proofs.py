"""The plan of `prove`: a few PDL rules to a task."""

from collections.abc import Sequence
from dataclasses import dataclass

from foldcheck.campaign.harness import harness_for
from foldcheck.campaign.loop import Plan
from foldcheck.campaign.results import Result
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import Task, TaskResult, described
from foldcheck.campaign.triage import Memory, TriagedHit
from foldcheck.campaign.user_inputs import COMPARED
from foldcheck.downstream.rules.matching import stated
from foldcheck.downstream.rules.natives import natives_in
from foldcheck.downstream.rules.proving import Outcome, Prover, RuleProof
from foldcheck.downstream.rules.reading import Rule
from foldcheck.downstream.rules.verifying import Verifier
from foldcheck.engines.lit.readers import opt_for
from foldcheck.findings.finding import Finding, placeholder
from foldcheck.findings.trials import Judge, Trial, internal_error
from foldcheck.reasons import Ground
from foldcheck.strategies.rewrite_rules import RULE_MEANINGS
from foldcheck.verdicts import Judgement, Verdict

_RULES_PER_TASK = 8
_OTHER_INDEX_WIDTH = 32


class RuleProofs(Plan):
    def __init__(self, rules: Sequence[Rule], setup: Setup, deadline: float) -> None:
        starts = range(0, len(rules), _RULES_PER_TASK)
        self._tasks = [
            _ProofTask(number, setup, Memory(), deadline, rules=rules[at : at + _RULES_PER_TASK])
            for number, at in enumerate(starts)
        ]
        self._pending = iter(self._tasks)
        self._rows: dict[int, list[Result]] = {}

    def next_task(self) -> Task | None:
        return next(self._pending, None)

    def absorb(self, task: Task, result: TaskResult) -> None:
        self._rows.setdefault(task.number, []).extend(result.results)

    def share_done(self) -> float:
        return len(self.results()) / max(1, sum(len(task.rules) for task in self._tasks))

    def results(self) -> list[Result]:
        return [row for number in sorted(self._rows) for row in self._rows[number]]


@dataclass(kw_only=True)
class _ProofTask(Task):
    """Each rule is handed over as soon as it has a verdict."""

    rules: Sequence[Rule]

    def run(self) -> TaskResult:
        engine, rules = self.setup.harness().engine, self.rules[self.handed_over :]
        reader = opt_for(engine)
        verifier, natives = Verifier(reader), natives_in(self.setup.dialects)
        proofs = [
            RuleProof(rule, Prover(*self._judges(rule), verifier, natives, self.deadline))
            for rule in rules
        ]
        verifier.expect(program for proof in proofs for program in proof.probes())
        for rule, proof in zip(rules, proofs, strict=True):
            judgement, trial, notes = _outcome(proof)
            part = TaskResult(is_partial=True)
            part.count(Trial(placeholder(rule.place.name), None, judgement), rule.place)
            if trial:
                finding = Finding(trial, COMPARED, notes=[*notes])
                hit = TriagedHit(finding.cause, rule.place, finding=finding)
                part.triaged_hits = described(reader or engine, [hit])
            self.hand_over(part)
        return TaskResult()

    def _judges(self, rule: Rule) -> tuple[Judge, Judge]:
        """The quick one and the thorough one. The `index` dialect promises two widths."""
        setup, steps = self.setup, rule.pattern.walk()
        names = [stated(op, "opName") or "" for op in steps if op.name == "pdl.operation"]
        is_portable = all(name.startswith("index.") for name in names)
        width = setup.index_width or (_OTHER_INDEX_WIDTH if is_portable else None)
        quick, thorough = (
            harness_for(setup.harness().engine, each, width, RULE_MEANINGS, setup.assumptions).judge
            for each in (True, False)
        )
        return quick, thorough

    def abandoned(self, why: str) -> TaskResult:
        result = TaskResult()
        for rule in self.rules[self.handed_over :]:
            result.lose(rule.place, why)
        return result


def _outcome(proof: RuleProof) -> Outcome:
    """A bug in one meaning costs this rule, and not its neighbours."""
    try:
        return proof.outcome()
    except Exception as error:
        failed = Judgement(Verdict.UNSUPPORTED, internal_error(error), ground=Ground.INTERNAL_ERROR)
        return Outcome(failed)
