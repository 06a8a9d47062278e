// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// expected: 0.0 (0x00000000) : f32
// actual: nan (0x7FC00000) : f32
// note: the first wrong step is by a folder
//
// before: func.func @f() -> f32 {
// before:   %cst = arith.constant 0.000000e+00 : f32
// before:   %0 = math.atan2 %cst, %cst : f32
// before:   return %0 : f32
// before: }
//
// after: func.func @f() -> f32 {
// after:   %cst = arith.constant 0x7FC00000 : f32
// after:   return %cst : f32
// after: }
//
// after-generic: "func.func"() <{function_type = () -> f32, sym_name = "f"}> ({
// after-generic:   %0 = "arith.constant"() <{value = 0x7FC00000 : f32}> : () -> f32
// after-generic:   "func.return"(%0) : (f32) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
  %0 = "arith.constant"() <{value = 0x00000000 : f32}> : () -> f32
  %1 = "math.atan2"(%0, %0) : (f32, f32) -> f32
  "func.return"(%1) : (f32) -> ()
}) {function_type = () -> f32, sym_name = "f"} : () -> ()
