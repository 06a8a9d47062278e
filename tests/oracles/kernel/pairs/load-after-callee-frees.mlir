// expect: no proof
// class: outside memory is assumed live and writable
func.func private @consume(memref<4xi32>)
func.func @f(%c: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %m = memref.alloc() : memref<4xi32>
  call @consume(%m) : (memref<4xi32>) -> ()
  %r = scf.if %c -> i32 {
    %v = memref.load %m[%c0] : memref<4xi32>
    scf.yield %v : i32
  } else {
    scf.yield %k0 : i32
  }
  return %r : i32
}
// becomes
func.func private @consume(memref<4xi32>)
func.func @f(%c: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %m = memref.alloc() : memref<4xi32>
  call @consume(%m) : (memref<4xi32>) -> ()
  %v = memref.load %m[%c0] : memref<4xi32>
  %r = arith.select %c, %v, %k0 : i32
  return %r : i32
}
