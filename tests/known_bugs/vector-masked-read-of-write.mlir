// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 445846
// reason: the output fails the verifier: 'vector.mask' op expects a MaskableOpInterface within the mask region
// key: 'vector.mask' op expects a MaskableOpInterface within the mask region
// note: the first wrong step is by the pattern TransferReadAfterWriteToBroadcast
//
// before: #map = affine_map<(d0) -> (0, d0)>
// before: func.func @f(%arg0: vector<1xi2>, %arg1: i2, %arg2: vector<1xi1>, %arg3: tensor<1xi2>, %arg4: index) -> vector<1x1xi2> {
// before:   %0 = vector.transfer_write %arg0, %arg3[%arg4] {in_bounds = [true]} : vector<1xi2>, tensor<1xi2>
// before:   %1 = vector.mask %arg2 { vector.transfer_read %0[%arg4], %arg1 {in_bounds = [false, true], permutation_map = #map} : tensor<1xi2>, vector<1x1xi2> } : vector<1xi1> -> vector<1x1xi2>
// before:   return %1 : vector<1x1xi2>
// before: }
//
// after: func.func @f(%arg0: vector<1xi2>, %arg1: i2, %arg2: vector<1xi1>, %arg3: tensor<1xi2>, %arg4: index) -> vector<1x1xi2> {
// after:   %0 = vector.mask %arg2 : vector<1xi1> -> vector<1x1xi2> {
// after:     %1 = vector.broadcast %arg0 : vector<1xi2> -> vector<1x1xi2>
// after:     vector.yield %1 : vector<1x1xi2>
// after:   }
// after:   return %0 : vector<1x1xi2>
// after: }

"func.func"() ({
^bb0(%arg0: vector<1xi2>, %arg1: i2, %arg2: vector<1xi1>, %arg3: tensor<1xi2>, %arg4: index):
  %0 = "vector.transfer_write"(%arg0, %arg3, %arg4) {permutation_map = affine_map<(d0) -> (d0)>, in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (vector<1xi2>, tensor<1xi2>, index) -> tensor<1xi2>
  %1 = "vector.mask"(%arg2) ({
    %2 = "vector.transfer_read"(%0, %arg4, %arg1) {permutation_map = affine_map<(d0) -> (0, d0)>, in_bounds = [false, true], operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (tensor<1xi2>, index, i2) -> vector<1x1xi2>
    "vector.yield"(%2) : (vector<1x1xi2>) -> ()
  }) : (vector<1xi1>) -> vector<1x1xi2>
  "func.return"(%1) : (vector<1x1xi2>) -> ()
}) {function_type = (vector<1xi2>, i2, vector<1xi1>, tensor<1xi2>, index) -> vector<1x1xi2>, sym_name = "f"} : () -> ()
