"""What induction takes to hold of carried values. Each near miss differs only in a late trip."""

import pytest

SIGNATURE = "(%x: i32, %y: i32, %n: index) -> i32"
START = """
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %far = arith.constant 70000 : index
"""
STEP = """
    %s = "a.step"(%a, {b}) : (i32, i32) -> i32
    %late = arith.cmpi eq, %i, %far : index
    %other = arith.select %late, %y, %s : i32
"""


def counted(b, first, last):
    return f"""{START}
        %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = {first}) -> (i32, i32) {{
          {STEP.format(b=b)}
          scf.yield %s, {last} : i32, i32
        }}
        return %r#0 : i32"""


def conditional(b, first, last):
    return f"""{START}
        %r:2 = scf.while (%a = %x, %b = {first}) : (i32, i32) -> (i32, i32) {{
          %more, %i = "a.more"() : () -> (i1, index)
          {STEP.format(b=b)}
          scf.condition(%more) %s, {last} : i32, i32
        }} do {{
        ^bb0(%a: i32, %b: i32):
          scf.yield %a, %b : i32, i32
        }}
        return %r#0 : i32"""


@pytest.mark.parametrize("loop", [counted, conditional])
@pytest.mark.parametrize(
    ("first", "last", "are_twins"),
    [("%x", "%s", True), ("%y", "%s", False), ("%x", "%other", False)],
)
def test_values_that_start_and_end_each_trip_alike_are_one(compare, loop, first, last, are_twins):
    judgement = compare(SIGNATURE, loop("%b", first, last), loop("%a", first, last))
    assert (judgement.verdict == "proved") is are_twins


TENSORS = "(%t: tensor<?xi32>, %u: tensor<?xi32>, %s: tensor<1xi32>, %n: index) -> {}"
SCATTER = f"""{START}
    %r = scf.forall (%i) in (%n) shared_outs(%o = %t) -> tensor<?xi32> {{
      scf.forall.in_parallel {{
        tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into tensor<?xi32>
      }}
    }}
"""


def extent(tensor):
    return f"%d = tensor.dim {tensor}, %c0 : tensor<?xi32>\nreturn %d : index"


def test_a_shared_tensor_keeps_its_shape(compare):
    signature, before = TENSORS.format("index"), SCATTER + extent("%r")
    assert compare(signature, before, START + extent("%t")).verdict == "proved"
    assert compare(signature, before, START + extent("%u")).verdict == "wrong"
    # The loop may insert out of bounds.
    assert compare(signature, START + extent("%t"), before).verdict != "proved"


def test_a_tensor_that_a_late_trip_replaces_does_not_keep_its_shape(compare):
    before = f"""{START}
        %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<?xi32> {{
          %late = arith.cmpi eq, %i, %far : index
          %b = arith.select %late, %u, %a : tensor<?xi32>
          scf.yield %b : tensor<?xi32>
        }}
        {extent("%r")}"""
    assert compare(TENSORS.format("index"), before, START + extent("%t")).verdict != "proved"


@pytest.mark.parametrize(("stored", "is_dead"), [("%own", True), ("%m", False)])
def test_a_loop_may_go_that_only_shuffles_a_buffer_of_its_own(compare, stored, is_dead):
    start = f"""{START}
        %own = memref.alloc() : memref<2xi32>
        memref.store %x, %own[%c0] : memref<2xi32>
    """
    loop = f"""
        scf.for %i = %c0 to %n step %c1 {{
          %v = memref.load %own[%c0] : memref<2xi32>
          %late = arith.cmpi eq, %i, %far : index
          scf.if %late {{ memref.store %v, {stored}[%c1] : memref<2xi32> }}
        }}
        return"""
    judgement = compare("(%x: i32, %n: index, %m: memref<2xi32>)", start + loop, "return")
    assert (judgement.verdict == "proved") is is_dead
