"""A search: batches of programs from a source, until the budget or the source runs out."""

from __future__ import annotations

import gc
import math
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse, islice
from random import Random
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from foldcheck.campaign.contrast import contrasted, differing_op, is_alike
from foldcheck.campaign.guide import Example, Guide, Weights, effort_of
from foldcheck.campaign.learning import (
    Answer,
    Rewrite,
    can_be_swept,
    changes,
    difference_at,
    rewrites_of,
    traces_of,
)
from foldcheck.campaign.loop import Plan
from foldcheck.campaign.results import Contrast, Sample, Tally
from foldcheck.campaign.selection import Selection
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.shrinking import HITS_PER_TASK, ShrinkTask
from foldcheck.campaign.tasks import Task, TaskResult
from foldcheck.campaign.triage import Hit, Memory
from foldcheck.engines.text_engine import CUT_SHORT
from foldcheck.findings.causes import Cause, causes_within
from foldcheck.findings.features import computing_ops
from foldcheck.findings.finding import Place
from foldcheck.findings.trials import Baseline, Harness, Standing, Trial, internal_error
from foldcheck.ir import Program
from foldcheck.oracles.kernel.verdict import unchanged
from foldcheck.oracles.prove.solver import start_afresh
from foldcheck.protocol.engine import Engine, Failure, Pattern, Trace
from foldcheck.verdicts import Verdict

if TYPE_CHECKING:
    from foldcheck.strategies.recipes import Recipe

_FIRST_BATCH = 100
_LARGEST_BATCH = 3000
_LARGEST_SWEPT_BATCH = 10_000
_MAX_SECONDS_PER_TASK = 5
_MAX_SECONDS_TO_WAIT, _MAX_PROGRAMS_TO_WAIT = 20, 15_000
_MAX_REDRAWS = 8
_MAX_SAMPLES = 400
# After so many lost batches in a row, the workers or the engine are taken to be gone for good.
_MAX_LOST_IN_A_ROW = 6
# How many hits of a cause a search takes before it steers away, and the least share it lets by.
_PATIENCE = {Verdict.WRONG: (24, 1 / 8), Verdict.INVALID: (8, 1 / 16), Verdict.HANG: (0, 1 / 256)}
_LITTLE_PATIENCE = (1, 1 / 64)


class Drawn(NamedTuple):
    """`part` is that of the grammar which it came from.

    One that `may_be_invalid` is left to the engine's verifier, and is not counted if that refuses.
    """

    program: Program
    recipe: Recipe | None = None
    place: Place | None = None
    part: str = ""
    may_be_invalid: bool = False


class Source(ABC):
    """Where programs come from. A source goes to the workers, so it holds little."""

    is_sweep: ClassVar[bool] = False
    """Whether it has one program for each index, all of which are to be tried."""
    learns: ClassVar[bool] = False
    """Whether it goes by which rewrites have fired."""

    def share_of(self, task: int, indices: range) -> Source:
        """As much of the source as the task of this number needs."""
        return self

    def only_valid(self) -> Source | None:
        """Its programs that are sure to be valid, to make up for those that were refused."""
        return None

    @abstractmethod
    def programs(self, engine: Engine, batch: Batch, random: Random) -> Iterator[Drawn | Exception]:
        """An exception stands for a bug in a generator, which must not end the run."""


class Batch(NamedTuple):
    seed: str
    indices: range
    weights: Weights


@dataclass(kw_only=True)
class SearchTask(Task):
    """No program is begun after `last_call`, which leaves the rest of the time to shrinking."""

    source: Source
    batch: Batch
    last_call: float
    must_repeat: bool
    """If not, what the search learns may depend on how long each verdict took."""

    def run(self) -> TaskResult:
        if self.must_repeat:
            start_afresh()
        result = self._search()
        # What shrinking and the meanings left in cycles goes while there is little else to scan.
        gc.collect(1)
        return result

    def _search(self) -> TaskResult:
        harness, result, hits = self.setup.harness(), TaskResult(), []
        pairs = self._folded(harness, result)
        traces = (
            traces_of(harness.engine, [(d.program, a) for d, a in pairs], result.tally.patterns)
            if self.source.learns
            else [None] * len(pairs)
        )
        result.statistics.patterns = result.tally.patterns
        ended, is_late = time.thread_time(), False
        for (drawn, answer), trace in zip(pairs, traces, strict=True):
            # Past the last call only the engine's failures count, since they need no judging.
            if is_late and isinstance(answer, Program):
                continue
            other = harness.baseline.answer(drawn.program) if harness.baseline else None
            trial = _left_alone(drawn.program, answer, other)
            found: list[Trial] = []
            differences: list[Rewrite] = []
            if trial:
                result.tally.contrasts[Contrast.SAME] += 1
            else:
                trial = harness.trial(drawn.program, answer)
                found += filter(_is_worth_shrinking, [trial])
                if harness.baseline:
                    found += contrasted(harness.baseline, trial, answer, result.tally)
                    differences = _differences(trial, answer, other)
            began, ended = ended, time.thread_time()
            seconds = None if self.must_repeat else ended - began
            _count(trial, drawn, trace, differences, seconds, result)
            hits += [Hit(each, drawn.place) for each in found]
            if not found:
                trial.dismantle_if_passed()
                if isinstance(other, Program):
                    other.dismantle()
            is_late = time.time() > self.last_call
        # The search must learn at once to avoid what kills the engine. The rest can wait.
        result.triaged_hits = self.settle(harness, [hit for hit in hits if _is_dear(hit.trial)])
        result.hits = [(self.setup, hit) for hit in hits if not _is_dear(hit.trial)]
        return result

    def _folded(self, harness: Harness, result: TaskResult) -> list[tuple[Drawn, Answer]]:
        random, wanted = Random(self.batch.seed), len(self.batch.indices)
        pairs: list[tuple[Drawn, Answer]] = []
        for source in filter(None, (self.source, self.source.only_valid())):
            if len(pairs) == wanted or (pairs and not self.must_repeat):
                break
            drawn = [
                *islice(self._draw(source, harness.engine, random, result), wanted - len(pairs))
            ]
            answers = harness.alone.fold([each.program for each in drawn])
            pairs += filterfalse(_is_misfit, zip(drawn, answers, strict=True))
        if baseline := harness.baseline:
            baseline.fold([each.program for each, _ in pairs])
            return [pair for pair in pairs if not _is_unread_by_both(baseline, *pair)]
        return pairs

    def _draw(
        self, source: Source, engine: Engine, random: Random, result: TaskResult
    ) -> Iterator[Drawn]:
        shares = {} if source.is_sweep else _shares_let_by(self.memory)
        tiresome, redraws = list(shares), 0
        for drawn in source.programs(engine, self.batch, random):
            if isinstance(drawn, Exception):
                result.tally.internal_errors[internal_error(drawn)] += 1
                continue
            within = causes_within(drawn.program, tiresome) if tiresome else ()
            if (
                within
                and redraws < _MAX_REDRAWS
                and random.random() > min(map(shares.__getitem__, within))
            ):
                redraws += 1
                continue
            yield drawn
            redraws = 0
            if time.time() > self.last_call:
                return

    def abandoned(self, why: str) -> TaskResult:
        return _lost(len(self.batch.indices), why)


def _is_misfit(pair: tuple[Drawn, Answer]) -> bool:
    drawn, answer = pair
    is_refused = isinstance(answer, Failure) and answer.verdict is Verdict.REJECTED
    return drawn.may_be_invalid and is_refused


def _is_unread_by_both(baseline: Baseline, drawn: Drawn, answer: Answer) -> bool:
    is_unread = isinstance(answer, Failure) and answer.verdict is Verdict.UNSUPPORTED
    return is_unread and answer == baseline.answer(drawn.program) and answer != CUT_SHORT


def _left_alone(program: Program, answer: Answer, other: Answer | None) -> Trial | None:
    """Where the baseline gives the same program, the change under review has done nothing."""
    if not (isinstance(answer, Program) and isinstance(other, Program)):
        return None
    return (same := unchanged(other, answer)) and Trial(program, answer, same)


def _is_worth_shrinking(trial: Trial) -> bool:
    """A crash or a hang that both builds have is dear, and the search must learn to avoid it."""
    return trial.verdict.is_finding and (trial.standing is Standing.OWN or _is_dear(trial))


def _is_dear(trial: Trial) -> bool:
    return trial.verdict in (Verdict.CRASH, Verdict.HANG)


def _differences(trial: Trial, answer: Answer, other: Answer | None) -> list[Rewrite]:
    if other is None or trial.standing is Standing.SHARED or is_alike(answer, other):
        return []
    if any(isinstance(each, Failure) and not each.verdict.is_finding for each in (answer, other)):
        return []
    return [difference_at(differing_op(trial.before, answer, other), trial.before)]


def _lost(programs: int, why: str) -> TaskResult:
    return TaskResult(Tally(lost=Counter({why: programs})))


def _shares_let_by(memory: Memory) -> dict[Cause, float]:
    """A frequent fault must not use up the budget, nor may its ops go untried."""
    shares = {}
    for cause, hits in memory.hits.items():
        patience, least = _PATIENCE.get(cause.fault.kind, _LITTLE_PATIENCE)
        if hits >= patience and cause.features:
            shares[cause] = max(least, patience / (1 + hits))
    return shares


def _count(
    trial: Trial,
    drawn: Drawn,
    trace: Trace | None,
    differences: list[Rewrite],
    seconds: float | None,
    result: TaskResult,
) -> None:
    tally, verdict, ops = result.tally, trial.verdict, computing_ops(trial.before)
    tally.count(trial)
    names = {op.name for op in ops}
    for name in names:
        tally.by_op[name, verdict] += 1
    rewrites: list[Rewrite] = []
    if trial.after and (verdict is not Verdict.UNCHANGED or (tally.contrasts and _differ(trial))):
        names, guessed = changes(ops, trial.after)
        rewrites = rewrites_of(ops, guessed, trace)
        tally.patterns.update(trace.fired if trace else ())
    elif not verdict.is_finding:
        names = set()
    for name in names:
        tally.rewritten[name] += 1
    rewrites += differences
    example = Example(len(ops), drawn.part, "", can_be_swept=bool(rewrites) and can_be_swept(ops))
    effort = effort_of(trial, len(ops), seconds)
    result.statistics.note(trial, rewrites, effort, example, drawn.recipe)


def _differ(trial: Trial) -> bool:
    return not (trial.after and trial.before.same_as(trial.after))


class Limits(NamedTuple):
    """`deadline` is a `time.time()`. This run is shard `shard[0]`, from 0, of `shard[1]`."""

    deadline: float = math.inf
    programs: int | None = None
    shard: tuple[int, int] = (0, 1)

    def share_of_time(self, start: float) -> float:
        return (time.time() - start) / max(1e-9, self.deadline - start)


class Search(Plan):
    """Given a count of programs, each task learns from a fixed set of others, so runs repeat."""

    def __init__(
        self,
        source: Source,
        setup: Setup,
        seed: int,
        limits: Limits,
        memory: Memory,
        selection: Selection | None = None,
    ) -> None:
        self._source, self._setup, self._seed, self._limits = source, setup, seed, limits
        self._memory, self._guide = memory, Guide((selection or Selection()).asks_for)
        self._start = time.time()
        self._last_call = limits.deadline - min(0.1 * (limits.deadline - self._start), 3)
        shard, shards = limits.shard
        self.indices = range(shard, limits.programs or 2**62, shards)
        self._is_counted = limits.programs is not None
        self._issued = self._tasks = self._batches = self._learnt = self._lost_in_a_row = 0
        self._waiting: list[Hit] = []
        self._shrinking: dict[int, ShrinkTask] = {}
        self._shrunk_at = self._start, 0
        """The time, and the count of programs, when hits were last given out."""
        self._unlearnt: dict[int, TaskResult] = {}
        self._started: dict[int, float] = {}
        self._rate = 0.0
        self._rewrites: set[int] = set()
        """Their hashes, which take a tenth of the room."""
        self._causes: set[Cause] = set()
        self._has_given_up = False
        self.done = 0
        self.curve = [Sample(0.0, 0, 0, 0)]

    def next_task(self) -> Task | None:
        left = self._last_call - time.time()
        is_over = self._issued >= len(self.indices) or (left < 0.05 and self._tasks > 0)
        is_over |= self._has_given_up
        if not self._learn(is_over):
            return None
        if self._waiting and (is_over or self._has_waited_enough(left)):
            return self._shrink_task()
        return None if is_over else self._search_task(left)

    def _has_waited_enough(self, left: float) -> bool:
        """The first hits do not wait, and the last ones leave the time to shrink them in."""
        now, (then, issued) = time.time(), self._shrunk_at
        if len(self._waiting) >= HITS_PER_TASK or now - then > left / 2:
            return True
        if self._is_counted:
            return self._issued - issued >= min(2 * issued, _MAX_PROGRAMS_TO_WAIT)
        return now - then >= min(2 * (then - self._start), _MAX_SECONDS_TO_WAIT)

    def _shrink_task(self) -> ShrinkTask:
        common = self._tasks, self._setup, self._memory.copy(), self._limits.deadline
        task = self._shrinking[self._tasks] = ShrinkTask(*common, hits=self._waiting)
        self._waiting, self._shrunk_at = [], (time.time(), self._issued)
        self._tasks += 1
        return task

    def _search_task(self, left: float) -> SearchTask:
        # A sweep has nothing to learn between batches, so it can spare more starts of the engine.
        largest = _LARGEST_SWEPT_BATCH if self._source.is_sweep else _LARGEST_BATCH
        size = min(largest, _FIRST_BATCH << min(self._batches // 2, 10))
        if self._rate and not self._is_counted:
            # A task costs a few starts of the engine whatever its size, so tasks grow longer.
            seconds = min(1.5 + (time.time() - self._start) / 8, _MAX_SECONDS_PER_TASK, left)
            size = min(size, max(_FIRST_BATCH // 4, int(self._rate * seconds)))
        indices = self.indices[self._issued : self._issued + size]
        seed = f"{self._seed}/{indices.start}"
        weights = self._guide.weights(Random(seed), len(indices))
        task = SearchTask(
            self._tasks,
            self._setup,
            self._memory.copy(),
            self._limits.deadline,
            is_part_of_long_job=self._tasks > 0 and left > 2 and len(self.indices) > 5000,
            source=self._source.share_of(self._batches, indices),
            batch=Batch(seed, indices, weights),
            last_call=self._last_call,
            must_repeat=self._is_counted,
        )
        self._started[self._tasks] = time.time()
        self._tasks += 1
        self._batches += 1
        self._issued += len(indices)
        return task

    def _learn(self, is_over: bool) -> bool:
        """False while the next task must wait. The lag grows, so long runs can use many workers."""
        if self._is_counted:
            due = range(self._learnt, self._tasks - (0 if is_over else self._tasks // 4))
            if any(number not in self._unlearnt for number in due):
                return False
        for number in due if self._is_counted else list(self._unlearnt):
            self._learn_from(number)
        return True

    def _learn_from(self, number: int) -> None:
        result = self._unlearnt.pop(number)
        self._guide.learn(result.statistics)
        self._waiting += [hit for _, hit in result.hits]
        for triaged in result.triaged_hits:
            self._memory.learn(triaged)
        self._learnt += 1

    def absorb(self, task: Task, result: TaskResult) -> None:
        self._unlearnt[task.number] = TaskResult(
            triaged_hits=result.triaged_hits, hits=result.hits, statistics=result.statistics
        )
        now = time.time()
        if not self._shrinking.pop(task.number, None):
            self._count(result, now - self._started.pop(task.number))
        self._causes.update(triaged.cause for triaged in result.triaged_hits)
        if len(self.curve) > _MAX_SAMPLES:
            del self.curve[1::2]
        self.curve.append(
            Sample(now - self._start, self.done, len(self._rewrites), len(self._causes))
        )

    def _count(self, result: TaskResult, seconds: float) -> None:
        count = result.tally.counts.total()
        # The best recent rate, since a task that met a new crash spent its time on shrinking.
        self._rate = max(0.8 * self._rate, count / seconds)
        self.done += count
        self._lost_in_a_row = self._lost_in_a_row + 1 if result.tally.lost and not count else 0
        self._has_given_up |= self._lost_in_a_row >= _MAX_LOST_IN_A_ROW
        self._rewrites.update(map(hash, result.statistics.efforts))

    def examples(self) -> Iterator[tuple[Pattern, list[str]]]:
        """For when the search has ended: the programs that met each rule."""
        return self._guide.examples()

    def leftovers(self) -> list[TaskResult]:
        for number in sorted(self._unlearnt):
            self._learn_from(number)
        self._waiting += [hit for task in self._shrinking.values() for hit in task.hits]
        results = [self._shrink_task().hurried()] if self._waiting else []
        left = len(self.indices) - self._issued
        if self._has_given_up and self._is_counted and left:
            why = f"not begun, after {_MAX_LOST_IN_A_ROW} lost batches in a row"
            results.append(_lost(left, why))
        return results

    def share_done(self) -> float:
        by_time = self._limits.share_of_time(self._start)
        return min(1.0, max(by_time, self.done / max(1, len(self.indices))))
