"""What callees, callers and other threads can tell, and what they cannot."""

import pytest

ROW = "memref<4xi32>"
CASES = {
    "a difference after a buffer is used again": (
        "(%x: i32) -> i32",
        f"""%a = memref.alloc() : {ROW}
        %b = memref.alloc() : {ROW}
        func.call @touch(%a) : ({ROW}) -> ()
        func.call @touch(%b) : ({ROW}) -> ()
        return %x : i32""",
        "(%b) : (memref<4xi32>) -> ()\n        return %x",
        "(%a) : (memref<4xi32>) -> ()\n        return %k0",
        "wrong",
    ),
    "a buffer is used again": (
        "()",
        f"""%a = memref.alloc() : {ROW}
        %b = memref.alloc() : {ROW}
        func.call @touch(%a) : ({ROW}) -> ()
        func.call @touch(%b) : ({ROW}) -> ()
        return""",
        "touch(%b)",
        "touch(%a)",
        "tested",
    ),
    "an iteration that may come before a failed assertion": (
        "(%c: i1)",
        """scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
          %v = arith.index_cast %i : index to i32
          %w = arith.select %c, %v, %k0 : i32
          vector.print %v : i32
          cf.assert %c, "stop"
        }
        return""",
        "print %v",
        "print %w",
        "tested",
    ),
    "an event before undefined behaviour": (
        "(%x: i32)",
        "vector.print %x : i32\n%q = arith.divui %x, %k0 : i32\nreturn",
        "print %x",
        "print %k1",
        "tested",
    ),
    "an event before a loop that never ends": (
        "(%x: i32)",
        "vector.print %x : i32\ncf.br ^spin\n^spin:\ncf.br ^spin",
        "print %x",
        "print %k1",
        "wrong",
    ),
    "the stack is freed": (
        f"(%m: {ROW})",
        f"%a = memref.alloca() : {ROW}\nmemref.dealloc %m : {ROW}\nreturn",
        "dealloc %m",
        "dealloc %a",
        "wrong",
    ),
    "a difference in the region of an unregistered op": (
        "(%x: i32)",
        '"a.region"() ({ "a.end"(%x) : (i32) -> () }) : () -> ()\nreturn',
        "(%x)",
        "(%k0)",
        "wrong",
    ),
    "a difference beside an op with no meaning": (
        "(%x: i32, %p: !llvm.ptr) -> i32",
        "llvm.store %x, %p : i32, !llvm.ptr\nreturn %x : i32",
        "return %x",
        "return %k0",
        "wrong",
    ),
    "a difference that an op with no meaning may excuse": (
        "(%c: i1) -> i1",
        '%t = arith.constant true\nemitc.call_opaque "assume"(%c) : (i1) -> ()\nreturn %c : i1',
        "return %c",
        "return %t",
        "unsupported",
    ),
    "bytes written one by one are read as a word": (
        "() -> i16",
        """%b = memref.alloca() : memref<2xi8>
        %one = arith.constant 1 : i8
        %two = arith.constant 2 : i8
        %both = arith.constant 513 : i16
        memref.store %one, %b[%c0] : memref<2xi8>
        memref.store %two, %b[%c1] : memref<2xi8>
        %v = memref.view %b[%c0][] : memref<2xi8> to memref<i16>
        %r = memref.load %v[] : memref<i16>
        return %r : i16""",
        "return %r",
        "return %both",
        "proved",
    ),
    "an argument is read as another type": (
        "(%b: memref<4xi8>) -> f32",
        """%i = memref.view %b[%c0][] : memref<4xi8> to memref<i32>
        %f = memref.view %b[%c0][] : memref<4xi8> to memref<f32>
        %n = memref.load %i[] : memref<i32>
        %cast = arith.bitcast %n : i32 to f32
        %r = memref.load %f[] : memref<f32>
        return %r : f32""",
        "return %r",
        "return %cast",
        "proved",
    ),
    "views out of step overlap": (
        "(%x: i32) -> i32",
        """%b = memref.alloca() : memref<8xi8>
        %u = memref.view %b[%c0][] : memref<8xi8> to memref<i32>
        %v = memref.view %b[%c2][] : memref<8xi8> to memref<i32>
        memref.store %x, %u[] : memref<i32>
        memref.store %k1, %v[] : memref<i32>
        %r = memref.load %u[] : memref<i32>
        return %r : i32""",
        "return %r",
        "return %x",
        "wrong",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_an_edit_gets_its_verdict(edited, name):
    *edit, verdict = CASES[name]
    assert edited(*edit).verdict == verdict


def test_a_layout_maps_no_two_indices_to_one_element(compare):
    type = "memref<2x2xi8, strided<[?, ?]>>"
    body = f"""%c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %a = memref.alloca()[%s, %t] : {type}
        memref.store %v, %a[%c0, %c1] : {type}
        %r = memref.load %a[%c1, %c0] : {type}
        return %r : i8"""
    unwritten = "%r = ub.poison : i8\nreturn %r : i8"
    assert compare("(%s: index, %t: index, %v: i8) -> i8", body, unwritten).verdict == "tested"
