"""Pairs of functions, and the verdict that the ops' documentation implies for each."""

import pytest
from support import parse

from foldcheck.oracles import run
from foldcheck.oracles.refinement import judge

pytestmark = pytest.mark.usefixtures("opt22")

CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(4))
ROW, ROWS = "memref<2xi8>", "memref<2x2xi8>"
LONG = "memref<1000xi8>"
STRIDED = "memref<2xi8, strided<[?], offset: ?>>"
SQUARE = "tensor<2x2xi8>"
HUGE = "tensor<1000x1000xi8>"


def judged(signature, before, after, symbols=""):
    functions = (
        f"func.func @f{signature} {{\n{CONSTANTS}{body}\n}}\n{symbols}" for body in (before, after)
    )
    return judge(*map(parse, functions))


def verdict(*pair):
    judgement = judged(*pair)
    return "vacuous" if judgement.verdict == "proved" and judgement.reason else judgement.verdict


def store(value, memref, at="%c0", type=ROW):
    return f"memref.store {value}, {memref}[{at}] : {type}\n"


def load(memref, at="%c0", type=ROW):
    return f"%r = memref.load {memref}[{at}] : {type}\nreturn %r : i8"


TWO_ROWS = f"(%a: {ROW}, %b: {ROW}, %x: i8, %y: i8) -> i8"
ALLOC = f"%n = memref.alloc() : {ROW}\n"
RETURN_X = "return %x : i8"
FORWARDING = {
    "a load sees the last store": (store("%x", "%a"), "%a", "proved"),
    "arguments may be identical": (store("%x", "%a") + store("%y", "%b"), "%a", "wrong"),
    "arguments may be shifted": (store("%x", "%a") + store("%y", "%b", "%c1"), "%a", "wrong"),
    "an allocation is apart": (ALLOC + store("%x", "%n") + store("%y", "%b"), "%n", "proved"),
    "a call reaches arguments": (store("%x", "%a") + '"test.op"() : () -> ()\n', "%a", "wrong"),
    "a call misses what has not escaped": (
        ALLOC + store("%x", "%n") + '"test.op"() : () -> ()\n',
        "%n",
        "proved",
    ),
    "a call reaches what has escaped": (
        ALLOC + f'"test.op"(%n) : ({ROW}) -> ()\n' + store("%x", "%n") + '"test.op"() : () -> ()\n',
        "%n",
        "wrong",
    ),
}


@pytest.mark.parametrize(("start", "memref", "expected"), FORWARDING.values(), ids=FORWARDING)
def test_forwarding_a_store(start, memref, expected):
    assert verdict(TWO_ROWS, start + load(memref), start + RETURN_X) == expected


UNDEFINED = {
    "past the end": load("%a", "%c2"),
    "after a dealloc": ALLOC + f"memref.dealloc %n : {ROW}\n" + load("%n"),
    "a second dealloc": ALLOC + f"memref.dealloc %n : {ROW}\n" * 2 + RETURN_X,
    "after its scope": f"%n = memref.alloca_scope -> {ROW} {{\n%s = memref.alloca() : {ROW}\n"
    f"memref.alloca_scope.return %s : {ROW}\n}}\n" + store("%x", "%n") + RETURN_X,
    "past the allocation": ALLOC
    + f"%v = memref.reinterpret_cast %n to offset: [0], sizes: [3], strides: [1] : {ROW} to "
    "memref<3xi8>\n" + store("%x", "%v", "%c2", "memref<3xi8>") + RETURN_X,
    "a false cast": f"%d = memref.cast %a : {ROW} to memref<?xi8>\n"
    "%e = memref.cast %d : memref<?xi8> to memref<1xi8>\n" + load("%e", type="memref<1xi8>"),
}


@pytest.mark.parametrize("body", UNDEFINED.values(), ids=UNDEFINED)
def test_undefined_accesses(body):
    assert verdict(TWO_ROWS, body, "return %y : i8") == "vacuous"
    assert verdict(TWO_ROWS, RETURN_X, body) == "wrong"


def test_the_callers_memory_is_a_result():
    judgement = judged(TWO_ROWS, store("%y", "%b", "%c1") + RETURN_X, RETURN_X)
    assert "element [1] of argument 1" in judgement.counterexample.notes[0]
    assert verdict(TWO_ROWS, ALLOC + store("%x", "%n") + RETURN_X, RETURN_X) == "proved"
    assert verdict(TWO_ROWS, RETURN_X, f"memref.dealloc %a : {ROW}\n{RETURN_X}") == "wrong"


def test_a_counterexample_says_which_arguments_overlap():
    start = store("%x", "%a") + store("%y", "%b", "%c1")
    notes = judged(TWO_ROWS, start + load("%a"), start + RETURN_X).counterexample.notes
    assert "argument 1 starts 1 before the first element of argument 0" in notes


def test_returned_buffers():
    signature = f"(%a: {ROW}, %x: i8, %y: i8) -> ({ROW}, {ROW})"
    other = f"%m = memref.alloc() : {ROW}\n"

    def body(start, first, second):
        return f"{start}return {first}, {second} : {ROW}, {ROW}"

    filled = ALLOC + store("%x", "%n")
    original = body(filled, "%n", "%n")
    assert verdict(signature, original, body(other + filled, "%n", "%n")) == "proved"
    assert verdict(signature, original, body(ALLOC + store("%y", "%n"), "%n", "%n")) == "wrong"
    assert (
        verdict(signature, original, body(other + filled + store("%x", "%m"), "%n", "%m"))
        == "wrong"
    )
    assert verdict(signature, body("", "%a", "%a"), body(filled, "%a", "%n")) == "wrong"


def test_a_subview_composes_and_a_reinterpret_cast_replaces():
    signature = f"(%a: {STRIDED}) -> i8"
    one = "memref<1xi8, strided<[?], offset: ?>>"
    subview = f"%v = memref.subview %a[1] [1] [1] : {STRIDED} to {one}\n" + load("%v", type=one)
    cast = "%v = memref.reinterpret_cast %a to offset: [0], sizes: [2], strides: [1]"
    cast += f" : {STRIDED} to {ROW}\n"
    assert verdict(signature, subview, load("%a", "%c1", STRIDED)) == "proved"
    assert verdict(signature, cast + load("%v", "%c1"), load("%a", "%c1", STRIDED)) == "wrong"


def test_only_a_constant_global_is_known():
    fetch = f"%g = memref.get_global @g : {ROW}\n" + load("%g", "%c1")
    seven = f"%g = memref.get_global @g : {ROW}\n%r = arith.constant 7 : i8\nreturn %r : i8"
    for kind, expected in (("constant", "proved"), ("", "wrong")):
        symbols = f"memref.global {kind} @g : {ROW} = dense<[5, 7]>"
        assert verdict("() -> i8", fetch, seven, symbols) == expected


def test_large_copies_and_fills():
    signature = f"(%a: {LONG}, %b: {LONG}, %x: i8, %i: index) -> i8"
    fill = f"linalg.fill ins(%x : i8) outs(%a : {LONG})\n"
    copy = f"memref.copy %a, %b : {LONG} to {LONG}\n"
    assert (
        verdict(signature, fill + copy + load("%b", "%i", LONG), fill + copy + RETURN_X) == "proved"
    )
    assert verdict(signature, fill + copy + RETURN_X, fill + RETURN_X) == "wrong"
    assert verdict(signature, copy + fill + RETURN_X, fill + copy + RETURN_X) == "wrong"


def test_a_race_is_undefined():
    signature = f"(%a: {ROWS}, %x: i8) -> i8"
    transpose = f"linalg.transpose ins(%a : {ROWS}) outs(%a : {ROWS}) permutation = "
    assert verdict(signature, f"{transpose}[1, 0]\n{RETURN_X}", RETURN_X) == "vacuous"
    assert verdict(signature, f"{transpose}[0, 1]\n{RETURN_X}", RETURN_X) == "proved"


def test_stores_of_other_element_types_may_overlap():
    signature = f"(%a: {ROW}, %b: memref<2xi16>, %x: i8, %y: i16) -> i8"
    first, second = store("%x", "%a"), store("%y", "%b", type="memref<2xi16>")
    assert verdict(signature, first + second + RETURN_X, second + first + RETURN_X) == "wrong"


def test_what_was_never_written_may_become_anything_but_not_the_reverse():
    empty = "%e = tensor.empty() : tensor<1xi8>\n%r = tensor.extract %e[%c0] : tensor<1xi8>\n"
    assert verdict("(%x: i8) -> i8", empty + "return %r : i8", RETURN_X) == "vacuous"
    assert verdict("(%x: i8) -> i8", RETURN_X, empty + "return %r : i8") == "wrong"
    zero = "%z = arith.constant 0 : i8\n"
    masked = f"{empty}{zero}%m = arith.andi %r, %z : i8\nreturn %m : i8"
    assert verdict("(%x: i8) -> i8", zero + "return %z : i8", masked) == "tested"


def test_a_million_lanes_are_judged_and_the_differing_one_is_named():
    signature = f"(%a: {HUGE}, %x: i8) -> {HUGE}"

    def transpose(result, source):
        operands = f"ins({source} : {HUGE}) outs(%a : {HUGE})"
        return f"{result} = linalg.transpose {operands} permutation = [1, 0]\n"

    same = f"return %a : {HUGE}"
    assert (
        verdict(
            signature, transpose("%t", "%a") + transpose("%u", "%t") + f"return %u : {HUGE}", same
        )
        == "proved"
    )
    insert = f"%i = arith.constant 777 : index\n%t = tensor.insert %x into %a[%i, %c3] : {HUGE}\n"
    judgement = judged(signature, f"{insert}return %t : {HUGE}", same)
    assert "lane [777, 3] of result 0" in judgement.counterexample.notes[0]


def test_equal_types_do_not_make_dynamic_shapes_equal():
    any_size = "tensor<?xi8>"
    signature = f"(%a: {any_size}, %n: index) -> {any_size}"
    part = f"%s = tensor.extract_slice %a[0] [{{}}] [1] : {any_size} to {any_size}\n"
    part += f"return %s : {any_size}"
    whole = f"%d = tensor.dim %a, %c0 : {any_size}\n" + part.format("%d")
    assert verdict(signature, whole, f"return %a : {any_size}") == "proved"
    assert verdict(signature, part.format("%n"), f"return %a : {any_size}") == "wrong"


def test_a_negative_stride_runs_backward():
    row = "tensor<3xi8>"
    slices = {
        f"%r = tensor.extract_slice %a[2] [3] [-1] : {row} to {row}": [3, 2, 1],
        f"%r = tensor.insert_slice %a into %a[%c2] [3] [-1] : {row} into {row}": [3, 2, 1],
    }
    for op, expected in slices.items():
        text = f"func.func @f(%a: {row}) -> {row} {{\n{CONSTANTS}{op}\nreturn %r : {row}\n}}"
        assert run(parse(text), [1, 2, 3]).results == (expected,)


def test_gather_and_scatter():
    signature = f"(%a: {SQUARE}, %b: {SQUARE}) -> {SQUARE}"

    def moved(read, written):
        rows = "tensor<2x1xindex>"
        return (
            f"%i = arith.constant dense<{read}> : {rows}\n"
            f"%j = arith.constant dense<{written}> : {rows}\n"
            f"%g = tensor.gather %a[%i] gather_dims([0]) : ({SQUARE}, {rows}) -> {SQUARE}\n"
            f"%s = tensor.scatter %g into %b[%j] scatter_dims([0]) unique"
            f" : ({SQUARE}, {SQUARE}, {rows}) -> {SQUARE}\n"
            f"return %s : {SQUARE}"
        )

    same = f"return %a : {SQUARE}"
    assert verdict(signature, moved("[[1], [0]]", "[[1], [0]]"), same) == "proved"
    assert verdict(signature, moved("[[1], [0]]", "[[0], [1]]"), same) == "wrong"
    assert verdict(signature, moved("[[1], [0]]", "[[1], [1]]"), same) == "vacuous"
    assert verdict(signature, moved("[[2], [0]]", "[[0], [1]]"), same) == "vacuous"


def test_a_partial_tile_needs_a_padding_value():
    signature = f"(%a: tensor<?xi8>, %d: {SQUARE}) -> {SQUARE}"
    three = "%t = tensor.cast %a : tensor<?xi8> to tensor<3xi8>\n"
    three += "%u = tensor.cast %t : tensor<3xi8> to tensor<?xi8>\n"
    pack = "%p = linalg.pack %u inner_dims_pos = [0] inner_tiles = [2] into %d"
    pack += f" : tensor<?xi8> -> {SQUARE}\n"
    judgement = judged(signature, f"{three}{pack}return %p : {SQUARE}", f"return %d : {SQUARE}")
    assert "the input is undefined or poison for all arguments" in judgement.reason


def test_a_named_op_whose_body_belies_its_name_has_no_meaning():
    signature = f"(%a: {SQUARE}, %x: i8, %y: i8) -> {SQUARE}"
    fill = (
        '%f = "linalg.fill"(%x, %a) <{{operandSegmentSizes = array<i32: 1, 1>}}> ({{\n'
        f"^bb0(%p: i8, %q: i8):\nlinalg.yield {{}} : i8\n}}}}) : (i8, {SQUARE}) -> {SQUARE}\n"
        f"return %f : {SQUARE}"
    )
    splat = f"%s = tensor.splat %x : {SQUARE}\nreturn %s : {SQUARE}"
    assert verdict(signature, fill.format("%p"), splat) == "proved"
    assert verdict(signature, fill.format("%y"), splat) == "unsupported"
