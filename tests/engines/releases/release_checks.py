"""What is asked of each build of MLIR that is only tested briefly."""

from contextlib import suppress

import foldcheck
from foldcheck.dialects import Discard
from foldcheck.engines import make_engine
from foldcheck.engines.releases.numbering import TABLES, words_shown
from foldcheck.ir import Program
from foldcheck.ir.operations import wiring
from foldcheck.oracles import Options, judge
from foldcheck.oracles.refinement import QUICK
from foldcheck.semantics import registry
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar

PASSING = ("unchanged", "proved", "tested")
SOUND_FOLDS = [f"arith.{op}" for op in ("andi", "ori", "xori", "cmpi", "extui", "maxsi", "minui")]


def generated(engine, dialect, count):
    ops = registry.all_ops(dialect)
    known = engine.known_ops([op.name for op in ops])
    grammar = Grammar.for_engine([op for op in ops if op.name in known], engine)
    for seed in range(count):
        with suppress(Discard):
            yield grammar.program(SeededDraw(seed))


def check_round_trip(name):
    engine = make_engine(name)
    engine.known_ops([op.name for op in registry.all_ops()])
    programs = [p for dialect in registry.dialect_names() for p in generated(engine, dialect, 25)]
    pairs = list(zip(programs, engine.fold_with(programs, ()), strict=True))
    refused = [back.reason for _, back in pairs if not isinstance(back, Program)]
    assert len(programs) > 250
    assert len(refused) <= len(programs) // 50, refused
    for program, back in pairs:
        if isinstance(back, Program):
            # A respelling may turn constants into attributes and back, and so move them.
            if wiring(back.function) != wiring(program.function):
                assert judge(program, back, Options(effort=QUICK)).verdict in PASSING, str(program)
            for op in back.function.walk():
                if (cls := registry.lookup(op.name)) and cls.meaning:
                    cls(op).check()


def new_findings(report):
    """Folds that make a constant of dynamic shape are a known bug."""
    return [f for f in report.findings if "constant of dynamic shape" not in f.cause.fault.key]


def check_search(name):
    """Each release has real bugs, so only rewrites with none that is known are tried."""
    for targets, pipeline in [(SOUND_FOLDS, "--canonicalize"), (["scf", "vector"], "--cse")]:
        report = foldcheck.fuzz(
            *targets, engine=name, pipeline=pipeline, programs=150, seed=1, jobs=1, out=None
        )
        assert report.counts["proved"] >= 5
        assert not new_findings(report), str(report)


def check_numbering(name):
    engine, count = make_engine(name), 0
    for table in TABLES:
        for number, words in words_shown(table, engine.release, engine.in_custom_syntax).items():
            assert table.cases[number] in words, table.name
            count += 1
    assert count > 80
