// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 51
// reason: the output fails the verifier: 'linalg.elementwise' op inferred input/output operand #2 has shape's dimension #0 to be 1, but found 2
// key: 'linalg.elementwise' op inferred input/output operand _ has shape's dimension _ to be _, but found _
// note: the first wrong step is by the pattern InferStaticShapeOfOperands
//
// before: func.func @f(%arg0: tensor<?xi2>, %arg1: tensor<1xi2>, %arg2: tensor<2xi2>) -> tensor<2xi2> {
// before:   %0 = linalg.elementwise kind=#linalg.elementwise_kind<sub> ins(%arg0, %arg1 : tensor<?xi2>, tensor<1xi2>) outs(%arg2 : tensor<2xi2>) -> tensor<2xi2>
// before:   return %0 : tensor<2xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<?xi2>, %arg1: tensor<1xi2>, %arg2: tensor<2xi2>) -> tensor<2xi2> {
// after:   %0 = tensor.cast %arg0 : tensor<?xi2> -> tensor<1xi2>
// after:   %1 = linalg.elementwise %0, %arg1, %arg2 elementwise_kind<sub> {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>]} : (tensor<1xi2>, tensor<1xi2>, tensor<2xi2>) -> tensor<2xi2>
// after:   return %1 : tensor<2xi2>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<?xi2>, %arg1: tensor<1xi2>, %arg2: tensor<2xi2>):
  %0 = "linalg.elementwise"(%arg0, %arg1, %arg2) <{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], kind = #linalg.elementwise_kind<sub>, operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%arg3: i2, %arg4: i2, %arg5: i2):
    %1 = "arith.subi"(%arg3, %arg4) : (i2, i2) -> i2
    "linalg.yield"(%1) : (i2) -> ()
  }) : (tensor<?xi2>, tensor<1xi2>, tensor<2xi2>) -> tensor<2xi2>
  "func.return"(%0) : (tensor<2xi2>) -> ()
}) {function_type = (tensor<?xi2>, tensor<1xi2>, tensor<2xi2>) -> tensor<2xi2>, sym_name = "f"} : () -> ()
