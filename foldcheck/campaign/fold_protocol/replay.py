"""Runs a saved configuration or a probe as any other program is run."""

from collections.abc import Sequence

from foldcheck.campaign.fold_protocol.breaches import HOLDS, breach_on
from foldcheck.campaign.fold_protocol.probing import probe_answer, probes_for
from foldcheck.campaign.fold_protocol.subjects import subject_for
from foldcheck.campaign.trials import Bench
from foldcheck.ir import Program
from foldcheck.oracles.invariants.probes import Probe
from foldcheck.protocol.cases import configuration_in
from foldcheck.protocol.configurations import FoldConfiguration
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.protocol.verdicts import Verdict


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
