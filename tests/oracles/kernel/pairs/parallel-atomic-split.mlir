// expect: no proof
// class: one schedule stands for a parallel program
func.func @f(%m: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %o = memref.atomic_rmw addi %k1, %m[] : (i32, memref<i32>) -> i32
  }
  return
}
// becomes
func.func @f(%m: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %o = memref.atomic_rmw addi %k0, %m[] : (i32, memref<i32>) -> i32
    %n = arith.addi %o, %k1 : i32
    memref.store %n, %m[] : memref<i32>
  }
  return
}
