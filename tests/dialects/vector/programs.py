"""Generated programs of the vector dialect."""

from contextlib import suppress

from foldcheck.dialects import Discard
from foldcheck.semantics import registry
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar


def generated(grammar, seeds):
    for seed in seeds:
        with suppress(Discard):
            yield grammar.program(SeededDraw(seed))


def grammar_for(engine):
    ops = registry.all_ops("vector")
    known = engine.known_ops([op.name for op in ops])
    return Grammar.for_engine([op for op in ops if op.name in known], engine)


def op_names(programs):
    return {op.name for program in programs for op in program.function.walk()}
