"""The pattern, folder or pass that first goes wrong on a program."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from foldcheck.engines.pipelines import passes_in
from foldcheck.engines.steps import first_wrong_steps
from foldcheck.engines.text_engine import as_text_engine
from foldcheck.findings.features import computing_ops, form_of
from foldcheck.findings.trials import Culprit, Harness, Rewriter, Trial
from foldcheck.ir import Operation, Program
from foldcheck.protocol.engine import Failure
from foldcheck.verdicts import Verdict

BAD_OUTPUT = (Verdict.WRONG, Verdict.INVALID)


class Blame(NamedTuple):
    """`before` is the last right program on the way, which the culprit then takes."""

    culprit: Culprit
    before: Program


def blames(harness: Harness, trials: Sequence[Trial]) -> list[Blame | None]:
    """`None` where the engine cannot tell. A folder has no name yet."""
    engine = as_text_engine(harness.engine)
    if engine is None or not trials:
        return [None] * len(trials)
    programs, outputs = [t.before for t in trials], {t.before: t.after for t in trials}

    def is_wrong(before: Program, after: Program | Failure) -> bool:
        known = outputs[before]
        if isinstance(after, Program) and known and after.same_as(known):
            return True
        return harness.trial(before, after).verdict.is_finding

    if (passes := passes_in(engine.flags)) == ["canonicalize"]:
        steps = first_wrong_steps(engine, programs, is_wrong)
        return [step and Blame(_of_step(step.pattern), step.before) for step in steps]
    if (folded := engine.folded_alone(programs)) is None:
        return [None] * len(trials)
    own = Culprit(Rewriter.PASS, passes[0] if len(set(passes)) == 1 else "")
    return [
        Blame(_of_step(None) if _is_bad(answer) and is_wrong(program, answer) else own, program)
        for program, answer in zip(programs, folded, strict=True)
    ]


def _is_bad(answer: Program | Failure) -> bool:
    return isinstance(answer, Program) or answer.verdict is Verdict.INVALID


def _of_step(pattern: str | None) -> Culprit:
    return Culprit(Rewriter.FOLDER, "") if pattern is None else Culprit(Rewriter.PATTERN, pattern)


def named(harness: Harness, found: Sequence[Blame | None]) -> list[Culprit | None]:
    """Each culprit, and for a folder its op. The programs should be shrunk.

    An op may go because it folds, or because its user has looked through it. So each result gets
    one more use: the first op that still goes is the one, and else the last that changes.
    """
    programs = [x.before for x in found if x and x.culprit.kind is Rewriter.FOLDER]
    asked = [p for p in programs if len({op.name for op in computing_ops(p)}) > 1]
    engine = as_text_engine(harness.engine)
    answers = engine.folded_alone([*map(_with_uses, asked)]) if engine and asked else None
    folded = dict(zip(asked, answers or (), strict=False))
    return [
        x.culprit._replace(name=_folded_op(x.before, folded.get(x.before)))
        if x and x.culprit.kind is Rewriter.FOLDER
        else x and x.culprit
        for x in found
    ]


def _with_uses(program: Program) -> Program:
    copy = program.clone()
    ops = copy.entry.operations
    ops.insert(-1, Operation("foldcheck.use", [value for op in ops[:-1] for value in op.results]))
    return copy


def _folded_op(before: Program, after: Program | Failure | None) -> str:
    ops = computing_ops(before)
    if isinstance(after, Program):
        left = computing_ops(after)
        gone = Counter(op.name for op in ops) - Counter(op.name for op in left)
        forms = set(map(form_of, left))
        ops = [op for op in ops if op.name in gone][:1] or [
            op for op in ops if form_of(op) not in forms
        ]
    else:
        ops = [op for op in ops if op in before.entry.operations]
    return ops[-1].name if ops else ""


def with_culprits(harness: Harness, trials: Sequence[Trial]) -> list[Trial]:
    bad = [trial for trial in trials if trial.verdict in BAD_OUTPUT]
    culprits = dict(zip(map(id, bad), named(harness, blames(harness, bad)), strict=True))
    return [trial._replace(culprit=culprits.get(id(trial))) for trial in trials]
