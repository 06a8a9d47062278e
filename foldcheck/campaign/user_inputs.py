"""The user's own functions: every one is judged, and gets a row in the results."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from foldcheck.campaign.contrast import contrasted
from foldcheck.campaign.loop import Plan
from foldcheck.campaign.repeats import standing_of
from foldcheck.campaign.results import Result
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.shrinking import HITS_PER_TASK, Backlog, ShrinkTask
from foldcheck.campaign.tasks import Task, TaskResult, described
from foldcheck.campaign.text_findings import as_text
from foldcheck.campaign.triage import Hit, Memory, TriagedHit
from foldcheck.engines.lit import Folded, Folding, compare_files
from foldcheck.engines.lit.pairing import Callers
from foldcheck.engines.opt.strays import watching
from foldcheck.engines.pipelines import PipelineError
from foldcheck.errors import FoldcheckError
from foldcheck.findings.finding import Finding, Place, finding_on, placeholder
from foldcheck.findings.trials import Harness, Standing, Trial
from foldcheck.ir import Program
from foldcheck.ir.program import as_func
from foldcheck.oracles.kernel.memo import remembering
from foldcheck.protocol.engine import Failure
from foldcheck.verdicts import Judgement, Verdict

COMPARED = "none"
"""The engine of a finding from `compare`."""
WHOLE_FILE = "(file)"

_FITTED = "it differs on some arguments, but it is private, and is judged as part of its callers"
UNSETTLED = "it differs on some arguments, and its callers were not proved to avoid them"
"""The blocker of a private function that keeps a run from passing."""

_PAIRS_PER_TASK = 64
_FILES_PER_TASK, _BYTES_PER_TASK, _LEAST_TASKS = 128, 2**17, 4
# Sending a pair to a worker costs about a tenth of this.
_SECONDS_WORTH_SENDING = 2e-3


class Pair(NamedTuple):
    """A function and what `pipeline` made of it; with none, the user did, and it cannot shrink.

    `before` is `None` where it could not be read. A private function need be right only for the
    calls of its `callers`. `script` is the transform script that `pipeline` interprets. There is
    a `judgement` already where it took one to find the function's twin.
    """

    place: Place
    before: Program | None
    after: Program | Failure
    pipeline: str | None = None
    callers: Callers | None = None
    script: str = ""
    judgement: Judgement | None = None


@dataclass(frozen=True)
class Files:
    paths: list[str]


def pairs_in(path: str, setup: Setup) -> list[Pair]:
    return [_pair(row, path) for row in _folding(setup).of_file(path)]


def _folding(setup: Setup) -> Folding:
    setup.load_dialects()

    def judge(old: Program, new: Program) -> Verdict:
        return setup.harness().alone.trial(old, new).verdict

    return Folding(setup.engine, setup.pipeline, setup.folds_only, judge, setup.prepared)


def compared_pairs(before: str, after: str, setup: Setup) -> tuple[list[Pair], list[str]]:
    """The pairs of two files, and notes on what only one of them has."""
    harness = setup.harness()
    judged: dict[object, Judgement] = {}

    def judge(old: Program, new: Program) -> Verdict:
        judged[old, new] = harness.trial(old, new).judgement
        return judged[old, new].verdict

    rows, notes = compare_files(before, after, harness.engine, judge)
    return [_pair(row, before, judged.get((row.before, row.after))) for row in rows], notes


def _pair(row: Folded, path: str, judgement: Judgement | None = None) -> Pair:
    place = Place(row.name, path, row.line or None)
    return Pair(place, row.before, row.after, row.pipeline, row.callers, row.script, judgement)


@dataclass(kw_only=True)
class _Judging(Task):
    """Leaves shrinking to a later task, which can do it for the hits of many at once."""

    keeps_programs: bool

    @remembering()
    def judge(self, pairs: Sequence[Pair], are_separate: bool) -> TaskResult:
        """Any function may be slow, so none waits for the next: Ctrl-C would lose its verdict."""
        for (pipeline, script, is_refused), group in groupby(pairs[self.handed_over :], _handling):
            setup, batch = self.setup._replace(pipeline=pipeline, script=script), list(group)
            if not is_refused and (prepare := setup.harness().prepare):
                prepare([(pair.before, pair.after) for pair in batch])
            if not is_refused and (baseline := setup.harness().baseline):
                baseline.fold([pair.before for pair in batch if pair.before])
            for pair in batch:
                part = TaskResult(is_partial=True)
                if not self.handed_over:
                    part.listed = [(each.place, each.pipeline) for each in pairs]
                if isinstance(pair.after, Failure) and is_refused:
                    part.give_up(pair.place, Verdict.REJECTED, pair.after.reason, pipeline)
                else:
                    self._judge_one(pair, setup, part, are_separate)
                self.hand_over(part)
        return TaskResult()

    def _judge_one(self, pair: Pair, setup: Setup, result: TaskResult, is_separate: bool) -> None:
        place, before, after, pipeline, callers, _, judgement = pair
        harness = setup.harness()
        if judgement and before and isinstance(after, Program):
            trial = Trial(before, after, judgement)
        else:
            trial = harness.trial(before, after) if before else _unread(pair, setup)
        if callers and trial.verdict is Verdict.WRONG:
            trial = trial._replace(judgement=_among(callers, trial.judgement, harness.alone))
        result.count(trial, place, pipeline)
        if harness.baseline and before:
            # A private function need be right only for its callers, so a fault in it says little.
            fixed = [*contrasted(harness.baseline, trial, after, result.tally)]
            result.hits += [(setup, Hit(old, place)) for old in fixed if not callers]
            is_separate &= not fixed
        is_own = trial.verdict.is_finding and trial.standing is Standing.OWN
        if is_own and not before:
            result.triaged_hits.append(as_text(finding_on(harness.engine, trial), place))
        elif is_own:
            shown = trial if pipeline is None else _in_func(trial, harness)
            result.hits.append((setup, Hit(shown, place)))
        if self.keeps_programs and before and trial.after and pipeline is not None:
            result.programs.append((setup, place, as_func(before)))
        elif is_separate:
            trial.dismantle_if_passed()


def _unread(pair: Pair, setup: Setup) -> Trial:
    """For text that the engine failed on, so that there is no program to give to a baseline."""
    trial = setup.harness().alone.trial(placeholder(pair.place.name), pair.after)
    if setup.baseline and trial.verdict.is_finding and trial.output:
        with NamedTemporaryFile("w", suffix=".mlir", errors="surrogateescape") as file, watching():
            file.write(trial.output)
            file.flush()
            builds = setup._replace(baseline=None), setup.of_baseline
            standing, _ = standing_of(trial.verdict, *(_verdicts(file.name, x) for x in builds))
            return trial._replace(standing=standing)
    return trial


def _verdicts(path: str, setup: Setup) -> Iterator[Verdict | None]:
    """The engine's failure on a file, if it has one, in one run after another."""
    while True:
        answers = []
        with suppress(FoldcheckError):
            answers = [pair.after for pair in pairs_in(path, setup)]
        failures = (each.verdict for each in answers if isinstance(each, Failure))
        yield next((each for each in failures if each.is_finding), None)


def _among(callers: Callers, wrong: Judgement, harness: Harness) -> Judgement:
    """What a difference in a private function comes to."""
    verdicts = {harness.trial(*pair).verdict for pair in callers.pairs}
    if Verdict.WRONG in verdicts or verdicts <= {Verdict.PROVED, Verdict.UNCHANGED}:
        return Judgement(Verdict.UNSUPPORTED, _FITTED)
    if callers.pass_any_arguments:
        return wrong
    return Judgement(Verdict.UNSUPPORTED, UNSETTLED, blocker=UNSETTLED)


def _in_func(trial: Trial, harness: Harness) -> Trial:
    """The same fault in a `func.func`, if one shows it. The reducer makes only those."""
    plain = as_func(trial.before)
    again = trial if plain is trial.before else next(harness.run([plain]))
    return again if again.fault == trial.fault else trial


def _handling(pair: Pair) -> tuple[str | None, str, bool]:
    """A pair that was refused needs no harness, and its pipeline may be one that gives none."""
    is_refused = isinstance(pair.after, Failure) and pair.after.verdict is Verdict.REJECTED
    return pair.pipeline, pair.script, is_refused


def _are_separate(pairs: Iterable[Pair]) -> bool:
    """Whether no function is part of another's program, so that each can be freed once judged."""
    sides = (side for pair in pairs for side in (pair.before, pair.after))
    return not any(isinstance(side, Program) and side.symbols for side in sides)


@dataclass(kw_only=True)
class PairsTask(_Judging):
    pairs: Sequence[Pair]
    are_separate: bool

    def run(self) -> TaskResult:
        return self.judge(self.pairs, self.are_separate)

    def abandoned(self, why: str) -> TaskResult:
        result = TaskResult()
        for pair in self.pairs[self.handed_over :]:
            result.lose(pair.place, why, pair.pipeline)
        return result

    def is_worth_sending(self, seconds_each: float) -> bool:
        return seconds_each > _SECONDS_WORTH_SENDING


@dataclass(kw_only=True)
class FilesTask(_Judging):
    """If one file cannot be read, the others are still judged."""

    paths: Sequence[str]

    def run(self) -> TaskResult:
        pairs: list[Pair] = []
        for path, rows in zip(self.paths, _folding(self.setup).of_files(self.paths), strict=True):
            if isinstance(rows, PipelineError) and self.setup.pipeline:
                raise rows
            if isinstance(rows, FoldcheckError):
                refusal = Failure(Verdict.REJECTED, str(rows))
                pairs.append(Pair(Place(WHOLE_FILE, path, None), None, refusal))
            else:
                pairs += [_pair(row, path) for row in rows]
        return self.judge(pairs, _are_separate(pairs))

    def abandoned(self, why: str) -> TaskResult:
        result = TaskResult()
        for place, pipeline in self.listed[self.handed_over :]:
            result.lose(place, why, pipeline)
        for path in () if self.listed else self.paths:
            result.lose_file(Place(WHOLE_FILE, path, None), why)
        return result


@dataclass(kw_only=True)
class _WholeTask(ShrinkTask):
    """The user made the outputs, so the hits stay whole."""

    def run(self) -> TaskResult:
        findings = [(Finding(trial, COMPARED), place) for trial, place in self.hits]
        whole = [TriagedHit(each.cause, place, finding=each) for each, place in findings]
        return TaskResult(triaged_hits=described(self.setup.harness().engine, whole))


class UserInputs(Plan):
    """Judges `work`, each item some files or some pairs. `results` keeps their order."""

    def __init__(
        self,
        work: Sequence[Files | Sequence[Pair]],
        setup: Setup,
        memory: Memory,
        deadline: float = math.inf,
        keeps_programs: bool = False,
    ) -> None:
        self._work = work
        self._setup, self._memory = setup, memory
        self._keeps_programs = keeps_programs
        self._are_separate = all(
            _are_separate(item) for item in work if not isinstance(item, Files)
        )
        self._issued = self._shrinks = 0
        self._rows: list[list[Result]] = [[] for _ in work]
        self._programs: list[list[tuple[Setup, Place, Program]]] = [[] for _ in work]
        self._judging: set[int] = set()
        self._backlog = Backlog(memory, deadline)

    def next_task(self) -> Task | None:
        is_all_judged = self._issued == len(self._work) and not self._judging
        for setup, hits in self._backlog.waiting.items():
            if is_all_judged or len(hits) >= HITS_PER_TASK:
                return self._shrink_task(setup)
        if self._issued == len(self._work):
            return None
        item, common = self._work[self._issued], (self._issued, self._setup, Memory())
        self._judging.add(self._issued)
        self._issued += 1
        if isinstance(item, Files):
            return FilesTask(*common, paths=item.paths, keeps_programs=self._keeps_programs)
        return PairsTask(
            *common,
            pairs=item,
            are_separate=self._are_separate,
            keeps_programs=self._keeps_programs,
        )

    def _shrink_task(self, setup: Setup) -> Task:
        self._shrinks += 1
        kind = _WholeTask if setup.pipeline is None else ShrinkTask
        return self._backlog.task(-self._shrinks, setup, kind)

    def absorb(self, task: Task, result: TaskResult) -> None:
        if not self._backlog.ends(task):
            self._rows[task.number] += result.results
            self._programs[task.number] += result.programs
            if not result.is_partial:
                self._judging.remove(task.number)
        self._backlog.add(result.hits)
        for triaged in result.triaged_hits:
            self._memory.learn(triaged)

    def leftovers(self) -> list[TaskResult]:
        tasks = map(self._shrink_task, self._backlog.recalled())
        return [task.abandoned("the run was stopped") for task in tasks]

    def share_done(self) -> float:
        """A file counts only once it is done, since its length is not known here."""
        begun = [(self._work[n], self._rows[n]) for n in self._judging]
        parts = sum(len(rows) / len(item) for item, rows in begun if not isinstance(item, Files))
        return (self._issued - len(begun) + parts) / len(self._work)

    def results(self) -> list[Result]:
        return [row for rows in self._rows for row in rows]

    def programs(self) -> dict[Setup, list[tuple[Place, Program]]]:
        """The functions that the engine took, by the pipeline that they are for."""
        by_setup: dict[Setup, list[tuple[Place, Program]]] = {}
        for programs in self._programs:
            for setup, place, program in programs:
                by_setup.setdefault(setup, []).append((place, program))
        return by_setup


def in_chunks(pairs: Sequence[Pair]) -> list[Sequence[Pair]]:
    """Chunks that grow with the file, so that a long one pays for few rounds of shrinking."""
    size = max(_PAIRS_PER_TASK, len(pairs) // 32)
    return [pairs[start : start + size] for start in range(0, len(pairs), size)]


def in_groups(paths: Sequence[str]) -> list[Files]:
    """Small files go together, to share the engine's starts. A few stay apart, one to a worker."""
    most, groups, size = min(_FILES_PER_TASK, 1 + len(paths) // _LEAST_TASKS), [Files([])], 0
    for path in paths:
        size += (own := os.path.getsize(path) if os.path.isfile(path) else _BYTES_PER_TASK)
        if groups[-1].paths and (size > _BYTES_PER_TASK or len(groups[-1].paths) == most):
            groups.append(Files([]))
            size = own
        groups[-1].paths.append(path)
    return groups if paths else []
