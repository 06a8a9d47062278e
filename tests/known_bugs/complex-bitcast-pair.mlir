// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output fails the verifier: 'complex.bitcast' op requires that either input or output has a complex type
// key: 'complex.bitcast' op requires that either input or output has a complex type
// note: the first wrong step is by the pattern MergeComplexBitcast
//
// before: func.func @f(%arg0: complex<f32>) -> complex<i32> {
// before:   %0 = complex.bitcast %arg0 : complex<f32> to i64
// before:   %1 = complex.bitcast %0 : i64 to complex<i32>
// before:   return %1 : complex<i32>
// before: }
//
// after: func.func @f(%arg0: complex<f32>) -> complex<i32> {
// after:   %0 = complex.bitcast %arg0 : complex<f32> -> complex<i32>
// after:   return %0 : complex<i32>
// after: }

"func.func"() ({
^bb0(%arg0: complex<f32>):
  %0 = "complex.bitcast"(%arg0) : (complex<f32>) -> i64
  %1 = "complex.bitcast"(%0) : (i64) -> complex<i32>
  "func.return"(%1) : (complex<i32>) -> ()
}) {function_type = (complex<f32>) -> complex<i32>, sym_name = "f"} : () -> ()
