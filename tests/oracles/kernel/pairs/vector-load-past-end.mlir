// expect: no proof
// class: the reference reading has more undefined behaviour than the docs
func.func @f(%m: memref<7xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %v = vector.load %m[%c0] : memref<7xi32>, vector<8xi32>
  %r = vector.extract %v[0] : i32 from vector<8xi32>
  return %r : i32
}
// becomes
func.func @f(%m: memref<7xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %v = vector.load %m[%c0] : memref<7xi32>, vector<8xi32>
  %r = vector.extract %v[1] : i32 from vector<8xi32>
  return %r : i32
}
