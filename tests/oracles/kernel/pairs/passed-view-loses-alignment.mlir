// expect: no proof
// class: only the elements of an escaped view are compared
func.func private @ext(memref<4xi8>)
func.func @f(%x: i32) {
  %c0 = arith.constant 0 : index
  %a = memref.alloca() {alignment = 64} : memref<16xi8>
  %v = memref.view %a[%c0][] : memref<16xi8> to memref<4xi8>
  call @ext(%v) : (memref<4xi8>) -> ()
  return 
}
// becomes
func.func private @ext(memref<4xi8>)
func.func @f(%x: i32) {
  %c1 = arith.constant 1 : index
  %a = memref.alloca() {alignment = 64} : memref<16xi8>
  %v = memref.view %a[%c1][] : memref<16xi8> to memref<4xi8>
  call @ext(%v) : (memref<4xi8>) -> ()
  return 
}
