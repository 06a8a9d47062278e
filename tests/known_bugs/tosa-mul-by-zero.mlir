// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the fold and the lowering of tosa.mul disagree: either may be at fault
// input: [-0.0 (0x80000000)] : tensor<1xf32>
// input: [1] : tensor<1xi8>
// expected: [-0.0 (0x80000000)] : tensor<1xf32>
// actual: [0.0 (0x00000000)] : tensor<1xf32>
// detail: lane [0] of result 0 is -0.0 (0x80000000) in the input and 0.0 (0x00000000) in the output
// detail: the fold and the lowering of tosa.mul disagree: either may be at fault
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: tensor<1xf32>, %arg1: tensor<1xi8>) -> tensor<1xf32> {
// before:   %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
// before:   %1 = tosa.mul %arg0, %0, %arg1 : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
// before:   return %1 : tensor<1xf32>
// before: }
//
// after: func.func @f(%arg0: tensor<1xf32>, %arg1: tensor<1xi8>) -> tensor<1xf32> {
// after:   %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
// after:   return %0 : tensor<1xf32>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<1xf32>, %arg1: tensor<1xi8>):
// after-generic:   %0 = "tosa.const"() <{values = dense<0x00000000> : tensor<1xf32>}> : () -> tensor<1xf32>
// after-generic:   "func.return"(%0) : (tensor<1xf32>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<1xf32>, %arg1: tensor<1xi8>):
  %0 = "tosa.const"() <{values = dense<0x00000000> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = "tosa.mul"(%arg0, %0, %arg1) : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
  "func.return"(%1) : (tensor<1xf32>) -> ()
}) {function_type = (tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>, sym_name = "f"} : () -> ()
