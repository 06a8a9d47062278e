import pickle
import subprocess
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldcheck.errors import ReadError
from foldcheck.ir import (
    FLOAT_FORMATS,
    OpaqueAttr,
    parse_attribute,
    parse_type,
    read_operations,
    read_program,
)
from foldcheck.strategies import programs

DIALECTS = [
    "arith",
    "index",
    "math",
    "complex",
    "vector",
    "tensor",
    "linalg",
    "scf",
    "cf",
    "affine",
]

SAMPLE = """
#map = affine_map<(d0)[s0] -> (d0 * 2 - s0 floordiv 3)>
func.func @"odd name é"(%x: i32, %t: tensor<?x2x!foo.bar<"a>b">>) -> i32 {
  %c = arith.constant dense<[[1.5, -0.0], [0x7FC00001, 3.0e10]]> : tensor<2x2xf32>
  %s = arith.constant sparse<[[1]], [5]> : vector<2xi8>
  %r:2 = "foo.op"(%x, %t) ({
  ^bb0(%i: index):
    "foo.br"(%i)[^bb1] : (index) -> ()
  ^bb1:
    "foo.end"() : () -> ()
  }, {}) {a = #foo.attr<[1, "//"]>, flag, m = #map, d = {n = -1 : i7}, s = @a::@b}
    : (i32, tensor<?x2x!foo.bar<"a>b">>) -> (i32, vector<2x[4]xi1>)
  return %r#0 : i32
}
"""


def generic(opt, text, *flags):
    command = [opt, "--allow-unregistered-dialect", "--mlir-print-op-generic", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@settings(max_examples=150)
@given(programs(*DIALECTS))
def test_printing_then_reading_gives_the_program_back(program):
    assert read_program(str(program)).same_as(program)
    assert pickle.loads(pickle.dumps(program)).same_as(program)


def test_unknown_ops_types_and_attributes_pass_through_each_release(any_opt):
    printed = generic(any_opt, SAMPLE)
    program = read_program(printed)
    assert program.name == "odd name é"
    assert generic(any_opt, str(program)) == printed
    assert read_program(generic(any_opt, SAMPLE, "--mlir-print-debuginfo")).same_as(program)


@pytest.mark.parametrize(
    ("text", "bits"),
    [
        ("255 : i8", 255),
        ("-1 : i8", 255),
        ("true", 1),
        ("-0.000000e+00 : f32", 0x80000000),
        ("0x7FC00000 : f32", 0x7FC00000),
        ("4.480000e+02 : f8E4M3FN", 0x7E),
        ("1.0 : f80", 0x3FFF8000000000000000),
        # Through f64, this would round to the tie, and then to even.
        ("1.00000005960464477539062500000001 : f32", 0x3F800001),
    ],
)
def test_literals(text, bits):
    assert parse_attribute(text).bits == bits


def test_hex_constants_and_resources():
    assert parse_attribute('dense<"0x0100FFFF"> : tensor<2xi16>').elements == (1, 0xFFFF)
    assert parse_attribute('dense<"0x05"> : tensor<3xi1>').elements == (1, 0, 1)
    text = (
        '"a.b"() {v = dense_resource<r> : tensor<2xi8>, w = dense_resource<r> : tensor<3xi8>}'
        ' : () -> ()\n{-# dialect_resources: { builtin: { r: "0x040000000708" } } #-}'
    )
    attributes = read_operations(text)[0].attributes
    assert attributes["v"].elements == (7, 8)
    assert isinstance(attributes["w"], OpaqueAttr)


def test_a_type_is_one_object_however_it_is_spaced():
    assert parse_type("vector< 2 x i8 >") is parse_type("vector<2xi8>")
    assert parse_type("vector<[2x3]xi8>") is parse_type("vector<[2]x[3]xi8>")


@pytest.mark.parametrize("format", FLOAT_FORMATS.values(), ids=lambda format: format.name)
@given(data=st.data())
@settings(max_examples=30)
def test_encoding_undoes_decoding(format, data):
    bits = format.encode(
        Fraction(data.draw(st.integers(1, 10**6)), data.draw(st.integers(1, 10**6)))
    )
    value = format.decode(bits)
    assert value != value or format.encode(value) == bits


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('"a.b"() : () -> ()\n"a.c"(%0) : (i8) -> ()\n', 2, "never defined"),
        ('%0 = "a.b"() : () -> i8\n\n"a.c"(%0) : (i9) -> ()\n', 3, "do not fit"),
        ('"a.b"() {v = 256 : i8} : () -> ()', 1, "out of range"),
        ('"a.b"() ({\n  arith.addi\n}) : () -> ()', 2, "generic form"),
        ('"a.b"() ({\n' * 200, 101, "nest"),
        (
            "#a = [1]\n"
            + "".join(
                f"#{'a' * (n + 2)} = [#{'a' * (n + 1)}, #{'a' * (n + 1)}]\n" for n in range(60)
            ),
            0,
            "expand",
        ),
    ],
    ids=["undefined", "type", "range", "custom", "deep", "aliases"],
)
def test_bad_input_names_its_cause_and_line(text, line, cause):
    with pytest.raises(ReadError, match=cause) as raised:
        read_operations(text)
    assert raised.value.line in (line, line + 1) if line > 100 else raised.value.line == line


@settings(max_examples=400)
@given(programs("arith", "scf", "affine", "vector"), st.data())
def test_damaged_text_raises_only_the_readers_own_error(program, data):
    text = str(program)
    start = data.draw(st.integers(0, len(text)))
    damage = data.draw(st.text(alphabet='"%#^(){}[]<>,:=-x019 \n\\@!', max_size=3))
    try:
        operations = read_operations(
            text[:start] + damage + text[start + data.draw(st.integers(0, 4)) :]
        )
    except ReadError as error:
        assert "\n" not in str(error)
    else:
        assert operations
