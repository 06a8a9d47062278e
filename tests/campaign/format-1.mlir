// RUN: mlir-opt %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: embedded:and-one
// version: 1
// pipeline: --canonicalize
// seed: 1
// input: -2 : i2
// expected: 0 : i2
// actual: -2 : i2
//
// before: func.func @f(%arg0: i2) -> i2 {
// before:   %c0 = arith.constant 1 : i2
// before:   %0 = arith.andi %arg0, %c0 : i2
// before:   return %0 : i2
// before: }
//
// after: func.func @f(%arg0: i2) -> i2 {
// after:   return %arg0 : i2
// after: }
//
// after-generic: "func.func"() ({
// after-generic: ^bb0(%arg0: i2):
// after-generic:   "func.return"(%arg0) : (i2) -> ()
// after-generic: }) {function_type = (i2) -> i2, sym_name = "f"} : () -> ()

"func.func"() ({
^bb0(%arg0: i2):
  %0 = "arith.constant"() {value = 1 : i2} : () -> i2
  %1 = "arith.andi"(%arg0, %0) : (i2, i2) -> i2
  "func.return"(%1) : (i2) -> ()
}) {function_type = (i2) -> i2, sym_name = "f"} : () -> ()
