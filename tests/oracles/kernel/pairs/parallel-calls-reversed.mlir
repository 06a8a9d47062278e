// expect: no finding
// class: one schedule stands for a parallel program
func.func private @ext(index) -> i32
func.func @f(%m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
  %v = func.call @ext(%i) : (index) -> i32
  memref.store %v, %m[%i] : memref<4xi32>
  }
  return 
}
// becomes
func.func private @ext(index) -> i32
func.func @f(%m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  scf.for %j = %c0 to %c2 step %c1 {
  %i = arith.subi %c1, %j : index
  %v = func.call @ext(%i) : (index) -> i32
  memref.store %v, %m[%i] : memref<4xi32>
  }
  return 
}
