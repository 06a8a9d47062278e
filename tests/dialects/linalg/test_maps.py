"""Indexing maps that MLIR's parser simplifies."""

import pytest
from large_programs import sides
from pair_tables import generic

from foldcheck.dialects.linalg.loops import plain_axes
from foldcheck.ir import parse_attribute, read_program
from foldcheck.oracles import judge


@pytest.mark.parametrize(
    ("result", "axis"),
    [
        ("d1 + 0", 1),
        ("(d0 * 2) floordiv 2", 0),
        ("d0 + d1 - d0", 1),
        ("d0 + d1", None),
        ("d0 mod 4096", None),
        ("0", None),
    ],
)
def test_a_result_that_is_one_loop_binds_its_extent(result, axis):
    assert plain_axes(parse_attribute(f"affine_map<(d0, d1) -> ({result})>")) == [axis]


def test_no_proof_rests_on_a_result_that_only_looks_like_one_loop(opt22):
    text = """func.func @f(%a: tensor<?xi8>, %o: tensor<2xi8>) -> index {
      %r = linalg.generic {
        indexing_maps = [affine_map<(i) -> (i mod 1125899906842624)>, affine_map<(i) -> (i)>],
        iterator_types = ["parallel"]} ins(%a : tensor<?xi8>) outs(%o : tensor<2xi8>) {
      ^bb0(%x: i8, %y: i8):
        linalg.yield %x : i8
      } -> tensor<2xi8>
      %zero = arith.constant 0 : index
      %n = [[tensor.dim %a, %zero : tensor<?xi8>|arith.constant 2 : index]]
      return %n : index }"""
    assert judge(*map(read_program, generic(sides(text)))).verdict != "proved"
