"""Builds small programs for tests."""

import subprocess

from foldcheck.engines.lit import Folding
from foldcheck.ir import Block, Operation, Program, Value, make_function, parse_type, read_program


def parse(text):
    """The first function of `text`, which is in MLIR 22's custom syntax."""
    command = ["mlir-opt-22", "--mlir-print-op-generic", "--allow-unregistered-dialect"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return read_program(done.stdout)


def one_op(name, inputs, outputs, attributes=None):
    """A function of one op, with an argument for each operand."""
    arguments = [Value(parse_type(str(type))) for type in inputs]
    op = Operation(name, arguments, [parse_type(str(type)) for type in outputs], attributes or {})
    body = Block(arguments, [op, Operation("func.return", op.results)])
    return Program(make_function("f", [body], op.results))


def fold_file(path, *options):
    return Folding(*options).of_file(path)
