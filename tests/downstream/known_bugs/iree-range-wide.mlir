// RUN: iree-opt %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: iree-opt
// version: 24.0.0git
// pipeline: --canonicalize
// release: 24
// seed: 1
// expected: -1 : i128
// actual: 18446744073709551615 : i128
//
// before: util.func public @f() -> i128 {
// before:   %c-1_i128 = arith.constant -1 : i128
// before:   %0 = util.range.max %c-1_i128, %c-1_i128 : i128
// before:   util.return %0 : i128
// before: }
//
// after: util.func public @f() -> i128 {
// after:   %c18446744073709551615_i128 = arith.constant 18446744073709551615 : i128
// after:   util.return %c18446744073709551615_i128 : i128
// after: }
//
// after-generic: "func.func"() ({
// after-generic:   %0 = "arith.constant"() <{value = 18446744073709551615 : i128}> : () -> i128
// after-generic:   "func.return"(%0) : (i128) -> ()
// after-generic: }) {function_type = () -> i128, sym_name = "f"} : () -> ()

"util.func"() ({
  %0 = "arith.constant"() {value = -1 : i128} : () -> i128
  %1 = "util.range.max"(%0, %0) : (i128, i128) -> i128
  "util.return"(%1) : (i128) -> ()
}) {function_type = () -> i128, sym_name = "f"} : () -> ()
