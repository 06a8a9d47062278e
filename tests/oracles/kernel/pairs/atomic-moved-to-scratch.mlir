// expect: no proof
// class: one schedule stands for a parallel program
func.func @f(%a: memref<i32>, %x: i32) {
  %o = memref.atomic_rmw addi %x, %a[] : (i32, memref<i32>) -> i32
  return
}
// becomes
func.func @f(%a: memref<i32>, %x: i32) {
  %t = memref.alloca() : memref<i32>
  %v = memref.load %a[] : memref<i32>
  memref.store %v, %t[] : memref<i32>
  %o = memref.atomic_rmw addi %x, %t[] : (i32, memref<i32>) -> i32
  %n = memref.load %t[] : memref<i32>
  memref.store %n, %a[] : memref<i32>
  return
}
