"""What an `*-opt` binary's last words mean."""

import re
import signal
from collections import Counter
from collections.abc import Callable

from foldcheck.engines.processes import Exit, Stop, ending
from foldcheck.engines.text_engine import fails_verifier, generalized
from foldcheck.protocol.engine import Failure, FailureKind
from foldcheck.verdicts import Verdict

DYING = "Stack dump"

_ERROR = re.compile(
    r"^(?:(?:within split at <stdin>:(\d+) offset |<stdin>):(\d+):(\d+)|\S[^\n]*?): error: (.*)",
    re.MULTILINE,
)
_FAILED_PASS = re.compile(r"^// -+// IR Dump After .* Failed.*\n", re.MULTILINE)
_DIAGNOSTIC = re.compile(r"error: |IR Dump After")
_FATAL = re.compile(r"^(?:LLVM ERROR|SUMMARY: \w+Sanitizer|Traceback \()", re.MULTILINE)
_OUT_OF_MEMORY = re.compile(r"LLVM ERROR: out of memory|std::bad_alloc")
_HEAP = re.compile(r"^(?:\w+\(\): |double free|corrupted |Fatal glibc error)", re.MULTILINE)
_LAST_WORDS = re.compile(
    r"Assertion .*failed|LLVM ERROR: .*|UNREACHABLE executed.*|what\(\): .*|SUMMARY: \w+Sanitizer.*"
)
_FRAME = re.compile(
    r"^(?: *#?\d+ +(?P<module>\S+) +0x(?P<address>[0-9a-f]+)(?: (?P<name>.*) \+ \d+)?"
    r"|(?P<path>\S+)\((?P<mangled>\w*)\+0x[0-9a-f]+\)\[0x(?P<absolute>[0-9a-f]+)\])$",
    re.MULTILINE,
)
_SYMBOLIZED = re.compile(r"^ *#\d+ 0x[0-9a-f]*([0-9a-f]{3}) ([^(\n].*|\(anon.*)", re.MULTILINE)
_SYSTEM = re.compile(r"(?:^|/)(?:libc[.-]|libstdc|libgcc|libpthread|libsystem|linux-vdso)")
_REWRITER = re.compile(r"::fold$|matchAndRewrite|::canonicalize$|Op4foldE")
_DRIVER = re.compile(r"mlir::Operation::fold|PatternApplicator|9Operation4foldE")
_PLACE = re.compile(r"\d+:\d+: ")
_MAX_SHOWN = 100_000
_KEY_FRAMES = 4
_OVERFLOW_FRAMES = 200


def has_died(exit: Exit) -> bool:
    """An opt binary that runs to its end exits with 0, or with 1 after a diagnostic."""
    if exit.status == 1 and (_FATAL.search(exit.stderr) or not _DIAGNOSTIC.search(exit.stderr)):
        return True
    return exit.stop is not None or exit.status not in (0, 1)


def has_declined(exit: Exit) -> bool:
    """Whether a pass ran, and failed."""
    return not has_died(exit) and bool(_FAILED_PASS.search(exit.stderr))


def is_dying(stderr: str) -> bool:
    """Whether it has begun to print its stack, and can be expected to finish."""
    return DYING in stderr and not _HEAP.search(stderr)


def death(exit: Exit, stderr: str, symbolized: Callable[[str], str] | None = None) -> Failure:
    """`symbolized` gives, for the key of a crash, its stack with the names of the frames."""
    if _FAILED_PASS.search(stderr):
        # The pass was over, and the engine was showing what it had made.
        return refusal(stderr, 1)._replace(output=None)
    if _HEAP.search(stderr):
        # The damage is noticed far from its cause, and can make the crash handler stall.
        return Failure(
            Verdict.CRASH,
            "the engine corrupted its heap",
            "corrupt heap",
            kind=FailureKind.UNLOCATED,
        )
    if exit.stop and DYING not in stderr:
        verdict = Verdict.UNSUPPORTED if exit.stop is Stop.LATE else Verdict.HANG
        kind = FailureKind.OUT_OF_ROOM if exit.stop in (Stop.FLOOD, Stop.MEMORY) else None
        return Failure(verdict, f"the engine {exit.stop.value}", kind=kind)
    if _OUT_OF_MEMORY.search(stderr):
        return Failure(
            Verdict.HANG, f"the engine {Stop.MEMORY.value}", kind=FailureKind.OUT_OF_ROOM
        )
    how = "crashed" if exit.stop else ending(exit.status or 0)
    frames = _frames(stderr)
    if len(frames) > _OVERFLOW_FRAMES:
        repeated = min((frame for frame, count in Counter(frames).items() if count > 2), default="")
        reason, key = "the engine overflowed its stack", f"recursion {repeated}"
        return Failure(Verdict.CRASH, reason, key, kind=FailureKind.OUT_OF_ROOM)
    culprits = _culprits(frames)
    words = _LAST_WORDS.search(stderr)
    key = " < ".join(culprits) or (generalized(words[0]) if words else how)
    # The key stays as it is, so that it does not depend on whether a symbolizer is installed.
    if symbolized and culprits and not _named(culprits):
        names = {f"+{at}": name for at, name in _SYMBOLIZED.findall(symbolized(key))}
        culprits = _culprits([_without_arguments(names.get(f, f)) for f in culprits])
    frame = _named(culprits) or next((f"the frame at {frame}" for frame in culprits), None)
    reason = f"the engine {how}{f' in {frame}' if frame else ''}"
    reason = f"{reason}: {words[0][:300]}" if words else reason
    is_killed = not exit.stop and exit.status in (-signal.SIGKILL, 128 + signal.SIGKILL)
    return Failure(Verdict.CRASH, reason, key, kind=FailureKind.UNLOCATED if is_killed else None)


def _named(culprits: list[str]) -> str | None:
    """The outermost method, which is the folder or pattern; or else the innermost function."""
    names = [frame for frame in culprits if not frame.startswith("+")]
    return next(iter([name for name in reversed(names) if "::" in name] or names), None)


def _frames(stderr: str) -> list[str]:
    """The stack below the signal handler. A frame with no name is its place within a page."""
    frames = []
    for match in _FRAME.finditer(stderr):
        module = (match["module"] or match["path"]).rpartition("/")[2]
        name = _without_arguments(match["name"] or match["mangled"] or "")
        offset = (match["address"] or match["absolute"])[-3:]
        frames.append(None if _SYSTEM.search(module) else name or f"+{offset}")
    start = frames.index(None) if None in frames[:8] else 0
    return [frame for frame in frames[start:] if frame]


def _without_arguments(name: str) -> str:
    name, found = name.replace("(anonymous namespace)::", ""), 1
    while found:
        name, found = re.subn(r"<[^<>]*>", "", name)
    return name.partition("(")[0].rpartition(" ")[2]


def _culprits(frames: list[str]) -> list[str]:
    """The innermost frames, down to the folder or pattern: its callers vary with the input."""
    culprits: list[str] = []
    for frame in frames[:_KEY_FRAMES]:
        if culprits and _DRIVER.search(frame):
            break
        culprits.append(frame)
        if _REWRITER.search(frame):
            break
    return culprits


def refusal(stderr: str, first_line: int) -> Failure:
    """Why a chunk that starts at `first_line` of the input gave no output.

    The reason for a rejection starts with `line:column: ` within the chunk, where that is known.
    """
    diagnostics, *dump = _FAILED_PASS.split(stderr, maxsplit=1)
    error = _ERROR.search(diagnostics)
    if dump and error:
        shown = dump[0].strip() if len(dump[0]) < _MAX_SHOWN else None
        return fails_verifier(error[4], shown)
    if dump:
        return Failure(Verdict.HANG, "the pass gave up without converging", "no convergence")
    if error is None:
        reason = "the engine printed nothing for it, and no error"
        return Failure(Verdict.INVALID, reason, "no output", kind=FailureKind.NO_OUTPUT)
    split, line, column, message = error.groups()
    if line is None:
        return Failure(Verdict.REJECTED, message)
    within = int(split or 1) + int(line) - first_line
    return Failure(Verdict.REJECTED, f"{max(within, 1)}:{column}: {message}")


def is_declined(failure: Failure) -> bool:
    """Whether it is a pass that refused the input, and not the parser, which names a place."""
    return failure.verdict == Verdict.REJECTED and not _PLACE.match(failure.reason)


def is_about_input(failure: Failure) -> bool:
    """False for a failure that a wrong flag or pipeline could also explain."""
    return not is_declined(failure) and failure.kind is not FailureKind.NO_OUTPUT
