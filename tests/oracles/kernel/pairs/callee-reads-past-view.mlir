// expect: no proof
// class: only the elements of an escaped view are compared
func.func private @use(memref<2xi32, strided<[1], offset: 2>>)
func.func @f(%x: i32) {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<4xi32>
  memref.store %x, %m[%c0] : memref<4xi32>
  %v = memref.subview %m[2] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
  call @use(%v) : (memref<2xi32, strided<[1], offset: 2>>) -> ()
  return
}
// becomes
func.func private @use(memref<2xi32, strided<[1], offset: 2>>)
func.func @f(%x: i32) {
  %k0 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<4xi32>
  memref.store %k0, %m[%c0] : memref<4xi32>
  %v = memref.subview %m[2] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
  call @use(%v) : (memref<2xi32, strided<[1], offset: 2>>) -> ()
  return
}
