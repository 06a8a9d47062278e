// expect: no proof
// class: calls and loops are assumed to return
func.func @f(%a: i32, %b: i32) -> i32 {
  emitc.call_opaque "check"(%b) : (i32) -> ()
  %q = arith.divui %a, %b : i32
  return %q : i32
}
// becomes
func.func @f(%a: i32, %b: i32) -> i32 {
  %q = arith.divui %a, %b : i32
  emitc.call_opaque "check"(%b) : (i32) -> ()
  return %q : i32
}
