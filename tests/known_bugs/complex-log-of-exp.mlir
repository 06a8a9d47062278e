// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: (-1.0 (0xBF800000), 255.99998 (0x437FFFFF)) : complex<f32>
// expected: (-1.0 (0xBF800000), -1.6106129 (0xBFCE2890)) : complex<f32>
// actual: (-1.0 (0xBF800000), 255.99998 (0x437FFFFF)) : complex<f32>
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: complex<f32>) -> complex<f32> {
// before:   %0 = complex.exp %arg0 : complex<f32>
// before:   %1 = complex.log %0 : complex<f32>
// before:   return %1 : complex<f32>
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
  %0 = "complex.exp"(%arg0) : (complex<f32>) -> complex<f32>
  %1 = "complex.log"(%0) : (complex<f32>) -> complex<f32>
  "func.return"(%1) : (complex<f32>) -> ()
}) {function_type = (complex<f32>) -> complex<f32>, sym_name = "f"} : () -> ()
