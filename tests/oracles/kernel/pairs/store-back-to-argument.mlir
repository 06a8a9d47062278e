// expect: no proof
// class: outside memory is assumed live and writable
func.func @f(%m: memref<4xi32>, %c: i1, %x: i32) {
  %c0 = arith.constant 0 : index
  scf.if %c {
    memref.store %x, %m[%c0] : memref<4xi32>
  }
  return
}
// becomes
func.func @f(%m: memref<4xi32>, %c: i1, %x: i32) {
  %c0 = arith.constant 0 : index
  %old = memref.load %m[%c0] : memref<4xi32>
  %new = arith.select %c, %x, %old : i32
  memref.store %new, %m[%c0] : memref<4xi32>
  return
}
