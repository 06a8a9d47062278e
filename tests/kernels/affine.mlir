func.func @gemm(%A: memref<70x66xf32>, %B: memref<66x72xf32>, %C: memref<70x72xf32>) {
  %alpha = arith.constant 1.5 : f32
  %beta = arith.constant 1.25 : f32
  affine.for %i = 0 to 70 {
    affine.for %j = 0 to 72 {
      %c = affine.load %C[%i, %j] : memref<70x72xf32>
      %s = arith.mulf %c, %beta : f32
      affine.store %s, %C[%i, %j] : memref<70x72xf32>
    }
  }
  affine.for %i = 0 to 70 {
    affine.for %j = 0 to 72 {
      affine.for %k = 0 to 66 {
        %a = affine.load %A[%i, %k] : memref<70x66xf32>
        %b = affine.load %B[%k, %j] : memref<66x72xf32>
        %c = affine.load %C[%i, %j] : memref<70x72xf32>
        %w = arith.mulf %alpha, %a : f32
        %p = arith.mulf %w, %b : f32
        %s = arith.addf %c, %p : f32
        affine.store %s, %C[%i, %j] : memref<70x72xf32>
      }
    }
  } {root}
  return
}
// -----
func.func @atax(%A: memref<130x200xf64>, %x: memref<200xf64>, %y: memref<200xf64>) {
  %zero = arith.constant 0.0 : f64
  %t = memref.alloc() : memref<130xf64>
  affine.for %i = 0 to 130 {
    affine.store %zero, %t[%i] : memref<130xf64>
    affine.for %j = 0 to 200 {
      %a = affine.load %A[%i, %j] : memref<130x200xf64>
      %v = affine.load %x[%j] : memref<200xf64>
      %o = affine.load %t[%i] : memref<130xf64>
      %p = arith.mulf %a, %v : f64
      %s = arith.addf %o, %p : f64
      affine.store %s, %t[%i] : memref<130xf64>
    }
  }
  affine.for %i = 0 to 130 {
    affine.for %j = 0 to 200 {
      %a = affine.load %A[%i, %j] : memref<130x200xf64>
      %v = affine.load %t[%i] : memref<130xf64>
      %o = affine.load %y[%j] : memref<200xf64>
      %p = arith.mulf %a, %v : f64
      %s = arith.addf %o, %p : f64
      affine.store %s, %y[%j] : memref<200xf64>
    }
  } {root}
  memref.dealloc %t : memref<130xf64>
  return
}
// -----
func.func @jacobi(%A: memref<130x130xf32>, %B: memref<130x130xf32>) {
  %fifth = arith.constant 0.2 : f32
  affine.for %i = 1 to 129 {
    affine.for %j = 1 to 129 {
      %c = affine.load %A[%i, %j] : memref<130x130xf32>
      %w = affine.load %A[%i, %j - 1] : memref<130x130xf32>
      %e = affine.load %A[%i, %j + 1] : memref<130x130xf32>
      %n = affine.load %A[%i - 1, %j] : memref<130x130xf32>
      %s = affine.load %A[%i + 1, %j] : memref<130x130xf32>
      %0 = arith.addf %c, %w : f32
      %1 = arith.addf %0, %e : f32
      %2 = arith.addf %1, %n : f32
      %3 = arith.addf %2, %s : f32
      %4 = arith.mulf %3, %fifth : f32
      affine.store %4, %B[%i, %j] : memref<130x130xf32>
    }
  } {root}
  return
}
// -----
// Each element needs the one that was just written.
func.func @seidel(%A: memref<65x97xi32>) {
  %three = arith.constant 3 : i32
  affine.for %i = 1 to 65 {
    affine.for %j = 1 to 97 {
      %c = affine.load %A[%i, %j] : memref<65x97xi32>
      %w = affine.load %A[%i, %j - 1] : memref<65x97xi32>
      %n = affine.load %A[%i - 1, %j] : memref<65x97xi32>
      %0 = arith.subi %c, %w : i32
      %1 = arith.addi %0, %n : i32
      %2 = arith.divsi %1, %three : i32
      affine.store %2, %A[%i, %j] : memref<65x97xi32>
    }
  } {root}
  return
}
// -----
func.func @syrk(%A: memref<80x65xf32>, %C: memref<80x80xf32>) {
  affine.for %i = 0 to 80 {
    affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
      affine.for %k = 0 to 65 {
        %a = affine.load %A[%i, %k] : memref<80x65xf32>
        %b = affine.load %A[%j, %k] : memref<80x65xf32>
        %c = affine.load %C[%i, %j] : memref<80x80xf32>
        %p = arith.mulf %a, %b : f32
        %s = arith.addf %c, %p : f32
        affine.store %s, %C[%i, %j] : memref<80x80xf32>
      }
    }
  }
  return
}
// -----
func.func @transpose_add(%A: memref<256x256xi32>, %B: memref<256x256xi32>, %C: memref<256x256xi32>) {
  %five = arith.constant 5 : i32
  affine.for %i = 0 to 256 {
    affine.for %j = 0 to 256 {
      %a = affine.load %A[%j, %i] : memref<256x256xi32>
      %s = arith.muli %a, %five : i32
      affine.store %s, %B[%i, %j] : memref<256x256xi32>
    }
  }
  affine.for %i = 0 to 256 {
    affine.for %j = 0 to 256 {
      %a = affine.load %A[%i, %j] : memref<256x256xi32>
      %b = affine.load %B[%i, %j] : memref<256x256xi32>
      %s = arith.subi %a, %b : i32
      affine.store %s, %C[%i, %j] : memref<256x256xi32>
    }
  } {root}
  return
}
// -----
// sizes: 101 75 101 75 75 101
// MLIR unrolls a loop wrongly if it ends before it starts, so here and below none does.
func.func @gemv_dynamic(%rows: index, %columns: index, %A: memref<?x?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) {
  %n = affine.max affine_map<()[s0] -> (s0, 0)>()[%rows]
  %m = affine.max affine_map<()[s0] -> (s0, 0)>()[%columns]
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %a = affine.load %A[%i, %j] : memref<?x?xf32>
      %v = affine.load %x[%j] : memref<?xf32>
      %o = affine.load %y[%i] : memref<?xf32>
      %p = arith.mulf %a, %v : f32
      %s = arith.addf %o, %p : f32
      affine.store %s, %y[%i] : memref<?xf32>
    }
  } {root}
  return
}
// -----
// sizes: 203 203 203
func.func @blur_dynamic(%A: memref<?xi64>, %B: memref<?xi64>, %C: memref<?xi64>) {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i64
  %n = memref.dim %A, %c0 : memref<?xi64>
  %last = affine.max affine_map<()[s0] -> (s0 - 1, 1)>()[%n]
  affine.for %i = 1 to %last {
    %l = affine.load %A[%i - 1] : memref<?xi64>
    %r = affine.load %A[%i + 1] : memref<?xi64>
    %s = arith.subi %r, %l : i64
    affine.store %s, %B[%i] : memref<?xi64>
  }
  affine.for %i = 0 to %n {
    %b = affine.load %B[%i] : memref<?xi64>
    %s = arith.muli %b, %seven : i64
    affine.store %s, %C[%i] : memref<?xi64>
  }
  return
}
// -----
// sizes: 91
func.func @trmv_dynamic(%n: index, %L: memref<128x128xf64>, %x: memref<128xf64>, %y: memref<128xf64>) {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to %n {
    %r = affine.for %j = affine_map<(d0) -> (d0)>(%i) to %n iter_args(%sum = %zero) -> f64 {
      %a = affine.load %L[%i, %j] : memref<128x128xf64>
      %v = affine.load %x[%j] : memref<128xf64>
      %p = arith.mulf %a, %v : f64
      %s = arith.addf %sum, %p : f64
      affine.yield %s : f64
    }
    affine.store %r, %y[%i] : memref<128xf64>
  }
  return
}
