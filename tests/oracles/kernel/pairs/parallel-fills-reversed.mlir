// expect: no finding
// class: one schedule stands for a parallel program
func.func @f(%m: memref<100xindex>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
  linalg.fill ins(%i : index) outs(%m : memref<100xindex>)
  }
  return 
}
// becomes
func.func @f(%m: memref<100xindex>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  scf.for %j = %c0 to %c2 step %c1 {
  %i = arith.subi %c1, %j : index
  linalg.fill ins(%i : index) outs(%m : memref<100xindex>)
  }
  return 
}
