// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the fold and the lowering of tosa.cast disagree: either may be at fault
// expected: true : tensor<i1>
// actual: false : tensor<i1>
// detail: lane [] of result 0 is true in the input and false in the output
// detail: the fold and the lowering of tosa.cast disagree: either may be at fault
// note: the first wrong step is by a folder
//
// before: func.func @f() -> tensor<i1> {
// before:   %0 = "tosa.const"() <{values = dense<1.000000e+00> : tensor<f32>}> : () -> tensor<f32>
// before:   %1 = tosa.cast %0 : (tensor<f32>) -> tensor<i1>
// before:   return %1 : tensor<i1>
// before: }
//
// after: func.func @f() -> tensor<i1> {
// after:   %0 = "tosa.const"() <{values = dense<false> : tensor<i1>}> : () -> tensor<i1>
// after:   return %0 : tensor<i1>
// after: }
//
// after-generic: "func.func"() <{function_type = () -> tensor<i1>, sym_name = "f"}> ({
// after-generic:   %0 = "tosa.const"() <{values = dense<false> : tensor<i1>}> : () -> tensor<i1>
// after-generic:   "func.return"(%0) : (tensor<i1>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
  %0 = "tosa.const"() <{values = dense<0x3F800000> : tensor<f32>}> : () -> tensor<f32>
  %1 = "tosa.cast"(%0) : (tensor<f32>) -> tensor<i1>
  "func.return"(%1) : (tensor<i1>) -> ()
}) {function_type = () -> tensor<i1>, sym_name = "f"} : () -> ()
