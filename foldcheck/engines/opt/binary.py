"""Finds an `*-opt` binary, and asks it about itself."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from zlib import crc32

from foldcheck.engines import processes
from foldcheck.engines.opt import strays
from foldcheck.engines.opt.failures import death, has_died
from foldcheck.engines.pipelines import is_driver_flag, join_flags
from foldcheck.errors import FoldcheckError, suggestion
from foldcheck.paths import cache_folder, save_whole
from foldcheck.verdicts import Verdict

_START_SECONDS = 4.0
"""CPU time for a binary to start. An optimized `mlir-opt` takes 0.06."""

TRIES = 3
"""How often in a row a binary has to die on an input before that input is blamed."""

_MAX_NAMES_KEPT = 10_000
_IR_START = re.compile(
    r'^(?:"builtin\.module"|(?:builtin\.)?module .*\{$|[#!][\w$.]+ = |// -----$|\{-#)', re.MULTILINE
)
_IR_ENDS = ("\n}", "\n#-}", "\n// -----")
_MLIR_OPT = re.compile(r"mlir-opt(?:-([0-9]+))?")
_VERSION = re.compile(r"LLVM version ([0-9]\S*)")
_PASS = re.compile(r"^ {6}--([\w-]+)", re.MULTILINE)


class Binary:
    """`identity` changes when the binary does. `command` starts it."""

    def __init__(self, path: str, identity: str) -> None:
        self.path = path
        self.identity = identity
        self.command: tuple[str, ...] = (path,)

    def ask(
        self, *flags: str, input: bytes = b"", seconds: float = _START_SECONDS, tries: int = TRIES
    ) -> processes.Exit:
        """Runs the binary on a question that no sound engine takes long over."""
        seconds += 1e-5 * len(input)
        deaths = []
        for _ in range(tries):
            exit = processes.run([*self.command, *flags], input, lambda *_: (0, seconds))
            if exit.stop or not has_died(exit):
                break
            deaths.append(exit)
        if deaths and not has_died(exit):
            crash, text = death(deaths[0], deaths[0].stderr), input.decode(errors="replace")
            if crash.verdict is Verdict.CRASH:
                strays.record(self.path, pipeline_in(flags), deaths[0], crash, text)
        return exit

    @cached_property
    def version(self) -> str:
        """The version of LLVM in it."""
        return self.remembered("version", self._version, unless="unknown")

    def _version(self) -> str:
        exit = self.ask("--version")
        if exit.stop:
            raise FoldcheckError(f"{self.path} --version {exit.stop.value}; check --engine")
        match = _VERSION.search(exit.stdout)
        return match[1] if match else "unknown"

    def remembered(self, question: str, ask: Callable[[], str], unless: str | None = None) -> str:
        """A line about the binary. Asking costs as much as a small job, so it is kept on disk."""
        if (kept := self._recall(question)) is not None:
            return kept
        if (answer := ask()) != unless:
            self._remember(question, answer)
        return answer

    def knows(
        self, kind: str, names: Sequence[str], ask: Callable[[list[str]], dict[str, bool]]
    ) -> dict[str, bool]:
        """`ask` answers what it can of the names that are not yet on disk."""
        words = (self._recall(kind) or "").split()
        known = {word[1:]: word[0] == "+" for word in words}
        if new := [name for name in names if name not in known]:
            known |= ask(new)
            kept = [*known.items()][-_MAX_NAMES_KEPT:]
            self._remember(kind, " ".join(["-+"[is_known] + name for name, is_known in kept]))
        return known

    def _note(self, question: str) -> Path:
        return cache_folder() / f"{question}-{crc32(os.fsencode(' '.join(self.command))):08x}"

    def _recall(self, question: str) -> str | None:
        with suppress(OSError, ValueError):
            if self.is_identified:
                identity, answer, _ = self._note(question).read_text().split("\n")
                return answer if identity == self.identity else None
        return None

    def _remember(self, question: str, answer: str) -> None:
        if self.is_identified:
            with suppress(OSError):
                save_whole(self._note(question), f"{self.identity}\n{answer}\n")

    @property
    def is_identified(self) -> bool:
        """A script can start another binary tomorrow and still look the same."""
        return _script(self.path) is None

    @property
    def major(self) -> int | None:
        match = re.match("[0-9]+", self.version)
        return int(match[0]) if match else None

    def has_pass(self, name: str) -> bool:
        return name in self._passes

    @cached_property
    def _passes(self) -> frozenset[str]:
        return frozenset(_PASS.findall(self.ask("--help").stdout.partition("Passes:")[2]))


def pipeline_in(flags: Sequence[str]) -> str:
    """The flags that name passes, of all those that foldcheck gives to a binary."""
    questions = ("--help", "--version")
    return join_flags(f for f in flags if not is_driver_flag(f) and f not in questions)


def without_banner(stdout: str) -> str:
    """What the binary printed, without what a script around it says before and after."""
    start = _IR_START.search(stdout)
    text = stdout[start.start() :] if start else ""
    last = max(map(text.rfind, _IR_ENDS))
    end = text.find("\n", last + 1) + 1
    is_whole = (last >= 0 or text.startswith("// -----")) and not _IR_START.search(text, end)
    return text[:end] if end and is_whole else text


def find_binary(spec: str) -> Binary:
    path = shutil.which(spec)
    if path is None:
        if os.path.exists(spec):
            advice = "make it executable" if os.sep in spec else f"write it as ./{spec}"
            advice = "name the *-opt binary in it" if os.path.isdir(spec) else advice
            advice = f"name its class, as {spec}:CLASS" if spec.endswith(".py") else advice
            raise FoldcheckError(f"the engine {spec} cannot be run; {advice}")
        from foldcheck.engines.embedded import faults

        if spec in [fault.name for fault in faults()]:
            raise FoldcheckError(f"{spec} is a planted fault; write --engine embedded:{spec}")
        hint = suggestion(spec, ["embedded", "xdsl", *_mlir_opts()])
        advice = hint or "; install it, or give the path of an *-opt binary"
        raise FoldcheckError(f"the engine {spec} was not found{advice}")
    path = _unwrapped(os.path.abspath(path))
    stat = os.stat(path)
    return _binary(path, f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}")


_binary = cache(Binary)


def newest_mlir_opt() -> str | None:
    """The name of the newest `mlir-opt` or `mlir-opt-N` on `PATH`."""
    found = _mlir_opts()
    return max(found, key=lambda name: found[name] or find_binary(name).major or 0, default=None)


def stock_binaries() -> list[str]:
    """The name of one `mlir-opt` or `mlir-opt-N` on `PATH` for each version, the oldest first."""
    binaries = {name: find_binary(name) for name in sorted(_mlir_opts())}
    names = {binary.version: name for name, binary in binaries.items() if binary.major}
    return sorted(names.values(), key=lambda name: binaries[name].major or 0)


def is_stock(spec: str) -> bool:
    return bool(_MLIR_OPT.fullmatch(Path(spec).name))


def _mlir_opts() -> dict[str, int]:
    found = {}
    for folder in os.get_exec_path():
        with suppress(OSError):
            for name in sorted(filter(_MLIR_OPT.fullmatch, os.listdir(folder or "."))):
                if shutil.which(name):
                    found[name] = int(name.removeprefix("mlir-opt").lstrip("-") or 0)
    return found


def _script(path: str) -> bytes | None:
    with suppress(OSError), open(path, "rb") as file:
        start = file.read(1024)
        return None if start.startswith((b"\x7fELF", b"\xcf\xfa\xed\xfe")) else start
    return b""


def _unwrapped(path: str) -> str:
    """The binary behind IREE's Python launcher, which starts twenty times as fast."""
    if b"from iree.compiler.tools" not in (_script(path) or b""):
        return path
    launcher = Path(path).resolve()
    inner = f"lib/python*/site-packages/iree/compiler/_mlir_libs/{launcher.name}"
    return str(next(launcher.parent.parent.glob(inner), path))
