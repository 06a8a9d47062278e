"""Generated programs are valid, and the sound engine's rewrites of them are no findings."""

import contextlib

import pytest

from foldcheck.dialects import Discard
from foldcheck.engines import make_engine
from foldcheck.oracles.refinement import QUICK, Options, judge
from foldcheck.protocol.engine import Failure
from foldcheck.semantics import registry
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.grammar import Grammar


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
    ops = [op for op in registry.all_ops(dialect) if can_generate(op)]
    grammar, seen = Grammar(ops), set()
    for seed in range(500):
        with contextlib.suppress(Discard):
            for op in grammar.program(SeededDraw(seed)).function.walk():
                registry.lookup(op.name)(op).check()
                seen.add(op.name)
    assert seen >= {op.name for op in ops}


def test_the_embedded_engine_is_right_on_generated_programs():
    engine = make_engine("embedded")
    made = programs([registry.lookup("linalg.elementwise")], engine, 300)
    pairs = zip(made, engine.fold(made), strict=True)
    verdicts = [judge(before, after, Options(effort=QUICK)).verdict for before, after in pairs]
    assert not any(verdict.is_finding for verdict in verdicts)
    assert "proved" in verdicts
