import subprocess

import pytest

from foldcheck.ir import read_program
from foldcheck.oracles.refinement import Options, judge
from tests.support import parse

_CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(8))


def _function(signature, body):
    return f"func.func @f{signature} {{\n{_CONSTANTS}{body}\n}}"


@pytest.fixture
def verdict(opt22):
    """Of two bodies of a function with one signature. `%c0` to `%c7` are indices."""

    def run(signature, before, after, **options):
        sides = [parse(_function(signature, body)) for body in (before, after)]
        return judge(*sides, Options(**options)).verdict

    return run


@pytest.fixture
def verdict_of_pass(opt22):
    def run(flag, signature, body, **options):
        text = _function(signature, body)
        command = [opt22, flag, "--mlir-print-op-generic"]
        after = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
        return judge(parse(text), read_program(after.stdout), Options(**options)).verdict

    return run
