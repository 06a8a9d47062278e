"""Memory that is reached indirectly: through a global, an address, or a second operand."""

import pytest
from support import parse

from foldcheck.oracles.refinement import judge
from foldcheck.oracles.refute.running import run
from foldcheck.verdicts import Verdict

pytestmark = pytest.mark.usefixtures("opt22")

USES = {
    "returned": "() -> {type} {{\n{get}\nreturn %m : {type} }}",
    "passed": "() {{\n{get}\ncall @use(%m) : ({type}) -> ()\nreturn }}",
}


def with_global(use, value, name="k", kind="constant", size=2):
    type = f"memref<{size}xi32>"
    body = USES[use].format(type=type, get=f"%m = memref.get_global @{name} : {type}")
    return parse(f"""
        func.func @f{body}
        func.func private @use({type})
        memref.global "private" {kind} @{name} : {type} = dense<{value}>""")


@pytest.mark.parametrize("size", [2, 100])
@pytest.mark.parametrize("use", USES)
def test_a_constant_global_that_is_handed_out_is_told_by_its_contents(use, size):
    values = list(range(size))
    before = with_global(use, values, size=size)
    assert judge(before, with_global(use, values, "other", size=size)).verdict is Verdict.PROVED
    assert judge(before, with_global(use, [*values[:-1], 7], size=size)).verdict is Verdict.WRONG


def test_a_changed_initial_value_is_not_proved():
    judgement = judge(with_global("returned", 1, kind=""), with_global("returned", 2, kind=""))
    assert judgement.verdict is Verdict.TESTED
    assert "@k, or a symbol that it uses, has changed" in judgement.reason


def test_a_reduction_that_reads_its_output_goes_step_by_step():
    def function(body):
        return parse(f"func.func @f(%a: memref<i32>) {{\n{body}\nreturn }}")

    def times(factor):
        return function(f"""
            %k = arith.constant {factor} : i32
            %v = memref.load %a[] : memref<i32>
            %w = arith.muli %v, %k : i32
            memref.store %w, %a[] : memref<i32>""")

    doubled_thrice = function("""
        %steps = memref.alloca() : memref<3xi32>
        linalg.generic {
          indexing_maps = [affine_map<(d) -> (d)>, affine_map<(d) -> ()>, affine_map<(d) -> ()>],
          iterator_types = ["reduction"]
        } ins(%steps, %a : memref<3xi32>, memref<i32>) outs(%a : memref<i32>) {
        ^step(%unused: i32, %x: i32, %total: i32):
          %sum = arith.addi %x, %total : i32
          linalg.yield %sum : i32
        }""")
    assert judge(doubled_thrice, times(8)).verdict is Verdict.PROVED
    assert judge(doubled_thrice, times(4)).verdict is Verdict.TESTED


def test_a_store_that_is_seen_through_an_address_is_not_proved_dead():
    def function(store):
        return parse(f"""
            func.func @f(%x: i32) {{
              %m = memref.alloc() : memref<i32>
              {store}
              %p = memref.extract_aligned_pointer_as_index %m : memref<i32> -> index
              call @use(%p) : (index) -> ()
              return
            }}
            func.func private @use(index)""")

    before = function("memref.store %x, %m[] : memref<i32>")
    assert judge(before, function("")).verdict is Verdict.TESTED


def test_a_run_reads_the_bytes_of_another_type():
    program = parse("""func.func @f(%x: i16) -> i8 {
        %c0 = arith.constant 0 : index
        %bytes = memref.alloc() : memref<2xi8>
        %whole = memref.view %bytes[%c0][] : memref<2xi8> to memref<i16>
        memref.store %x, %whole[] : memref<i16>
        %r = memref.load %bytes[%c0] : memref<2xi8>
        return %r : i8 }""")
    assert run(program, 0x0102).results == (2,)
