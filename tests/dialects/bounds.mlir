// inside: proved
func.func @f() -> i1 {
  %x = test.with_bounds {umin = 0 : ui8, umax = 255 : ui8, smin = -2 : si8, smax = 5 : si8} : i8
  %c = arith.constant 5 : i8
  %r = [[arith.cmpi sle, %x, %c : i8|arith.constant true]]
  return %r : i1
}

// upper-bound-is-reached: wrong
func.func @f() -> i1 {
  %x = test.with_bounds {umin = 0 : ui8, umax = 255 : ui8, smin = -2 : si8, smax = 5 : si8} : i8
  %c = arith.constant 5 : i8
  %r = [[arith.cmpi slt, %x, %c : i8|arith.constant true]]
  return %r : i1
}

// lower-bound-is-reached: wrong
func.func @f() -> i1 {
  %x = test.with_bounds {umin = 0 : ui8, umax = 255 : ui8, smin = -2 : si8, smax = 5 : si8} : i8
  %c = arith.constant -2 : i8
  %r = [[arith.cmpi sgt, %x, %c : i8|arith.constant true]]
  return %r : i1
}

// true-bounds: proved
func.func @f() -> i8 {
  %x = test.with_bounds {umin = 0 : ui8, umax = 255 : ui8, smin = -2 : si8, smax = 5 : si8} : i8
  %y = arith.addi %x, %x : i8
  %r = test.reflect_bounds [[|{smin = -4 : si8, smax = 10 : si8}]] %y : i8
  return %r : i8
}

// false-bounds: wrong
func.func @f() -> i8 {
  %x = test.with_bounds {umin = 0 : ui8, umax = 255 : ui8, smin = -2 : si8, smax = 5 : si8} : i8
  %y = arith.addi %x, %x : i8
  %r = test.reflect_bounds [[|{smin = -4 : si8, smax = 9 : si8}]] %y : i8
  return %r : i8
}

// lanes-differ: wrong
func.func @f() -> i8 {
  %v = test.with_bounds {umin = 1 : ui8, umax = 3 : ui8, smin = 1 : si8, smax = 3 : si8} : vector<2xi8>
  %r = vector.extract %v[ [[0|1]] ] : i8 from vector<2xi8>
  return %r : i8
}

// other-ops-have-no-meaning: no proof
func.func @f(%x: i8) -> i8 {
  %r = [["test.op"(%x) : (i8) -> i8|arith.addi %x, %x : i8]]
  return %r : i8
}
