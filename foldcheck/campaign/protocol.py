"""Trials of the fold protocol: scripted configurations, and probes through a whole pass."""

import shlex
import time
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from foldcheck.campaign.protocol_subjects import EngineFailed, Subject, subject_for
from foldcheck.campaign.results import Finding, finding_on
from foldcheck.campaign.trials import Bench, Fault, Trial
from foldcheck.engines.embedded import EmbeddedEngine
from foldcheck.engines.opt.engine import OptEngine
from foldcheck.errors import FoldcheckError
from foldcheck.ir import Program
from foldcheck.oracles.invariants import diagnose, lit
from foldcheck.oracles.invariants.probes import Probe, probes, summary
from foldcheck.protocol.cases import case_program, configuration_in
from foldcheck.protocol.configurations import FoldConfiguration
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.protocol.verdicts import Judgement, Verdict
from foldcheck.strategies.configurations import draw_configuration
from foldcheck.strategies.configurations_simpler import simpler_configurations

_CHUNKS_PER_FILE = 100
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


def probes_for(engine: Engine) -> list[Probe]:
    """Those whose ops, passes and release the engine has.

    A probe counts on one of MLIR's own folds, and another compiler breaks no rule by lacking it.
    """
    opt = engine if isinstance(engine, OptEngine) else None
    if not opt and not isinstance(engine, EmbeddedEngine):
        return []
    ops = {probe: {op.name for op in probe.program.function.walk()} for probe in probes()}
    known = engine.known_ops(sorted(set().union(*ops.values())))

    def suits(probe: Probe) -> bool:
        if opt is None:
            return probe.flags is None and probe.releases is None
        in_range = probe.releases is None or opt.binary.major in probe.releases
        return in_range and all(opt.is_pass(flag[2:]) for flag in probe.flags or ())

    return [probe for probe in ops if ops[probe] <= known and suits(probe)]


def probe_answer(engine: Engine, probe: Probe) -> Program | Failure:
    """`engine` runs folds only."""
    if isinstance(engine, OptEngine) and probe.flags is not None:
        (answer,) = engine.fold_with([probe.program], probe.flags)
    else:
        (answer,) = engine.fold([probe.program])
    if isinstance(answer, Failure):
        if answer.verdict is Verdict.REJECTED and probe.flags == ():
            answer = answer._replace(verdict=Verdict.VIOLATION)
        return answer._replace(rule=probe.rule) if answer.verdict.is_finding else answer
    if probe.expected not in (None, summary(answer)):
        reason = f"the output must be `{probe.expected}`, not `{summary(answer)}`"
        return Failure(Verdict.VIOLATION, reason, rule=probe.rule, output=str(answer))
    return answer


def probe_finding(engine: Engine, probe: Probe, trial: Trial) -> Finding:
    finding = finding_on(engine, trial)
    if probe.flags is not None:
        finding.pipeline = shlex.join(probe.flags)
    return finding


class _Replay(Engine):
    """Answers for one saved protocol finding."""

    def __init__(self, engine: Engine, case: FoldConfiguration | Probe) -> None:
        self.name, self.version, self.pipeline = engine.name, engine.version, engine.pipeline
        self.engine = engine
        self.case = case

    def known_ops(self, names: Sequence[str]) -> set[str]:
        return set(names)

    def fold(self, programs: Sequence[Program]) -> list[Program | Failure]:
        if isinstance(self.case, Probe):
            return [probe_answer(self.engine, self.case) for _ in programs]
        subject = subject_for(self.engine)
        if subject is None:
            return [
                Failure(Verdict.UNSUPPORTED, "the engine has no scripted ops") for _ in programs
            ]
        breach = breach_on(subject, self.case)
        return [breach.failure if breach else program for program in programs]


def bench_for_case(engine: Engine, program: Program, rule: str | None = None) -> Bench | None:
    """The bench that replays `program`, if `protocol` saved it as a finding under `rule`."""
    probed = (p for p in probes_for(engine) if p.rule == rule) if rule else ()
    case = configuration_in(program) or next(
        (p for p in probed if p.program.same_as(program)), None
    )
    return case and case_bench(engine, case)


def case_bench(engine: Engine, case: FoldConfiguration | Probe) -> Bench:
    return Bench(_Replay(engine, case), lambda before, after: HOLDS)


def export_lit(folder: Path, seed: int, configurations: int) -> str:
    """Writes lit files, and returns a sentence on what they hold."""
    drawn = list(dict.fromkeys(islice(seeded_configurations(seed), configurations)))
    kept = list(filter(lit.is_expressible, drawn))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for n, start in enumerate(range(0, len(kept), _CHUNKS_PER_FILE)):
            text = lit.lit_file(kept[start : start + _CHUNKS_PER_FILE])
            (folder / f"fold-protocol-{seed}-{n}.mlir").write_text(text, encoding="utf-8")
    except OSError as error:
        raise FoldcheckError(
            f"cannot write lit tests in {folder}: {error.strerror}; name another folder"
        ) from None
    left_out = f"left out {len(drawn) - len(kept)} that the test ops cannot express"
    return f"Wrote {len(kept)} lit tests in {folder}; {left_out}."
