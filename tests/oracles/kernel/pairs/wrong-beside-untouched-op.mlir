// expect: wrong
// class: a plain difference is not reported
func.func @f(%x: i32, %y: f32) -> (i32, f32) {
  %c = nvvm.rcp.approx.ftz.f %y : f32
  return %x, %c : i32, f32
}
func.func @other(%x: i32) -> i32 {
  return %x : i32
}
// becomes
func.func @f(%x: i32, %y: f32) -> (i32, f32) {
  %k0 = arith.constant 0 : i32
  %c = nvvm.rcp.approx.ftz.f %y : f32
  return %k0, %c : i32, f32
}
func.func @other(%x: i32) -> i32 {
  return %x : i32
}
