"""A trial: one program, what the engine made of it, and the verdict."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from foldcheck.engines.opt.strays import watching
from foldcheck.engines.pipelines import PipelineError
from foldcheck.errors import FoldcheckError, place_of
from foldcheck.findings.features import is_set
from foldcheck.ir import Program
from foldcheck.protocol.engine import AsRead, Engine, Failure, FailureKind
from foldcheck.reasons import Ground
from foldcheck.verdicts import Judgement, Key, Symptom, Verdict

Judge = Callable[[Program, Program], Judgement]

BAD_OUTPUT = (Verdict.WRONG, Verdict.INVALID)
INTERNAL_ERROR = "internal error: "
_INEXPRESSIBLE = Failure(Verdict.REJECTED, "its release lacks an attribute of the input")


class Standing(Enum):
    """Which builds have a fault: the one under test, its baseline, or both."""

    OWN = auto()
    FIXED = auto()
    SHARED = auto()


class Fault(NamedTuple):
    """What must stay the same while a finding shrinks."""

    kind: Verdict
    rule: str | None
    key: str
    standing: Standing = Standing.OWN

    @property
    def is_astray(self) -> bool:
        """Whether it is a crash whose stack names no method, as after a jump to a stray address."""
        return self.kind is Verdict.CRASH and "::" not in self.key


class Rewriter(Key):
    PATTERN = "pattern"
    FOLDER = "folder"
    PASS = "pass"


class Culprit(NamedTuple):
    """What first goes wrong. `name` is a folder's op, and is empty where it cannot be told.

    `root` is the op that a pattern started from.
    """

    kind: Rewriter
    name: str
    root: str = ""

    @property
    def title(self) -> str | None:
        return (
            (f"{self.name} fold" if self.kind is Rewriter.FOLDER else self.name)
            if self.name
            else None
        )

    def is_like(self, other: "Culprit | None") -> bool:
        """Which op folds can be told only of a shrunk program."""
        if other is None or other.kind is not self.kind:
            return False
        return other.name == self.name or self.kind is Rewriter.FOLDER


class Trial(NamedTuple):
    """`key` and `output` are those of the engine's `Failure`, where it gave no program."""

    before: Program
    after: Program | None
    judgement: Judgement
    key: str = ""
    output: str | None = None
    culprit: Culprit | None = None
    standing: Standing = Standing.OWN
    is_costly: bool = False
    """Whether the engine stalled or filled much memory, which takes as long as ten starts."""

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def reason(self) -> str | None:
        return self.judgement.reason

    @property
    def is_deadly(self) -> bool:
        """Whether it costs the engine's process each time that it is run."""
        return self.verdict in (Verdict.CRASH, Verdict.HANG)

    @property
    def symptom(self) -> Symptom | None:
        example = self.judgement.counterexample
        return example.symptom if example else None

    @property
    def fault(self) -> Fault:
        return Fault(self.judgement.verdict, self.judgement.rule, self.key, self.standing)

    def dismantle_if_passed(self) -> None:
        """A pair is cheapest to free right after its verdict, while it is in the cache."""
        if not self.verdict.is_finding:
            self.before.dismantle()
            if self.after:
                self.after.dismantle()


class Harness(NamedTuple):
    """An engine, and the judge of what it makes. `prepare` sees a batch before any is judged."""

    engine: Engine
    judge: Judge
    prepare: Callable[[Sequence[tuple[Program | None, Program | Failure]]], None] | None = None
    baseline: "Baseline | None" = None

    @property
    def alone(self) -> "Harness":
        return self._replace(baseline=None)

    def run(self, programs: Sequence[Program]) -> Iterator[Trial]:
        """Folds the programs in one batch, and judges each only when it is asked for."""
        return map(self.trial, programs, self.fold(programs))

    def fold(
        self, programs: Sequence[Program], likely: Sequence[Verdict] = ()
    ) -> list[Program | Failure]:
        """`likely`, if given, guesses the verdict on each program."""
        engine = self.engine
        answers = engine.fold_suspects(programs, likely) if likely else engine.fold(programs)
        if self.prepare:
            self.prepare(list(zip(programs, answers, strict=True)))
        if self.baseline:
            self.baseline.fold(programs, likely)
        return answers

    def trial(self, before: Program, answer: Program | Failure) -> Trial:
        trial = self._trial(before, answer)
        if self.baseline and trial.verdict.is_finding:
            return trial._replace(standing=self.baseline.standing_of(trial))
        return trial

    def _trial(self, before: Program, answer: Program | Failure) -> Trial:
        if isinstance(answer, Failure):
            ground = Ground.UNANSWERED if answer.kind is FailureKind.UNANSWERED else None
            judgement = Judgement(
                answer.verdict,
                answer.reason,
                rule=answer.rule,
                blocker=answer.blocker,
                ground=ground,
            )
            is_costly = answer.verdict is Verdict.HANG or answer.kind is FailureKind.OUT_OF_ROOM
            return Trial(before, None, judgement, answer.key, answer.output, is_costly=is_costly)
        try:
            judgement = self.judge(before, answer)
            if isinstance(answer, AsRead) and not judgement.verdict.is_finding:
                # The parser was not shown to be wrong, and the pipeline rewrote nothing.
                judgement = self.judge(answer, answer)
            return Trial(before, answer, judgement)
        except FoldcheckError as error:
            return Trial(before, answer, Judgement(Verdict.UNSUPPORTED, str(error)))
        except Exception as error:
            # A bug in one meaning costs this verdict, and not the run. The summary shows it.
            failed = Judgement(
                Verdict.UNSUPPORTED, internal_error(error), ground=Ground.INTERNAL_ERROR
            )
            return Trial(before, answer, failed)


class Baseline:
    """A build beside `tested`, and its answers to the last batch.

    A fault that it lacks is `unshared`.
    """

    def __init__(self, harness: Harness, tested: Engine, unshared: Standing = Standing.OWN) -> None:
        def is_new(op: str, key: str) -> bool:
            return tested.accepts_attribute(op, key) and not harness.engine.accepts_attribute(
                op, key
            )

        self._is_new = cache(is_new)
        self.harness = harness
        self._unshared = unshared
        self._refusal: Failure | None = None
        self._answers: dict[Program, Program | Failure] = {}

    def fold(self, programs: Sequence[Program], likely: Sequence[Verdict] = ()) -> None:
        answers: Sequence[Program | Failure] = ()
        try:
            with watching():  # Its stray crashes are none of the run's.
                answers = () if self._refusal else self.harness.fold(programs, likely)
        except PipelineError as error:  # The pass may be new.
            self._refusal = Failure(Verdict.REJECTED, str(error))
        answers = [self._refusal] * len(programs) if self._refusal else answers
        self._answers = {
            program: answer if self._can_express(program) else _INEXPRESSIBLE
            for program, answer in zip(programs, answers, strict=True)
        }

    def _can_express(self, program: Program) -> bool:
        """An older release takes an attribute that it lacks for one with no meaning."""
        return not any(
            self._is_new(op.name, key) and is_set(value)
            for op in program.function.walk()
            for key, value in op.attributes.items()
        )

    def answer(self, program: Program) -> Program | Failure:
        if program not in self._answers:
            self.fold([program])
        return self._answers[program]

    def trial(self, program: Program) -> Trial:
        return self.harness.trial(program, self.answer(program))

    def standing_of(self, trial: Trial) -> Standing:
        answer = self.answer(trial.before)
        is_same = isinstance(answer, Program) and trial.after and answer.same_as(trial.after)
        is_shared = is_same or self.trial(trial.before).verdict.is_finding
        return Standing.SHARED if is_shared else self._unshared


def internal_error(error: Exception) -> str:
    place, _ = place_of(error)
    return f"{INTERNAL_ERROR}{type(error).__name__} at {place}: {str(error)[:200]}"
