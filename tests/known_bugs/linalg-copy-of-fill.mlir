// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 5
// reason: the output fails the verifier: 'linalg.fill' op expected fill value type ('i4') to match output element type ('i2')
// key: 'linalg.fill' op expected fill value type _
// note: the first wrong step is by the pattern FoldFillWithCopy
//
// before: func.func @f(%arg0: tensor<i4>, %arg1: tensor<i2>, %arg2: i4) -> tensor<i2> {
// before:   %0 = linalg.fill ins(%arg2 : i4) outs(%arg0 : tensor<i4>) -> tensor<i4>
// before:   %1 = linalg.copy ins(%0 : tensor<i4>) outs(%arg1 : tensor<i2>) -> tensor<i2>
// before:   return %1 : tensor<i2>
// before: }
//
// after: func.func @f(%arg0: tensor<i4>, %arg1: tensor<i2>, %arg2: i4) -> tensor<i2> {
// after:   %0 = linalg.fill %arg2, %arg1 : (i4, tensor<i2>) -> tensor<i2> {
// after:   ^bb0(%arg3: i4, %arg4: i2):
// after:     linalg.yield %arg3 : i4
// after:   }
// after:   return %0 : tensor<i2>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<i4>, %arg1: tensor<i2>, %arg2: i4):
  %0 = "linalg.fill"(%arg2, %arg0) ({
  ^bb0(%arg3: i4, %arg4: i4):
    "linalg.yield"(%arg3) : (i4) -> ()
  }) {operandSegmentSizes = array<i32: 1, 1>} : (i4, tensor<i4>) -> tensor<i4>
  %1 = "linalg.copy"(%0, %arg1) ({
  ^bb0(%arg5: i4, %arg6: i2):
    %2 = "arith.trunci"(%arg5) : (i4) -> i2
    "linalg.yield"(%2) : (i2) -> ()
  }) {operandSegmentSizes = array<i32: 1, 1>} : (tensor<i4>, tensor<i2>) -> tensor<i2>
  "func.return"(%1) : (tensor<i2>) -> ()
}) {function_type = (tensor<i4>, tensor<i2>, i4) -> tensor<i2>, sym_name = "f"} : () -> ()
