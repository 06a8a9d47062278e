"""A fold configuration on which an engine fails, and the finding that it makes."""

from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple

from foldcheck.campaign.fold_protocol.subjects import Answer, Runner
from foldcheck.findings.finding import Finding, finding_on
from foldcheck.findings.trials import Fault, Trial
from foldcheck.oracles.invariants import diagnose
from foldcheck.oracles.invariants.requirements import Requirements
from foldcheck.oracles.invariants.rules import Evidence
from foldcheck.oracles.invariants.symptoms import Symptoms, symptoms_of
from foldcheck.protocol.cases import case_program
from foldcheck.protocol.configurations import FoldConfiguration
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.protocol.observations import Observation
from foldcheck.strategies.configurations import draw_configuration
from foldcheck.verdicts import Judgement, Verdict

HOLDS = Judgement(Verdict.TESTED, "the rules hold on this case")

_EARLIER_SHOWN = 3


class Breach(NamedTuple):
    """`configuration` shows the failure, on an engine that has run only the `earlier` ones."""

    configuration: FoldConfiguration
    failure: Failure
    symptoms: Symptoms = Symptoms.CRASH
    earlier: tuple[FoldConfiguration, ...] = ()

    @property
    def fault(self) -> Fault:
        return Fault(self.failure.verdict, self.failure.rule, self.failure.key)

    @property
    def size(self) -> int:
        return len(str(self.configuration))

    def noting(self, remark: str) -> "Breach":
        reason = f"{self.failure.reason}; {remark}"
        return self._replace(failure=self.failure._replace(reason=reason))


class _ControlFailed(Exception):
    """The engine gave no answer on a control. The argument is that `Breach`."""


def seeded_configurations(seed: int | str) -> Iterator[FoldConfiguration]:
    below = Random(seed).randrange
    return (draw_configuration(below) for _ in count())


def breach_in(
    configuration: FoldConfiguration, answer: Answer, controls: Runner | None = None
) -> Breach | None:
    """What is wrong with `answer`. Without an engine to run the `controls`, the rule is a guess."""

    def observe(control: FoldConfiguration) -> Observation | None:
        seen = controls.observe(control) if controls else None
        if isinstance(seen, Failure):
            raise _ControlFailed(breach_in(control, seen))
        return seen

    if answer is None:
        reason = f"the engine lacks a method that {configuration.entry} needs"
        return Breach(configuration, Failure(Verdict.UNSUPPORTED, reason))
    if isinstance(answer, Failure):
        # To crash where an error is due is one way to miss that error.
        due = Requirements(configuration).observation.error
        return Breach(configuration, answer._replace(rule=due))
    try:
        violation = diagnose(observe, configuration, answer)
    except _ControlFailed as failed:
        breach: Breach = failed.args[0]
        return breach
    if violation is None:
        return None
    evidence = Evidence(Requirements(violation.configuration), violation.actual)
    failure = Failure(Verdict.VIOLATION, violation.reason, rule=violation.rule)
    return Breach(violation.configuration, failure, symptoms_of(evidence))


def breach_on(runner: Runner, configuration: FoldConfiguration) -> Breach | None:
    """Its configuration may be a control, which is simpler than the one that was asked about."""
    return breach_in(configuration, runner.observe(configuration), runner)


def finding_of(engine: Engine, breach: Breach) -> Finding:
    failure, earlier = breach.failure, breach.earlier
    judgement = Judgement(failure.verdict, failure.reason, rule=failure.rule)
    program = case_program(breach.configuration, earlier)
    finding = finding_on(engine, Trial(program, None, judgement, failure.key))
    shown = earlier if len(earlier) <= _EARLIER_SHOWN else [f"{len(earlier)} other cases"]
    finding.short_before = "\nand then ".join(map(str, [*shown, breach.configuration]))
    return finding
