"""What other code may rely on in a buffer, and what a rewrite need not keep."""

import pytest
from support import parse

from foldcheck.ir import read_program
from foldcheck.oracles.refinement import judge
from foldcheck.semantics import registry

ROW = "memref<4xi32>"
MADE = f"%a = memref.alloc() {{alignment = 64}} : {ROW}\n"
GIVEN = f"{MADE}func.call @touch(%a) : ({ROW}) -> ()\n"
PART = "memref<2xi32, strided<[1], offset: 1>>"
CASES = {
    "less alignment": ("()", f"{GIVEN}return", "64", "16", "tested"),
    "more alignment": ("()", f"{GIVEN}return", "64", "128", "proved"),
    "to the stack": ("()", f"{GIVEN}return", "alloc()", "alloca()", "tested"),
    "one buffer for two calls": (
        "()",
        f"{GIVEN}%b = memref.alloc() {{alignment = 64}} : {ROW}\n"
        f"func.call @touch(%b) : ({ROW}) -> ()\nreturn",
        "@touch(%b)",
        "@touch(%a)",
        "tested",
    ),
    "one buffer twice in a call": (
        "()",
        f"{MADE}%b = memref.alloc() {{alignment = 64}} : {ROW}\n"
        f'"a.b"(%a, %b) : ({ROW}, {ROW}) -> ()\nreturn',
        "(%a, %b)",
        "(%a, %a)",
        "wrong",
    ),
    "returned from the stack": (
        f"() -> {ROW}",
        f"{GIVEN}return %a : {ROW}",
        "alloc()",
        "alloca()",
        "wrong",
    ),
    "one promise on both sides": (
        "()",
        f"{MADE}memref.store %k1, %a[%c0] {{alignment = 256}} : {ROW}\nreturn",
        "store %k1",
        "store %k2",
        "proved",
    ),
    "an unused stranger": (
        "()",
        f'{GIVEN}%b = "a.b"() : () -> {ROW}\n%x = memref.load %a[%c0] : {ROW}\nreturn',
        "%a[%c0]",
        "%a[%c1]",
        "proved",
    ),
    "a dead load of another type": (
        f"(%m: {ROW}, %f: memref<f32>)",
        f"%x = memref.load %f[] : memref<f32>\nmemref.store %k1, %m[%c0] : {ROW}\nreturn",
        "%x = memref.load %f[] : memref<f32>",
        "",
        "proved",
    ),
    "no longer atomic": (
        "(%m: memref<i32>)",
        "%x = memref.atomic_rmw assign %k1, %m[] : (i32, memref<i32>) -> i32\nreturn",
        "%x = memref.atomic_rmw assign %k1, %m[] : (i32, memref<i32>) -> i32",
        "memref.store %k1, %m[] : memref<i32>",
        "tested",
    ),
    "given by its base": (
        "() -> memref<i32>",
        f"""{MADE}memref.store %k1, %a[%c2] : {ROW}
        %b:4 = memref.extract_strided_metadata %a : {ROW} -> memref<i32>, index, index, index
        return %b#0 : memref<i32>""",
        "store %k1",
        "store %k2",
        "tested",
    ),
    "a realloc in place": (
        f"(%m: {ROW}) -> {ROW}",
        f"%r = memref.realloc %m : {ROW} to {ROW}\nreturn %r : {ROW}",
        f"%r = memref.realloc %m : {ROW} to {ROW}\nreturn %r",
        "return %m",
        "tested",
    ),
    "a promise at an offset": (
        f"(%m: {ROW}) -> {PART}",
        f"""%a = memref.assume_alignment %m, 16 : {ROW}
        %s = memref.subview %a[1] [2] [1] : {ROW} to {PART}
        %t = memref.assume_alignment %s, 16 : {PART}
        return %s : {PART}""",
        "return %s",
        "return %t",
        "tested",
    ),
    "a flag on one lane": (
        "(%v: vector<1xf32>) -> f32",
        "%r = vector.reduction <add>, %v : vector<1xf32> into f32\nreturn %r : f32",
        "%v :",
        "%v fastmath<nnan> :",
        "wrong",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_an_edit_gets_its_verdict(edited, name):
    *edit, verdict = CASES[name]
    assert edited(*edit).verdict == verdict


@pytest.mark.parametrize(("alignment", "verdict"), [(32, "wrong"), (8, "proved")])
def test_a_false_promise_with_no_result_is_undefined(alignment, verdict):
    text = """"func.func"() ({{ ^entry(%m: memref<i32>):
        "memref.assume_alignment"(%m) {{alignment = {} : i32}} : (memref<i32>) -> ()
        "func.return"() : () -> ()
    }}) {{function_type = (memref<i32>) -> (), sym_name = "f"}} : () -> ()"""
    assert judge(*(read_program(text.format(n)) for n in (16, alignment))).verdict == verdict


@pytest.mark.parametrize("kind", ["exp", "reciprocal", "square", "tanh"])
def test_an_elementwise_op_needs_the_body_of_its_kind(opt22, kind):
    def program(op):
        return parse(f"""func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {{
          %r = linalg.{op} ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>
          return %r : tensor<2xf32> }}""")

    before = program(f"elementwise kind=#linalg.elementwise_kind<{kind}>")
    assert judge(before, program(kind)).verdict == "proved"
    stale = read_program(str(before).replace(f"kind<{kind}>", "kind<log>"))
    assert judge(before, stale).verdict == "unsupported"


@pytest.mark.parametrize(("strides", "dilations"), [("[2, 1]", "[1, 2]"), ("2", "1")])
def test_a_convolution_needs_the_maps_of_its_strides(opt22, strides, dilations):
    image, small = "tensor<1x4x4x1xi8>", "tensor<1x2x2x1xi8>"
    before = parse(f"""func.func @f(%x: {image}, %k: tensor<2x2x1x1xi8>, %o: {small}) -> {small} {{
      %unused = arith.constant 7 : i8
      %r = linalg.conv_2d_nhwc_hwcf {{
        strides = dense<{strides}> : tensor<2xi64>, dilations = dense<{dilations}> : tensor<2xi64>
      }} ins(%x, %k : {image}, tensor<2x2x1x1xi8>) outs(%o : {small}) -> {small}
      return %r : {small} }}""")
    for old, new, verdict in [
        ("7 : i8", "8 : i8", "proved"),
        (f"strides = dense<{strides}>", "strides = dense<1>", "unsupported"),
    ]:
        assert judge(before, read_program(str(before).replace(old, new))).verdict == verdict
    assert registry.lookup("linalg.conv_2d_nhwc_hwcf")(before.entry.operations[1]).is_valid()


@pytest.mark.parametrize(("stride", "verdict"), [("%n", "tested"), ("%c0", "wrong")])
def test_a_subview_may_keep_either_unit_dimension_if_its_type_does_not_tell(
    edited, stride, verdict
):
    part = "memref<1xi8, strided<[?], offset: ?>>"
    body = f"""%n = memref.dim %m, %c1 : memref<1x?xi8>
    %s = memref.subview %m[%i, 0] [1, 1] [1, %c1] : memref<1x?xi8> to {part}
    %base, %at, %size, %step = memref.extract_strided_metadata %s
        : {part} -> memref<i8>, index, index, index
    return %step : index"""
    signature = "(%m: memref<1x?xi8>, %i: index) -> index"
    assert edited(signature, body, "return %step", f"return {stride}").verdict == verdict
