"""The pipelines in a lit test's `RUN` lines. They are split into words, and never run."""

import re
import shlex
from collections.abc import Callable, Iterator

from foldcheck.engines.pipelines import flag_name, is_safe, join_values

_RUN = re.compile(r"^[ \t]*//[^\n]{0,20}?\bRUN:(.*)", re.MULTILINE)
_OPT = re.compile(r"(?:^|[-/%{])opt(?:-[0-9]+)?\}?$")
_OPERATORS = "|&;<>"
_MAX_COMMAND = 20_000
_CONVERGENCE = re.compile(r"\btest-convergence(?:=\w+)?")


def splits_input(text: str) -> bool:
    """Whether `// -----` parts the file: it does, unless its `RUN` lines say otherwise."""
    commands = list(_commands(text))
    return not commands or any("split-input-file" in command for command in commands)


def run_pipelines(text: str, is_pass: Callable[[str], bool]) -> list[tuple[str, ...]]:
    """The distinct pipelines, with only the flags that name a harmless pass of the engine."""
    pipelines = []
    for command in _commands(text):
        flags: list[str] = []
        for words in _opt_calls(command):
            more = [_plain(word) for word in join_values(words) if word.startswith("--")]
            more = [flag for flag in more if is_safe(flag, is_pass)]
            # A `--pass-pipeline` cannot be joined to other passes.
            if flags and "pass-pipeline" in map(flag_name, flags + more):
                break
            flags += more
        if flags:
            pipelines.append(tuple(flags))
    return list(dict.fromkeys(pipelines))


def _commands(text: str) -> Iterator[str]:
    pieces: list[str] = []
    for line in _RUN.findall(text) if "RUN:" in text else ():
        pieces.append(line.strip().removesuffix("\\"))
        if not line.rstrip().endswith("\\"):
            yield " ".join(pieces)
            pieces = []
    if pieces:
        yield " ".join(pieces)


def _opt_calls(command: str) -> Iterator[list[str]]:
    """The arguments of the first opt binary in `command`, and of each that it pipes into."""
    lexer = shlex.shlex(command[:_MAX_COMMAND], posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace_split, lexer.commenters = True, ""
    stages: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word in ("|", "&&", "||", ";"):
                stages.append([])
            else:
                stages[-1].append(word)
    except ValueError:
        return
    found = False
    for words in stages:
        start = next((n for n, word in enumerate(words) if _OPT.search(word)), None)
        if start is not None and "not" not in words[:start] and "FileCheck" not in words[:start]:
            found = True
            yield words[start + 1 :]
        elif found:
            return


def _plain(flag: str) -> str:
    """Without `test-convergence`, which throws away a result that can still be judged."""
    flag = re.sub(r"\{\s*\}", "", _CONVERGENCE.sub("", flag))
    return re.sub(r"^([^=]*=)\s+", r"\1", flag).strip().removesuffix("=")
