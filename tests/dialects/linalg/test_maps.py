"""Indexing maps that MLIR's parser simplifies."""

import pytest

from foldcheck.dialects.linalg.loops import plain_axes
from foldcheck.ir import parse_attribute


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
