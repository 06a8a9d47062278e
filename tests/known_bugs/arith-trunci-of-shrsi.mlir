// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: -128 : i16
// expected: -1 : i8
// actual: poison : i8
// note: the first wrong step is by the pattern TruncIShrSIToTrunciShrUI
//
// before: func.func @f(%arg0: i16) -> i8 {
// before:   %c8_i16 = arith.constant 8 : i16
// before:   %0 = arith.shrsi %arg0, %c8_i16 : i16
// before:   %1 = arith.trunci %0 overflow<nsw> : i16 to i8
// before:   return %1 : i8
// before: }
//
// after: func.func @f(%arg0: i16) -> i8 {
// after:   %c8_i16 = arith.constant 8 : i16
// after:   %0 = arith.shrui %arg0, %c8_i16 : i16
// after:   %1 = arith.trunci %0 overflow<nsw> : i16 to i8
// after:   return %1 : i8
// after: }
//
// after-generic: "func.func"() <{function_type = (i16) -> i8, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i16):
// after-generic:   %0 = "arith.constant"() <{value = 8 : i16}> : () -> i16
// after-generic:   %1 = "arith.shrui"(%arg0, %0) : (i16, i16) -> i16
// after-generic:   %2 = "arith.trunci"(%1) <{overflowFlags = #arith.overflow<nsw>}> : (i16) -> i8
// after-generic:   "func.return"(%2) : (i8) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i16):
  %0 = "arith.constant"() <{value = 8 : i16}> : () -> i16
  %1 = "arith.shrsi"(%arg0, %0) : (i16, i16) -> i16
  %2 = "arith.trunci"(%1) <{overflowFlags = #arith.overflow<nsw>}> : (i16) -> i8
  "func.return"(%2) : (i8) -> ()
}) {function_type = (i16) -> i8, sym_name = "f"} : () -> ()
