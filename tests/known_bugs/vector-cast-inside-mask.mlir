// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// reason: the output fails the verifier: 'vector.mask' op expects only one operation to mask
// key: 'vector.mask' op expects only one operation to mask
// note: the first wrong step is by the pattern FoldTensorCastProducerOp
//
// before: func.func @f(%arg0: tensor<1x?xi2>, %arg1: vector<1x1xi1>, %arg2: vector<1x1xi2>, %arg3: index, %arg4: index) -> tensor<?x?xi2> {
// before:   %cast = tensor.cast %arg0 : tensor<1x?xi2> to tensor<?x?xi2>
// before:   %0 = vector.mask %arg1 { vector.transfer_write %arg2, %cast[%arg4, %arg3] : vector<1x1xi2>, tensor<?x?xi2> } : vector<1x1xi1> -> tensor<?x?xi2>
// before:   return %0 : tensor<?x?xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<1x?xi2>, %arg1: vector<1x1xi1>, %arg2: vector<1x1xi2>, %arg3: index, %arg4: index) -> tensor<?x?xi2> {
// after:   %0 = vector.mask %arg1 : vector<1x1xi1> -> tensor<?x?xi2> {
// after:     %1 = vector.transfer_write %arg2, %arg0, %arg4, %arg3 {in_bounds = [false, false], permutation_map = affine_map<(d0, d1) -> (d0, d1)>} : (vector<1x1xi2>, tensor<1x?xi2>, index, index) -> tensor<1x?xi2>
// after:     %2 = tensor.cast %1 : tensor<1x?xi2> -> tensor<?x?xi2>
// after:     vector.yield %2 : tensor<?x?xi2>
// after:   }
// after:   return %0 : tensor<?x?xi2>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<1x?xi2>, %arg1: vector<1x1xi1>, %arg2: vector<1x1xi2>, %arg3: index, %arg4: index):
  %0 = "tensor.cast"(%arg0) : (tensor<1x?xi2>) -> tensor<?x?xi2>
  %1 = "vector.mask"(%arg1) ({
    %2 = "vector.transfer_write"(%arg2, %0, %arg4, %arg3) {permutation_map = affine_map<(d0, d1) -> (d0, d1)>, in_bounds = [false, false], operandSegmentSizes = array<i32: 1, 1, 2, 0>} : (vector<1x1xi2>, tensor<?x?xi2>, index, index) -> tensor<?x?xi2>
    "vector.yield"(%2) : (tensor<?x?xi2>) -> ()
  }) : (vector<1x1xi1>) -> tensor<?x?xi2>
  "func.return"(%1) : (tensor<?x?xi2>) -> ()
}) {function_type = (tensor<1x?xi2>, vector<1x1xi1>, vector<1x1xi2>, index, index) -> tensor<?x?xi2>, sym_name = "f"} : () -> ()
