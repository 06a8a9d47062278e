// expect: no proof
// class: a stand-in is not the most general op
func.func @f(%x: f32, %y: f32) -> i32 {
  %a = arith.maxnumf %x, %y {tag} : f32
  %p = arith.bitcast %a : f32 to i32
  %q = arith.bitcast %a : f32 to i32
  %r = arith.xori %p, %q : i32
  return %r : i32
}
// becomes
func.func @f(%x: f32, %y: f32) -> i32 {
  %a = arith.maxnumf %x, %y {tag} : f32
  %b = arith.maxnumf %x, %y {tag} : f32
  %p = arith.bitcast %a : f32 to i32
  %q = arith.bitcast %b : f32 to i32
  %r = arith.xori %p, %q : i32
  return %r : i32
}
