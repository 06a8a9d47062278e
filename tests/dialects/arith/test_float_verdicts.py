"""Rewrites with known verdicts. A side is `op operands [flags]` steps, each named by its number."""

import re

import pytest

import foldcheck
from foldcheck.dialects.arith.float_lanes import PREDICATES
from foldcheck.ir import (
    FLOAT_FORMATS,
    I1,
    I32,
    Block,
    OpaqueAttr,
    Operation,
    Program,
    Value,
    integer_attr,
    make_function,
    parse_type,
)
from foldcheck.oracles.prove import float_solver
from foldcheck.oracles.refinement import judge
from foldcheck.semantics import registry
from foldcheck.strategies.constant_values import splat

MODES = ("even", "down", "up", "zero", "away")


def function(text, type):
    """`x`, `y` and `z` are arguments, `%0` is the first step, and `op:type` sets a result type."""
    type = parse_type(type)
    values = {name: Value(type) for name in "xyz"}
    block = Block(list(values.values()), [])

    def value(word, wanted):
        if word not in values:
            word, _, own = word.partition(":")
            wanted = parse_type(own) if own else wanted
            part = getattr(wanted.element, "part", wanted.element)
            bits = [
                int(n, 0)
                if "0x" in n or not hasattr(part, "format")
                else part.format.encode(float(n))
                for n in word.split(",")
            ]
            name = "complex.constant" if len(bits) == 2 else "arith.constant"
            attribute = splat(wanted, tuple(bits) if len(bits) == 2 else bits[0])
            block.operations.append(Operation(name, (), [wanted], {"value": attribute}))
            return block.operations[-1].result
        return values[word]

    *steps, returned = text.split(";")
    for number, step in enumerate(steps):
        head, *words = re.sub(r"\[.*", "", step).split()
        name, _, result = head.partition(":")
        name = next(filter(registry.lookup, (name, f"arith.{name}", f"math.{name}")))
        attributes = {}
        if flags := re.search(r"\[(.*)\]", step):
            attributes["fastmath"] = OpaqueAttr(f"#arith.fastmath<{flags[1]}>")
        if words[0] in PREDICATES:
            attributes["predicate"] = integer_attr(
                PREDICATES.index(words.pop(0)), parse_type("i64")
            )
            result = str(I1)
        if words[0] in MODES:
            attributes["roundingmode"] = integer_attr(MODES.index(words.pop(0)), I32)
        known = [values[word].type for word in words if word in values]
        operands = [value(word, known[-1] if known else type) for word in words]
        result_type = parse_type(result) if result else operands[name == "arith.select"].type
        block.operations.append(Operation(name, operands, [result_type], attributes))
        values[f"%{number}"] = block.operations[-1].result
    results = [value(word, type) for word in returned.split()]
    block.operations.append(Operation("func.return", results))
    return Program(make_function("f", [block], results))


CASES = """
proved f32  mulf x 2; mulf %0 3; %1                 => mulf x 6; %0
wrong  f32  mulf x 3; mulf %0 5; %1                 => mulf x 15; %0
tested f32  mulf x 3 [reassoc]; mulf %0 5 [reassoc]; %1 => mulf x 15; %0
tested f32  mulf x 3; mulf %0 5 [fast]; %1          => mulf x 15 [fast]; %0
wrong  f32  mulf x 3 [fast]; mulf %0 5 [fast]; %1   => mulf x 15.001; %0
wrong  f32  mulf x 3; mulf %0 5; %1                 => mulf x 15 [reassoc]; %0
wrong  f32  mulf x 3; mulf %0 5 [reassoc]; addf y 0; %1 %2 => mulf x 15; %0 y
wrong  f32  mulf x 0.5; mulf %0 2; %1               => x
proved f16  addf x x; %0                            => mulf x 2; %0
proved f32  divf x 4; %0                            => mulf x 0.25; %0
wrong  f64  divf x 3; %0                            => mulf x 0.3333333333333333; %0
tested f64  divf x 3 [arcp]; %0                     => mulf x 0.3333333333333333; %0
wrong  f32  mulf x y; addf %0 z; %1                 => fma x y z; %0
tested f32  mulf x y [contract]; addf %0 z [contract]; %1 => fma x y z; %0
wrong  f32  mulf x y [contract]; addf %0 z [contract]; %1 => fma x z y; %0
tested f32  addf x y [reassoc]; subf %0 y [reassoc]; %1 => x
tested f32  addf 1 1e8 [reassoc]; subf %0 1e8 [reassoc]; %1 => 1
proved f128 addf x -0.0; %0                         => x
wrong  f80  addf x 0; %0                            => x
proved f32  addf x 0 [nsz]; %0                      => x
wrong  f32  addf x y; %0                            => addf x y [nsz]; %0
proved f32  addf x y [nnan,ninf,nsz]; %0            => addf y x; %0
wrong  f32  addf x y; %0                            => addf x y [nnan]; %0
wrong  f32  addf x y [nnan]; %0                     => addf x y [ninf]; %0
proved f32  divf 1 -0.0 [nsz]; %0                   => inf
wrong  f32  divf 1 -0.0; %0                         => inf
wrong  f32  subf x x; %0                            => 0
proved f32  subf x x [nnan]; %0                     => 0
wrong  f32  mulf x 0 [nnan]; %0                     => 0
proved f32  mulf x 0 [nnan,nsz]; %0                 => 0
proved f8E4M3FNUZ addf x 0; %0                      => x
proved f8E4M3FN subf x y; %0                        => negf y; addf %0 x; %1
proved f8E4M3FN addf x x; %0                        => mulf x 2; %0
proved f4E2M1FN subf x x; %0                        => 0
proved f6E2M3FN divf x 0; %0                        => 1
tested f4E2M1FN mulf 6 6; %0                        => 0
tested f8E8M0FNU addf 1 2; %0                       => 2
wrong  f8E8M0FNU addf 1 2; %0                       => 8
proved f32  subf -0.0 x; %0                         => negf x; %0
tested f32  negf x; %0                              => subf -0.0 x; %0
wrong  f32  negf x; %0                              => subf 0 x; %0
proved f32  divf 0 0; %0                            => 0xFFC00001
wrong  f32  divf 0 0; %0                            => inf
proved f32  divf 0 0; copysign 1 %0; %1             => -1
wrong  f32  divf 0 0; copysign 1 %0; %1             => 2
wrong  f32  copysign 1 nan; %0                      => -1
proved f32  divf 0 0; bitcast:i32 %0; %1            => 0xFFC00001:i32
wrong  f32  divf 0 0; bitcast:i32 %0; %1            => 0x7F800000:i32
wrong  f32  bitcast:i32 x; %0                       => mulf x 1; bitcast:i32 %0; %1
proved f32  mulf x 1; bitcast:i32 %0; %1            => bitcast:i32 x; %0
proved f32  divf x y; bitcast:i32 %0; bitcast:i32 %0; xori %1 %2; %3 => 0:i32
wrong  f32  0:i32 => divf x y; divf x y; bitcast:i32 %0; bitcast:i32 %1; xori %2 %3; %4
proved f32  divf x y; bitcast:i32 %0; bitcast:f32 %1; %2 => divf x y; %0
proved f32  maxnumf 0 -0.0; %0                      => -0.0
wrong  f32  maximumf 0 -0.0; %0                     => -0.0
proved f32  maxnumf x nan; %0                       => x
wrong  f32  maxnumf x -inf; %0                      => x
proved f32  maximumf x -inf; %0                     => x
tested f32  maxnumf 1 0x7F800001; %0                => nan
wrong  f32  maxnumf 1 nan; %0                       => nan
wrong  f32  cmpf olt x y; select %0 x y; %1         => minimumf x y; %0
proved f32  cmpf olt x y [nnan]; select %0 x y; %1  => cmpf ult x y; select %0 x y; %1
wrong  f32  cmpf oeq x x; %0                        => 1:i1
proved f32  cmpf une x x; %0                        => isnan:i1 x; %0
proved f32  isinf:i1 -inf; isinf:i1 nan; %0 %1 => 1:i1 0:i1
proved f32  isnormal:i1 1e-40; isnormal:i1 2; %0 %1 => 0:i1 1:i1
proved f32  remf 5 3; remf -6 3; remf 1 inf; %0 %1 %2 => 2 -0.0 1
proved f16  extf:f32 x; truncf:f16 up %0; %1        => x
wrong  f64  truncf:f32 x; truncf:f16 %0; %1         => truncf:f16 x; %0
wrong  f32  truncf:f16 x; extf:f32 %0; %1           => x
tested f32  truncf:f16 x [contract]; extf:f32 %0 [contract]; %1 => x
wrong  f4E2M1FN extf:f8E4M3FNUZ x; truncf:f4E2M1FN %0; %1 => x
wrong  f32  truncf:f16 up x; %0                     => truncf:f16 x; %0
proved i8   sitofp:f16 x; fptosi:i8 %0; %1          => x
wrong  i32  sitofp:f32 x; fptosi:i32 %0; %1         => x
wrong  i64  sitofp:f64 x; truncf:f32 %0; %1         => sitofp:f32 x; %0
proved f32  fptoui:i8 -0.5; fptosi:i8 -128.9; sitofp:f32 1:i1; %0 %1 %2 => 0:i8 -128:i8 -1
proved f32  fptosi:i8 128; fptoui:i8 -1; fptosi:i8 nan; %0 %1 %2 => 5:i8 5:i8 5:i8
wrong  f32  fptosi:i8 127.9; %0                     => 5:i8
proved f32  scaling_truncf:f16 12 4; scaling_extf:f64 3 4; %0 %1 => 3:f16 12:f64
tested f8E5M2 scaling_extf:f16 0.25 65536:f32; %0   => 16384:f16
proved f32  round 2.5; roundeven 2.5; ceil -0.5; %0 %1 %2 => 3 2 -0.0
proved f32  floor x; trunc %0; %1                   => floor x; %0
proved f32  mulf x 1; sin %0; %1                    => sin x; %0
wrong  f32  addf x 0; sin %0; %1                    => sin x; %0
tested f32  exp 1; %0                               => 0x402DF858
wrong  f32  exp 1; %0                               => 0x402DF85A
tested f32  exp 1 [afn]; %0                         => 2.718
wrong  f32  exp 1 [afn]; %0                         => 2.7
tested f32  exp 1; subf %0 0x402DF854; %1           => 4.7e-7
tested f32  exp 1; cmpf oeq %0 0x402DF854; %1       => 0:i1
wrong  f32  exp 1; cmpf olt %0 3; %1                => 0:i1
proved f32  exp 0; sin -0.0; log 0; powf nan 0; rsqrt -0.0; %0 %1 %2 %3 %4 => 1 -0.0 -inf 1 -inf
tested f32  powf 0x7F800001 0; %0                   => nan
wrong  f32  powf nan 0; %0                          => nan
wrong  f32  exp 0; %0                               => 0x3F800001
wrong  f32  powf x 0.5; %0                          => sqrt x; %0
tested f16  mulf x x; %0                            => powf x 2; %0
tested f32  powf x 2; %0                            => mulf x x; %0
wrong  f32  log x; exp %0; %1                       => x
tested f32  log x [fast]; exp %0 [fast]; %1         => x
tested f32  fpowi x 3:i32; %0                       => mulf x x; mulf %0 x; %1
wrong  f32  fpowi x -2:i32; %0                      => mulf x x; %0
proved i8   ipowi x 2; %0                           => muli x x; %0
proved i8   ipowi -1 -3; ipowi 2 -1; ipowi 0 0; ctlz 0; absi -128; %0 %1 %2 %3 %4 => -1 0 1 8 -128
wrong  complex<f32> complex.add x 0,0; %0           => x
proved complex<f32> complex.sub x 0,0; %0           => x
proved complex<f32> complex.mul x y; %0             => complex.mul y x; %0
wrong  complex<f32> complex.mul x 1,0; %0           => x
tested complex<f32> complex.mul x 1,0 [nnan]; %0    => x
tested complex<f32> complex.mul 1,2 3,4; %0         => -5,10.000001
wrong  complex<f32> complex.mul 1,2 3,4; %0         => -5,10.0001
tested complex<f32> complex.mul inf,0 1,0; %0       => 7,7
tested complex<f32> complex.log x; complex.exp %0; %1 => x
wrong  complex<f32> complex.exp x; complex.log %0; %1 => x
tested complex<f32> complex.sqrt -4,0; %0           => 0,-2
wrong  complex<f32> complex.sqrt -4,0; %0           => 2,0
tested complex<f32> complex.abs:f32 3,4; %0         => 5:f32
proved complex<f32> complex.bitcast:i64 x; complex.bitcast:complex<f32> %0; %1 => x
tested complex<f32> complex.bitcast:i64 0,1; %0     => 0x3F800000:i64
wrong  complex<f32> complex.bitcast:i64 0,1; %0     => 1:i64
"""


def judged(type, rule):
    return judge(*[function(side, type) for side in rule.split("=>")])


@pytest.mark.parametrize("case", [" ".join(line.split()) for line in CASES.strip().splitlines()])
def test_verdict(case):
    verdict, type, rule = case.split(maxsplit=2)
    judgement = judged(type, rule)
    assert judgement.verdict.value == verdict, judgement


def test_a_counterexample_shows_values_and_bits():
    found = judged("f32", "addf x 0; %0 => x").counterexample
    assert found.inputs[0] == "-0.0 (0x80000000) : f32"
    assert found.expected == ("0.0 (0x00000000) : f32",)


def test_a_tested_verdict_says_why():
    assert "reassoc" in judged("f32", "addf x y [reassoc]; subf %0 y; %1 => x").reason
    assert "library" in judged("f32", "exp 1; %0 => 2.7182817").reason


def test_a_million_lanes_are_judged_like_one():
    type = "tensor<1000x1000xf32>"
    assert judged(type, "mulf x 1; addf %0 y; %1 => addf y x; %0").verdict.value == "proved"
    assert judged(type, "addf x 0; %0 => x").verdict.value == "wrong"
    assert judged(type, "mulf x 3 [fast]; mulf %0 5; %1 => mulf x 15; %0").verdict.value == "tested"
    assert judged(type, "mulf x 3 [fast]; mulf %0 5; %1 => mulf x 16; %0").verdict.value == "wrong"


@pytest.mark.parametrize("has_bitwuzla", [False, True])
@pytest.mark.parametrize(
    ("verdict", "rule"),
    [
        ("proved", "subf x x [nnan]; %0 => 0"),
        ("proved", "mulf x x; sqrt %0; cmpf olt %1 0; %2 => 0:i1"),
        ("proved", "maximumf x -inf; sin %0; %1 => sin x; %0"),
        ("proved", "truncf:bf16 zero x; absf %0; %1 => absf x; truncf:bf16 down %0; %1"),
        ("proved", "truncf:f8E4M3FN x; isinf:i1 %0; %1 => 0:i1"),
        ("wrong", "addf x 1234.5; cmpf oeq %0 7777.25; %1 => 0:i1"),
        ("wrong", "mulf x 3; fptosi:i32 %0; sitofp:f64 %1; cmpf oeq %2 4321; %3 => 0:i1"),
    ],
)
def test_both_solvers_give_the_same_verdicts(monkeypatch, has_bitwuzla, verdict, rule):
    if has_bitwuzla:
        pytest.importorskip("bitwuzla")
    monkeypatch.setattr(float_solver, "has_bitwuzla", lambda: has_bitwuzla)
    assert judged("f32", rule).verdict.value == verdict


@pytest.mark.parametrize("type", FLOAT_FORMATS)
def test_a_chain_of_products_cannot_be_regrouped(type):
    report = foldcheck.prove(
        lambda x, a, b: (x * a) * b, lambda x, a, b: x * (a * b), constants="a b", types=[type]
    )
    assert report.findings


@pytest.mark.parametrize(
    ("type", "rule"),
    [
        ("bf16", "addf x y; addf %0 z; cmpf olt %1 %1; %2 => 0:i1"),
        ("tf32", "mulf x x; sqrt %0; cmpf olt %1 0; %2 => 0:i1"),
        ("f32", "truncf:bf16 x; isnan:i1 %0; %1 => isnan:i1 x; %0"),
        ("f32", "truncf:f8E4M3FN x; isinf:i1 %0; %1 => 0:i1"),
        ("f80", "cmpf olt x y; cmpf olt y x; andi %0 %1; %2 => 0:i1"),
    ],
)
def test_only_standard_formats_go_to_bitwuzla(monkeypatch, type, rule):
    monkeypatch.setattr(float_solver, "has_bitwuzla", lambda: True)
    monkeypatch.setattr(float_solver, "_by_bitwuzla", lambda *_: pytest.fail("it was asked"))
    assert judged(type, rule).verdict.value == "proved"
