import foldcheck

LOWERING = "--pass-pipeline=builtin.module(func.func(tosa-to-linalg,tosa-to-tensor))"
RESIZE = """func.func @f(%x: tensor<1x1x1x2xi8>) -> tensor<1x2x2x2xi8> {
  %s = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %o = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %b = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %s, %o, %b {mode = NEAREST_NEIGHBOR}
    : (tensor<1x1x1x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x2x2xi8>
  return %r : tensor<1x2x2x2xi8>
}"""


def test_a_lowering_is_not_proved_against_itself(opt22, save):
    options = {"engine": opt22, "lowering": LOWERING, "jobs": 1}
    (row,) = foldcheck.check(save(RESIZE), pipeline=LOWERING, **options).results
    assert row.verdict == "unsupported"
    assert row.reason.startswith("tosa.resize takes its meaning from tosa-to-linalg")
