// expect: no proof
// class: flags and attributes are taken to be free to add or drop
func.func @f(%x: f32) -> f32 {
  %ten = arith.constant 10.0 : f32
  %r = arith.divf %x, %ten  : f32
  return %r : f32
}
// becomes
func.func @f(%x: f32) -> f32 {
  %ten = arith.constant 10.0 : f32
  %r = arith.divf %x, %ten fastmath<arcp> : f32
  return %r : f32
}
