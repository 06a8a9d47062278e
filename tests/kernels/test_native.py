"""The tool's own parts: that the runner's answers are the kernels' values, and survive a crash."""

import numpy as np
import pytest
from support import parse

from tests.kernels import pairs
from tests.kernels.catalogue import kernels
from tests.kernels.native import CRASH, are_apart, arguments_for, run_all


@pytest.fixture(autouse=True)
def _needs_the_runner(opt22, tool):
    tool("mlir-runner-22")


def copying(place):
    return parse(f"""func.func @f(%a: memref<4xi32>) {{
      %v = affine.load %a[{place}] : memref<4xi32>
      affine.store %v, %a[0] : memref<4xi32>
      return }}""")


def test_a_crash_costs_no_other_its_answer():
    programs = [copying(1), copying(1 << 50), copying(2)]
    (given,) = arguments = arguments_for(programs[0], ())
    (first,), second, (third,) = run_all(programs, arguments)
    assert second is CRASH
    assert [*first, *third] == [*given[[1, 1, 2, 3, 2, 1, 2, 3]]]


def test_rounding_is_no_difference():
    old = np.linspace(-1, 1, 101, dtype="f4")
    assert not are_apart([old], [old + 1e-6])
    assert are_apart([old], [np.where(old == 1, 0.99, old)])


def test_a_kernel_gives_right_and_damaged_pairs_and_then_needs_no_runner(tmp_path, monkeypatch):
    monkeypatch.setattr(pairs, "DAMAGES_IN_A_ROUND", 6)
    chosen = [kernel for kernel in kernels() if kernel.name == "matmul_dynamic"]
    apart = pairs.told_apart(tmp_path, 2, chosen)
    monkeypatch.setattr(pairs, "run_all", None)
    assert len(apart) == 2 and pairs.told_apart(tmp_path, 2, chosen) == apart
    for pair in apart:
        before, after = pair.programs()
        assert before.function.attributes == after.function.attributes
        assert after.name == "matmul_dynamic"
    runs = list(pairs.runs(tmp_path, chosen))
    assert {"matmul_dynamic/tile", "matmul_dynamic/vectorize"} < {name for name, *_ in runs}
    for _, _, (a, b, c), outputs in runs:
        assert not are_apart([a @ b + c], outputs)
