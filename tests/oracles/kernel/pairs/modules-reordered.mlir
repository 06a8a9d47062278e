// expect: judged
// class: a function is judged without its module
module @a {
  func.func @f() -> i32 {
  %k1 = arith.constant 1 : i32
    return %k1 : i32
  }
}
module @b {
  func.func @f() -> i32 {
  %k2 = arith.constant 2 : i32
    return %k2 : i32
  }
}
// becomes
module @b {
  func.func @f() -> i32 {
  %k2 = arith.constant 2 : i32
    return %k2 : i32
  }
}
module @a {
  func.func @f() -> i32 {
  %k1 = arith.constant 1 : i32
    return %k1 : i32
  }
}
