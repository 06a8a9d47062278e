"""Each op that is taken to be monotone is tried with poison in each operand, and without."""

from contextlib import suppress

import pytest

from foldcheck.dialects import Discard
from foldcheck.ir import Operation, parse_attribute
from foldcheck.ir.single_ops import alone
from foldcheck.oracles import judge
from foldcheck.oracles.refinement import QUICK, Options
from foldcheck.reasons import Ground
from foldcheck.semantics import monotony, registry
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar


def instances(declared, seeds):
    for seed in seeds:
        with suppress(Discard):
            ops = Grammar([declared]).program(SeededDraw(seed)).function.walk()
            yield from [op for op in ops if op.name == declared.name and not op.successors][:1]


def with_poison(program, place):
    program = program.clone()
    op = program.entry.operations[0]
    attributes = {"value": parse_attribute("#ub.poison")}
    poison = Operation("ub.poison", [], [op.operands[place].type], attributes)
    op.operands[place] = poison.result
    program.entry.operations.insert(0, poison)
    return program


def worse_off_with_a_value(dialect, seeds=(1,)):
    for declared in registry.all_ops(dialect):
        for op in instances(declared, seeds) if declared.meaning and declared.generated else ():
            plain, fragile = alone(op), monotony.fragile_operands(op)
            for place in [n for n, value in enumerate(op.operands) if value not in fragile]:
                if None in getattr(op.operands[place].type, "shape", ()):
                    continue  # The op may take any values for poison extents.
                found = judge(with_poison(plain, place), plain, Options(effort=QUICK))
                if found.verdict == "wrong" or found.ground is Ground.CONTESTED:
                    yield op.name, place, found.reason


@pytest.mark.parametrize("dialect", sorted(monotony.MONOTONE))
def test_no_op_is_worse_off_with_a_value_unless_it_is_listed(dialect):
    assert list(worse_off_with_a_value(dialect)) == []


def test_an_op_that_is_left_off_the_list_is_found(monkeypatch):
    monkeypatch.setattr(monotony, "fragile_operands", lambda op: [])
    assert "math.ipowi" in {name for name, _, _ in worse_off_with_a_value("math")}
