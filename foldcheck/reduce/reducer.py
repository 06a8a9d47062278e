"""Shrinks one finding, in stages that each stop where no edit gets further."""

import math
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, wraps
from itertools import islice, takewhile
from time import process_time
from typing import Concatenate, ParamSpec

from foldcheck.findings.culprits import Blame
from foldcheck.findings.features import computing_ops, is_lanewise
from foldcheck.findings.trials import BAD_OUTPUT, Harness, Rewriter, Trial, internal_error
from foldcheck.ir import Program
from foldcheck.memory_limit import within_memory_limit
from foldcheck.protocol.engine import Failure
from foldcheck.reduce.edits import CUTS, ESSENTIALS, POLISHES, Pass
from foldcheck.reduce.edits.draft import edited
from foldcheck.reduce.edits.parts import parts
from foldcheck.reduce.edits.pieces import pieces
from foldcheck.reduce.rounds import Blames, Folded, Folds, Shrinking
from foldcheck.reduce.sweep import Candidate, Sweep
from foldcheck.semantics.deadline import within
from foldcheck.semantics.registry import has_implied_body
from foldcheck.verdicts import Verdict

_MAX_OPS_TO_BLAME = 40
_WIDTH = 100
# With few others to share a start with, it pays to try many alternatives at once.
_ALTERNATIVES_PER_ROUND = 16
_MAX_POLISHING_SWEEPS = 6
_MAX_CANDIDATES = 2000
# Each candidate that crashes or hangs costs a process, so few go out at once, and they are counted.
_FIRST_DEADLY_WIDTH = 3
_MAX_DEATHS_IN_CUTS = {Verdict.CRASH: 40, Verdict.HANG: 24}
_MAX_DEATHS_IN_POLISHES = {Verdict.CRASH: 4, Verdict.HANG: 0}
# A verdict on a loop can take a hundred times as long as one on a chain.
_MAX_POLISHES_OF_REGIONS = 60

# Only a large function gets near these: each candidate is a copy of it, to fold and to judge.
_MAX_OPS_AT_ONCE = 10_000
_MAX_CPU_SECONDS = 5.0
_MAX_CPU_SECONDS_EACH = 1.5
_TOO_DEAR = f"shrinking stopped after {_MAX_CPU_SECONDS:.0f} CPU-seconds"

_P = ParamSpec("_P")
_Stage = Callable[Concatenate["Reduction", _P], Shrinking[None]]


class _Spent(Exception):
    """The finding has had its share of the processor."""


def _forgiving(stage: _Stage[_P]) -> _Stage[_P]:
    """Edits meet ops of any shape, and one that trips must not cost the finding."""

    @wraps(stage)
    def guarded(reduction: "Reduction", /, *args: _P.args, **options: _P.kwargs) -> Shrinking[None]:
        try:
            reduction.end_if_spent()
            yield from stage(reduction, *args, **options)
        except _Spent:
            reduction.notes.append(_TOO_DEAR)
        except Exception as error:
            reduction.notes.append(f"shrinking met an {internal_error(error)}")

    return guarded


class Reduction:
    """The search for a simpler trial with the same fault."""

    def __init__(self, harness: Harness, trial: Trial, deadline: float = math.inf) -> None:
        self._first = trial
        self._ops: set[str] | None = None
        """The only ones that a candidate may have. Any other comes from a right rewrite."""
        self.best = self._sure = trial
        self.notes: list[str] = []
        self._harness, self._deadline = harness, deadline
        self._tried = {str(trial.before)}
        self._refuted: dict[tuple[str, ...], set[Hashable]] = {}
        self._answers_to_cuts: dict[str, Program | Failure] = {}
        self.blamed: Trial | None = None
        """The trial whose culprit was first found."""
        self._is_cutting, self._is_strict = True, False
        self._judged: dict[str, Trial] = {}
        self._allowance = math.inf
        self._boldness = 2
        self._seconds = 0.0
        self._is_costly = trial.is_costly
        """Whether a crash or hang, or a candidate for it, has taken as long as many starts."""

    @_forgiving
    def cut(self, is_enough: Callable[[Trial], bool] = lambda _: False) -> Shrinking[None]:
        """Takes away the ops that the fault does not need, or stops at a trial that `is_enough`."""
        self._is_cutting = True
        self._allowance = _MAX_DEATHS_IN_CUTS.get(self.best.verdict, math.inf)
        while not is_enough(self.best):
            lifted = partial(pieces, after=self.best.after)
            if (yield from self._sweep([lifted])) or (yield from self._sweep(CUTS)):
                continue
            if not self._take_faulty_piece():
                break

    @_forgiving
    def simplify(self) -> Shrinking[None]:
        """Takes away the flags, constants and odd types that the fault does not need."""
        if self.best.verdict is Verdict.HANG:
            yield from self._confirm_hang()
        while self.best.verdict is not Verdict.HANG and (yield from self._splice()):
            yield from self.cut()
        is_dear = self.best.after and _has_regions(self.best.before)
        limit = _MAX_POLISHES_OF_REGIONS if is_dear else math.inf
        self._is_cutting = False
        self._allowance = _MAX_DEATHS_IN_POLISHES.get(self.best.verdict, limit)
        yield from self._sweep(ESSENTIALS)

    @_forgiving
    def polish(self, is_enough: Callable[[Trial], bool] = lambda _: False) -> Shrinking[None]:
        """Makes what is left easy to read."""
        for _ in range(_MAX_POLISHING_SWEEPS):
            if is_enough(self.best) or self._is_costly:
                return
            if not (yield from self._sweep(CUTS + ESSENTIALS + POLISHES)):
                return

    @_forgiving
    def blame(self) -> Shrinking[None]:
        """Finds the culprit, and goes on from just before it if the engine's right steps help."""
        old = _names(self.best.before)
        if self.best.verdict not in BAD_OUTPUT or self.best.culprit or len(old) > _MAX_OPS_TO_BLAME:
            return
        found: list[Blame | None] = yield Blames([self.best])
        for culprit, before in filter(None, found):
            self.best = self.blamed = self.best._replace(culprit=culprit)
            if old != (new := _names(before)) and len(new) <= len(old) + 2 and self._may_use(new):
                start = edited(before, ())
                (answer,) = yield from self._fold([start], self.best.verdict)
                if (trial := self._trial(start, answer)).fault == self.best.fault:
                    self.best = self.blamed = trial._replace(culprit=culprit)
                elif not trial.verdict.is_finding:
                    # An earlier step went wrong, and the judge did not see it there.
                    self.best, self.blamed = self.best._replace(culprit=None), None

    @_forgiving
    def confirm_culprit(self) -> Shrinking[None]:
        """Candidates are taken to keep the culprit, since asking for each is dear."""
        found: list[Blame | None] = yield Blames([self.stop()], is_final=True)
        self.best = self._sure = self.best._replace(culprit=found[0] and found[0].culprit)

    def strictly(self) -> "Reduction | None":
        """If shrinking has led to another culprit, the same again with each candidate asked."""
        if self._is_strict or not (self.blamed and (first := self.blamed.culprit)):
            return None
        last = self.best.culprit
        # A folder that is wrong by itself need not be one that the pass runs.
        is_acquitted = last and last.kind is Rewriter.PASS
        if first.is_like(last) or is_acquitted:
            return None
        again = Reduction(self._harness, self.blamed, self._deadline)
        again._is_strict, again._ops, again._first = True, self._ops, self._first
        return again

    def with_own_ops(self) -> "Reduction | None":
        """If shrinking ended with an op that the first trial lacks, the same again with none."""
        again = Reduction(self._harness, self._first, self._deadline)
        again._ops = set(_names(self._first.before))
        return None if again._may_use(_names(self.best.before)) else again

    def stop(self) -> Trial:
        """The best so far. For a hang, that is the last form which had the engine's full limit."""
        if self.best.verdict is Verdict.HANG:
            self.best = self._sure
        return self.best

    def end_if_spent(self) -> None:
        """A hang is bounded by its count of deaths, and must still be confirmed."""
        if self._seconds > _MAX_CPU_SECONDS and self.best.verdict is not Verdict.HANG:
            raise _Spent

    @contextmanager
    def _metered(self) -> Iterator[None]:
        self.end_if_spent()
        start = process_time()
        yield
        self._seconds += process_time() - start

    def _trial(self, program: Program, answer: Program | Failure) -> Trial:
        with self._metered(), within(_MAX_CPU_SECONDS_EACH):
            return self._harness.trial(program, answer)

    def _may_use(self, names: Sequence[str]) -> bool:
        return self._ops is None or self._ops.issuperset(names)

    def _confirm_hang(self) -> Shrinking[None]:
        """Candidates had far less time than the engine is due."""
        if self.best is not self._sure:
            (answer,) = yield from self._fold([self.best.before], Verdict.CRASH)
            trial = self._harness.trial(self.best.before, answer)
            self.best = self._sure = trial if trial.fault == self._sure.fault else self._sure

    def _fold(
        self, programs: Sequence[Program], likely: Verdict = Verdict.UNCHANGED
    ) -> Shrinking[list[Program | Failure]]:
        folded: Folded = yield Folds(programs, likely)
        self._seconds += folded.seconds
        self._boldness = max(2, _ALTERNATIVES_PER_ROUND // folded.askers)
        return folded.answers

    def _end_if_late(self) -> Shrinking[None]:
        """Past the deadline no question is answered, so one that is asked ends the work."""
        if time.time() >= self._deadline:
            yield Folds((), self.best.verdict)

    def _sweep(self, passes: Sequence[Pass]) -> Shrinking[bool]:
        """Whether it got further."""
        yield from self._end_if_late()
        first, base = self.best, self.best.before
        edits = (edit for each in passes for edit in each(base))
        is_deadly = first.is_deadly
        width = _FIRST_DEADLY_WIDTH if is_deadly else _WIDTH
        sweep = Sweep(base, edits, self._refuted_for(base))
        while len(self._tried) < _MAX_CANDIDATES:
            with self._metered():
                unions = sweep.unions()[: 1 if is_deadly else None]
            singles = sweep.singles(self._is_new, 1 if is_deadly else self._boldness)
            # Each candidate is a copy of the function, which may be very long.
            in_time = takewhile(lambda _: time.time() < self._deadline, singles)
            # A costly crash gets no candidate that an earlier one could make needless.
            width = 1 if self._is_costly and first.verdict is Verdict.CRASH else width
            count = min(width, _room_for(self.best.before)) if self._allowance > 0 else 0
            with self._metered():
                batch = unions + within_memory_limit(partial(list, islice(in_time, count)))
            yield from self._end_if_late()
            if not batch:
                break
            answers = yield from self._fold([each.program for each in batch], first.verdict)
            allowance, pairs = self._allowance, [*zip(batch, answers, strict=True)]
            if self._is_strict:
                yield from self._judge_strictly(pairs)
            self._weigh(sweep, pairs[: len(unions)], pairs[len(unions) :])
            width = min(_WIDTH, 2 * width) if self._allowance == allowance else width
        return self.best is not first

    def _judge_strictly(self, pairs: list[tuple[Candidate, Program | Failure]]) -> Shrinking[None]:
        trials = {each.text: self._trial(each.program, answer) for each, answer in pairs}
        alike = {text: trial for text, trial in trials.items() if trial.fault == self.best.fault}
        found: list[Blame | None] = (yield Blames([*alike.values()])) if alike else []
        for (text, trial), blame in zip(alike.items(), found, strict=True):
            trials[text] = trial._replace(culprit=blame and blame.culprit)
        self._judged = trials

    def _refuted_for(self, program: Program) -> set[Hashable]:
        """Arithmetic gets every edit again: there one step opens the next, and edits are few."""
        if all(map(is_lanewise, computing_ops(program))):
            return set()
        return self._refuted.setdefault(_names(program), set())

    def _is_new(self, text: str) -> bool:
        is_new = text not in self._tried
        self._tried.add(text)
        return is_new

    def _weigh(
        self,
        sweep: Sweep,
        unions: list[tuple[Candidate, Program | Failure]],
        singles: list[tuple[Candidate, Program | Failure]],
    ) -> None:
        start = self.best
        for candidate, answer in unions:
            if trial := self._with_fault(candidate, answer):
                self.best = trial
                self._tried.add(candidate.text)
                sweep.keep(candidate)
                break
        else:
            sweep.drop_first_postponed()
        for candidate, answer in singles:
            if not sweep.is_open(candidate):
                self._tried.discard(candidate.text)
            elif not (trial := self._with_fault(candidate, answer)):
                sweep.refute(candidate)
            elif self.best is start:
                self.best = trial
                sweep.keep(candidate)
            else:
                self._tried.discard(candidate.text)
                sweep.postpone(candidate)
        for candidate, answer in (*unions, *singles) if start.after else ():
            if candidate.program is not self.best.before and isinstance(answer, Program):
                candidate.program.dismantle()
                answer.dismantle()

    def _with_fault(self, candidate: Candidate, answer: Program | Failure) -> Trial | None:
        best = self.best
        if self._is_cutting and not (best.after and isinstance(answer, Program)):
            self._answers_to_cuts[candidate.text] = answer
        if isinstance(answer, Program) and (best.after is None or time.time() >= self._deadline):
            return None
        trial = self._judged.get(candidate.text) or self._trial(candidate.program, answer)
        if trial.verdict not in (Verdict.UNCHANGED, Verdict.REJECTED):
            self._allowance -= 1
        self._is_costly |= best.is_deadly and trial.is_costly
        if trial.fault != best.fault and not _may_be_one_crash(best, trial):
            return None
        if self._is_strict and not (trial.culprit and trial.culprit.is_like(best.culprit)):
            return None
        # Later ops may turn a wrong value into poison. Any other new symptom is another fault.
        if trial.symptom != best.symptom and not self._only_loses_users(trial.before):
            return None
        return trial._replace(culprit=best.culprit)

    def _only_loses_users(self, program: Program) -> bool:
        is_chain = all(map(is_lanewise, computing_ops(program)))
        return self._is_cutting and (not is_chain or _feeds(program) <= _feeds(self.best.before))

    def _take_faulty_piece(self) -> bool:
        """Where a piece alone is mishandled, the other ops only change how that shows."""
        base, fault = self.best.before, self.best.fault
        if fault.kind not in (*BAD_OUTPUT, Verdict.CRASH) or _has_regions(base) or self._is_strict:
            return False
        for edit in islice(pieces(base), _WIDTH):
            if time.time() >= self._deadline:
                break
            with self._metered():
                piece = edited(base, [edit])
            answer = self._answers_to_cuts.pop(str(piece), None)
            if answer and len(_names(piece)) < len(_names(base)):
                trial = self._trial(piece, answer)
                is_other = trial.fault != fault and trial.standing is fault.standing
                if is_other and (trial.verdict in BAD_OUTPUT or _is_astray(self.best, trial)):
                    self.best = self._sure = trial._replace(culprit=self.best.culprit)
                    self._allowance = _MAX_DEATHS_IN_CUTS.get(trial.verdict, math.inf)
                    return True
        return False

    def _splice(self) -> Shrinking[bool]:
        """Does the engine's right steps for it, so that the first wrong one is left."""
        yield from self._end_if_late()
        base = self.best.before
        with self._metered():
            found = [*islice(parts(base), _room_for(base))]
        answers = (yield from self._fold([part.program for part in found])) if found else ()
        splices = [
            part.splice(folded)
            for part, folded in zip(found, answers, strict=True)
            if isinstance(folded, Program) and part.is_simplified_in(folded)
            if self._may_use(_names(folded))
        ]
        self._is_cutting = True
        return (yield from self._sweep([lambda _: iter(splices)]))


def _is_astray(best: Trial, cut: Trial) -> bool:
    """A jump through a stray pointer ends at no named frame, and elsewhere on each program."""
    return best.fault.is_astray and cut.is_deadly and cut.standing is best.standing


def _may_be_one_crash(best: Trial, cut: Trial) -> bool:
    return cut.verdict is Verdict.CRASH and _is_astray(best, cut)


def _room_for(program: Program) -> int:
    """How many candidates of about its size to fold at once."""
    return max(2, min(_WIDTH, _MAX_OPS_AT_ONCE // sum(1 for _ in program.function.walk())))


def _names(program: Program) -> tuple[str, ...]:
    return tuple(op.name for op in computing_ops(program))


def _feeds(program: Program) -> set[tuple[str, int, str]]:
    """Which kind of op makes each operand."""
    return {
        (op.name, place, value.owner.name if value.owner else "")
        for op in computing_ops(program)
        for place, value in enumerate(op.operands)
    }


def _has_regions(program: Program) -> bool:
    return any(op.regions and not has_implied_body(op) for op in program.entry.operations)
