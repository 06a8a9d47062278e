// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: 14 : i8
// expected: -2 : i2
// actual: poison : i2
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: i8) -> i2 {
// before:   %0 = arith.trunci %arg0 : i8 to i4
// before:   %1 = arith.trunci %0 overflow<nsw> : i4 to i2
// before:   return %1 : i2
// before: }
//
// after: func.func @f(%arg0: i8) -> i2 {
// after:   %0 = arith.trunci %arg0 overflow<nsw> : i8 to i2
// after:   return %0 : i2
// after: }
//
// after-generic: "func.func"() <{function_type = (i8) -> i2, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i8):
// after-generic:   %0 = "arith.trunci"(%arg0) <{overflowFlags = #arith.overflow<nsw>}> : (i8) -> i2
// after-generic:   "func.return"(%0) : (i2) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i8):
  %0 = "arith.trunci"(%arg0) : (i8) -> i4
  %1 = "arith.trunci"(%0) <{overflowFlags = #arith.overflow<nsw>}> : (i4) -> i2
  "func.return"(%1) : (i2) -> ()
}) {function_type = (i8) -> i2, sym_name = "f"} : () -> ()
