"""Meanings against mlir-runner, and MLIR's own constant folds against the meanings."""

import itertools
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from runner import LOWERING, allows, disagreements, run_natively
from support import one_op

import foldcheck
from foldcheck import oracles
from foldcheck.ir import FLOAT_FORMATS, I64, integer_attr, parse_type
from foldcheck.semantics import registry
from foldcheck.terms.float_edges import edge_floats
from foldcheck.terms.float_layout import layout_of
from foldcheck.terms.integers import edge_integers

BINARY = [f"arith.{n}f" for n in ("add", "sub", "mul", "div", "rem", "maximum", "minimum")]
BINARY += ["math.copysign"]
UNARY = [f"math.{n}" for n in ("absf", "ceil", "floor", "trunc", "round", "roundeven", "sqrt")]
UNARY += ["arith.negf"]
PLAIN_LOWERING = ["--convert-math-to-llvm", "--convert-to-llvm", "--reconcile-unrealized-casts"]
NARROW = [name for name, format in FLOAT_FORMATS.items() if format.width <= 8]


def values_of(type):
    if type.startswith("i"):
        return edge_integers(int(type[1:]))
    # Signalling NaNs are contested, and the last edge is the one there is.
    return edge_floats(layout_of(FLOAT_FORMATS[type]))[:-1]


def calls_of(name, inputs, output, attributes=None, count=16):
    program, random = one_op(name, inputs, [output], attributes), Random(name)
    return [(program, [random.choice(values_of(t)) for t in inputs]) for _ in range(count)]


def assert_agree(calls, lowering=LOWERING):
    differing, compared = disagreements(calls, lowering)
    assert compared > len(calls) * 0.9
    assert not [(program.entry.operations[0].name, *rest) for program, *rest in differing]


@pytest.mark.parametrize("type", ["f32", "f64"])
def test_exact_ops_agree_with_the_runner(tool, type):
    tool("mlir-runner-22")
    calls = calls_of("math.fma", [type] * 3, type)
    for name in BINARY + UNARY:
        calls += calls_of(name, [type] * (1 + (name in BINARY)), type)
    for name in ("arith.maxnumf", "arith.minnumf"):
        # Which of two zeros wins is a choice.
        calls += [call for call in calls_of(name, [type] * 2, type) if call[1][0] << 1 & 0xFFFF]
    # MLIR 22 has no lowering of isinf and isnormal for a CPU.
    for name in ("isnan", "isfinite"):
        calls += calls_of(f"math.{name}", [type], "i1")
    for number in range(16):
        calls += calls_of("arith.cmpf", [type] * 2, "i1", {"predicate": integer_attr(number, I64)})
    for sign, integer in itertools.product("su", ("i1", "i8", "i64")):
        calls += calls_of(f"arith.{sign}itofp", [integer], type)
        calls += calls_of(f"arith.fpto{sign}i", [type], integer)
    assert_agree(calls, PLAIN_LOWERING)


def test_casts_and_integer_ops_agree_with_the_runner(tool):
    tool("mlir-runner-22")
    calls = calls_of("arith.bitcast", ["f32"], "i32") + calls_of("arith.bitcast", ["i64"], "f64")
    for narrow, wide in (("f32", "f64"), ("f16", "f32"), ("f64", "f80"), ("f64", "f128")):
        calls += calls_of("arith.extf", [narrow], wide) + calls_of("arith.truncf", [wide], narrow)
    for name, type in itertools.product(("absi", "ctlz", "cttz", "ctpop"), ("i7", "i32")):
        calls += calls_of(f"math.{name}", [type], type)
    assert_agree(calls + calls_of("math.ipowi", ["i32"] * 2, "i32", count=40))


def is_close(expected, actual, type, ulps):
    """Within `ulps` of the size of the larger part."""
    format = getattr(type, "part", type).format
    pairs = (
        zip(expected, actual, strict=True) if isinstance(expected, tuple) else [(expected, actual)]
    )
    numbers = [(float(format.decode(a)), float(format.decode(b))) for a, b in pairs]
    margin = ulps * float(np.spacing(np.float32(max(abs(a) for a, _ in numbers))))
    return allows(expected, actual, type) or all(abs(a - b) <= margin for a, b in numbers)


def assert_close(calls, ulps, lowering=LOWERING):
    native = run_natively(calls, lowering)
    far = [
        (program.entry.operations[0].name, arguments, ours, theirs)
        for (program, arguments), results in zip(calls, native, strict=True)
        for ours, theirs, type in zip(
            oracles.run(program, *arguments).results, results, program.type.results, strict=True
        )
        if not is_close(ours, theirs, type, ulps)
    ]
    assert not far


def test_library_functions_are_near_the_runners(tool):
    tool("mlir-runner-22")
    calls = []
    for op in registry.all_ops("math"):
        if not op.can_prove and op.name != "math.fpowi":
            inputs, outputs = (["f32"] * len(f) for f in (op.operand_fields, op.result_fields))
            program = one_op(op.name, inputs, outputs)
            calls += [(program, given) for _, given in calls_of(op.name, inputs, "f32")]
    # LLVM's own expm1 and log1p are less exact than the C library's, which lacks these two.
    own = ("math.sincos", "math.rsqrt")
    by_llvm = [call for call in calls if call[0].entry.operations[0].name in own]
    by_libm = [call for call in calls if call not in by_llvm]
    assert_close(by_libm, 4, ["--convert-math-to-libm", *PLAIN_LOWERING])
    power, f32 = one_op("math.fpowi", ["f32", "i32"], ["f32"]), FLOAT_FORMATS["f32"]
    assert_close(by_llvm + [(power, [f32.encode(-1.1), n % 2**32]) for n in range(-3, 4)], 4)


def test_complex_ops_are_near_the_runners(tool):
    tool("mlir-runner-22")
    random, f32, calls = Random(0), FLOAT_FORMATS["f32"], []

    def number():
        return tuple(
            f32.encode(Fraction(random.randint(5, 20), 10) * random.choice((1, -1))) for _ in "ri"
        )

    outputs = dict.fromkeys(["abs", "angle", "re", "im"], "f32") | {"eq": "i1", "neq": "i1"}
    for op in registry.all_ops("complex"):
        name = op.name.removeprefix("complex.")
        if name not in ("bitcast", "constant", "create", "powi"):
            inputs = ["complex<f32>"] * len(op.operand_fields)
            program = one_op(op.name, inputs, [outputs.get(name, "complex<f32>")])
            calls += [(program, [number() for _ in inputs]) for _ in range(6)]
    power = one_op("complex.powi", ["complex<f32>", "i32"], ["complex<f32>"])
    calls += [(power, [number(), n % 2**32]) for n in (-2, 0, 3)]
    exact = [call for call in calls if call[0].type.results[0] is parse_type("i1")]
    assert_agree(exact)
    assert_close([call for call in calls if call not in exact], 16)


def dense(values):
    return f'dense<"0x{bytes(values).hex()}">'


@pytest.mark.parametrize("type", NARROW)
def test_mlir_folds_every_pair_of_narrow_floats_rightly(opt22, tmp_path, type):
    count = 1 << FLOAT_FORMATS[type].width
    shaped = f"tensor<{count * count}x{type}>"
    left, right = map(dense, zip(*itertools.product(range(count), repeat=2), strict=True))
    # The large formats take the ops in turn.
    names = BINARY[:-1] if count == 16 else [BINARY[NARROW.index(type) % 5]]
    path = tmp_path / "pairs.mlir"
    path.write_text("".join(
        f"""func.func @{name}() -> {shaped} {{
          %a = arith.constant {left} : {shaped}
          %b = arith.constant {right} : {shaped}
          %r = {name} %a, %b : {shaped}
          return %r : {shaped}
        }}"""
        for name in names
    ))  # fmt: skip
    report = foldcheck.check(path, engine=opt22, out=None, jobs=1)
    assert {r.name: r.verdict.value for r in report.results} == dict.fromkeys(names, "proved")
