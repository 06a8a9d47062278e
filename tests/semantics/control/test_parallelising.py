"""Parallel loops run in one order, which proves nothing about a loop that has become one."""

import pytest

from foldcheck.verdicts import Verdict

SIGNATURE = "(%x: i32, %m: memref<4xi32>, %t: tensor<3xi32>) -> i32"
START = """
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
"""
SHIFT = """
    %v = memref.load %m[%i] : memref<4xi32>
    %j = arith.addi %i, %c1 : index
    memref.store %v, %m[%j] : memref<4xi32>
"""
CALL = """
    %v = arith.index_cast %i : index to i32
    func.call @use(%v) : (i32) -> ()
"""


def with_effects(body):
    return [
        f"{START}{head} {{{body}}}\nreturn %x : i32"
        for head in (
            "scf.for %i = %c0 to %c3 step %c1",
            "scf.parallel (%i) = (%c0) to (%c3) step (%c1)",
        )
    ]


def reducing(name):
    lane, step = "%v = tensor.extract %t[%i] : tensor<3xi32>", f"%s = arith.{name} %a, %b : i32"
    sequential = f"""{START}
        %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %x) -> i32 {{
          {lane.replace("%v", "%b")}\n{step}\nscf.yield %s : i32
        }}
        return %r : i32"""
    parallel = f"""{START}
        %r = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%x) -> i32 {{
          {lane}
          scf.reduce(%v : i32) {{ ^step(%a: i32, %b: i32): {step}\nscf.reduce.return %s : i32 }}
        }}
        return %r : i32"""
    return sequential, parallel


def last_lane(kind):
    return f"""
        %o = tensor.from_elements %x : tensor<i32>
        %g = linalg.generic {{
          indexing_maps = [affine_map<(d) -> (d)>, affine_map<(d) -> ()>],
          iterator_types = ["{kind}"]
        }} ins(%t : tensor<3xi32>) outs(%o : tensor<i32>) {{
        ^step(%a: i32, %b: i32): linalg.yield %a : i32
        }} -> tensor<i32>
        %r = tensor.extract %g[] : tensor<i32>
        return %r : i32"""


@pytest.mark.parametrize(
    ("pair", "verdict"),
    [
        (with_effects(SHIFT), "wrong"),
        (with_effects(CALL), "wrong"),
        (reducing("subi"), "tested"),
        ((last_lane("reduction"), last_lane("parallel")), "tested"),
    ],
    ids=["memory", "calls", "reduction", "linalg"],
)
def test_an_order_that_may_matter_can_be_fixed_but_not_freed(compare, pair, verdict):
    sequential, parallel = pair
    assert compare(SIGNATURE, sequential, parallel).verdict == verdict
    assert compare(SIGNATURE, parallel, sequential).verdict is Verdict.PROVED


def test_an_order_that_cannot_matter_can_be_freed(compare):
    assert compare(SIGNATURE, *reducing("addi")).verdict is Verdict.PROVED
