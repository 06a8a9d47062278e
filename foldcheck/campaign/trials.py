"""A trial: one program, what the engine made of it, and the verdict."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from foldcheck.campaign.ceiling import within_headroom
from foldcheck.errors import FoldcheckError, place_of
from foldcheck.ir import Program
from foldcheck.protocol.engine import AsRead, Engine, Failure
from foldcheck.protocol.verdicts import Judgement, Verdict
from foldcheck.reasons import Ground

if TYPE_CHECKING:
    from foldcheck.dialects import Op

Judge = Callable[[Program, Program], Judgement]

INTERNAL_ERROR = "internal error"


class Fault(NamedTuple):
    """What must stay the same while a finding shrinks."""

    kind: Verdict
    rule: str | None
    key: str


class Trial(NamedTuple):
    """`key` and `output` are those of the engine's `Failure`, where it gave no program."""

    before: Program
    after: Program | None
    judgement: Judgement
    key: str = ""
    output: str | None = None

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def reason(self) -> str | None:
        return self.judgement.reason

    @property
    def symptom(self) -> str | None:
        """`undefined` or `poison`, where the output is so and the input is not."""
        example = self.judgement.counterexample
        if example is None:
            return None
        expected, actual = " ".join(example.expected), " ".join(example.actual)
        # The input may be poison in another lane than the output.
        lanes = [(expected, actual), *zip(expected.split(", "), actual.split(", "), strict=False)]
        for word in ("undefined", "poison"):
            if any(new.count(word) > old.count(word) for old, new in lanes):
                return word
        return None

    @property
    def fault(self) -> Fault:
        return Fault(self.judgement.verdict, self.judgement.rule, self.key)

    def dismantle_if_passed(self) -> None:
        """A pair is cheapest to free right after its verdict, while it is in the cache."""
        if not self.verdict.is_finding:
            self.before.dismantle()
            if self.after:
                self.after.dismantle()


class Bench(NamedTuple):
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
            judgement = Judgement(
                answer.verdict, answer.reason, rule=answer.rule, blocker=answer.blocker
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
    return f"{INTERNAL_ERROR}: {type(error).__name__} at {place}: {str(error)[:200]}"


def bench_for(
    engine: Engine,
    quick: bool = False,
    index_width: int | None = None,
    meanings: Mapping[str, "type[Op]"] | None = None,
) -> Bench:
    """`engine`, judged by refinement under the readings that its release is granted.

    `meanings` outrank the ops of the same names that users have declared.
    """
    from foldcheck.campaign.purity import Purity
    from foldcheck.oracles.refinement import QUICK, THOROUGH, Options, judge

    purity = Purity(engine)
    options = Options(
        engine.readings,
        index_width,
        meanings=(lambda op: meanings.get(op.name)) if meanings else None,
        effort=QUICK if quick else THOROUGH,
        is_registered=lambda name: bool(engine.known_ops([name])),
        is_pure=purity.is_pure,
        has_properties=engine.has_properties,
    )

    def judge_within_headroom(before: Program, after: Program) -> Judgement:
        return within_headroom(lambda: judge(before, after, options))

    return Bench(
        engine, judge_within_headroom if quick else partial(judge, options=options), purity.expect
    )
