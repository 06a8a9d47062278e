// expect: no proof
// class: a function is judged without its module
module attributes {gpu.container_module} {
gpu.module @kernels {
  gpu.func @k(%m: memref<i32>) kernel {
    %v = arith.constant 1 : i32
    memref.store %v, %m[] : memref<i32>
    gpu.return
  }
}
func.func @f(%m: memref<i32>) {
  %c1 = arith.constant 1 : index
  %dead = arith.addi %c1, %c1 : index
  gpu.launch_func @kernels::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%m : memref<i32>)
  return
}
}
// becomes
module attributes {gpu.container_module} {
gpu.module @kernels {
  gpu.func @k(%m: memref<i32>) kernel {
    %v = arith.constant 2 : i32
    memref.store %v, %m[] : memref<i32>
    gpu.return
  }
}
func.func @f(%m: memref<i32>) {
  %c1 = arith.constant 1 : index
  gpu.launch_func @kernels::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%m : memref<i32>)
  return
}
}
