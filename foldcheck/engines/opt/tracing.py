"""Which of `canonicalize`'s patterns fire on each program, from a stock binary's log of actions.

The log names each attempt, and not its outcome. So folds run alone first, and then each iteration
may apply one pattern. The first iteration starts with nothing to fold: if another follows, its last
attempt fired. In a later one, that is sure only if it stopped before the op's last pattern.
"""

import os
import re
from collections.abc import Sequence
from functools import lru_cache

from foldcheck.engines.opt.batches import QUIET_FLAGS
from foldcheck.engines.opt.binary import Binary
from foldcheck.engines.pipelines import NO_PATTERNS
from foldcheck.protocol.engine import CANONICALIZE, Coverage, Pattern, Trace

GENERIC = "--mlir-print-op-generic"
PASS_BEGINS = re.compile(r"Action `pass-execution` running `(?!mlir::detail::OpToOp)")

_MAX_PATTERNS = 6
_MAX_STARTS, _SKIPPED = 3, 16
_PASSES = (
    f"--pass-pipeline=builtin.module(builtin.module(canonicalize{{{NO_PATTERNS}}},"
    f"canonicalize{{max-num-rewrites=1 max-iterations={_MAX_PATTERNS + 1}}}))"
)
_ITERATION_BEGINS = "Action GreedyPatternRewriteIteration("
_ATTEMPT_BEGINS = "`apply-pattern pattern: "
_ATTEMPT = re.compile(_ATTEMPT_BEGINS + r'([^"\n]*) \((?:%[^"\n]* = )?"([^"\n]+)"')


def logged_to(path: str) -> list[str]:
    return [f"--log-actions-to={path}", GENERIC, "--mlir-print-assume-verified"]


@lru_cache(maxsize=4096)
def _pattern(logged: str, op: str) -> Pattern:
    return Pattern(re.sub(r"\(anonymous namespace\)::|\bmlir::", "", logged) or CANONICALIZE, op)


def last_attempt(log: str) -> Pattern | None:
    found = _ATTEMPT.match(log, max(0, log.rfind(_ATTEMPT_BEGINS)))
    return _pattern(*found.groups()) if found else None


def coverage(binary: Binary, sources: Sequence[str]) -> Coverage:
    """Patterns go in another order here, so the binary may die. Its last words are then lost."""
    tried: list[Pattern] = []
    traces: list[Trace | None] = []
    for _ in range(_MAX_STARTS):
        if left := sources[len(traces) :]:
            found = _in_one_start(binary, left)
            tried += found.tried
            traces += [*found.traces, *[None] * _SKIPPED][: len(left)]
    return Coverage(tried, traces)


def _in_one_start(binary: Binary, sources: Sequence[str]) -> Coverage:
    text = "".join([f'"builtin.module"() ({{\n{source}}}) : () -> ()\n' for source in sources])
    flags = (_PASSES, *QUIET_FLAGS, *logged_to("-"), "--verify-each=0", "-o", os.devnull)
    exit = binary.ask(*flags, input=text.encode(errors="surrogateescape"), tries=1)
    passes = PASS_BEGINS.split(exit.stdout)[1 : None if exit.status == 0 else -1]
    runs = [log.split(_ITERATION_BEGINS)[1:] for log in passes[1::2]]
    # Where nothing fires, each op meets all its patterns in their order.
    quiet = "".join([run[-1] for run in runs if 0 < len(run) <= _MAX_PATTERNS])
    tried = [_pattern(*attempt) for attempt in dict.fromkeys(_ATTEMPT.findall(quiet))]
    followed = set(tried) - set({pattern.op: pattern for pattern in tried}.values())
    traces = []
    for folding, run in zip(passes[::2], runs, strict=False):
        attempts = [last_attempt(log) for log in run[:-1]]
        fired = [each for n, each in enumerate(attempts) if each and (not n or each in followed)]
        traces.append(Trace(folding.count(_ITERATION_BEGINS) > 1, tuple(dict.fromkeys(fired))))
    return Coverage(tried, traces)
