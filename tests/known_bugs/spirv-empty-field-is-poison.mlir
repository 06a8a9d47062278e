// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-spirv-to-llvm
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-spirv-to-llvm
// release: 22
// input: 2 : i8
// input: 1 : i8
// input: 0 : i8
// expected: 0 : i8
// actual: poison : i8
//
// before: func.func @f(%arg0: i8, %arg1: i8, %arg2: i8) -> i8 {
// before:   %0 = spirv.BitFieldSExtract %arg0, %arg1, %arg2 : i8, i8, i8
// before:   return %0 : i8
// before: }
//
// after: func.func @f(%arg0: i8, %arg1: i8, %arg2: i8) -> i8 {
// after:   %0 = llvm.mlir.constant(8 : i8) : i8
// after:   %1 = llvm.add %arg2, %arg1 : i8
// after:   %2 = llvm.sub %0, %1 : i8
// after:   %3 = llvm.shl %arg0, %2 : i8
// after:   %4 = llvm.add %arg1, %2 : i8
// after:   %5 = llvm.ashr %3, %4 : i8
// after:   return %5 : i8
// after: }
//
// after-generic: "func.func"() <{function_type = (i8, i8, i8) -> i8, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i8, %arg1: i8, %arg2: i8):
// after-generic:   %0 = "llvm.mlir.constant"() <{value = 8 : i8}> : () -> i8
// after-generic:   %1 = "llvm.add"(%arg2, %arg1) <{overflowFlags = 0 : i32}> : (i8, i8) -> i8
// after-generic:   %2 = "llvm.sub"(%0, %1) <{overflowFlags = 0 : i32}> : (i8, i8) -> i8
// after-generic:   %3 = "llvm.shl"(%arg0, %2) <{overflowFlags = 0 : i32}> : (i8, i8) -> i8
// after-generic:   %4 = "llvm.add"(%arg1, %2) <{overflowFlags = 0 : i32}> : (i8, i8) -> i8
// after-generic:   %5 = "llvm.ashr"(%3, %4) : (i8, i8) -> i8
// after-generic:   "func.return"(%5) : (i8) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i8, %arg1: i8, %arg2: i8):
  %0 = "spirv.BitFieldSExtract"(%arg0, %arg1, %arg2) : (i8, i8, i8) -> i8
  "func.return"(%0) : (i8) -> ()
}) {function_type = (i8, i8, i8) -> i8, sym_name = "f"} : () -> ()
