func.func @row_sums(%A: memref<100x150xi32>, %y: memref<100xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 100 : index
  %columns = arith.constant 150 : index
  %zero = arith.constant 0 : i32
  %base = arith.constant 31 : i32
  scf.for %i = %c0 to %rows step %c1 {
    %r = scf.for %j = %c0 to %columns step %c1 iter_args(%hash = %zero) -> i32 {
      %a = memref.load %A[%i, %j] : memref<100x150xi32>
      %p = arith.muli %hash, %base : i32
      %s = arith.addi %p, %a : i32
      scf.yield %s : i32
    } {inner}
    memref.store %r, %y[%i] : memref<100xi32>
  } {root}
  return
}
// -----
func.func @threshold(%A: memref<66x129xf32>, %B: memref<66x129xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %rows = arith.constant 66 : index
  %columns = arith.constant 129 : index
  %limit = arith.constant 0.5 : f32
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c1 to %columns step %c2 {
      %a = memref.load %A[%i, %j] : memref<66x129xf32>
      %over = arith.cmpf ogt, %a, %limit : f32
      scf.if %over {
        %s = arith.subf %a, %limit : f32
        memref.store %s, %B[%i, %j] : memref<66x129xf32>
      }
    } {inner}
  } {root}
  return
}
// -----
// sizes: 250 250
func.func @prefix_sums(%A: memref<?xi32>, %B: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %A, %c0 : memref<?xi32>
  // MLIR peels a first iteration even if there is none.
  %n = arith.maxsi %size, %c1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i32 {
    %a = memref.load %A[%i] : memref<?xi32>
    %s = arith.addi %sum, %a : i32
    memref.store %s, %B[%i] : memref<?xi32>
    scf.yield %s : i32
  } {inner}
  return
}
// -----
func.func @parallel_axpy(%A: memref<70x90xf32>, %B: memref<70x90xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 70 : index
  %columns = arith.constant 90 : index
  %alpha = arith.constant 2.5 : f32
  %T = memref.alloc() : memref<70x90xf32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %columns) step (%c1, %c1) {
    %a = memref.load %B[%i, %j] : memref<70x90xf32>
    %p = arith.mulf %a, %alpha : f32
    memref.store %p, %T[%i, %j] : memref<70x90xf32>
  }
  scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %columns) step (%c1, %c1) {
    %t = memref.load %T[%i, %j] : memref<70x90xf32>
    %b = memref.load %A[%i, %j] : memref<70x90xf32>
    %s = arith.addf %t, %b : f32
    memref.store %s, %B[%i, %j] : memref<70x90xf32>
  }
  memref.dealloc %T : memref<70x90xf32>
  return
}
