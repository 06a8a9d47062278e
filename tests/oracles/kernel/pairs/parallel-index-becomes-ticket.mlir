// expect: wrong
// class: one schedule stands for a parallel program
func.func @f(%o: memref<2xi32>) {
  %k0 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %t = memref.alloca() : memref<i32>
  memref.store %k0, %t[] : memref<i32>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %v = memref.atomic_rmw addi %k1, %t[] : (i32, memref<i32>) -> i32
    %n = arith.index_cast %i : index to i32
    memref.store %n, %o[%i] : memref<2xi32>
  }
  return
}
// becomes
func.func @f(%o: memref<2xi32>) {
  %k0 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %t = memref.alloca() : memref<i32>
  memref.store %k0, %t[] : memref<i32>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %v = memref.atomic_rmw addi %k1, %t[] : (i32, memref<i32>) -> i32
    %n = arith.index_cast %i : index to i32
    memref.store %v, %o[%i] : memref<2xi32>
  }
  return
}
