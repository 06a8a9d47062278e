"""A trial: one program, what the engine made of it, and the verdict."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from foldcheck.errors import FoldcheckError, place_of
from foldcheck.ir import Program
from foldcheck.protocol.engine import AsRead, Engine, Failure, FailureKind
from foldcheck.reasons import Ground
from foldcheck.verdicts import Judgement, Key, Symptom, Verdict

Judge = Callable[[Program, Program], Judgement]

INTERNAL_ERROR = "internal error: "


class Fault(NamedTuple):
    """What must stay the same while a finding shrinks."""

    kind: Verdict
    rule: str | None
    key: str


class Rewriter(Key):
    PATTERN = "pattern"
    FOLDER = "folder"
    PASS = "pass"


class Culprit(NamedTuple):
    """What first goes wrong. `name` is a folder's op, and is empty where it cannot be told."""

    kind: Rewriter
    name: str

    @property
    def title(self) -> str | None:
        return (
            (f"{self.name} fold" if self.kind is Rewriter.FOLDER else self.name)
            if self.name
            else None
        )

    def is_like(self, other: "Culprit | None") -> bool:
        """Which op folds can be told only of a shrunk program."""
        return other == self or bool(other and other.kind is self.kind is Rewriter.FOLDER)


class Trial(NamedTuple):
    """`key` and `output` are those of the engine's `Failure`, where it gave no program."""

    before: Program
    after: Program | None
    judgement: Judgement
    key: str = ""
    output: str | None = None
    culprit: Culprit | None = None

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def reason(self) -> str | None:
        return self.judgement.reason

    @property
    def symptom(self) -> Symptom | None:
        example = self.judgement.counterexample
        return example.symptom if example else None

    @property
    def fault(self) -> Fault:
        return Fault(self.judgement.verdict, self.judgement.rule, self.key)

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
        return answers

    def trial(self, before: Program, answer: Program | Failure) -> Trial:
        if isinstance(answer, Failure):
            ground = Ground.UNANSWERED if answer.kind is FailureKind.UNANSWERED else None
            judgement = Judgement(
                answer.verdict,
                answer.reason,
                rule=answer.rule,
                blocker=answer.blocker,
                ground=ground,
            )
            return Trial(before, None, judgement, answer.key, answer.output)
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


def internal_error(error: Exception) -> str:
    place, _ = place_of(error)
    return f"{INTERNAL_ERROR}{type(error).__name__} at {place}: {str(error)[:200]}"
