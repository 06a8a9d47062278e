import pytest
from support import parse

from foldcheck.dialects import Discard
from foldcheck.oracles.refinement import Options, judge
from foldcheck.semantics import registry
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar

_CONSTANTS = "".join(
    f"%c{n} = arith.constant {n} : index\n%k{n} = arith.constant {n} : i32\n" for n in range(4)
)
_DECLARATIONS = """
func.func private @use(i32)
func.func private @get() -> i32
func.func private @touch(memref<4xi32>)
"""


@pytest.fixture
def compare(opt22):
    """Judges two bodies of a function with one signature."""

    def run(signature, before, after, **options):
        sides = [
            parse(f"func.func @f{signature} {{\n{b}\n}}{_DECLARATIONS}") for b in (before, after)
        ]
        return judge(*sides, Options(**options))

    return run


@pytest.fixture
def edited(compare):
    """Judges a body against itself with one piece of text replaced."""

    def run(signature, body, old, new):
        assert old in body
        return compare(signature, _CONSTANTS + body, _CONSTANTS + body.replace(old, new))

    return run


@pytest.fixture(scope="session")
def generated():
    """Gives seeded programs of some dialects or ops, within what an engine reads."""

    def run(engine, targets, count):
        ops = [op for op in registry.all_ops() if op.name.startswith(tuple(targets))]
        known = engine.known_ops([op.name for op in ops])
        grammar = Grammar.for_engine([op for op in ops if op.name in known], engine)
        programs = []
        for seed in range(count):
            try:
                programs.append(grammar.program(SeededDraw(seed)))
            except Discard:
                continue
        return programs

    return run
