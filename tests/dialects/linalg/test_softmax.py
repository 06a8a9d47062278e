import math
import subprocess

import numpy as np
import pytest

from foldcheck.oracles.refinement import judge
from foldcheck.oracles.refute.running import run
from tests.support import parse

DECOMPOSE = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %s = transform.structured.match ops{["linalg.softmax"]} in %root
      : (!transform.any_op) -> !transform.any_op
    %d = transform.structured.decompose_interface %s : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}"""


def softmax(shape, dimension):
    type = f"tensor<{shape}xf32>"
    return f"""func.func @f(%x: {type}) -> {type} {{
      %r = linalg.softmax dimension({dimension}) ins(%x : {type}) outs(%x : {type}) -> {type}
      return %r : {type}
    }}"""


def decomposed(opt22, text):
    command = [opt22, "--transform-interpreter"]
    done = subprocess.run(command, input=text + DECOMPOSE, capture_output=True, text=True)
    assert "linalg.generic" in done.stdout
    return done.stdout


def test_each_row_sums_to_one_however_large_its_lanes(opt22):
    (rows,) = run(parse(softmax("2x2", 1)), [[1000.0, 1000.0], [0.0, math.log(3)]]).results
    lanes = np.array(rows, dtype=np.uint32).view(np.float32)
    assert lanes.ravel().tolist() == pytest.approx([0.5, 0.5, 0.25, 0.75], rel=1e-6)


@pytest.mark.parametrize(("shape", "dimension"), [("2x3", 0), ("8x1000", 1), ("?x?", 1)])
def test_its_decomposition_is_proved(opt22, shape, dimension):
    text = softmax(shape, dimension)
    assert judge(parse(text), parse(decomposed(opt22, text))).verdict == "proved"


def test_another_dimension_is_wrong(opt22):
    assert judge(parse(softmax("2x3", 0)), parse(softmax("2x3", 1))).verdict == "wrong"


def test_on_buffers_it_writes_its_output(verdict):
    type = "memref<2x2xf32>"
    op = f"linalg.softmax dimension(1) ins(%x : {type}) outs(%y : {type})\n"
    signature = f"(%x: {type}, %y: {type})"
    assert verdict(signature, f"{op}return", "return") == "wrong"
    assert verdict(signature, f"{op}return", f"{op.replace('%x', '%y')}return") == "wrong"
