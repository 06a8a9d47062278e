import subprocess

import pytest

from foldcheck.oracles.refinement import judge
from tests.support import parse

POWER = """
func.func @f(%z: complex<f32>) -> complex<f32> {{
  %n = arith.constant {} : i32
  %r = complex.powi %z, %n : complex<f32>, i32
  return %r : complex<f32>
}}"""


@pytest.mark.parametrize("exponent", [3, 9, -20])
def test_the_lowering_of_a_power_is_no_finding(opt22, exponent):
    text, command = POWER.format(exponent), ["mlir-opt-22", "--convert-complex-to-standard"]
    lowered = subprocess.check_output(command, input=text, text=True, timeout=60)
    assert judge(parse(text), parse(lowered)).verdict == "tested"


def test_another_exponent_is_wrong(opt22):
    assert judge(parse(POWER.format(2)), parse(POWER.format(3))).verdict == "wrong"
