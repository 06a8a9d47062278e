"""Runs a saved configuration or a probe as any other program is run."""

from collections.abc import Sequence

from foldcheck.campaign.fold_protocol.breaches import HOLDS, breach_on
from foldcheck.campaign.fold_protocol.fork_server import CopyDied
from foldcheck.campaign.fold_protocol.history import After, Alone, History
from foldcheck.campaign.fold_protocol.probing import probe_answer, probes_for
from foldcheck.campaign.fold_protocol.subjects import subject_for
from foldcheck.findings.trials import Harness
from foldcheck.ir import Program
from foldcheck.oracles.invariants.probes import Probe
from foldcheck.protocol.cases import configuration_in, earlier_in
from foldcheck.protocol.configurations import FoldConfiguration
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.verdicts import Verdict


class _Replay(Engine):
    """Answers for one saved protocol finding."""

    def __init__(self, engine: Engine, case: FoldConfiguration | Probe, earlier: History) -> None:
        self.name, self.version, self.pipeline = engine.name, engine.version, engine.pipeline
        self.engine = engine
        self.case, self.earlier = case, earlier

    def known_ops(self, names: Sequence[str]) -> set[str]:
        return set(names)

    def fold(self, programs: Sequence[Program]) -> list[Program | Failure]:
        if isinstance(self.case, Probe):
            return [probe_answer(self.engine, self.case) for _ in programs]
        failure = self._failure_on(self.case)
        return [failure or program for program in programs]

    def _failure_on(self, case: FoldConfiguration) -> Failure | None:
        """On copies of the engine, so that no finding meets the state that another left."""
        with subject_for(self.engine) as subject:
            if subject is None:
                return Failure(Verdict.UNSUPPORTED, "the engine has no scripted ops")
            alone = Alone(subject)
            try:
                breach = breach_on(alone, case)
                if not breach and self.earlier:
                    breach = After(alone, self.earlier).breach(case)
            except CopyDied:
                return Failure(Verdict.CRASH, "the engine's process died or stood still")
        return breach.failure if breach else None


def harness_for_case(engine: Engine, program: Program, rule: str | None = None) -> Harness | None:
    """The harness that replays `program`, if `protocol` saved it as a finding under `rule`."""
    probed = (p for p in probes_for(engine) if p.rule == rule) if rule else ()
    case = configuration_in(program) or next(
        (p for p in probed if p.program.same_as(program)), None
    )
    return case and case_harness(engine, case, earlier_in(program))


def case_harness(engine: Engine, case: FoldConfiguration | Probe, earlier: History = ()) -> Harness:
    return Harness(_Replay(engine, case, earlier), lambda before, after: HOLDS)
