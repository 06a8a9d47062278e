"""Runs functions under mlir-runner-22, to check meanings from outside.

Values are written as `foldcheck.oracles.run` takes and gives them: bits, a pair for a complex
number, and nested lists for a vector or tensor. Arguments reach a function through a call, so
the lowering cannot fold them into it.
"""

import itertools
import math
import os
import resource
import shutil
import subprocess
from pathlib import Path

from foldcheck import oracles
from foldcheck.ir import (
    INDEX,
    ArrayAttr,
    ComplexType,
    FloatType,
    ShapedType,
    StringAttr,
    SymbolAttr,
    VectorType,
    dense_attr,
)
from foldcheck.strategies.constant_values import splat

QUIET = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
# Code that runs once is not worth optimising, and the runner's `--O0` does not reach its back end.
PLAIN = {"passthrough": ArrayAttr((StringAttr("optnone"), StringAttr("noinline")))}
_UNOPTIMISED = f"attributes {{passthrough = {PLAIN['passthrough']}}}"
LOWERING = [
    "--arith-expand",
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries",
    "--convert-linalg-to-loops",
    "--lower-vector-mask",
    "--lower-vector-multi-reduction",
    "--convert-vector-to-scf",
    "--scf-forall-to-for",
    "--expand-strided-metadata",
    "--affine-expand-index-ops",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-complex-to-standard",
    "--convert-math-to-funcs",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-vector-to-llvm=force-32bit-vector-indices=false",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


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
    library = Path(shutil.which("mlir-runner-22")).resolve().parents[1] / "lib"
    utilities = next(library.glob("libmlir_c_runner_utils.so*"))
    command = ["mlir-runner-22", "--entry-point-result=void", f"--shared-libs={utilities}"]
    return _pipe(command, lowered, seconds, **options)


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


def allows(expected, actual, type):
    """Whether `actual` matches, where poison matches anything and all NaNs are alike."""
    element = getattr(type.element, "part", type.element)
    if isinstance(expected, list | tuple):
        return all(allows(a, b, element) for a, b in zip(expected, actual, strict=True))
    if expected is None or expected == actual:
        return True
    values = [
        element.format.decode(x) for x in (expected, actual) if isinstance(element, FloatType)
    ]
    return bool(values) and all(isinstance(x, float) and math.isnan(x) for x in values)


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


def _flat(value):
    return [x for item in value for x in _flat(item)] if isinstance(value, list) else [value]


def _read(words, type, depth=0):
    if isinstance(type, ShapedType) and depth < type.rank:
        return [_read(words, type, depth + 1) for _ in range(type.shape[depth])]
    type = type.element
    if isinstance(type, ComplexType):
        return _read(words, type.part), _read(words, type.part)
    return sum(next(words) << low for low in range(0, type.width, 64))


def _renamed(key, attribute, names):
    if key == "sym_name":
        return StringAttr(names.get(attribute.value, attribute.value))
    if isinstance(attribute, SymbolAttr):
        return SymbolAttr(names.get(attribute.name, attribute.name))
    return attribute


class _Writer:
    def __init__(self):
        self.functions = {}
        self.printers = {}
        self.lines = []
        self.numbers = itertools.count()

    def text(self):
        definitions = [text for _, text in self.functions.values()]
        helpers = [text for _, text in self.printers.values()]
        return "\n".join([
            *definitions,
            *helpers,
            "func.func private @printU64(i64)\nfunc.func private @printNewline()",
            f"func.func @main() {_UNOPTIMISED} {{", *self.lines, "return\n}",
        ])  # fmt: skip

    def new(self, lines, text):
        name = f"%v{next(self.numbers)}"
        lines.append(f"{name} = {text}")
        return name

    def call(self, program, arguments):
        if program not in self.functions:
            name, copy = f"f{len(self.functions)}", program.clone()
            # Two programs may give one name to different symbols.
            names = {symbol: f"{name}_{symbol}" for symbol in copy.symbols} | {copy.name: name}
            for top in (copy.function, *copy.symbols.values()):
                for op in (top, *top.walk()):
                    op.attributes = {k: _renamed(k, v, names) for k, v in op.attributes.items()}
            copy.function.attributes |= PLAIN
            self.functions[program] = name, str(copy)
        type = program.type
        values = [self.constant(*pair) for pair in zip(arguments, type.inputs, strict=True)]
        results = [f"%v{next(self.numbers)}" for _ in type.results]
        call = f"func.call @{self.functions[program][0]}({', '.join(values)}) : {type}"
        self.lines.append(f"{', '.join(results)} = {call}" if results else call)
        for result, result_type in zip(results, type.results, strict=True):
            self.print(self.lines, result, result_type)

    def constant(self, value, type):
        if isinstance(type, ComplexType):
            return self.new(self.lines, f"complex.constant {splat(type, value)} : {type}")
        if not isinstance(type, ShapedType):
            return self.new(self.lines, f"arith.constant {splat(type, value)}")
        shape, inner = [], value
        for _ in type.shape:
            shape.append(len(inner))
            inner = inner[0]
        fixed = type.with_shape(shape)
        lanes = [x if isinstance(x, tuple) else x % 2**type.element.width for x in _flat(value)]
        name = self.new(self.lines, f"arith.constant {dense_attr(lanes, fixed)}")
        return (
            name
            if fixed is type
            else self.new(self.lines, f"tensor.cast {name} : {fixed} to {type}")
        )

    def printer(self, type):
        if type not in self.printers:
            name, lines = f"print{next(self.numbers)}", []
            self.print_parts(lines, "%x", type)
            head = f"func.func @{name}(%x: {type}) {_UNOPTIMISED} {{"
            self.printers[type] = name, "\n".join([head, *lines, "return\n}"])
        return self.printers[type][0]

    def print(self, lines, value, type):
        lines.append(f"func.call @{self.printer(type)}({value}) : ({type}) -> ()")

    def print_parts(self, lines, value, type):
        if isinstance(type, ShapedType):
            for at in itertools.product(*map(range, type.shape)):
                if isinstance(type, VectorType):
                    read = f"vector.extract {value}{list(at)} : {type.element} from {type}"
                else:
                    indices = [self.new(lines, f"arith.constant {n} : index") for n in at]
                    op = "tensor.extract" if type.keyword == "tensor" else "memref.load"
                    read = f"{op} {value}[{', '.join(indices)}] : {type}"
                self.print(lines, self.new(lines, read), type.element)
        elif isinstance(type, ComplexType):
            for part in ("re", "im"):
                self.print(lines, self.new(lines, f"complex.{part} {value} : {type}"), type.part)
        else:
            bits = f"i{type.width}"
            if type is INDEX or isinstance(type, FloatType):
                cast = "index_cast" if type is INDEX else "bitcast"
                value = self.new(lines, f"arith.{cast} {value} : {type} to {bits}")
            wide = f"i{type.width + 64}"
            value = self.new(lines, f"arith.extui {value} : {bits} to {wide}")
            for low in range(0, type.width, 64):
                amount = self.new(lines, f"arith.constant {low} : {wide}")
                word = self.new(lines, f"arith.shrui {value}, {amount} : {wide}")
                word = self.new(lines, f"arith.trunci {word} : {wide} to i64")
                lines.append(f"func.call @printU64({word}) : (i64) -> ()")
                lines.append("func.call @printNewline() : () -> ()")
