"""The pattern, folder or pass that first goes wrong on a program."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from foldcheck.engines.pipelines import passes_in
from foldcheck.engines.steps import IsWrong, Step, fatal_step, first_wrong_steps
from foldcheck.engines.text_engine import TextEngine, as_text_engine
from foldcheck.findings.features import computing_ops, form_of
from foldcheck.findings.trials import BAD_OUTPUT, Culprit, Harness, Rewriter, Trial
from foldcheck.ir import Block, Operation, Program, is_constant, make_function
from foldcheck.protocol.engine import Engine, Failure

_MAX_STEPS, _MAX_OPS_TO_TRY = 40, 8
_A_FOLDER = Culprit(Rewriter.FOLDER, "")


class Blame(NamedTuple):
    """`before` is the last right program on the way, which the culprit then takes."""

    culprit: Culprit
    before: Program


def blames(harness: Harness, trials: Sequence[Trial]) -> list[Blame | None]:
    """`None` where the engine cannot tell. A folder of a binary has no name yet."""
    engine, harness = as_text_engine(harness.engine), harness.alone
    hits = {trial.before: trial for trial in trials}

    def is_wrong(before: Program, after: Program | Failure) -> bool:
        """A wrong value on the way to a crash, or to invalid output, is another fault."""
        if isinstance(after, Failure):
            return after.verdict.is_finding
        known = hits[before].after
        if known is None:
            return False
        return after.same_as(known) or harness.trial(before, after).verdict.is_finding

    if engine is None or not trials:
        return [_by_own_steps(harness.engine, trial.before, is_wrong) for trial in trials]
    if passes_in(engine.flags) != ["canonicalize"]:
        return _of_passes(engine, [trial.before for trial in trials], is_wrong)
    bad = [trial.before for trial in trials if trial.verdict in BAD_OUTPUT]
    steps = dict(zip(bad, first_wrong_steps(engine, bad, is_wrong), strict=True))
    found = [steps[p] if p in steps else fatal_step(engine, p) for p in (t.before for t in trials)]
    return [step and Blame(_of_step(step), step.before) for step in found]


def _by_own_steps(engine: Engine, program: Program, is_wrong: IsWrong) -> Blame | None:
    """By halving, since each verdict may be dear. A later step seldom mends what one broke."""
    steps = [*islice(engine.steps(program), _MAX_STEPS)]
    first = bisect_left(steps, True, key=lambda step: is_wrong(program, step[1]))
    if first == len(steps):
        return None
    rule, before = steps[first][0], steps[first - 1][1] if first else program
    before = before if isinstance(before, Program) else program
    culprit = _of_step(Step.of(rule, before)) if rule.name else Culprit(Rewriter.FOLDER, rule.op)
    return Blame(culprit, before)


def _of_passes(
    engine: TextEngine, programs: Sequence[Program], is_wrong: IsWrong
) -> list[Blame | None]:
    """The folders if they go wrong alone, and else the first pass after which it shows."""
    if (folded := engine.folded_alone(programs)) is None:
        return [None] * len(programs)
    found = {
        program: _A_FOLDER
        for program, answer in zip(programs, folded, strict=True)
        if is_wrong(program, answer)
    }
    passes = passes_in(engine.flags)
    is_list = len(passes) == len(engine.flags) and all(map(engine.is_pass, passes))
    for count in range(1, len(passes) if is_list else 0):
        left = [program for program in programs if program not in found]
        answers = engine.fold_with(left, engine.flags[:count]) if left else []
        for program, answer in zip(left, answers, strict=True):
            if is_wrong(program, answer):
                found[program] = Culprit(Rewriter.PASS, passes[count - 1])
    last = Culprit(Rewriter.PASS, passes[-1] if is_list or len(set(passes)) == 1 else "")
    return [Blame(found.get(program, last), program) for program in programs]


def _of_step(step: Step) -> Culprit:
    return _A_FOLDER if step.pattern is None else Culprit(Rewriter.PATTERN, step.pattern, step.root)


def named(harness: Harness, found: Sequence[Blame | None]) -> list[Culprit | None]:
    """Each culprit, and for a folder its op. The programs should be shrunk.

    An op may go because it folds, or because its user has looked through it. So each result gets
    one more use: the first op that still goes is the one, and else the last that changes.
    """
    programs = [x.before for x in found if x and x.culprit == _A_FOLDER]
    asked = [p for p in programs if len({op.name for op in computing_ops(p)}) > 1]
    engine = as_text_engine(harness.engine)
    answers = engine.folded_alone([*map(_with_uses, asked)]) if engine and asked else None
    folded = dict(zip(asked, answers or (), strict=False))

    def name(program: Program) -> str:
        answer = folded.get(program)
        first = _first_to_fail(engine, program) if engine and isinstance(answer, Failure) else None
        return first or _folded_op(program, answer)

    return [
        x.culprit._replace(name=name(x.before)) if x and x.culprit == _A_FOLDER else x and x.culprit
        for x in found
    ]


def _first_to_fail(engine: TextEngine, program: Program) -> str | None:
    """With no output to go by: the op that ends the shortest start of the function that fails."""
    ends = [n for n, op in enumerate(program.entry.operations[:-1]) if not is_constant(op)]
    if len(program.function.regions[0]) > 1 or len(ends) > _MAX_OPS_TO_TRY:
        return None
    for end in ends:
        start = program.clone()
        kept = start.entry.operations[: end + 1]
        values = [value for op in kept for value in op.results]
        body = Block(start.entry.arguments, [*kept, Operation("func.return", values)])
        function = make_function(program.name, [body], values)
        for answer in engine.folded_alone([Program(function, program.symbols)]) or ():
            if isinstance(answer, Failure) and answer.verdict.is_finding:
                return None if kept[-1].regions else kept[-1].name
    return None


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
        ops = [op for op in ops if op in before.entry.operations and op.dialect != "builtin"] or ops
    return ops[-1].name if ops else ""


def with_culprits(harness: Harness, trials: Sequence[Trial]) -> list[Trial]:
    bad = [trial for trial in trials if trial.verdict.is_finding]
    culprits = dict(zip(map(id, bad), named(harness, blames(harness, bad)), strict=True))
    return [trial._replace(culprit=culprits.get(id(trial))) for trial in trials]
