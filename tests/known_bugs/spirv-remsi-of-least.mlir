// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-arith-to-spirv
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-arith-to-spirv
// release: 22
// input: -2147483648 : i32
// input: 5 : i32
// expected: -3 : i32
// actual: 3 : i32
//
// before: func.func @f(%arg0: i32, %arg1: i32) -> i32 {
// before:   %0 = arith.remsi %arg0, %arg1 : i32
// before:   return %0 : i32
// before: }
//
// after: func.func @f(%arg0: i32, %arg1: i32) -> i32 {
// after:   %0 = spirv.GL.SAbs %arg0 : i32
// after:   %1 = spirv.GL.SAbs %arg1 : i32
// after:   %2 = spirv.UMod %0, %1 : i32
// after:   %3 = spirv.IEqual %arg0, %0 : i32
// after:   %4 = spirv.SNegate %2 : i32
// after:   %5 = spirv.Select %3, %2, %4 : i1, i32
// after:   return %5 : i32
// after: }
//
// after-generic: "func.func"() <{function_type = (i32, i32) -> i32, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i32, %arg1: i32):
// after-generic:   %0 = "spirv.GL.SAbs"(%arg0) : (i32) -> i32
// after-generic:   %1 = "spirv.GL.SAbs"(%arg1) : (i32) -> i32
// after-generic:   %2 = "spirv.UMod"(%0, %1) : (i32, i32) -> i32
// after-generic:   %3 = "spirv.IEqual"(%arg0, %0) : (i32, i32) -> i1
// after-generic:   %4 = "spirv.SNegate"(%2) : (i32) -> i32
// after-generic:   %5 = "spirv.Select"(%3, %2, %4) : (i1, i32, i32) -> i32
// after-generic:   "func.return"(%5) : (i32) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i32, %arg1: i32):
  %0 = "arith.remsi"(%arg0, %arg1) : (i32, i32) -> i32
  "func.return"(%0) : (i32) -> ()
}) {function_type = (i32, i32) -> i32, sym_name = "f"} : () -> ()
