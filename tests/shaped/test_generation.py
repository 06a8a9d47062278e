"""Generated programs are valid, and the planted faults of the product chain are caught."""

import contextlib

import pytest

from foldcheck.dialects import Discard, registry
from foldcheck.engines import make_engine
from foldcheck.oracles.refinement import QUICK, Options, judge
from foldcheck.protocol.engine import Failure
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar

FAULTS = ["float", "float-range", "inner-map", "inner-shape", "outer-swap", "dynamic-fill"]


def programs(ops, engine, count):
    known = engine.known_ops([op.name for op in ops])
    grammar = Grammar.for_engine([op for op in ops if op.name in known], engine)
    made = []
    for seed in range(count):
        with contextlib.suppress(Discard):
            made.append(grammar.program(SeededDraw(seed)))
    return made


@pytest.mark.parametrize("dialect", ["tensor", "memref", "linalg"])
def test_each_release_accepts_generated_programs(dialect, any_opt):
    engine = make_engine(any_opt, "--strip-debuginfo")
    made = programs(registry.all_ops(dialect), engine, 200)
    refused = [
        x for x in engine.fold(made) if isinstance(x, Failure) and x.verdict.value != "unsupported"
    ]
    assert len(made) > 190
    assert len(refused) <= 0.01 * len(made), refused


@pytest.mark.parametrize("dialect", ["tensor", "memref", "linalg"])
def test_every_generated_op_fits_its_own_declaration(dialect):
    ops = [op for op in registry.all_ops(dialect) if op.can_generate]
    grammar, seen = Grammar(ops), set()
    for seed in range(500):
        with contextlib.suppress(Discard):
            for op in grammar.program(SeededDraw(seed)).function.walk():
                registry.lookup(op.name)(op).check()
                seen.add(op.name)
    assert seen >= {op.name for op in ops}


def products(program):
    return sum("<mul>" in str(op.attributes.get("kind")) for op in program.entry.operations)


@pytest.fixture(scope="module")
def chains():
    """Programs of several products, each with what the sound engine makes of it."""
    engine = make_engine("embedded")
    made = programs([registry.lookup("linalg.elementwise")], engine, 2000)
    made = [
        program for program in made if products(program) > 1 and len(program.entry.operations) < 9
    ]
    return list(zip(made, engine.fold(made), strict=True))


def verdict(before, after):
    if isinstance(after, Failure):
        return after.verdict
    return judge(before, after, Options(effort=QUICK)).verdict


def test_the_product_chain_is_sound(chains):
    joined = [(a, b) for a, b in chains if isinstance(b, Failure) or products(b) < products(a)]
    verdicts = [verdict(*pair) for pair in joined[:40]]
    assert not any(found.is_finding for found in verdicts)
    assert verdicts.count("proved") > 10


@pytest.mark.parametrize("fault", FAULTS)
def test_each_planted_fault_is_caught(fault, chains):
    engine = make_engine(f"embedded:linalg-mul-chain-{fault}")
    answers = ((before, sound, engine.fold([before])[0]) for before, sound in chains)
    changed = ((a, b) for a, sound, b in answers if isinstance(b, Failure) or not b.same_as(sound))
    assert any(verdict(*pair).is_finding for pair in changed)
