"""Probes: the rules that an engine without scripted ops shows through a whole pass."""

import shlex

from foldcheck.engines.opt.engine import as_opt_engine
from foldcheck.findings.finding import Finding, finding_on
from foldcheck.findings.trials import Trial
from foldcheck.ir import Program
from foldcheck.oracles.invariants.probes import Probe, probes, summary
from foldcheck.protocol.engine import Capability, Engine, Failure
from foldcheck.verdicts import Verdict


def probes_for(engine: Engine) -> list[Probe]:
    """Those whose ops, passes and release the engine has.

    A probe counts on one of MLIR's own folds, and another compiler breaks no rule by lacking it.
    """
    if Capability.MLIR_FOLDS not in engine.capabilities:
        return []
    opt = as_opt_engine(engine)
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
    if (opt := as_opt_engine(engine)) and probe.flags is not None:
        (answer,) = opt.fold_with([probe.program], probe.flags)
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
