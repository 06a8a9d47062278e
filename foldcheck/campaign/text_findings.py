"""Findings that hold a text and no program: faults in reading, and crashes that did not repeat."""

from foldcheck.campaign.triage import TriagedHit
from foldcheck.engines.bindings.package import find_opt
from foldcheck.engines.opt.strays import Stray, taken
from foldcheck.findings.finding import Finding, Place, placeholder
from foldcheck.findings.trials import Trial
from foldcheck.verdicts import Judgement


def stray_hits() -> list[TriagedHit]:
    return [_triaged(stray) for stray in taken()]


def _triaged(stray: Stray) -> TriagedHit:
    crash = stray.failure
    trial = Trial(
        placeholder("input"), None, Judgement(crash.verdict, crash.reason), crash.key, crash.output
    )
    return as_text(
        Finding(trial, stray.engine, find_opt(stray.engine).version, stray.pipeline), None
    )


def as_text(finding: Finding, place: Place | None) -> TriagedHit:
    """The engine failed, and foldcheck has no program, so the input's text is the whole case."""
    finding.source = finding.short_before = finding.trial.output
    finding.is_text_only = True
    finding.trial = finding.trial._replace(output=None)
    return TriagedHit(finding.cause, place, finding=finding)
