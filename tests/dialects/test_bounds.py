"""The ops on which the tests of range analysis rest."""

from pathlib import Path

import pytest
from pair_tables import check_pair, each_pair_of

import foldcheck


@each_pair_of(Path(__file__).with_name("bounds.mlir"))
def test_a_pair(opt22, path, name):
    check_pair(path, name)


NARROWS = """func.func @f() -> (i64, i1) {
  %x = test.with_bounds {umin = 0, umax = 100, smin = 0, smax = 100} : i64
  %y = test.with_bounds {umin = 1, umax = 200, smin = 1, smax = 200} : i64
  %p = arith.muli %x, %y : i64
  %k = arith.constant 20000 : i64
  %c = arith.cmpi ule, %p, %k : i64
  %r = test.reflect_bounds %p : i64
  return %r, %c : i64, i1
}"""


@pytest.mark.parametrize(
    "pipeline",
    ["--int-range-optimizations", "--arith-int-range-narrowing=int-bitwidths-supported=8,16"],
)
def test_range_analysis_is_proved(opt22, save, pipeline):
    report = foldcheck.check(save(NARROWS), engine=opt22, pipeline=pipeline, out=None, jobs=1)
    assert report.counts == {"proved": 1}
