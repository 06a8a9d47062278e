"""Attributes that have no meaning, and the symbols that they name."""

import re

import pytest
from support import parse

from foldcheck.oracles.refinement import judge

pytestmark = pytest.mark.usefixtures("opt22")


def verdict(text):
    """Each `[[old|new]]` in `text` is where the two sides differ."""
    sides = [re.sub(r"\[\[(.*?)\|(.*?)\]\]", rf"\{n}", text) for n in (1, 2)]
    return judge(*map(parse, sides)).verdict


@pytest.mark.parametrize(
    "text",
    [
        "func.func @f(%a: memref<i32> [[|{llvm.noalias}]]) { return }",
        "func.func @f(%a: i8) -> (i8 {llvm.[[signext|zeroext]]}) { return %a : i8 }",
        "func.func @f(%a: i8 [[{a.b}|]], %b: i8 [[|{a.b}]]) { return }",
        """func.func @f() { call @g() : () -> ()  return }
        func.func private @g() [[|attributes {llvm.emit_c_interface}]]""",
        "func.func @f(%a: i8 [[{llvm.inreg}|]], %b: i8 {a.b}) { return }",
        'module attributes {[[|llvm.target_triple = "arm"]]} { func.func @f() { return } }',
    ],
)
def test_a_changed_attribute_blocks_a_proof(text):
    assert verdict(text) == "tested"


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [("my.note", "proved"), ("tag", "proved"), ("llvm.tag", "unsupported")],
)
def test_only_an_attribute_of_no_known_dialect_is_discardable(attribute, expected):
    text = """func.func @f(%x: i8) -> i8 { %c = arith.constant 0 : i8
        %r = arith.addi %x, %c {ATTRIBUTE} : i8
        [[return %r : i8|return %x : i8]] }"""
    assert verdict(text.replace("ATTRIBUTE", attribute)) == expected


def test_an_attribute_of_an_argument_allows_no_new_access():
    text = """func.func @f(%a: memref<2xi8> {llvm.noalias}, %b: memref<i8>, %x: i8) {
        memref.store %x, %b[] : memref<i8>
        %v = affine.load %a[ [[0|1]] ] : memref<2xi8>
        return }"""
    assert verdict(text) == "tested"
    assert verdict(text.replace("{llvm.noalias}", "")) == "proved"


RELYING = {
    "llvm.noalias": """func.func @f(%a: memref<i8> {PROMISE}, %b: memref<i8>, %x: i8) -> i8 {
        %old = memref.load %a[] : memref<i8>
        memref.store %x, %b[] : memref<i8>
        %new = memref.load %a[] : memref<i8>
        return [[%new|%old]] : i8 }""",
    "llvm.noundef": """func.func @f(%a: i1, %b: i1 {PROMISE}) -> i1 {
        %r = [[arith.select %a, %b, %a|arith.andi %a, %b]] : i1
        return %r : i1 }""",
    "llvm.range = #llvm.constant_range<i8, -2, 2>": """func.func @f(%a: i8 {PROMISE}) -> i8 {
        %low = arith.trunci %a : i8 to i2
        %r = arith.extsi %low : i2 to i8
        return [[%r|%a]] : i8 }""",
    "llvm.align = 16": """func.func @f(%a: memref<i8> {PROMISE}) -> vector<i8> {
        %r = vector.load %a[] [[|{alignment = 16}]] : memref<i8>, vector<i8>
        return %r : vector<i8> }""",
}


@pytest.mark.parametrize("promise", RELYING)
def test_an_argument_that_breaks_a_promise_is_no_counterexample(promise):
    has_meaning = promise.startswith(("llvm.noundef", "llvm.range"))
    expected = "proved" if has_meaning else "tested"
    assert verdict(RELYING[promise].replace("PROMISE", promise)) == expected
    assert verdict(RELYING[promise].replace("PROMISE", "llvm.inreg")) == "wrong"


def test_a_promise_excuses_only_what_breaks_it():
    promise = "llvm.range = #llvm.constant_range<i8, -2, 2>"
    assert verdict(RELYING[promise].replace("PROMISE", promise.replace(" 2>", " 3>"))) == "wrong"


@pytest.mark.parametrize(
    "text",
    [
        """func.func @f(%a: i8) -> i8 { %r = call @g(%a) {llvm.tag} : (i8) -> i8  return %r : i8 }
        func.func private @g(%a: i8) -> i8 { %r = arith.[[addi|muli]] %a, %a : i8
        return %r : i8 }""",
        """func.func @f() -> memref<i8> { %m = memref.get_global @g : memref<i8> {llvm.tag}
        return %m : memref<i8> }
        memref.global "private" constant @g : memref<i8> = dense<[[1|2]]>""",
    ],
    ids=["callee", "global"],
)
def test_an_op_with_no_meaning_does_not_hide_a_changed_symbol(text):
    assert verdict(text) == "tested"


@pytest.mark.parametrize(
    "body",
    [
        """[[|%r = arith.divui %a, %a : i1]]
        cf.assert %a, "zero" {llvm.tag}
        [[%r = arith.divui %a, %a : i1|]]""",
        """[[|%r = arith.divui %a, %a : i1]]
        call @check(%a) {llvm.tag} : (i1) -> ()
        [[%r = arith.divui %a, %a : i1|]]""",
        '[[%w = shape.cstr_require %a, "zero"|]]',
    ],
    ids=["passed", "in a callee", "dropped"],
)
def test_a_check_with_no_meaning_may_end_the_run(body):
    check = 'func.func private @check(%a: i1) { cf.assert %a, "zero"\n return }'
    assert verdict(f"func.func @f(%a: i1) {{ {body}\n return }} {check}") == "tested"
