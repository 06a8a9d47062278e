// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-spirv-to-llvm
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-spirv-to-llvm
// release: 22
// input: 0.3 (0x3E99999A) : f32
// expected: 0.2998 (0x34CC) : f16
// actual: 0.3 (0x34CD) : f16
//
// before: func.func @f(%arg0: f32) -> f16 {
// before:   %0 = spirv.FConvert %arg0 {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to f16
// before:   return %0 : f16
// before: }
//
// after: func.func @f(%arg0: f32) -> f16 {
// after:   %0 = llvm.fptrunc %arg0 : f32 to f16
// after:   return %0 : f16
// after: }
//
// after-generic: "func.func"() <{function_type = (f32) -> f16, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: f32):
// after-generic:   %0 = "llvm.fptrunc"(%arg0) : (f32) -> f16
// after-generic:   "func.return"(%0) : (f16) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: f32):
  %0 = "spirv.FConvert"(%arg0) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (f32) -> f16
  "func.return"(%0) : (f16) -> ()
}) {function_type = (f32) -> f16, sym_name = "f"} : () -> ()
