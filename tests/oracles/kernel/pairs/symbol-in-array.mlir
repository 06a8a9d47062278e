// expect: no proof
// class: a function is judged without its module
memref.global "private" constant @g : memref<i32> = dense<1>
func.func @f() -> i32 {
  %r = "my.read"() {from = [@g]} : () -> i32
  return %r : i32
}
// becomes
memref.global "private" constant @g : memref<i32> = dense<2>
func.func @f() -> i32 {
  %r = "my.read"() {from = [@g]} : () -> i32
  return %r : i32
}
