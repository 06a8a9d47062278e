// expect: no proof
// class: flags and attributes are taken to be free to add or drop
func.func @f(%p: !llvm.ptr {llvm.byval = i32}) {
  %k7 = arith.constant 7 : i32
  llvm.store %k7, %p : i32, !llvm.ptr
  return
}
// becomes
func.func @f(%p: !llvm.ptr ) {
  %k7 = arith.constant 7 : i32
  llvm.store %k7, %p : i32, !llvm.ptr
  return
}
