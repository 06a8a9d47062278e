// expect: no finding
// class: flags and attributes are taken to be free to add or drop
func.func private @pure(i32) -> i32 attributes {llvm.readnone}
func.func @f(%x: i32) -> (i32, i32) {
  %a = call @pure(%x) : (i32) -> i32
  %b = call @pure(%x) : (i32) -> i32
  return %a, %b : i32, i32
}
// becomes
func.func private @pure(i32) -> i32 attributes {llvm.readnone}
func.func @f(%x: i32) -> (i32, i32) {
  %a = call @pure(%x) : (i32) -> i32
  return %a, %a : i32, i32
}
