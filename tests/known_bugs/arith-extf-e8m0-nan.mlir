// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// expected: nan (any bits) : f32
// actual: inf (0x7F800000) : f32
// note: the first wrong step is by a folder
//
// before: func.func @f() -> f32 {
// before:   %cst = arith.constant 0xFF : f8E8M0FNU
// before:   %0 = arith.extf %cst : f8E8M0FNU to f32
// before:   return %0 : f32
// before: }
//
// after: func.func @f() -> f32 {
// after:   %cst = arith.constant 0x7F800000 : f32
// after:   return %cst : f32
// after: }
//
// after-generic: "func.func"() <{function_type = () -> f32, sym_name = "f"}> ({
// after-generic:   %0 = "arith.constant"() <{value = 0x7F800000 : f32}> : () -> f32
// after-generic:   "func.return"(%0) : (f32) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
  %0 = "arith.constant"() <{value = 0xFF : f8E8M0FNU}> : () -> f8E8M0FNU
  %1 = "arith.extf"(%0) : (f8E8M0FNU) -> f32
  "func.return"(%1) : (f32) -> ()
}) {function_type = () -> f32, sym_name = "f"} : () -> ()
