"""Findings that hold a text and no program: faults in reading, and crashes that did not repeat."""

from foldcheck.campaign.results import Finding, Place
from foldcheck.campaign.triage import Sighting
from foldcheck.campaign.trials import Trial
from foldcheck.engines.opt.binary import find_binary
from foldcheck.engines.opt.strays import Stray, taken
from foldcheck.ir import Block, Operation, Program, make_function
from foldcheck.protocol.verdicts import Judgement


def stray_sightings() -> list[Sighting]:
    return [_sighting(stray) for stray in taken()]


def _sighting(stray: Stray) -> Sighting:
    crash = stray.failure
    trial = Trial(
        stand_in("input"), None, Judgement(crash.verdict, crash.reason), crash.key, crash.output
    )
    return as_text(
        Finding(trial, stray.engine, find_binary(stray.engine).version, stray.pipeline), None
    )


def stand_in(name: str) -> Program:
    return Program(make_function(name, [Block((), [Operation("func.return")])], ()))


def as_text(finding: Finding, place: Place | None) -> Sighting:
    """The engine failed, and foldcheck has no program, so the input's text is the whole case."""
    finding.source = finding.short_before = finding.trial.output
    finding.is_text_only = True
    finding.trial = finding.trial._replace(output=None)
    return Sighting(finding.cause, place, finding=finding)
