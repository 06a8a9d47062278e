"""The commands and their options. Each option has the name of its keyword in `foldcheck.api`."""

import argparse
import re
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from foldcheck.cli.streams import write
from foldcheck.errors import FoldcheckError, suggestion

_FLAG = {"action": "store_true"}
# A later one overrides an earlier one, as a script may want. Of any other option, a second value
# would ask for more work, which must not be dropped.
_OVERRIDABLE = ("--budget", "--programs", "--seed", "--jobs", "--out")

OPTIONS: dict[str, dict[str, Any]] = {
    "--engine": {
        "metavar": "E",
        "help": "embedded, embedded:FAULT, xdsl, any *-opt binary, or a package of bindings "
        "(default: $FOLDCHECK_ENGINE, else embedded)",
    },
    "--baseline": {
        "metavar": "E",
        "help": "report only what this other build does not get wrong too",
    },
    "--pipeline": {
        "metavar": "FLAGS",
        "help": "what the engine runs, as mlir-opt flags (default: a file's RUN line, "
        "else --canonicalize)",
    },
    "--folds-only": {**_FLAG, "help": "run folders and no patterns"},
    "--dialect": {
        "metavar": "FILE",
        "dest": "dialects",
        "action": "append",
        "help": "load ops from a Python file or module, a .td file or IRDL; may be repeated",
    },
    "--lowering": {
        "metavar": "FLAGS",
        "help": "passes that lower unknown ops to known dialects, which gives them a meaning",
    },
    "--index-width": {"metavar": "N", "type": int, "help": "judge index at N bits as well as 64"},
    "--assume": {
        "metavar": "NAME",
        "action": "append",
        "help": "narrow the inputs: distinct-arguments, no-poison, small-indices or "
        "pure-unknown-ops; may be repeated",
    },
    "--examples": {
        "metavar": "PATH",
        "action": "append",
        "help": "learn valid ops from these .mlir files or folders; may be repeated",
    },
    "--corpus": {
        "metavar": "DIR",
        "help": "start from the programs in this folder, and add those that reach each rewrite",
    },
    "--skeleton": {**_FLAG, "help": "print Python declarations of a .td or IRDL file's ops"},
    "--mutate": {**_FLAG, "help": "also search among near misses of each function"},
    "--exhaustive": {**_FLAG, "help": "try every small integer program, with every constant"},
    "--max-ops": {"metavar": "N", "type": int, "help": "the ops of a swept program (default: 2)"},
    "--width": {"metavar": "N", "type": int, "help": "the bits of a swept program (default: 4)"},
    "--budget": {
        "metavar": "SECONDS",
        "type": float,
        "help": "stop after this long, shrinking included (default for a search: 10)",
    },
    "--programs": {"metavar": "N", "type": int, "help": "stop after this many programs"},
    "--seed": {"metavar": "N", "type": int, "help": "with --programs, repeats a run exactly"},
    "--jobs": {"metavar": "N", "type": int, "help": "worker processes (default: all cores)"},
    "--scheduler": {"metavar": "ADDRESS", "help": "run on this Dask cluster's workers"},
    "--shard": {"metavar": "I/N", "help": "do part I of N of the run, counting from 1"},
    "--out": {"metavar": "DIR", "help": "where findings are saved (default: .foldcheck/findings)"},
    "--known": {
        "metavar": "DIR",
        "action": "append",
        "help": "triaged findings, whose causes do not fail the run; may be repeated",
    },
    "--only": {
        "metavar": "NAME",
        "action": "append",
        "help": "keep only the findings of this dialect, op or pattern; may be repeated",
    },
    "--exclude": {
        "metavar": "NAME",
        "action": "append",
        "help": "leave out the findings of this dialect, op or pattern; may be repeated",
    },
    "--waive": {
        "metavar": "NAME=REASON",
        "action": "append",
        "help": "list the findings of this op or pattern, and do not fail; may be repeated",
    },
    "--min-judged": {
        "metavar": "SHARE",
        "help": "fail unless this share of the changed functions is judged, such as 0.9",
    },
    "--emit-lit": {"metavar": "DIR", "help": "write the configurations as lit tests"},
    "--as": {
        "dest": "form",
        "required": True,
        "choices": ("lit", "runner", "issue"),
        "help": "a FileCheck test, a program for mlir-runner, or the text of a bug report",
    },
    "--strict": {**_FLAG, "help": "fail on unsupported and rejected functions too"},
    "--json": {**_FLAG, "help": "print one JSON document, and nothing else"},
    "--html": {"metavar": "FILE", "help": "also write the report as one HTML page"},
    "--junit": {"metavar": "FILE", "help": "also write the report as JUnit XML"},
    "--sarif": {"metavar": "FILE", "help": "also write the report as SARIF"},
    "--config": {
        "metavar": "FILE",
        "help": "read options here (default: the nearest foldcheck.toml or pyproject.toml)",
    },
    "--no-config": {**_FLAG, "help": "read no options from a file"},
    "--verbose": {**_FLAG, "help": "list each function's verdict, or what was tried for each op"},
}

_ON_REPLAY: dict[str, dict[str, Any]] = {
    "--engine": {"action": "append", "help": "the engine to run; repeat it for a table of engines"},
    "--pipeline": {"help": "what the engine runs, as mlir-opt flags (default: the finding's)"},
    "--out": {"help": "save the findings that still fail here (default: nowhere)"},
}

_ON_CHECK = {
    "--engine": {"action": "append", "help": f"{OPTIONS['--engine']['help']}; may be repeated"}
}
_ON_EXPORT = {
    "--engine": {
        "action": "append",
        "help": "for lit, a build that has the fix; for runner, one that has the fault; "
        "for issue, each build to try it on",
    },
    "--pipeline": _ON_REPLAY["--pipeline"],
}
_VARIANTS: dict[str, dict[str, dict[str, Any]]] = {
    "replay": _ON_REPLAY,
    "check": _ON_CHECK,
    "export": _ON_EXPORT,
    "merge": {"--out": {"help": "save the findings here (default: nowhere)"}},
}

_ENGINE = "--engine --pipeline --folds-only"
_MEANINGS = "--dialect --lowering --index-width --assume"
_SEARCH = "--budget --programs --seed --jobs"
_CHOICE = "--only --exclude --waive --min-judged"
_CONFIG = "--config --no-config"
_OUTPUT = f"--out --known --strict --json --html --junit --sarif --verbose {_CONFIG}"


class Command(NamedTuple):
    """`operands` are the metavar, count and help of what follows the command.

    `idle` options shape a search. A command with none takes them, so that one set serves a script.
    """

    summary: str
    options: str
    operands: tuple[tuple[str, str | None, str], ...] = ()
    idle: str = ""


COMMANDS = {
    "fuzz": Command(
        "generate programs, fold them, and judge the result",
        f"{_ENGINE} --baseline {_MEANINGS} --examples --corpus --exhaustive --max-ops --width "
        f"{_SEARCH} --scheduler --shard {_CHOICE} {_OUTPUT}",
        (("TARGET", "*", "a dialect, an op, a .py or .td file or module:OpClass (default: all)"),),
    ),
    "check": Command(
        "fold and judge every function in .mlir files",
        f"{_ENGINE} --baseline {_MEANINGS} --mutate {_SEARCH} {_CHOICE} {_OUTPUT}",
        (("PATH", "+", "a file, a folder, or - for standard input"),),
    ),
    "compare": Command(
        "judge two files, function by function of the same name",
        f"--engine {_MEANINGS} --jobs {_CHOICE} {_OUTPUT}",
        (("BEFORE", None, "the input of a compiler"), ("AFTER", None, "its output")),
        idle="--budget --programs --seed",
    ),
    "protocol": Command(
        "check an engine against the rules of the fold protocol",
        f"{_ENGINE} {_SEARCH} --emit-lit {_OUTPUT}",
    ),
    "replay": Command(
        "run saved findings again, and say which still fail",
        f"{_ENGINE} {_MEANINGS} {_CHOICE} {_OUTPUT}",
        (("PATH", "+", "a saved finding, or a folder of them"),),
        idle=_SEARCH,
    ),
    "export": Command(
        "print a saved finding as a test, a program or a bug report",
        f"--as --engine --pipeline --dialect --lowering {_CONFIG}",
        (("FINDING", None, "a saved finding"),),
    ),
    "prove": Command(
        "prove or refute PDL and PDLL rules, and test DRR rules",
        f"--engine --pipeline --dialect --index-width --assume {_SEARCH} --only --exclude "
        f"--waive {_OUTPUT}",
        (("FILE", "+", "a .pdll file, an .mlir file of pdl ops, or DRR rules in a .td file"),),
    ),
    "merge": Command(
        "join the --json reports of shards into one report",
        f"{_CHOICE} {_OUTPUT}",
        (("REPORT", "+", "what a run printed with --json"),),
    ),
    "ops": Command(
        "list the ops that have a meaning",
        "--dialect --skeleton --json",
        (("DIALECT", "?", "a dialect, or a file as for --dialect (default: all)"),),
    ),
    "faults": Command("list the embedded engine's planted faults", "--json"),
}

_EPILOG = "exit status: 0 no finding, 1 findings, 2 bad usage or input, 3 work not done"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise FoldcheckError(f"{message}; see `{self.prog} --help`")


def parse(words: Sequence[str]) -> dict[str, Any]:
    """The `command`, its `operands`, and the options that were given."""
    if not words or words[0] == "help":
        words = [*words[1:2], "--help"]
    if words[0].partition("=")[0] in OPTIONS:
        raise FoldcheckError(f"the command comes first: `foldcheck COMMAND {words[0]} ...`")
    if words[0].startswith("-"):
        _top_parser().parse_args(words)
    name = words[0]
    if name not in COMMANDS:
        hint = suggestion(name, COMMANDS) or f"; the commands are {', '.join(COMMANDS)}"
        raise FoldcheckError(f"there is no command {name!r}{hint}")
    parser = _command_parser(name)
    given, unknown = parser.parse_known_args(_flags_joined(words[1:]))
    options = {k: v for k, v in vars(given).items() if f"--{k}" not in COMMANDS[name].idle.split()}
    operands: list[str] = []
    for metavar, count, _ in COMMANDS[name].operands:
        value = options.pop(metavar)
        operands += value if count in ("*", "+") else [value]
    for word in unknown:
        if re.match("-.", word):
            raise FoldcheckError(f"{name} has no option {word}{_advice(name, word)}")
        if not any(count in ("*", "+") for _, count, _ in COMMANDS[name].operands):
            parser.error(f"{word!r} is one argument too many")
    return {"command": name, "operands": [*operands, *unknown], **options}


def _advice(name: str, word: str) -> str:
    flag = "--" + word.partition("=")[0].lstrip("-")
    takers = [other for other, command in COMMANDS.items() if flag in command.options.split()]
    if takers and name not in takers:
        return f"; it is for {', '.join(takers)}"
    return suggestion(flag, COMMANDS[name].options.split()) or f"; see `foldcheck {name} --help`"


def _flags_joined(words: Sequence[str]) -> list[str]:
    """`--pipeline --cse` means what it seems to, though argparse would see two options."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in ("--pipeline", "--lowering"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


class _Once(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        value: object,
        flag: str | None = None,
    ) -> None:
        if getattr(namespace, self.dest, value) != value:
            parser.error(f"this command takes one {flag}, and was given several; run it for each")
        if value == "" and flag not in ("--pipeline", "--lowering"):
            parser.error(f"{flag} is empty")
        setattr(namespace, self.dest, value)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        write(sys.stdout, f"foldcheck {version('foldcheck')}\n")
        parser.exit()


def _top_parser() -> _Parser:
    rows = [f"  {name:10}{command.summary}" for name, command in COMMANDS.items()]
    parser = _Parser(
        prog="foldcheck",
        usage="%(prog)s COMMAND [options]",
        description="\n".join(["Finds wrong folds in MLIR-style compilers.\n\ncommands:", *rows]),
        epilog=f"`foldcheck COMMAND --help` lists a command's options.\n{_EPILOG}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    return parser


def details_of(flag: str, command: str) -> dict[str, Any]:
    return OPTIONS[flag] | _VARIANTS.get(command, {}).get(flag, {})


def keyword_of(flag: str) -> str:
    return str(OPTIONS[flag].get("dest", flag[2:].replace("-", "_")))


def _command_parser(name: str) -> _Parser:
    command = COMMANDS[name]
    parser = _Parser(
        prog=f"foldcheck {name}",
        description=f"{command.summary[0].upper()}{command.summary[1:]}.",
        epilog=_EPILOG,
        allow_abbrev=False,
    )
    for metavar, count, help in command.operands:
        parser.add_argument(metavar, nargs=count, help=help)
    for flag in command.options.split():
        details = details_of(flag, name)
        if "action" not in details and flag not in _OVERRIDABLE:
            details["action"] = _Once
        parser.add_argument(flag, default=argparse.SUPPRESS, **details)
    for flag in command.idle.split():
        parser.add_argument(flag, type=OPTIONS[flag]["type"], help=argparse.SUPPRESS)
    return parser
