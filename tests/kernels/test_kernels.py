"""A sample of what `python -m tests.kernels` does in full."""

import pytest

from foldcheck.verdicts import Verdict
from tests.kernels import pairs
from tests.kernels.catalogue import kernels
from tests.kernels.judging import disagreements, judged


@pytest.mark.parametrize("name", ["matmul_dynamic", "seidel", "threshold"])
def test_the_interpreter_agrees_with_the_runner_and_damage_is_found(
    name, opt22, tool, tmp_path, monkeypatch
):
    tool("mlir-runner-22")
    monkeypatch.setattr(pairs, "DAMAGES_IN_A_ROUND", 6)
    chosen = [kernel for kernel in kernels() if kernel.name == name]
    assert len(pairs.right_pairs(tmp_path, chosen)) > 2
    assert [*disagreements(tmp_path, chosen)] == []
    assert {judged(x).verdict for x in pairs.told_apart(tmp_path, 3, chosen)} == {Verdict.WRONG}
