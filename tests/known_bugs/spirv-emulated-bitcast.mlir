// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-arith-to-spirv
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-arith-to-spirv
// release: 22
// input: 1.0 (0x3C00) : f16
// expected: 15360 : i16
// actual: 0 : i16
//
// before: func.func @f(%arg0: f16) -> i16 {
// before:   %0 = arith.bitcast %arg0 : f16 to i16
// before:   return %0 : i16
// before: }
//
// after: func.func @f(%arg0: f16) -> i16 {
// after:   %0 = builtin.unrealized_conversion_cast %arg0 : f16 to f32
// after:   %1 = spirv.Bitcast %0 : f32 to i32
// after:   %2 = builtin.unrealized_conversion_cast %1 : i32 to i16
// after:   return %2 : i16
// after: }
//
// after-generic: "func.func"() <{function_type = (f16) -> i16, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: f16):
// after-generic:   %0 = "builtin.unrealized_conversion_cast"(%arg0) : (f16) -> f32
// after-generic:   %1 = "spirv.Bitcast"(%0) : (f32) -> i32
// after-generic:   %2 = "builtin.unrealized_conversion_cast"(%1) : (i32) -> i16
// after-generic:   "func.return"(%2) : (i16) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: f16):
  %0 = "arith.bitcast"(%arg0) : (f16) -> i16
  "func.return"(%0) : (i16) -> ()
}) {function_type = (f16) -> i16, sym_name = "f"} : () -> ()
