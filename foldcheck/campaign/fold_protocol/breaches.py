"""Runs one fold configuration on an engine, and shrinks it if it fails."""

import time
from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple

from foldcheck.campaign.fold_protocol.subjects import EngineFailed, Subject
from foldcheck.campaign.results import Finding, finding_on
from foldcheck.campaign.trials import Fault, Trial
from foldcheck.oracles.invariants import diagnose
from foldcheck.protocol.cases import case_program
from foldcheck.protocol.configurations import FoldConfiguration
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.protocol.verdicts import Judgement, Verdict
from foldcheck.strategies.configurations import draw_configuration
from foldcheck.strategies.configurations_simpler import simpler_configurations

HOLDS = Judgement(Verdict.TESTED, "the rules hold on this case")


class Breach(NamedTuple):
    """`configuration` shows the failure, and may be simpler than the one that was run."""

    configuration: FoldConfiguration
    failure: Failure

    @property
    def fault(self) -> Fault:
        return Fault(self.failure.verdict, self.failure.rule, self.failure.key)


def seeded_configurations(seed: int | str) -> Iterator[FoldConfiguration]:
    below = Random(seed).randrange
    return (draw_configuration(below) for _ in count())


def breach_on(subject: Subject, configuration: FoldConfiguration) -> Breach | None:
    try:
        seen = subject.observe(configuration)
        if seen is None:
            reason = f"the engine lacks a method that {configuration.entry} needs"
            return Breach(configuration, Failure(Verdict.UNSUPPORTED, reason))
        violation = diagnose(subject.observe, configuration, seen)
    except EngineFailed as failed:
        return Breach(configuration, failed.failure)
    if violation is None:
        return None
    failure = Failure(Verdict.VIOLATION, violation.reason, rule=violation.rule)
    return Breach(violation.configuration, failure)


def shrunk(subject: Subject, breach: Breach, deadline: float) -> Breach:
    met = {breach.configuration}
    while time.time() < deadline:
        fresh = [c for c in simpler_configurations(breach.configuration) if c not in met]
        for candidate in subject.prepare(fresh):
            again = breach_on(subject, candidate)
            if again and again.fault == breach.fault and again.configuration == candidate:
                breach = again
                met.add(candidate)
                break
        else:
            break
    return breach


def finding_of(engine: Engine, breach: Breach) -> Finding:
    failure = breach.failure
    judgement = Judgement(failure.verdict, failure.reason, rule=failure.rule)
    finding = finding_on(
        engine, Trial(case_program(breach.configuration), None, judgement, failure.key)
    )
    finding.short_before = str(breach.configuration)
    return finding
