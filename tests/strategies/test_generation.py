from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import find, given
from hypothesis.errors import InvalidArgument
from support import one_op, parse

import foldcheck
from foldcheck import strategies
from foldcheck.dialects import Discard
from foldcheck.engines import make_engine
from foldcheck.ir import Program, VectorType, integer_type, parse_attribute
from foldcheck.semantics import registry
from foldcheck.strategies.constant_values import draw_constant
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.enumeration import Sweep
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.mutations.mutator import near_misses


def drawn(make, count):
    for seed in range(count):
        with suppress(Discard):
            yield make(SeededDraw(seed))


def test_each_release_accepts_what_is_generated_for_it(any_opt):
    engine = make_engine(any_opt, "--cse")
    ops = registry.all_ops("arith") + registry.all_ops("index")
    known = engine.known_ops([op.name for op in ops])
    grammar = Grammar.for_engine([op for op in ops if op.name in known], engine)
    answers = engine.fold(list(drawn(grammar.program, 600)))
    assert len(answers) > 500
    assert sum(not isinstance(answer, Program) for answer in answers) <= len(answers) // 100


def test_recorded_choices_make_the_same_program():
    grammar = Grammar(registry.all_ops("arith"))
    for program, choices in drawn(lambda draw: (grammar.program(draw), draw.choices), 100):
        assert grammar.program(SeededDraw(None, choices)).same_as(program)


@pytest.mark.parametrize("bits", [0, 1, 0xFFFF, 0x8000, 0x7FFF, 16, 255, 256, 257])
def test_constants_reach_the_edges(bits):
    constants = drawn(lambda draw: draw_constant(draw, integer_type(16)), 1000)
    assert bits in {constant.bits for constant in constants}


@given(strategies.ops("arith.addi"))
def test_an_op_fits_its_signature(op):
    assert op.name == "arith.addi"
    assert len({value.type for value in op.operands + op.results}) == 1


def test_strategies_shrink_to_the_simplest():
    assert find(strategies.types(foldcheck.IntLike), lambda t: isinstance(t, VectorType)).shape == (
        1,
    )
    assert find(strategies.constants("i8"), lambda constant: constant.bits != 0).bits == 1


def test_a_misspelt_target_is_refused_by_name():
    with pytest.raises(InvalidArgument, match="did you mean arith"):
        strategies.programs("arth")


def test_a_sweep_holds_every_program_once():
    sweep = Sweep([registry.lookup("arith.addi")], max_ops=1, width=2)
    # Four flag sets on: x+x, x+y, x+c and c+x with four constants, and sixteen pairs of constants.
    assert len(sweep) == 4 * (2 + 8 + 16)
    longer = Sweep([registry.lookup("arith.subi"), registry.lookup("arith.select")], 2, 1)
    texts = Counter(str(longer.program(number)) for number in range(len(longer)))
    assert set(texts.values()) == {1}


def test_near_misses_vary_constants_types_flags_and_operands(opt22):
    program = parse("""
      func.func @f(%x: vector<4xi32>) -> vector<4xi32> {
        %c = arith.constant dense<2> : vector<4xi32>
        %r = arith.subi %x, %c : vector<4xi32>
        return %r : vector<4xi32>
      }""")
    engine, original = make_engine(opt22, "--cse"), str(program)
    grammar = Grammar.for_engine([], engine)
    mutants = list(drawn(lambda draw: near_misses(program, draw, grammar), 300))
    accepted = "".join(str(m) for m in engine.fold(mutants) if isinstance(m, Program))
    for change in (
        "dense<1>",
        "xi8>",
        "vector<1x",
        "nsw",
        "(%0, %arg0)",
        "arith.addi",
        "ub.poison",
    ):
        assert change in accepted
    assert str(program) == original


def test_an_input_that_prints_unreadably_with_no_pass_is_no_finding(opt22):
    # The parser itself merges the two terms into a factor that cannot be read back.
    map = parse_attribute("affine_map<(d0) -> (d0 + d0 * 9223372036854775807)>")
    (answer,) = make_engine(opt22).fold(
        [one_op("affine.apply", ["index"], ["index"], {"map": map})]
    )
    assert answer.verdict == "unsupported"
