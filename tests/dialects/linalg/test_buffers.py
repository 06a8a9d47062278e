import pytest
from support import parse

from foldcheck.oracles import judge

VIEWS = """func.func @f(%x: i8) -> i8 {{
  %m = memref.alloc() : memref<2x1xi8>
  %v = memref.collapse_shape %m [[0, 1]] : memref<2x1xi8> into memref<2xi8>
  {op}
  return %x : i8
}}"""


@pytest.mark.usefixtures("opt22")
@pytest.mark.parametrize(
    "op",
    [
        "linalg.broadcast ins(%v : memref<2xi8>) outs(%m : memref<2x1xi8>) dimensions = [1]",
        "linalg.reduce {arith.addi} ins(%m : memref<2x1xi8>) outs(%v : memref<2xi8>)"
        " dimensions = [1]",
    ],
)
def test_operands_may_be_views_of_one_buffer_in_two_ranks(op):
    assert judge(parse(VIEWS.format(op=op)), parse(VIEWS.format(op=""))).verdict == "proved"
