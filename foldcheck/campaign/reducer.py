"""Shrinks findings. All of them step together, since starting an engine costs more than a fold."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from foldcheck.campaign.ceiling import within_headroom
from foldcheck.campaign.edits import CUTS, POLISHES, Pass
from foldcheck.campaign.edits.draft import Draft
from foldcheck.campaign.edits.parts import Part, parts
from foldcheck.campaign.edits.soundness import oddities
from foldcheck.campaign.traits import computing_ops
from foldcheck.campaign.trials import Bench, Trial, internal_error
from foldcheck.engines.steps import first_wrong_step
from foldcheck.ir import Program
from foldcheck.protocol.engine import Failure
from foldcheck.protocol.verdicts import Verdict

_BATCH = 140
_MIN_WIDTH = 12
# A candidate that crashes costs a process, and one that hangs costs a time limit.
# So their batches start narrow, and widen while nothing in them fails.
_FIRST_WIDTH = {Verdict.CRASH: 4, Verdict.HANG: 2}
_MAX_CANDIDATES = 3000
_MAX_HANGS = 8
# A verdict on a loop can take a hundred times as long as one on a chain.
_MAX_POLISHES_OF_REGIONS = 60


class _Candidate(NamedTuple):
    """A `part` is folded only to be spliced in."""

    program: Program
    stage: int
    part: Part | None = None


class Reduction:
    """The search for a simpler trial with the same fault. `done` once no pass gets further."""

    def __init__(self, trial: Trial, polish: bool = True) -> None:
        self.best = trial
        self.done = False
        self.notes: list[str] = []
        self._passes: tuple[Pass, ...] = CUTS
        if polish and trial.verdict is not Verdict.HANG:
            self._passes += POLISHES
        self._tried = {str(trial.before)}
        self._steps = self._region_polishes = 0
        self._restart(0)

    def _restart(self, stage: int) -> None:
        self._width = _FIRST_WIDTH.get(self.best.verdict, _BATCH)
        self._queued: dict[str, Program] = {}
        self._splices: list[_Candidate] = []
        self._queue = self._candidates(self.best.before, stage)

    def _candidates(self, program: Program, first: int) -> Iterator[_Candidate]:
        # Starting at the pass that last got somewhere spares the earlier ones a retry per step.
        allowed = oddities(program)
        for offset in range(len(self._passes)):
            stage = (first + offset) % len(self._passes)
            for candidate in self._passes[stage](program):
                if self._is_new(candidate) and oddities(candidate) <= allowed:
                    yield _Candidate(candidate, stage)
            if stage == len(CUTS) - 1 and self.best.verdict is not Verdict.HANG:
                yield from (_Candidate(part.program, 0, part) for part in parts(program))

    def _is_new(self, program: Program) -> bool:
        text = str(program)
        return text not in self._tried and self._queued.setdefault(text, program) is program

    def propose(self, width: int) -> list[_Candidate]:
        width, self._width = min(width, self._width), 2 * self._width
        try:
            batch = within_headroom(lambda: [*self._splices, *islice(self._queue, width)])
            self._splices = []
        except Exception as error:
            # Edits meet ops of any shape, and one that trips must not cost the finding.
            batch = []
            self.notes.append(f"shrinking met an {internal_error(error)}")
        spent = self.best.verdict is Verdict.HANG and self._steps >= _MAX_HANGS
        spent |= self._region_polishes > _MAX_POLISHES_OF_REGIONS
        self.done = not batch or spent or len(self._tried) > _MAX_CANDIDATES
        return [] if self.done else batch

    def consider(self, bench: Bench, candidate: _Candidate, answer: Program | Failure) -> bool:
        """Whether the candidate became the best."""
        if candidate.part:
            if isinstance(answer, Program):
                self._splice(candidate.part, answer)
            return False
        self._tried.add(str(candidate.program))
        if isinstance(answer, Program) and self.best.after is None:
            return False
        if isinstance(answer, Program) and candidate.stage >= len(CUTS):
            self._region_polishes += any(op.regions for op in candidate.program.entry.operations)
        trial = bench.trial(candidate.program, answer)
        if trial.fault != self.best.fault:
            return False
        # A polish that turns a wrong value into poison has most likely met another fault.
        if candidate.stage >= len(CUTS) and trial.symptom != self.best.symptom:
            return False
        self.best = trial
        self._steps += 1
        self._restart(candidate.stage)
        return True

    def skip_right_steps(self, bench: Bench) -> None:
        """Notes the engine's first wrong step, and goes on from just before it if that is news."""
        best = self.best
        if best.verdict not in (Verdict.WRONG, Verdict.INVALID):
            return
        step = first_wrong_step(
            bench.engine,
            best.before,
            lambda after: bench.trial(best.before, after).verdict.is_finding,
        )
        if step is None:
            return
        name = step.pattern and f" {step.pattern}".partition(" (")[0].strip()
        culprit = "a folder" if name is None else f"the pattern {name}" if name else "a pattern"
        self.notes.append(f"the first wrong step is by {culprit}")
        old, new = ([op.name for op in computing_ops(p)] for p in (best.before, step.before))
        if old != new and len(new) <= len(old):
            self._restart(0)
            self._splices, self.done = [_Candidate(Draft(step.before).finish(), 0)], False

    def _splice(self, part: Part, folded: Program) -> None:
        """Does the engine's right steps for it, so that the first wrong one is left."""
        if len(folded.function.regions[0]) > 1 or folded.type is not part.program.type:
            return
        if not folded.same_as(part.program):
            program = part.spliced(self.best.before, folded)
            size, best = len(computing_ops(program)), len(computing_ops(self.best.before))
            if size <= best and self._is_new(program):
                self._splices.append(_Candidate(program, 0))


def reduce(bench: Bench, reductions: Sequence[Reduction], deadline: float = math.inf) -> None:
    """Steps each reduction until it is done, or until `deadline`, a `time.time()`."""
    active = list(reductions)
    while active and time.time() < deadline:
        width = max(_MIN_WIDTH, _BATCH // len(active))
        batches = [reduction.propose(width) for reduction in active]
        programs = [candidate.program for batch in batches for candidate in batch]
        answers = iter(bench.fold(programs) if programs else ())
        for reduction, batch in zip(active, batches, strict=True):
            for candidate, answer in list(zip(batch, answers, strict=False)):
                if time.time() >= deadline or reduction.consider(bench, candidate, answer):
                    break
        active = [reduction for reduction in active if not reduction.done]


def shrink(bench: Bench, trials: Sequence[Trial], deadline: float = math.inf) -> list[Trial]:
    """For each trial, the simplest one with the same fault that could be found in time."""
    reductions = [Reduction(trial) for trial in trials]
    reduce(bench, reductions, deadline)
    return [reduction.best for reduction in reductions]
