"""The reducer lowers the rank of ops with indexing maps."""

from support import parse

from foldcheck.engines import make_engine
from foldcheck.ir import Program
from foldcheck.reduce.edits.draft import edited
from foldcheck.reduce.edits.nests import fewer_loops

CHAIN = """
#same = affine_map<(i, j) -> (i, j)>
#turned = affine_map<(i, j) -> (j, i)>
func.func @f(%a: tensor<2x3xi8>, %b: tensor<3x2xi8>) -> tensor<2x3xi8> {
  %c = arith.constant dense<2> : tensor<3x2xi8>
  %0 = linalg.elementwise kind=#linalg.elementwise_kind<mul> indexing_maps = [#turned, #same, #same]
    ins(%a, %c : tensor<2x3xi8>, tensor<3x2xi8>) outs(%b : tensor<3x2xi8>) -> tensor<3x2xi8>
  %1 = linalg.generic {indexing_maps = [#turned, #same], iterator_types = ["parallel", "parallel"]}
    ins(%0 : tensor<3x2xi8>) outs(%a : tensor<2x3xi8>) {
  ^bb0(%x: i8, %y: i8):
    linalg.yield %x : i8
  } -> tensor<2x3xi8>
  return %1 : tensor<2x3xi8>
}
"""


def test_a_loop_goes_from_every_op_that_shares_it(opt22):
    program = parse(CHAIN)
    candidates = [edited(program, [edit]) for edit in fewer_loops(program)]
    assert all(isinstance(answer, Program) for answer in make_engine(opt22).fold(candidates))
    assert {str(candidate.type) for candidate in candidates} == {
        f"(tensor<{n}xi8>, tensor<{n}xi8>) -> tensor<{n}xi8>" for n in (2, 3)
    }
