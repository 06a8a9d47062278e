// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: (nan (0x7FC00000), 1.0 (0x3F800000)) : complex<f32>
// expected: (nan (any bits), nan (any bits)) : complex<f32>
// actual: (nan (0x7FC00000), 1.0 (0x3F800000)) : complex<f32>
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: complex<f32>) -> complex<f32> {
// before:   %cst = complex.constant [1.000000e+00 : f32, 0.000000e+00 : f32] : complex<f32>
// before:   %0 = complex.mul %arg0, %cst : complex<f32>
// before:   return %0 : complex<f32>
// before: }
//
// after: func.func @f(%arg0: complex<f32>) -> complex<f32> {
// after:   return %arg0 : complex<f32>
// after: }
//
// after-generic: "func.func"() <{function_type = (complex<f32>) -> complex<f32>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: complex<f32>):
// after-generic:   "func.return"(%arg0) : (complex<f32>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: complex<f32>):
  %0 = "complex.constant"() <{value = [0x3F800000 : f32, 0x00000000 : f32]}> : () -> complex<f32>
  %1 = "complex.mul"(%arg0, %0) : (complex<f32>, complex<f32>) -> complex<f32>
  "func.return"(%1) : (complex<f32>) -> ()
}) {function_type = (complex<f32>) -> complex<f32>, sym_name = "f"} : () -> ()
