// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-spirv-to-llvm
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-spirv-to-llvm
// release: 22
// input: 1 : i8
// input: 8 : i8
// expected: 0 : i8
// actual: poison : i8
//
// before: func.func @f(%arg0: i8, %arg1: i8) -> i8 {
// before:   %0 = spirv.ShiftLeftLogical %arg0, %arg1 : i8, i8
// before:   return %0 : i8
// before: }
//
// after: func.func @f(%arg0: i8, %arg1: i8) -> i8 {
// after:   %0 = llvm.shl %arg0, %arg1 : i8
// after:   return %0 : i8
// after: }
//
// after-generic: "func.func"() <{function_type = (i8, i8) -> i8, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i8, %arg1: i8):
// after-generic:   %0 = "llvm.shl"(%arg0, %arg1) <{overflowFlags = 0 : i32}> : (i8, i8) -> i8
// after-generic:   "func.return"(%0) : (i8) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i8, %arg1: i8):
  %0 = "spirv.ShiftLeftLogical"(%arg0, %arg1) : (i8, i8) -> i8
  "func.return"(%0) : (i8) -> ()
}) {function_type = (i8, i8) -> i8, sym_name = "f"} : () -> ()
