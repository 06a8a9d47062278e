"""What a lit test's `RUN` lines do to the test. They are read word by word, and never run."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foldcheck.engines.pipelines import PIPE, flag_name, is_driver_flag, join_values, passes_in

DEFAULT_MARKER = "// -----"

_DIRECTIVE = re.compile(r"^[ \t]*//[^\n]{0,20}?\b(RUN|DEFINE|REDEFINE):(.*)", re.MULTILINE)
_SUBSTITUTION = re.compile(r"%\{[\w:-]+\}")
_BRANCHES = re.compile(
    r"%if\s[^%]*%\{((?:(?!%if\s).)*?)%\}(?:\s*%else\s*%\{((?:(?!%if\s).)*?)%\})?"
)
_OPT = re.compile(r"[-_%{]opt(?:-[0-9]+)?(?:\.exe)?\}?$")
_HIDES_OPT = re.compile(r"(?!-|%t).*\w-opt(?:-[0-9]+)?(?:\s|$)")
"""An opt call inside another command."""
_PREFIX = re.compile(r"env|not|--crash|\w+=.*")
_ONLY_LOOKS = re.compile(
    r"(?i:.*filecheck.*)|diff|cmp|grep|count|wc|head|tail|test|echo|ls|rm|mkdir|cd"
)
_OTHER_DESCRIPTOR = re.compile(r"(?<!\S)2>(?:&1|>?\s*[^\s|;&]+)")
_MAX_COMMAND = 20_000
_MAX_EXPANSIONS = 50
_CONVERGENCE = re.compile(r"\btest-convergence(?:=\w+)?")


class Run(NamedTuple):
    """The test's text on its way through the commands.

    `flags` are those of each opt call so far, parted by `PIPE`. `marker` splits the input, and
    `part` names the only piece of it that `split-file` passed on. `obstacle` is what keeps
    foldcheck from doing the same.
    """

    flags: tuple[str, ...] = ()
    marker: str | None = None
    part: str | None = None
    obstacle: str | None = None


def runs_in(text: str) -> list[Run]:
    """Each distinct result that the test looks at, with passes or without."""
    shell = _Shell()
    for command in _commands(text):
        shell.follow(command)
    return list(dict.fromkeys(shell.results()))


def marker_of(runs: Sequence[Run]) -> str | None:
    """What splits the file, for a pipeline that is not its own."""
    return next((run.marker for run in runs if run.marker), None) if runs else DEFAULT_MARKER


def _commands(text: str) -> Iterator[str]:
    """With lit's substitutions made. Whichever way an `%if` may go, both are followed."""
    defined: dict[str, str] = {}
    for keyword, line in _directives(text):
        if keyword != "RUN":
            name, _, value = line.partition("=")
            defined[name.strip()] = value.strip()
            continue
        for _ in range(_MAX_EXPANSIONS):
            if len(line) <= _MAX_COMMAND:
                line = _SUBSTITUTION.sub(
                    lambda use: defined.get(use[0], use[0])[:_MAX_COMMAND], line
                )
        yield from dict.fromkeys(_taking(branch, line) for branch in (r"\1", r"\2"))


def _taking(branch: str, command: str) -> str:
    while len(command) <= _MAX_COMMAND and _BRANCHES.search(command):
        command = _BRANCHES.sub(branch, command)
    return command


def _directives(text: str) -> Iterator[tuple[str, str]]:
    pieces: list[str] = []
    for keyword, line in _DIRECTIVE.findall(text) if "RUN:" in text else ():
        pieces.append(line.strip().removesuffix("\\"))
        if not line.rstrip().endswith("\\"):
            yield keyword, " ".join(pieces)
            pieces = []
    if pieces:
        yield "RUN", " ".join(pieces)


class _Shell:
    """Follows the test's text through pipes and temporary files."""

    def __init__(self) -> None:
        self.files = {"%s": Run()}
        self.split_into: str | None = None
        self.made: list[Run] = []
        self.passed_on: set[Run] = set()
        self.looked_at: set[Run] = set()

    def results(self) -> list[Run]:
        return [run for run in self.made if run in self.looked_at or run not in self.passed_on]

    def follow(self, command: str) -> None:
        if len(command) > _MAX_COMMAND:
            self.made.append(Run(obstacle=f"it has more than {_MAX_COMMAND:,} characters"))
            return
        lexer = shlex.shlex(_OTHER_DESCRIPTOR.sub("", command), None, True, "|&;<>")
        lexer.whitespace_split, lexer.commenters = True, ""
        try:
            words = list(lexer)
        except ValueError as error:
            self.made.append(Run(obstacle=f"it cannot be read: {str(error).lower()}"))
            return
        call: list[str] = []
        piped = None
        for word in [*words, ";"]:
            if word in ("|", "|&", "&&", "||", ";"):
                output = self.call(call, piped)
                call, piped = [], output if word in ("|", "|&") else None
            else:
                call.append(word)

    def file(self, name: str) -> Run | None:
        if name not in self.files and self.split_into and name.startswith(self.split_into):
            return Run(part=name.removeprefix(self.split_into))
        return self.files.get(name)

    def call(self, words: list[str], piped: Run | None) -> Run | None:
        """What one command writes to its standard output, if that comes from the test."""
        hidden = next(filter(_HIDES_OPT.match, words), None)
        redirected = {}
        for sign in ("<", ">", ">>", "&>"):
            while sign in words[:-1]:
                at = words.index(sign)
                redirected[sign[-1]] = words[at + 1]
                del words[at : at + 2]
        start = next((n for n, word in enumerate(words) if not _PREFIX.fullmatch(word)), None)
        if start is None:
            return None
        tool, arguments = words[start], join_values(words[start + 1 :])
        names = [word for word in arguments if not word.startswith("-")]
        if "<" in redirected:
            piped = self.file(redirected["<"])
        given = next(filter(None, map(self.file, names)), piped)
        outputs = [word[4:] for word in arguments if word.startswith("--o=") and word != "--o=-"]
        target = outputs[-1] if outputs else redirected.get(">")
        output: Run | None
        if _OPT.search(tool):
            output = self.opt(arguments, given, is_negated="not" in words[:start])
        elif hidden or (_SUBSTITUTION.match(tool) and not given):
            output = Run(obstacle=f"foldcheck cannot follow {hidden or tool}")
            self.made.append(output)
        elif tool in ("cat", "cp", "tee"):
            output = given
            if given and tool != "cat" and names:
                self.files[names[-1]] = given
        elif tool == "split-file" and "%s" in names:
            output, self.split_into = None, f"{names[-1]}/"
        else:
            output = self.other(tool, given, [piped, *map(self.file, names)], arguments)
        if target and output:
            self.files[target] = output
        return None if target else output

    def opt(self, arguments: list[str], given: Run | None, is_negated: bool) -> Run:
        run = given or Run()
        flags = [_plain(word) for word in arguments if word.startswith("--")]
        for flag in flags:
            if flag_name(flag) == "split-input-file" and not run.marker:
                run = run._replace(marker=flag.partition("=")[2] or DEFAULT_MARKER)
        flags = [flag for flag in flags if not is_driver_flag(flag) and passes_in([flag])]
        obstacles = [
            f"{word} is neither a flag nor this file"
            for word in arguments
            if not word.startswith("-") and not self.file(word)
        ]
        obstacles += ["it does not read this file"] * (given is None)
        obstacles += ["it expects the tool to fail"] * is_negated
        if obstacles and (flags or given):
            run = run._replace(obstacle=run.obstacle or obstacles[0])
        if flags:
            run = run._replace(flags=(*run.flags, *[PIPE] * bool(run.flags), *flags))
        if given and given != run:
            self.passed_on.add(given)
        self.made.append(run)
        return run

    def other(
        self, tool: str, given: Run | None, inputs: list[Run | None], arguments: list[str]
    ) -> Run | None:
        """What such a tool makes is lost only if it reads the test itself, or an opt reads on."""
        named = [self.file(word.partition("=")[2]) for word in arguments]
        self.looked_at.update(filter(None, [*inputs, *named]))
        if given is None:
            return None
        output = given._replace(obstacle=given.obstacle or f"{tool} is no *-opt tool")
        if given not in self.made and not given.flags and not _ONLY_LOOKS.fullmatch(tool):
            self.made.append(output)
        return output


def _plain(flag: str) -> str:
    """Without `test-convergence`, which throws away a result that can still be judged."""
    flag = re.sub(r"\{\s*\}", "", _CONVERGENCE.sub("", flag))
    return re.sub(r"^([^=]*=)\s+", r"\1", flag).strip().removesuffix("=")
