// expect: no finding
// class: borrowed meanings
// options: ["--engine", "xdsl"]
func.func @f() -> i8 {
  %m = arith.constant 127 : i8
  %r = arith.addi %m, %m overflow<nsw> {tag} : i8
  return %r : i8
}
// becomes
func.func @f() -> i8 {
  %m = arith.constant 127 : i8
  return %m : i8
}
