"""Runs functions under mlir-runner-22, to check meanings from outside.

Values are written as `foldcheck.oracles.run` takes and gives them: bits, a pair for a complex
number, and nested lists for a vector or tensor. Arguments reach a function through a call, so
the lowering cannot fold them into it.
"""

import os
import resource
import subprocess

from foldcheck import oracles
from foldcheck.engines.native.driver import Body, allows, positions_in, renamed
from foldcheck.engines.native.tools import LOWERING, runner_command
from foldcheck.ir import ArrayAttr, ComplexType, ShapedType, StringAttr

QUIET = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
# Code that runs once is not worth optimising, and the runner's `--O0` does not reach its back end.
PLAIN = {"passthrough": ArrayAttr((StringAttr("optnone"), StringAttr("noinline")))}
_UNOPTIMISED = f"attributes {{passthrough = {PLAIN['passthrough']}}}"


def run_natively(calls, lowering=LOWERING, seconds=120):
    """The results of each `(program, arguments)`, whose result types have static shapes."""
    writer = _Writer()
    for program, arguments in calls:
        writer.call(program, arguments)
    words = iter(int(word) for word in run_module(writer.text(), lowering, seconds).split())
    return [tuple(_read(words, type) for type in program.type.results) for program, _ in calls]


def run_module(text, lowering, seconds, **options):
    """What its `main` prints."""
    lowered = _pipe(["mlir-opt-22", "--mlir-disable-threading", *lowering], text, seconds)
    return _pipe(runner_command("mlir-runner-22"), lowered, seconds, **options)


def disagreements(calls, lowering=LOWERING):
    """The calls, among those that are defined, on which the interpreter and the runner differ.

    Gives them as `(program, arguments, interpreted, native)`, and the number that were compared.
    """
    outcomes = [(call, oracles.run(call[0], *call[1])) for call in calls]
    defined = [(call, outcome) for call, outcome in outcomes if not outcome.undefined]
    native = run_natively([call for call, _ in defined], lowering)
    differing = [
        (*call, outcome.results, got)
        for (call, outcome), got in zip(defined, native, strict=True)
        if not all(map(allows, outcome.results, got, call[0].type.results))
    ]
    return differing, len(defined)


def run_tool(command, text, seconds, **options):
    """`seconds` are of CPU time, so that a busy machine gives the same results as an idle one.

    The clock is for a program that has corrupted its heap, and waits for ever in LLVM's handler.
    """

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    options |= {"env": QUIET, "preexec_fn": limit, "timeout": 5 * seconds}
    return subprocess.run(command, input=text, capture_output=True, text=True, **options)


def _pipe(command, text, seconds, **options):
    done = run_tool(command, text, seconds, **options)
    assert done.returncode == 0, f"{command[0]} gave {done.returncode}: {done.stderr[:2000]}"
    return done.stdout


def _read(words, type, depth=0):
    if isinstance(type, ShapedType) and depth < type.rank:
        return [_read(words, type, depth + 1) for _ in range(type.shape[depth])]
    type = type.element
    if isinstance(type, ComplexType):
        return _read(words, type.part), _read(words, type.part)
    return sum(next(words) << low for low in range(0, type.width, 64))


class _Writer:
    def __init__(self):
        self.functions = {}
        self.printers = {}
        self.main = Body()

    def text(self):
        return "\n".join([
            *[text for _, text in (*self.functions.values(), *self.printers.values())],
            *self.main.globals,
            "func.func private @printU64(i64)\nfunc.func private @printNewline()",
            self.main.function(f"@main() {_UNOPTIMISED}"),
        ])  # fmt: skip

    def call(self, program, arguments):
        if program not in self.functions:
            copy = renamed(program, f"f{len(self.functions)}")
            copy.function.attributes |= PLAIN
            self.functions[program] = copy.name, str(copy)
        type = program.type
        values = [self.main.constant(*pair) for pair in zip(arguments, type.inputs, strict=True)]
        results = self.main.call(self.functions[program][0], values, type)
        for result, result_type in zip(results, type.results, strict=True):
            self.print(self.main, result, result_type)

    def print(self, body, value, type):
        if type not in self.printers:
            own = Body()
            self.print_parts(own, "%x", type)
            name = f"print{len(self.printers)}"
            self.printers[type] = name, own.function(f"@{name}(%x: {type}) {_UNOPTIMISED}")
        body.lines.append(f"func.call @{self.printers[type][0]}({value}) : ({type}) -> ()")

    def print_parts(self, body, value, type):
        if isinstance(type, ShapedType):
            for at in positions_in(type.shape):
                self.print(body, body.lane(value, type, at), type.element)
        elif isinstance(type, ComplexType):
            for part in (0, 1):
                self.print(body, body.part(value, type, part), type.part)
        else:
            for word in body.words(value, type):
                body.lines.append(f"func.call @printU64({word}) : (i64) -> ()")
                body.lines.append("func.call @printNewline() : () -> ()")
