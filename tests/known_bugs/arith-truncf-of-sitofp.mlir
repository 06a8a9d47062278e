// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 51
// input: 1077936129 : i32
// expected: 1073741824.0 (0x4E80) : bf16
// actual: 1082130432.0 (0x4E81) : bf16
// note: the first wrong step is by the pattern TruncFSIToFPToSIToFP
//
// before: func.func @f(%arg0: i32) -> bf16 {
// before:   %0 = arith.sitofp %arg0 : i32 to f32
// before:   %1 = arith.truncf %0 : f32 to bf16
// before:   return %1 : bf16
// before: }
//
// after: func.func @f(%arg0: i32) -> bf16 {
// after:   %0 = arith.sitofp %arg0 : i32 to bf16
// after:   return %0 : bf16
// after: }
//
// after-generic: "func.func"() <{function_type = (i32) -> bf16, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i32):
// after-generic:   %0 = "arith.sitofp"(%arg0) : (i32) -> bf16
// after-generic:   "func.return"(%0) : (bf16) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i32):
  %0 = "arith.sitofp"(%arg0) : (i32) -> f32
  %1 = "arith.truncf"(%0) : (f32) -> bf16
  "func.return"(%1) : (bf16) -> ()
}) {function_type = (i32) -> bf16, sym_name = "f"} : () -> ()
