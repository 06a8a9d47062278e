"""Saved findings as a source of programs: each is judged again, and none is shrunk."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, product
from pathlib import Path

from foldcheck.campaign.explaining import explain
from foldcheck.campaign.fold_protocol.replay import harness_for_case
from foldcheck.campaign.ledger import is_built_in
from foldcheck.campaign.loop import Plan
from foldcheck.campaign.repeats import rerun
from foldcheck.campaign.results import Result
from foldcheck.campaign.selection import names_of_finding
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import Task, TaskResult, describe
from foldcheck.campaign.triage import Memory, TriagedHit
from foldcheck.campaign.user_inputs import COMPARED, pairs_in
from foldcheck.engines import make_engine
from foldcheck.engines.pipelines import PipelineError, objection_to, passes_in, split_flags
from foldcheck.engines.releases.differences import MAIN
from foldcheck.engines.saved_pipelines import pass_test, safe_pipeline
from foldcheck.engines.text_engine import as_text_engine
from foldcheck.errors import FoldcheckError
from foldcheck.findings import saved
from foldcheck.findings.culprits import with_culprits
from foldcheck.findings.finding import Finding, Place, finding_on
from foldcheck.findings.trials import Harness, Trial
from foldcheck.ir import Program
from foldcheck.protocol.engine import Engine
from foldcheck.text import command
from foldcheck.verdicts import Judgement, Verdict


class Replay(Plan):
    """Each file on each engine, or on the one that it names. The tasks must run in this process.

    `errors` are for the user to mend. `refusals` say which pipelines an engine lacks.
    """

    def __init__(self, files: Sequence[str], engines: Sequence[str], setup: Setup) -> None:
        self._has_several = len(engines) > 1
        self.tasks = [
            _ReplayTask(
                number,
                setup._replace(engine=spec),
                Memory(),
                place=Place(Path(file).stem, file, 1),
                # With one engine, a pass that the user names and that it lacks is bad usage.
                may_lack_passes=self._has_several or not setup.pipeline,
            )
            for number, (file, spec) in enumerate(product(files, engines or (None,)))
        ]
        self._pending, self._done = iter(self.tasks), 0
        self.results: list[Result] = []

    def next_task(self) -> Task | None:
        return next(self._pending, None)

    def absorb(self, task: Task, result: TaskResult) -> None:
        engine = task.setup.engine if self._has_several else None
        self.results += [row._replace(engine=engine) for row in result.results]
        self._done += 1

    def share_done(self) -> float:
        return self._done / len(self.tasks)

    @property
    def versions(self) -> dict[str, str]:
        return {task.engine.name: task.engine.version for task in self.tasks if task.engine}

    @property
    def errors(self) -> list[FoldcheckError]:
        return [task.error for task in self.tasks if task.error]

    @property
    def refusals(self) -> list[str]:
        return [task.refusal for task in self.tasks if task.refusal]


@dataclass(kw_only=True)
class _ReplayTask(Task):
    place: Place
    may_lack_passes: bool
    engine: Engine | None = None
    error: FoldcheckError | None = None
    refusal: str | None = None
    names: Collection[str] = ()
    """Those that select the saved finding, whether or not it still fails."""

    def run(self) -> TaskResult:
        finding = saved.load(Path(self.place.file))
        self.place = self.place._replace(name=finding.before.name)
        self.names = names_of_finding(finding)
        setup = setup_for(finding, self.setup.engine or _own_engine(finding), self.setup)
        self.engine = setup.harness().engine
        again, result = _again(finding, setup), TaskResult()
        result.count(again.trial, self.place, again.pipeline or None)
        if again.kind.is_finding:
            result.triaged_hits.append(TriagedHit(again.cause, finding=again))
        return result

    def abandoned(self, why: str) -> TaskResult:
        result = TaskResult()
        result.lose(self.place, why)
        return result

    def stopped_by(self, error: FoldcheckError) -> TaskResult:
        """One finding that cannot be run does not stop the others."""
        if not (isinstance(error, PipelineError) and self.may_lack_passes):
            self.error = error
            return self.abandoned(str(error))
        self.refusal, result = str(error), TaskResult()
        result.give_up(self.place, Verdict.REJECTED, self.refusal)
        return result


def _own_engine(finding: Finding) -> str:
    if is_built_in(finding.engine):
        return finding.engine
    raise FoldcheckError(
        f"{finding.file} came from {finding.engine}, and a finding may not choose a binary to "
        f"run; if you trust that one, add {command(['--engine', finding.engine])}"
    )


def setup_for(finding: Finding, spec: str, setup: Setup) -> Setup:
    """The finding's own options, where the user gave none and they are harmless."""
    spec = "embedded" if spec == COMPARED else spec
    make_engine(spec)  # A missing engine is no fault of this file.
    setup = setup._replace(engine=spec, index_width=setup.index_width or finding.index_width)
    setup = setup._replace(assumptions=setup.assumptions | finding.assumptions)
    try:
        setup = setup._replace(script=saved.script_of(finding))
        if finding.pipeline and not setup.pipeline:
            setup = setup._replace(pipeline=_own_pipeline(finding, spec))
        if finding.lowering and not setup.lowering:
            from foldcheck.downstream.harnesses import safe_lowering

            setup = setup._replace(lowering=safe_lowering(finding.lowering, spec))
    except PipelineError:
        raise
    except FoldcheckError as error:
        raise FoldcheckError(f"{finding.file}: {error}") from None
    return setup


def _own_pipeline(finding: Finding, spec: str) -> str:
    """Raises `PipelineError` where all that is wrong is a pass that the engine lacks."""
    flags = split_flags(finding.pipeline)
    if not any(objection_to(flag, lambda name: True) for flag in flags):
        for name in filterfalse(pass_test(spec), passes_in(flags)):
            raise PipelineError(f"{spec} has no pass {name}")
    return safe_pipeline(finding.pipeline, spec)


def trial_again(finding: Finding, setup: Setup) -> Trial:
    harness = setup.harness()
    if finding.engine == COMPARED and finding.after:
        return harness.trial(finding.before, finding.after)
    if finding.engine == COMPARED and not finding.is_text_only:
        # The second file lacked the symbol, and there is nothing to run again.
        return finding.trial
    if finding.is_text_only:
        return _trial_of_text(finding, setup)
    protocol_harness = harness_for_case(harness.engine, finding.before, finding.rule)
    trial = rerun(protocol_harness or harness, finding)
    if trial.verdict is Verdict.UNCHANGED and not protocol_harness:
        trial = _doubted(trial, finding, harness.engine)
    if trial.verdict is Verdict.WRONG and _is_misread(harness, finding.before):
        reason = "the engine's release cannot express the input"
        trial = trial._replace(judgement=Judgement(Verdict.REJECTED, reason))
    return trial


def _again(finding: Finding, setup: Setup) -> Finding:
    harness, trial = setup.harness(), trial_again(finding, setup)
    if finding.engine == COMPARED or finding.is_text_only:
        # The saved steps are those of the saved witness.
        again = replace(finding, trial=trial, steps_before=(), steps_after=())
        explain(harness.engine, [again] if trial.verdict is Verdict.WRONG else [])
        return again
    is_of_protocol = bool(harness_for_case(harness.engine, finding.before, finding.rule))
    if not is_of_protocol:
        (trial,) = with_culprits(harness, [trial])
    again = replace(finding_on(harness.engine, trial), file=finding.file, seed=finding.seed)
    again.lowering, again.index_width = setup.lowering, setup.index_width
    again.assumptions = setup.assumptions
    if is_of_protocol:
        again.short_before = finding.short_before
    elif trial.verdict.is_finding:
        describe(harness.engine, [again])
    return again


def _is_misread(harness: Harness, program: Program) -> bool:
    """An older release drops an attribute that it lacks, or keeps it with no meaning."""
    engine = as_text_engine(harness.engine)
    if not engine or engine.release.major >= MAIN:
        return False
    (as_read,) = engine.fold_with([program], ())
    return harness.trial(program, as_read).verdict is Verdict.WRONG


def _trial_of_text(finding: Finding, setup: Setup) -> Trial:
    harness = setup.harness()
    pairs = pairs_in(str(finding.file), setup._replace(pipeline=harness.engine.pipeline))
    trials = [harness.trial(pair.before or finding.before, pair.after) for pair in pairs]
    nothing = Trial(finding.before, None, Judgement(Verdict.REJECTED, "it has no function"))
    worst = max([*trials, nothing], key=lambda trial: trial.verdict.is_finding)
    # Where the engine could not read it, `output` only repeats the input.
    return worst._replace(output=None) if worst.before is finding.before else worst


def _doubted(trial: Trial, finding: Finding, engine: Engine) -> Trial:
    """An engine leaves alone the ops that it does not know, which would pass for a fix."""
    ops = [name for name in finding.ops if not name.startswith("test.")]
    for name in sorted(set(ops) - engine.known_ops(ops)):
        reason = f"the engine does not know {name}; name its Python file with --dialect"
        return trial._replace(judgement=Judgement(Verdict.UNSUPPORTED, reason, blocker=name))
    return trial
