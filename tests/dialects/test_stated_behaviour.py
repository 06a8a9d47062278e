"""A proof rests only on stated undefined behaviour, and a finding holds under every reading."""

import pytest

from foldcheck.ir import read_program
from foldcheck.oracles.refinement import Options, judge
from tests.support import parse


@pytest.fixture
def edited(verdict):
    def run(signature, body, old, new, **options):
        assert old in body
        return verdict(signature, body, body.replace(old, new), **options)

    return run


@pytest.mark.parametrize(("first", "expected"), [("%minus", "tested"), ("%c1", "proved")])
def test_the_outermost_index_may_be_negative_under_a_bound_of_one(edited, first, expected):
    body = f"""
        %minus = arith.constant -1 : index
        %r = affine.linearize_index disjoint [{first}, %y] by (1, 4) : index
        return %r : index"""
    assert edited("(%y: index) -> index", body, "return %r", "return %y") == expected


@pytest.mark.parametrize(("lane", "expected"), [(0, "tested"), (3, "proved")])
@pytest.mark.parametrize("load", ["vector.load %m[%c2]", "affine.vector_load %m[2]"])
def test_a_load_past_the_end_leaves_only_those_lanes_open(edited, load, lane, expected):
    body = f"""
        %v = {load} : memref<4xi8>, vector<4xi8>
        %r = vector.extract %v[{lane}] : i8 from vector<4xi8>
        %z = arith.constant 0 : i8
        return %r : i8"""
    assert edited("(%m: memref<4xi8>) -> i8", body, "return %r", "return %z") == expected


def test_an_affine_load_that_starts_past_the_end_excuses_nothing_else(edited):
    body = "%v = affine.vector_load %m[4] : memref<4xi8>, vector<4xi8>\nreturn %c0 : index"
    assert edited("(%m: memref<4xi8>) -> index", body, "return %c0", "return %c1") == "tested"


@pytest.mark.parametrize(("mask", "expected"), [("0", "tested"), ("1", "proved")])
def test_a_false_alignment_is_surely_undefined_only_with_a_lane_on(edited, mask, expected):
    body = f"""
        %m = memref.alloc() {{alignment = 16}} : memref<8xi8>
        %k = vector.constant_mask [{mask}] : vector<2xi1>
        vector.maskedstore %m[%c1], %k, %v {{alignment = 4}}
            : memref<8xi8>, vector<2xi1>, vector<2xi8>
        return %c0 : index"""
    assert edited("(%v: vector<2xi8>) -> index", body, "return %c0", "return %c1") == expected


def test_a_false_alignment_of_a_scalar_may_only_be_slow(edited):
    body = """
        %m = memref.alloc() {alignment = 16} : memref<8xi8>
        memref.store %v, %m[%c1] {alignment = 4} : memref<8xi8>
        return %c0 : index"""
    assert edited("(%v: i8) -> index", body, "return %c0", "return %c1") == "tested"


STRIDED = "memref<4xi8, strided<[2]>>"
MASKED = f"%s[%c1], %k, %p : {STRIDED}, vector<2xi1>, vector<2xi8> into vector<2xi8>"


@pytest.mark.parametrize(
    "load",
    [
        f"vector.maskedload {MASKED}",
        f"vector.expandload {MASKED}",
        f"affine.vector_load %s[1] : {STRIDED}, vector<2xi8>",
    ],
)
@pytest.mark.parametrize(
    ("lane", "place", "expected"),
    [(0, 2, "proved"), (1, 4, "tested"), (1, 3, "tested"), (1, 5, "wrong")],
)
def test_lanes_follow_the_stride_or_the_memory(edited, load, lane, place, expected):
    body = f"""
        %s = memref.subview %m[0][4][2] : memref<8xi8> to memref<4xi8, strided<[2]>>
        %k = vector.constant_mask [2] : vector<2xi1>
        %v = {load}
        %r = vector.extract %v[{lane}] : i8 from vector<2xi8>
        %x = memref.load %m[%c{place}] : memref<8xi8>
        return %r : i8"""
    signature = "(%m: memref<8xi8>, %p: vector<2xi8>) -> i8"
    assert edited(signature, body, "return %r", "return %x") == expected


@pytest.mark.parametrize("op", ["maskedload", "expandload"])
@pytest.mark.parametrize(("row", "expected"), [(0, "tested"), (1, "wrong")])
def test_a_flat_address_must_lie_in_the_buffer(edited, op, row, expected):
    body = f"""
        %m = memref.alloc() : memref<2x4xi8>
        %k = vector.constant_mask [1] : vector<2xi1>
        %v = vector.{op} %m[%c{row}, %c3], %k, %p
            : memref<2x4xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8>
        return"""
    assert edited("(%p: vector<2xi8>)", body, "mask [1]", "mask [2]") == expected


@pytest.mark.parametrize(("offset", "expected"), [(5, "tested"), (6, "wrong"), (13, "wrong")])
def test_a_gather_from_a_tensor_may_count_on_flat_positions(edited, offset, expected):
    body = f"""
        %k = vector.constant_mask [1] : vector<1xi1>
        %near = arith.constant dense<1> : vector<1xindex>
        %far = arith.constant dense<{offset}> : vector<1xindex>
        %v = vector.gather %t[%c1, %c0][%near], %k, %p
            : tensor<2x4xi8>, vector<1xindex>, vector<1xi1>, vector<1xi8> into vector<1xi8>
        return %v : vector<1xi8>"""
    signature = "(%t: tensor<2x4xi8>, %p: vector<1xi8>) -> vector<1xi8>"
    assert edited(signature, body, "[%c1, %c0][%near]", "[%c0, %c0][%far]") == expected


@pytest.mark.parametrize(
    "view",
    [
        "memref.view %m[%p][] : memref<8xi8> to memref<2xi8>",
        "memref.reinterpret_cast %m to offset: [%p], sizes: [2], strides: [1]"
        " : memref<8xi8> to memref<2xi8, strided<[1], offset: ?>>",
    ],
)
def test_a_view_at_a_poison_offset_is_harmless_until_it_is_used(edited, view):
    body = f"%p = ub.poison : index\n%v = {view}\nreturn %c0 : index"
    assert edited("(%m: memref<8xi8>) -> index", body, "return %c0", "return %c1") == "wrong"


def test_lanes_that_are_inserted_at_one_place_are_not_surely_poison(edited):
    body = """
        %r = tensor.insert_slice %s into %t[0][2][%c0] : tensor<2xi8> into tensor<4xi8>
        return %r : tensor<4xi8>"""
    signature = "(%s: tensor<2xi8>, %t: tensor<4xi8>) -> tensor<4xi8>"
    assert edited(signature, body, "return %r", "return %t") == "tested"


def test_an_empty_tensor_with_an_encoding_is_not_poison(edited):
    body = """
        %t = tensor.empty() : tensor<4xindex, "zeros">
        %r = tensor.extract %t[%c0] : tensor<4xindex, "zeros">
        return %r : index"""
    assert edited("() -> index", body, "return %r", "return %c1") == "unsupported"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (", 3>", ">", "tested"),
        (", 3>", ", 5>", "tested"),
        ("<4x", "<2x", "tested"),
        ("return %r", "return %x", "proved"),
    ],
)
def test_a_buffer_keeps_its_memory_space(edited, old, new, expected):
    body = """
        %m = memref.alloc() : memref<4xi8, 3>
        memref.store %x, %m[%c0] : memref<4xi8, 3>
        %r = memref.load %m[%c0] : memref<4xi8, 3>
        return %r : i8"""
    assert edited("(%x: i8) -> i8", body, old, new) == expected


@pytest.mark.parametrize(("width", "expected"), [(64, "proved"), (32, "unsupported")])
def test_a_bitcast_of_indices_needs_their_width(edited, width, expected):
    body = "%r = vector.bitcast %v : vector<2xindex> to vector<2xi64>\nreturn %r : vector<2xi64>"
    signature = "(%v: vector<2xindex>) -> vector<2xi64>"
    verdict = edited(signature, body, "vector.bitcast", "arith.index_cast", index_width=width)
    assert verdict == expected


@pytest.mark.parametrize(
    ("op", "part", "right"),
    [("abs", "3.0e30", "3.0e30"), ("abs", "3.0e-30", "3.0e-30"), ("sqrt", "4.0e30", "2.0e15")],
)
def test_a_modulus_and_a_root_are_judged_where_squares_do_not_fit(edited, op, part, right):
    result = (
        "%r = complex.abs %z"
        if op == "abs"
        else "%w = complex.sqrt %z : complex<f32>\n%r = complex.re %w"
    )
    body = f"""
        %z = complex.constant [{part} : f32, 0.0 : f32] : complex<f32>
        {result} : complex<f32>
        %right = arith.constant {right} : f32
        %zero = arith.constant 0.0 : f32
        return %r : f32"""
    assert edited("() -> f32", body, "return %r", "return %zero") == "wrong"
    assert edited("() -> f32", body, "return %r", "return %right") in ("proved", "tested")


def test_a_named_op_whose_body_is_anothers_has_no_meaning(opt22):
    before = parse("""
        func.func @f(%a: tensor<1x2x1xi8>, %w: tensor<2xi8>, %o: tensor<1x1x1xi8>)
                -> tensor<1x1x1xi8> {
          %r = linalg.pooling_nwc_max ins(%a, %w : tensor<1x2x1xi8>, tensor<2xi8>)
            outs(%o : tensor<1x1x1xi8>) -> tensor<1x1x1xi8>
          return %r : tensor<1x1x1xi8>
        }""")
    after = read_program(str(before).replace("pooling_nwc_max", "pooling_nwc_min"))
    assert judge(before, after, Options()).verdict == "unsupported"
