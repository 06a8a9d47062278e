"""The releases that Debian lacks. `.ci/releases` installs them."""

import pytest
from engines.releases.release_checks import check_numbering, check_round_trip, check_search

import foldcheck


@pytest.mark.parametrize("major", [17, 20, 21])
@pytest.mark.parametrize("check", [check_round_trip, check_search, check_numbering])
def test_a_release(tool, major, check):
    check(tool(f"mlir-opt-{major}"))


PADS = """func.func @f(%t: tensor<2xi8>, %x: i8) -> tensor<?xi8> {
  %c = arith.constant 1 : index
  %r = tensor.pad %t low[0] high[%c] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<2xi8> to tensor<?xi8>
  return %r : tensor<?xi8>
}"""


def test_an_operand_that_17_leaves_on_a_pad_is_passed_over(tool, save):
    report = foldcheck.check(save(PADS), engine=tool("mlir-opt-17"), out=None, jobs=1)
    assert report.counts == {"proved": 1}
