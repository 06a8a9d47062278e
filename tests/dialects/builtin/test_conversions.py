"""MLIR's conversions are judged through the relations of their types, and damage to them shows."""

import re

import pytest
from pair_tables import generic

from foldcheck.ir import read_program
from foldcheck.oracles import judge
from foldcheck.reasons import Ground

pytestmark = pytest.mark.usefixtures("opt22")

TO_LLVM = "--convert-to-llvm"
BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
DENSE = f"{BUFFERIZE} function-boundary-type-conversion=identity-layout-map"
ROWS = "memref<3x4xi32>"
ANY_ROWS = "memref<?x4xi32, strided<[?, 1], offset: ?>>"


def function(signature, *lines):
    return "\n".join([f"func.func @f{signature} {{", *lines, "}"])


def binary(op, type):
    body = f"%r = {op} %a, %b : {type}", f"return %r : {type}"
    return function(f"(%a: {type}, %b: {type}) -> {type}", *body)


def load(type):
    body = f"%r = memref.load %m[%i, %j] : {type}", "return %r : i32"
    return function(f"(%m: {type}, %i: index, %j: index) -> i32", *body)


INSERT = function(
    "(%t: tensor<4xi8>, %x: i8, %i: index) -> (tensor<4xi8>, tensor<4xi8>)",
    "%r = tensor.insert %x into %t[%i] : tensor<4xi8>",
    "return %t, %r : tensor<4xi8>, tensor<4xi8>",
)
CALL = "func.func private @g(index, index) -> (index, i1)\n" + function(
    "(%a: index, %b: index) -> index",
    "%r:2 = call @g(%a, %b) : (index, index) -> (index, i1)",
    "return %r#0 : index",
)
ALLOCATION = function(
    "(%x: i32, %i: index) -> i32",
    "%m = memref.alloc() : memref<4xi32>",
    "memref.store %x, %m[%i] : memref<4xi32>",
    "%r = memref.load %m[%i] : memref<4xi32>",
    "memref.dealloc %m : memref<4xi32>",
    "return %r : i32",
)
COPY = function(
    "(%m: memref<2xi8, strided<[2]>>, %n: memref<2xi8>)",
    "memref.copy %m, %n : memref<2xi8, strided<[2]>> to memref<2xi8>",
    "return",
)
MASKED = function(
    "(%v: vector<3xi32>, %m: vector<3xi1>) -> i32",
    "%r = vector.mask %m { vector.reduction <maxsi>, %v : vector<3xi32> into i32 }",
    "  : vector<3xi1> -> i32",
    "return %r : i32",
)
SUB, ADD = '"llvm.sub"', '"llvm.add"'
CASES = {
    "masked": (MASKED, "--convert-vector-to-llvm", "proved", "value = 3 : i32", "value = 2 : i32"),
    "index": (binary("arith.subi", "index"), TO_LLVM, "proved", SUB, ADD),
    "narrow index": (
        binary("arith.subi", "index"), "--convert-func-to-llvm=index-bitwidth=32", "proved",
        '"arith.subi"', '"arith.addi"',
    ),
    "casts": (binary("arith.subi", "index"), "--convert-arith-to-llvm", "proved", SUB, ADD),
    "casts of a narrow index": (
        binary("arith.subi", "index"), "--convert-arith-to-llvm=index-bitwidth=32", "proved",
        SUB, ADD,
    ),
    "rows": (binary("arith.subi", "vector<2x3xi8>"), TO_LLVM, "proved", SUB, ADD),
    "complex": (binary("complex.sub", "complex<f32>"), TO_LLVM, "judged", "llvm.fsub", "llvm.fadd"),
    "halves": (
        binary("arith.addi", "i64"), "--arith-emulate-wide-int", "proved",
        "arith.extui", "arith.extsi",
    ),
    "halves of lanes": (
        binary("arith.xori", "vector<3xi64>"), "--arith-emulate-wide-int", "proved",
        "arith.xori", "arith.ori",
    ),
    "descriptor": (load(ROWS), TO_LLVM, "proved", r"value = 4 : index", "value = 3 : index"),
    "strided descriptor": (load(ANY_ROWS), TO_LLVM, "judged", '"llvm.mul"', ADD),
    "allocated pointer": (
        load(ROWS), TO_LLVM, "proved",
        r"(extractvalue.*position = array<i64: )1>", r"\g<1>0>",
    ),
    "bare pointer": (
        load(ROWS), "--convert-func-to-llvm=use-bare-ptr-memref-call-conv", "proved",
        r"(memref.load\"\(%\d+), (%\d+), (%\d+)", r"\1, \3, \2",
    ),
    "declared callee": (
        CALL, TO_LLVM, "proved", r'(llvm.call"\()(%arg0), (%arg1)', r"\1\3, \2",
    ),
    "allocation": (ALLOCATION, TO_LLVM, "judged", r"value = 4 : index", "value = 3 : index"),
    "copy": (COPY, TO_LLVM, "judged", r'(llvm.call"\(%\d+), (%\d+), (%\d+)', r"\1, \3, \2"),
    "buffers": (INSERT, DENSE, "proved", r'(memref.store"\(%arg1, )%\d+', r"\1%arg0"),
    "buffers of any layout": (INSERT, BUFFERIZE, "judged", r'.*"memref.copy".*', ""),
    "buffers inside": (INSERT, "--one-shot-bufferize", "judged", r'.*"memref.copy".*', ""),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_conversion_is_judged_and_damage_to_it_is_wrong(name):
    text, flag, expected, pattern, damage = CASES[name]
    (before,), (after,) = generic([text]), generic([text], flag)
    found = judge(read_program(before), read_program(after))
    assert found.verdict in (["proved"] if expected == "proved" else ["proved", "tested"]), found
    damaged, count = re.subn(pattern, damage, after)
    assert count
    assert judge(read_program(before), read_program(damaged)).verdict == "wrong"


def judged(before, after):
    return judge(*map(read_program, generic([before, after])))


def test_a_proof_names_the_relation_that_it_rests_on():
    found = judged(binary("arith.addi", "index"), binary("arith.addi", "i64"))
    assert (found.verdict, found.reason) == ("proved", "with index as i64")


def test_an_emulated_integer_may_be_extended_either_way():
    narrow = binary("arith.divui", "i8")
    assert judged(narrow, binary("arith.divui", "i32")).verdict == "tested"
    assert judged(narrow, binary("arith.remui", "i32")).verdict == "wrong"


@pytest.mark.parametrize("types", [("i8", "i4"), ("i32", "i64"), ("vector<2xi8>", "tensor<2xi8>")])
def test_types_with_no_relation_are_not_judged(types):
    found = judged(*[binary("arith.addi", type) for type in types])
    assert (found.verdict, found.ground) == ("unsupported", Ground.SIGNATURE)


def test_a_call_that_only_a_lowering_makes_is_no_finding():
    text = function("(%c: i1)", 'cf.assert %c, "no"', "return")
    found = judge(*[read_program(generic([text], *flags)[0]) for flags in ([], [TO_LLVM])])
    assert found.verdict == "unsupported" and "only the output calls" in found.reason


def test_casts_that_lead_back_lose_nothing_on_the_way():
    text = function(
        "(%a: i32) -> i32",
        "%b = builtin.unrealized_conversion_cast %a : i32 to i8",
        "%c = builtin.unrealized_conversion_cast %b : i8 to i4",
        "%d = builtin.unrealized_conversion_cast %c : i4 to i32",
        "return %d : i32",
    )
    assert judged(text, function("(%a: i32) -> i32", "return %a : i32")).verdict == "proved"
