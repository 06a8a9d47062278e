"""Which of an engine's rewrites first makes a program wrong.

The engine runs a pipeline that takes turns: all folds, then one pattern. It prints the program
after each turn, so one process start serves any number of programs.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from foldcheck.engines.opt.batches import QUIET_FLAGS, SEPARATOR, unsplittable
from foldcheck.engines.opt.engine import OptEngine, as_opt_engine
from foldcheck.engines.opt.failures import has_died
from foldcheck.engines.opt.tracing import GENERIC, PASS_BEGINS, last_attempt, logged_to
from foldcheck.engines.pipelines import FOLDS_ONLY
from foldcheck.engines.processes import Exit, unbuffered_file
from foldcheck.engines.releases.differences import COUNTED_REWRITES, PATTERN_ACTIONS
from foldcheck.ir import Program, programs_in
from foldcheck.protocol.engine import Engine, Failure, Pattern
from foldcheck.verdicts import Verdict

_MAX_PATTERNS = 4
_SECONDS_FOR_ONE, _SECONDS_FOR_MANY = 0.3, 4.0
_ONE_PATTERN = "--canonicalize=max-num-rewrites=1 max-iterations=1"
_PRINTING = ("--mlir-print-ir-after-all", "--mlir-print-local-scope")
_DUMP = re.compile(r"^// -+// IR Dump After ([^\n]*)\n(.*?^\}\)[^\n]*)?", re.MULTILINE | re.DOTALL)
_UNVERIFIED = Failure(Verdict.INVALID, "it fails the verifier")

IsWrong = Callable[[Program, Program | Failure], bool]


class Step(NamedTuple):
    """`pattern` is `None` where folders go wrong, and empty for a pattern with no known name.

    `before` is the last right program, and `root` the op that the pattern starts from.
    """

    pattern: str | None
    before: Program
    root: str = ""

    @classmethod
    def of(cls, pattern: Pattern | None, before: Program) -> "Step":
        return cls(pattern.identity, before, pattern.op) if pattern else cls(None, before)


class _Turn(NamedTuple):
    """`output` is `None` where it fails the verifier."""

    pattern: Pattern | None
    output: str | None


def first_wrong_steps(
    engine: Engine, programs: Sequence[Program], is_wrong: IsWrong
) -> list[Step | None]:
    """`None` where the engine cannot tell, or is right for as long as it is followed."""
    steps: list[Step | None] = []
    opt = as_opt_engine(engine)
    if opt and opt.flags == FOLDS_ONLY:
        pairs = zip(programs, opt.fold(programs), strict=True)
        return [Step(None, before) if is_wrong(before, after) else None for before, after in pairs]
    if not opt or not opt.only_canonicalizes:
        return [None] * len(programs)
    while waiting := programs[len(steps) :]:
        for program, turns in zip(waiting, _runs(opt, waiting), strict=False):
            steps.append(_first_wrong(opt, program, turns, is_wrong))
    return steps


def fatal_step(engine: Engine, program: Program) -> Step | None:
    """The step on which the engine dies or stays, or else the last pattern if they never end."""
    opt = as_opt_engine(engine)
    if opt and opt.flags == FOLDS_ONLY:
        return Step(None, program)
    if not opt or not opt.only_canonicalizes:
        return None
    with unbuffered_file() as (path, written):
        exit = _take_turns(opt, [program], path, _SECONDS_FOR_ONE)
    dumps, logs = _DUMP.findall(exit.stderr), PASS_BEGINS.split("".join(written))[1:]
    if is_invalid := bool(dumps and "Failed" in dumps[-1][0]):
        dumps.pop()
    if is_invalid or exit.stop or has_died(exit):
        last = _read(opt, program, dumps[-1][1]) if dumps else program
        pattern = _attempt("".join(logs[-1:])) if len(dumps) % 2 else None
        return Step.of(pattern, last if isinstance(last, Program) else program)
    is_endless = len(dumps) == 2 * _MAX_PATTERNS + 1 and dumps[-2][1] != dumps[-3][1]
    return Step.of(_attempt("".join(logs[-2:-1])), program) if is_endless else None


def _attempt(log: str) -> Pattern:
    return last_attempt(log) or Pattern("", "")


def _passes(engine: OptEngine) -> list[str]:
    count = _MAX_PATTERNS if engine.release.major >= COUNTED_REWRITES else 0
    return [*FOLDS_ONLY, *(_ONE_PATTERN, *FOLDS_ONLY) * count]


def _take_turns(engine: OptEngine, programs: Sequence[Program], log: str, seconds: float) -> Exit:
    logging = logged_to(log) if engine.release.major >= PATTERN_ACTIONS else [GENERIC]
    text = SEPARATOR.join(unsplittable(engine.source(p)) for p in programs)
    return engine.binary.ask(
        *(*_passes(engine), *QUIET_FLAGS, *_PRINTING, *logging, "--split-input-file"),
        input=text.encode(errors="surrogateescape"),
        seconds=seconds,
        tries=1,
    )


def _runs(engine: OptEngine, programs: Sequence[Program]) -> Iterator[list[_Turn]]:
    """The turns for each program, up to and with the one on which the engine dies."""
    exit = _take_turns(engine, programs, "-", _SECONDS_FOR_MANY)
    dumps = _DUMP.findall(exit.stderr)
    logs = [*PASS_BEGINS.split(exit.stdout)[1:], *[""] * len(dumps)]
    turns: list[_Turn] = []
    for (header, dump), log in zip(dumps, logs, strict=False):
        pattern = _attempt(log) if len(turns) % 2 else None
        turns.append(_Turn(pattern, None if "Failed" in header else dump))
        if len(turns) == len(_passes(engine)) or turns[-1].output is None:
            yield turns
            turns = []
    if not dumps or turns:
        yield turns


def _first_wrong(
    engine: OptEngine, program: Program, turns: list[_Turn], is_wrong: IsWrong
) -> Step | None:
    before, seen = program, ""
    for pattern, output in turns:
        if output == seen:
            continue
        after = _UNVERIFIED if output is None else _read(engine, program, output)
        if is_wrong(program, after):
            return Step.of(pattern, before)
        if isinstance(after, Program) and output:
            before, seen = after, output
    return None


def _read(engine: OptEngine, program: Program, output: str) -> Program | Failure:
    operations = engine.read(output)
    if isinstance(operations, Failure):
        return operations
    named = (found for found in programs_in(operations) if found.name == program.name)
    return engine.matched(program, next(named, None))
