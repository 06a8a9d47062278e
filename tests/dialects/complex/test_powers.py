import subprocess

import pytest
from support import parse

from foldcheck.oracles.refinement import judge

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


@pytest.mark.parametrize("exponent", [2, 9, -20])
def test_another_exponent_is_wrong(opt22, exponent):
    sides = [parse(POWER.format(n)) for n in (exponent, exponent + 1)]
    assert judge(*sides).verdict == "wrong"


def test_the_parts_of_a_result_that_is_not_judged_are_free_of_each_other(opt22):
    def function(operation):
        return parse(f"""func.func @f() -> complex<f32> {{
          %z = complex.constant [0x7FC00000 : f32, 0x7F800000 : f32] : complex<f32>
          %r = complex.{operation} %z : complex<f32>
          return %r : complex<f32> }}""")

    assert judge(function("cos"), function("neg")).verdict == "tested"
