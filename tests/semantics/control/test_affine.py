import itertools

import pytest
from support import one_op

from foldcheck import oracles
from foldcheck.ir import parse_attribute, signed

LEAST, GREATEST = -(2**63), 2**63 - 1
EDGES = (0, 1, -1, 2, -2, 3, -7, 7, 8, 2**62, -(2**62), GREATEST // 3, GREATEST, LEAST)
EXACT = {
    "+": lambda a, b: a + b,
    "*": lambda a, b: a * b,
    "floordiv": lambda a, b: a // b if b > 0 else None,
    "ceildiv": lambda a, b: -(-a // b) if b > 0 else None,
    "mod": lambda a, b: a % b if b > 0 else None,
}


def applied(expression):
    map = parse_attribute(f"affine_map<(d0)[s0] -> ({expression})>")
    return one_op("affine.apply", ["index"] * 2, ["index"], {"map": map})


@pytest.mark.parametrize("kind", EXACT)
def test_each_step_is_exact_or_undefined(kind):
    for a, b in itertools.product(EDGES, EDGES[:-1]):
        exact = EXACT[kind](a, b)
        for program in (applied(f"d0 {kind} s0"), applied(f"d0 {kind} {b}")):
            outcome = oracles.run(program, a, b)
            got = None if outcome.undefined else signed(outcome.results[0], 64)
            assert got == (exact if exact is not None and LEAST <= exact <= GREATEST else None)


def test_only_the_operands_that_a_map_uses_spread_poison():
    assert oracles.run(applied("d0 * 2"), None, 1).results == (None,)
    assert oracles.run(applied("d0 * 2"), 3, None).results == (6,)
    assert oracles.run(applied("d0 mod s0"), 3, None).undefined


def test_an_overflow_that_only_the_output_has_is_contested(compare):
    def shifted(first, second):
        return f"""%a = affine.apply affine_map<(d0) -> (d0 + {first})>(%x)
            %b = affine.apply affine_map<(d0) -> (d0 + {second})>(%a)\nreturn %b : index"""

    signature, plain = "(%x: index) -> index", "return %x : index"
    assert compare(signature, shifted(5, -5), plain).verdict == "proved"
    judgement = compare(signature, plain, shifted(5, -5))
    assert (judgement.verdict, "C23" in judgement.reason) == ("tested", True)
    assert compare(signature, plain, shifted(5, -4)).verdict == "wrong"


def test_a_negative_index_is_delinearized_by_floor_division():
    basis = {"static_basis": parse_attribute("array<i64: 4, 4>")}
    program = one_op("affine.delinearize_index", ["index"], ["index"] * 2, basis)
    assert oracles.run(program, -7).results == (2**64 - 2, 1)
    assert oracles.run(program, 16).undefined
