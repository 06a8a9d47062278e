"""Which of an engine's rewrites first makes a program wrong.

The engine runs a pipeline that takes turns: all folds, then one pattern. It prints the program
after each turn, so one process start serves any number of programs.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from foldcheck.engines.opt.batches import QUIET_FLAGS, SEPARATOR, unsplittable
from foldcheck.engines.opt.engine import OptEngine, as_opt_engine
from foldcheck.engines.opt.tracing import LOGGING, PASS_BEGINS, last_attempt
from foldcheck.engines.pipelines import FOLDS_ONLY
from foldcheck.engines.releases.differences import COUNTED_REWRITES, PATTERN_ACTIONS
from foldcheck.ir import Program, programs_in
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.verdicts import Verdict

_MAX_PATTERNS = 4
_ONE_PATTERN = "--canonicalize=max-num-rewrites=1 max-iterations=1"
_PRINTING = ("--mlir-print-ir-after-all", "--mlir-print-local-scope")
_DUMP = re.compile(r"^// -+// IR Dump After ([^\n]*)\n(.*?^\}\)[^\n]*)?", re.MULTILINE | re.DOTALL)
_UNVERIFIED = Failure(Verdict.INVALID, "it fails the verifier")

IsWrong = Callable[[Program, Program | Failure], bool]


class Step(NamedTuple):
    """`pattern` is `None` where folders go wrong, and empty for a pattern with no known name.

    `before` is the last right program.
    """

    pattern: str | None
    before: Program


class _Turn(NamedTuple):
    """`output` is `None` where it fails the verifier."""

    pattern: str | None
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


def _runs(engine: OptEngine, programs: Sequence[Program]) -> Iterator[list[_Turn]]:
    """The turns for each program, up to and with the one on which the engine dies."""
    count = _MAX_PATTERNS if engine.release.major >= COUNTED_REWRITES else 0
    passes = [*FOLDS_ONLY, *(_ONE_PATTERN, *FOLDS_ONLY) * count]
    logging = LOGGING if engine.release.major >= PATTERN_ACTIONS else ["--mlir-print-op-generic"]
    text = SEPARATOR.join(unsplittable(engine.source(p)) for p in programs)
    exit = engine.binary.ask(
        *(*passes, *QUIET_FLAGS, *_PRINTING, *logging, "--split-input-file"),
        input=text.encode(errors="surrogateescape"),
        tries=1,
    )
    dumps = _DUMP.findall(exit.stderr)
    logs = [*PASS_BEGINS.split(exit.stdout)[1:], *[""] * len(dumps)]
    turns: list[_Turn] = []
    for (header, dump), log in zip(dumps, logs, strict=False):
        name = attempt.identity if (attempt := last_attempt(log)) else ""
        turns.append(_Turn(name if len(turns) % 2 else None, None if "Failed" in header else dump))
        if len(turns) == len(passes) or turns[-1].output is None:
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
            return Step(pattern, before)
        if isinstance(after, Program) and output:
            before, seen = after, output
    return None


def _read(engine: OptEngine, program: Program, output: str) -> Program | Failure:
    operations = engine.read(output)
    if isinstance(operations, Failure):
        return operations
    named = (found for found in programs_in(operations) if found.name == program.name)
    return engine.matched(program, next(named, None))
