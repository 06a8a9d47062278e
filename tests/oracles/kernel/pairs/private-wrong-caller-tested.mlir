// expect: wrong
// class: a plain difference is not reported
func.func private @helper(%x: i32) -> i32 {
  return %x : i32
}
func.func @f(%n: index, %x: i32) -> i32 {
  %c5000 = arith.constant 5000 : index
  %big = arith.cmpi ugt, %n, %c5000 : index
  %t = tensor.empty(%n) : tensor<?xi32>
  %r = scf.if %big -> i32 {
    %v = func.call @helper(%x) : (i32) -> i32
    scf.yield %v : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}
// becomes
func.func private @helper(%x: i32) -> i32 {
  %k0 = arith.constant 0 : i32
  return %k0 : i32
}
func.func @f(%n: index, %x: i32) -> i32 {
  %c5000 = arith.constant 5000 : index
  %big = arith.cmpi ugt, %n, %c5000 : index
  %t = tensor.empty(%n) : tensor<?xi32>
  %r = scf.if %big -> i32 {
    %v = func.call @helper(%x) : (i32) -> i32
    scf.yield %v : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}
