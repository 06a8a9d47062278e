"""No op that is taken to be monotone is undefined on a value where it is defined on poison."""

from contextlib import suppress

import pytest

from foldcheck.dialects import Discard
from foldcheck.errors import Unsupported
from foldcheck.ir import MemRefType, UnrankedType
from foldcheck.ir.single_ops import as_program
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.scenarios import decider_for
from foldcheck.semantics import monotony, registry
from foldcheck.semantics.behaviour import behaviour_of
from foldcheck.semantics.execution import Execution
from foldcheck.semantics.run import Stance
from foldcheck.semantics.scenario import QUICK, Options, Scenario
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.grammar import Grammar
from foldcheck.terms import TRUE, any_of, forget


def is_worse_off_with_a_value(program, place):
    forget(20_000)
    scenario, sides = Scenario(Options(), lambda *_: 1, max_steps=2_000), []
    for is_source in (True, False):
        run = Execution(program, scenario, Stance(is_source=is_source))
        given = [run.unknown(x.type, n) for n, x in enumerate(program.entry.arguments)]
        if is_source:
            given[place] = given[place].poison_if(TRUE)
        sides.append(behaviour_of(run, given))
    excuse = any_of([sides[0].undefined, sides[0].not_followed])
    return isinstance(decider_for(QUICK).satisfy(sides[1].undefined & ~excuse), Witness)


def is_watched(program, type):
    fragile = monotony.fragile_in(program, Options().declaration)
    is_memref = isinstance(type, MemRefType | UnrankedType) and type.keyword == "memref"
    return fragile.all or (fragile.any if is_memref else type.element in fragile.types)


def unwatched(dialect, seeds):
    """Of each operand that is not watched, its op, and whether that is worse off with a value."""
    ops = [op for op in registry.all_ops(dialect) if op.meaning and can_generate(op)]
    for op, seed in ((op, seed) for op in ops if not op.terminator for seed in seeds):
        with suppress(Discard, Unsupported):
            program = as_program(op.generate(FunctionBuilder(Grammar([op]), SeededDraw(seed))))
            for place, value in enumerate(program.entry.arguments):
                if not is_watched(program, value.type):
                    yield op.name, is_worse_off_with_a_value(program, place)


@pytest.mark.parametrize("dialect", sorted(monotony._MONOTONE - {"builtin", "ub"}))
def test_what_is_not_watched_is_monotone(dialect):
    rows = list(unwatched(dialect, range(3)))
    assert rows and not {name for name, is_worse in rows if is_worse}


def test_an_op_that_is_left_out_is_found(monkeypatch):
    monkeypatch.setattr(monotony, "_NOT_MONOTONE", ())
    assert ("affine.apply", True) in unwatched("affine", range(4))
