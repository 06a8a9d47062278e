// RUN: iree-opt %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: iree-opt
// version: 24.0.0git
// pipeline: --canonicalize
// release: 24
// seed: 1
// expected: -1 : i2
// actual: 0 : i2
//
// before: util.func public @f() -> i2 {
// before:   %c0_i2 = arith.constant 0 : i2
// before:   %c-1_i2 = arith.constant -1 : i2
// before:   %0 = util.range.max %c0_i2, %c-1_i2 : i2
// before:   util.return %0 : i2
// before: }
//
// after: util.func public @f() -> i2 {
// after:   %c0_i2 = arith.constant 0 : i2
// after:   util.return %c0_i2 : i2
// after: }
//
// after-generic: "func.func"() ({
// after-generic:   %0 = "arith.constant"() <{value = 0 : i2}> : () -> i2
// after-generic:   "func.return"(%0) : (i2) -> ()
// after-generic: }) {function_type = () -> i2, sym_name = "f"} : () -> ()

"util.func"() ({
  %0 = "arith.constant"() {value = 0 : i2} : () -> i2
  %1 = "arith.constant"() {value = -1 : i2} : () -> i2
  %2 = "util.range.max"(%0, %1) : (i2, i2) -> i2
  "util.return"(%2) : (i2) -> ()
}) {function_type = () -> i2, sym_name = "f"} : () -> ()
