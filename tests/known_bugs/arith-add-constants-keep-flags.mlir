// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: -2 : i2
// expected: 0 : i2
// actual: poison : i2
// note: the first wrong step is by the pattern AddIAddConstant
//
// before: func.func @f(%arg0: i2) -> i2 {
// before:   %c1_i2 = arith.constant 1 : i2
// before:   %c1_i2_0 = arith.constant 1 : i2
// before:   %0 = arith.addi %arg0, %c1_i2 overflow<nsw> : i2
// before:   %1 = arith.addi %0, %c1_i2_0 overflow<nsw> : i2
// before:   return %1 : i2
// before: }
//
// after: func.func @f(%arg0: i2) -> i2 {
// after:   %c-2_i2 = arith.constant -2 : i2
// after:   %0 = arith.addi %arg0, %c-2_i2 overflow<nsw> : i2
// after:   return %0 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (i2) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i2):
// after-generic:   %0 = "arith.constant"() <{value = -2 : i2}> : () -> i2
// after-generic:   %1 = "arith.addi"(%arg0, %0) <{overflowFlags = #arith.overflow<nsw>}> : (i2, i2) -> i2
// after-generic:   "func.return"(%1) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i2):
  %0 = "arith.constant"() <{value = 1 : i2}> : () -> i2
  %1 = "arith.constant"() <{value = 1 : i2}> : () -> i2
  %2 = "arith.addi"(%arg0, %0) <{overflowFlags = #arith.overflow<nsw>}> : (i2, i2) -> i2
  %3 = "arith.addi"(%2, %1) <{overflowFlags = #arith.overflow<nsw>}> : (i2, i2) -> i2
  "func.return"(%3) : (i2) -> ()
}) {function_type = (i2) -> i2, sym_name = "f"} : () -> ()
