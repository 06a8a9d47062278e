// RUN: iree-opt %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: iree-opt
// version: 24.0.0git
// pipeline: --canonicalize
// release: 24
// seed: 1
// expected: 0 : i2
// actual: 1 : i2
//
// before: util.func public @f() -> i2 {
// before:   %c0_i2 = arith.constant 0 : i2
// before:   %c1_i2 = arith.constant 1 : i2
// before:   %min, %max = util.range.extents [%c0_i2 for %c1_i2] : i2
// before:   util.return %max : i2
// before: }
//
// after: util.func public @f() -> i2 {
// after:   %c1_i2 = arith.constant 1 : i2
// after:   util.return %c1_i2 : i2
// after: }
//
// after-generic: "func.func"() ({
// after-generic:   %0 = "arith.constant"() <{value = 1 : i2}> : () -> i2
// after-generic:   "func.return"(%0) : (i2) -> ()
// after-generic: }) {function_type = () -> i2, sym_name = "f"} : () -> ()

"util.func"() ({
  %0 = "arith.constant"() {value = 0 : i2} : () -> i2
  %1 = "arith.constant"() {value = 1 : i2} : () -> i2
  %2, %3 = "util.range.extents"(%0, %1) : (i2, i2) -> (i2, i2)
  "util.return"(%3) : (i2) -> ()
}) {function_type = () -> i2, sym_name = "f"} : () -> ()
