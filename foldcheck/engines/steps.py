"""Which of an engine's rewrites first makes a program wrong."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from foldcheck.engines.opt.batches import QUIET_FLAGS
from foldcheck.engines.opt.engine import OptEngine
from foldcheck.engines.pipelines import passes_in, without_patterns
from foldcheck.engines.releases import PATTERN_ACTIONS
from foldcheck.ir import Program
from foldcheck.protocol.engine import Engine, Failure

_ATTEMPT = re.compile(r"begins .*?`apply-pattern pattern: (.*?)`")


class Step(NamedTuple):
    """`pattern` is `None` where folders alone go wrong, and empty for a pattern with no name.

    `before` is the last right program, and `after` the first wrong one. Folders run after every
    pattern, so the fault may also be in a fold that only this pattern makes possible.
    """

    pattern: str | None
    before: Program
    after: Program | Failure


def first_wrong_step(
    engine: Engine, program: Program, is_wrong: Callable[[Program | Failure], bool]
) -> Step | None:
    """`None` where the engine cannot tell. It takes a process start for each halving."""
    if not isinstance(engine, OptEngine) or passes_in(engine.flags) != ["canonicalize"]:
        return None
    (folded,) = engine.fold_with([program], without_patterns(engine.flags))
    if is_wrong(folded):
        return Step(None, program, folded)
    names = pattern_attempts(engine, program)
    after = cache(lambda count: after_attempts(engine, program, count))
    index = bisect_left(range(len(names)), True, key=lambda n: is_wrong(after(n + 1)))
    if index == len(names):
        return None
    before = after(index)
    return Step(names[index], before if isinstance(before, Program) else program, after(index + 1))


def pattern_attempts(engine: OptEngine, program: Program) -> list[str]:
    """The name of each pattern that the engine tries, whether it then applies or not."""
    if engine.release.major < PATTERN_ACTIONS:
        return []
    flags = (*engine.flags, *QUIET_FLAGS, "--log-actions-to=-")
    exit = engine.binary.ask(*flags, input=engine.source(program).encode())
    names = _ATTEMPT.findall(exit.stdout + exit.stderr)
    return [name.replace("(anonymous namespace)::", "").strip() for name in names]


def after_attempts(engine: OptEngine, program: Program, count: int) -> Program | Failure:
    """What the engine makes of `program` if only the first `count` attempts may apply."""
    counter = f"--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={count}"
    return engine.fold_with([program], (*engine.flags, counter))[0]
