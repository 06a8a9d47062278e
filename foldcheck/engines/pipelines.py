"""Pipelines, written as `mlir-opt` flags: what they hold, and which an untrusted file may name."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence

from foldcheck.errors import FoldcheckError

DEFAULT = ("--canonicalize",)
PIPE = "|"
"""Between flags, it starts the engine anew on its own output."""
INTERPRETER = re.compile(r"transform(?:-dialect)?-interpreter")
"""The passes that run a transform script."""

LOCAL_PASSES = frozenset({"canonicalize", "cse", "arith-expand"})
"""Passes that look at one function at a time."""

PLAIN_PASSES = {
    "arith-unsigned-when-equivalent",
    "canonicalize",
    "cse",
    "constant-fold-interp",
    "int-range-optimizations",
    "sccp",
    "symbol-dce",
    "test-single-fold",
}
"""Passes that accept all valid input, and keep each public function and its signature."""

# They change what is read or printed, and foldcheck decides that itself.
_DRIVER_FLAG = re.compile(
    r"--(?:mlir-(?:print|elide|pretty|use-nameloc|timing|pass-statistics|disable-threading)"
    r"|split-input-file|output-split-marker|verify-(?:diagnostics|each|roundtrip)|emit-bytecode"
    r"|allow-unregistered-dialect|no-implicit-module|print-op-generic|parsing-diagnostics"
    r"|mlir-(?:diagnostic-verbosity|disable-diagnostic|output-format)|dump-pass-pipeline"
    r"|(?:o|debug|debug-only|stats|color)(?:=|$))"
)
_TAKES_VALUE = ("--o", "--p", "--pass-pipeline")
_REACHES_OUT = re.compile(
    r"(?:^|-)(?:files?|filename|paths?|dirs?|directory|librar\w+|libs?|plugins?|toolkit|tools?"
    r"|dump|print|view|snapshot|export|import|preload|interpreter|reproducer|serialize|binary"
    r"|cubin|hsaco|output|log(?=-)|cmd|command|exec|executables?|mlir-opt)(?:-|$)"
)
_PATH = re.compile(r"[/\\@$%~`]|\w\.(?:mlir|so|dylib|py|json|txt|bc|ll)\b")
NO_PATTERNS = "enable-patterns=NONE"
FOLDS_ONLY = (f"--canonicalize={NO_PATTERNS}",)


class PipelineError(FoldcheckError):
    """The engine does not run with these flags, whatever its input."""


def split_flags(pipeline: str | None) -> tuple[str, ...]:
    """The flags of a pipeline, each as `--name` or `--name=value`."""
    if pipeline is None:
        return DEFAULT
    try:
        words = shlex.split(pipeline)
    except ValueError as error:
        raise FoldcheckError(f"cannot read the pipeline {pipeline!r}: {error}") from None
    flags: list[str] = []
    for word in join_values(words):
        if word.startswith("-") or word == PIPE:
            flags.append(word)
        elif flags and "=" in flags[-1]:
            flags[-1] += f" {word}"
        else:
            raise FoldcheckError(
                f"the pipeline holds {word!r}, which is no flag; write it as --pipeline=--{word}"
            )
    flags = [flag for flag in flags if not is_driver_flag(flag)]
    if not all(stages_of(flags)):
        raise FoldcheckError(
            f"the pipeline {pipeline!r} has no pass; try --pipeline=--canonicalize"
        )
    return tuple(flags)


def join_flags(flags: Iterable[str]) -> str:
    """The text that `split_flags` reads."""
    return f" {PIPE} ".join(map(shlex.join, stages_of(flags)))


def stages_of(flags: Iterable[str]) -> list[list[str]]:
    """The flags for each start of the engine."""
    stages: list[list[str]] = [[]]
    for flag in flags:
        if flag == PIPE:
            stages.append([])
        else:
            stages[-1].append(flag)
    return stages


def stages_for(tool: str, flags: Iterable[str]) -> list[list[str]]:
    """The same, as `tool` takes them: `xdsl-opt` wants one list of passes."""
    if tool == "xdsl-opt":
        return [["-p", ",".join(flag.removeprefix("--") for flag in flags if flag != PIPE)]]
    return stages_of(flags)


def is_driver_flag(flag: str) -> bool:
    return bool(_DRIVER_FLAG.match(flag))


def join_values(words: Iterable[str]) -> list[str]:
    """Gives each flag two dashes, and joins it to a value that is written as the next word."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in _TAKES_VALUE:
            joined[-1] += f"={word}"
        else:
            joined.append(re.sub(r"^--?(?=\w)", "--", word))
    return [re.sub("^--p=", "--pass-pipeline=", word) for word in joined]


def flag_name(flag: str) -> str:
    return flag.removeprefix("--").partition("=")[0]


def pass_specs(flags: Iterable[str]) -> list[str]:
    """Each pass as `name` or `name{options}`, without the ops that it is anchored on."""
    specs = []
    for flag in filter(PIPE.__ne__, flags):
        name, _, value = flag.removeprefix("--").partition("=")
        if name != "pass-pipeline":
            specs.append(f"{name}{{{value}}}" if value else name)
            continue
        depth, spec = 0, ""
        for char in f"{value},":
            depth += (char == "{") - (char == "}")
            if depth or char not in "(),":
                spec += char
                continue
            if char != "(" and spec.strip():
                specs.append(spec.strip())
            spec = ""
        specs += [spec] if spec else []
    return specs


def passes_in(flags: Iterable[str]) -> list[str]:
    return [spec.partition("{")[0].strip() for spec in pass_specs(flags)]


def with_canonicalize_options(flags: Sequence[str], options: str) -> tuple[str, ...]:
    """The same pipeline, with more options for each `canonicalize` in it."""

    def extended(flag: str) -> str:
        if flag_name(flag) == "canonicalize":
            return f"--canonicalize={flag.partition('=')[2]} {options}".replace("= ", "=", 1)
        if flag_name(flag) != "pass-pipeline":
            return flag
        return re.sub(
            r"(?<![\w.-])canonicalize(?![\w.-])(?:\{([^{}]*)\})?",
            lambda match: f"canonicalize{{{f'{match[1] or str()} {options}'.strip()}}}",
            flag,
        )

    return tuple(flag if options in flag else extended(flag) for flag in flags)


def has_no_patterns(pipeline: str) -> bool:
    """MLIR takes any name that no pattern has, and saved findings spell it in either case."""
    return NO_PATTERNS.lower() in pipeline.lower()


def without_patterns(flags: Sequence[str]) -> tuple[str, ...]:
    if "canonicalize" not in passes_in(flags):
        raise FoldcheckError(
            "--folds-only needs a pipeline with canonicalize in it; drop one of the two options"
        )
    return with_canonicalize_options(flags, NO_PATTERNS)


def objection_to(flag: str, is_pass: Callable[[str], bool]) -> str | None:
    """Why a file may not name `flag`: it may run only passes of the engine that touch no file."""
    if flag == PIPE:
        return None
    words = re.findall(r"[\w-]+", INTERPRETER.sub("", flag.replace("_", "-")))
    if _PATH.search(flag) or any(map(_REACHES_OUT.search, words)):
        return f"{flag} may touch files"
    missing = [name for name in passes_in([flag]) if not is_pass(name)]
    return f"the engine has no pass {', '.join(missing)}" if missing else None
