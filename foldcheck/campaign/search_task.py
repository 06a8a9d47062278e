"""One batch of a search: its programs are drawn, folded, judged and counted."""

from __future__ import annotations

import gc
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse, islice
from random import Random
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from foldcheck.campaign.avoidance import Avoidance, Death, Deaths
from foldcheck.campaign.contrast import contrasted, differing_op, is_alike
from foldcheck.campaign.guide import Example, Weights, effort_of
from foldcheck.campaign.learning import (
    Answer,
    Rewrite,
    can_be_swept,
    changes,
    difference_at,
    rewrites_of,
    traces_of,
)
from foldcheck.campaign.results import Contrast, Tally
from foldcheck.campaign.tasks import Task, TaskResult
from foldcheck.campaign.triage import Hit
from foldcheck.engines.text_engine import CUT_SHORT
from foldcheck.findings.features import computing_ops
from foldcheck.findings.finding import Place
from foldcheck.findings.trials import Baseline, Fault, Harness, Standing, Trial, internal_error
from foldcheck.ir import Program
from foldcheck.oracles.kernel.verdict import unchanged
from foldcheck.oracles.prove.solver import start_afresh
from foldcheck.protocol.engine import Engine, Failure, Trace
from foldcheck.verdicts import Verdict

if TYPE_CHECKING:
    from foldcheck.strategies.recipes import Recipe

_MAX_REDRAWS = 32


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
    deaths: Deaths

    def run(self) -> TaskResult:
        if self.must_repeat:
            start_afresh()
        result = self._search()
        # What drawing and shrinking left in cycles goes while there is little else to scan.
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
            if trial.verdict is not Verdict.UNCHANGED:
                # Garbage is cheapest to find while it is in the cache.
                gc.collect(0)
            is_late = time.time() > self.last_call
        result.deaths = [Death.of(hit.trial) for hit in hits if hit.trial.is_deadly]
        urgent = self._urgent(result.deaths)
        result.triaged_hits = self.settle(harness, [h for h in hits if h.trial.fault in urgent])
        result.hits = [(self.setup, hit) for hit in hits if hit.trial.fault not in urgent]
        return result

    def _urgent(self, deaths: list[Death]) -> set[Fault]:
        """The search must learn at once to avoid a hang, or a crash that comes again.

        Other hits wait, and then share the starts of the engine.
        """
        counts = Counter(death.fault for death in deaths)
        return {
            fault
            for fault, count in counts.items()
            if count > 1 or fault in self.deaths.faults or fault.kind is Verdict.HANG
        }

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
        avoidance, redraws = Avoidance(self.memory, self.deaths), 0
        for drawn in source.programs(engine, self.batch, random):
            if isinstance(drawn, Exception):
                result.tally.internal_errors[internal_error(drawn)] += 1
                continue
            share = 1 if source.is_sweep else avoidance.share_let_by(drawn.program)
            if share < 1 and redraws < _MAX_REDRAWS and random.random() > share:
                redraws += 1
                continue
            yield drawn
            redraws = 0
            if time.time() > self.last_call:
                return

    def abandoned(self, why: str) -> TaskResult:
        return lost_batch(len(self.batch.indices), why)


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
    return trial.verdict.is_finding and (trial.standing is Standing.OWN or trial.is_deadly)


def _differences(trial: Trial, answer: Answer, other: Answer | None) -> list[Rewrite]:
    if other is None or trial.standing is Standing.SHARED or is_alike(answer, other):
        return []
    if any(isinstance(each, Failure) and not each.verdict.is_finding for each in (answer, other)):
        return []
    return [difference_at(differing_op(trial.before, answer, other), trial.before)]


def lost_batch(programs: int, why: str) -> TaskResult:
    return TaskResult(Tally(lost=Counter({why: programs})))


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
