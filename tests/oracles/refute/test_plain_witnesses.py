"""A witness has only the oddities that its fault needs."""

import re

import pytest
from support import parse

from foldcheck.oracles.refinement import judge

M = "memref<2xf32>"


@pytest.fixture
def witness(opt22):
    def of(arguments, type, body, old, new):
        head = f"func.func @f({arguments}) -> {type} {{\n{body}\n"
        sides = (parse(f"{head}return {value} : {type} }}") for value in (old, new))
        return judge(*sides).counterexample

    return of


def numbers(*shown):
    lanes = re.sub(r"\(0x\w+\)| : \S+", "", " ".join(shown))
    return [*map(float, re.findall(r"[^][, ]+", lanes))]


def are_ordinary(*shown):
    return all(x == 0 or 0.01 < abs(x) <= 100 for x in numbers(*shown))


def test_only_the_argument_that_must_be_nan_is(witness):
    body = """%nan = arith.cmpf uno, %x, %x : f32
      %0 = arith.mulf %y, %z : f32
      %1 = arith.addf %0, %w : f32
      %r = arith.select %nan, %1, %w : f32"""
    found = witness("%x: f32, %y: f32, %z: f32, %w: f32", "f32", body, "%r", "%w")
    assert "nan" in found.inputs[0].lower() and are_ordinary(*found.inputs[1:])


def test_the_solver_s_other_values_are_made_small(witness):
    body = """%k = arith.constant 977 : i64
      %magic = arith.constant 120616512 : i64
      %0 = arith.muli %x, %k : i64
      %hit = arith.cmpi eq, %0, %magic : i64
      %r = arith.select %hit, %y, %z : i64"""
    found = witness("%x: i64, %y: i64, %z: i64", "i64", body, "%r", "%z")
    assert found.inputs[0] == "123456 : i64" and are_ordinary(*found.inputs[1:])


def test_a_value_is_little_larger_than_it_must_be(witness):
    body = """%k = arith.constant 5000.0 : f64
      %two = arith.constant 2.0 : f64
      %0 = arith.divf %x, %two : f64
      %r = arith.cmpf ogt, %0, %k : f64
      %no = arith.constant false"""
    assert numbers(*witness("%x: f64", "i1", body, "%r", "%no").inputs) == [1e6]


def test_only_the_arguments_that_must_overlap_do(witness):
    body = f"""%old = affine.load %a[0] : {M}
      affine.store %x, %b[0] : {M}
      %new = affine.load %a[0] : {M}"""
    arguments = f"%a: {M}, %b: {M}, %c: {M}, %d: {M}, %x: f32"
    found = witness(arguments, "f32", body, "%new", "%old")
    assert [note for note in found.notes if "starts" in note] == [
        "argument 1 starts at the first element of argument 0"
    ]
    assert are_ordinary(*found.inputs)


def test_only_the_argument_that_must_be_poison_is(witness):
    body = """%0 = arith.subi %x, %x : i32
      %1 = arith.addi %y, %z : i32
      %r = arith.addi %1, %0 : i32"""
    found = witness("%x: i32, %y: i32, %z: i32", "i32", body, "%1", "%r")
    assert found.inputs[0] == "poison : i32" and are_ordinary(*found.inputs[1:])
