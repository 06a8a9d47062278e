// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 445846
// reason: the output fails the verifier: 'vector.broadcast' op dimension mismatch ([1] vs. 1)
// key: 'vector.broadcast' op dimension mismatch _
// note: the first wrong step is by the pattern TransferReadAfterWriteToBroadcast
//
// before: func.func @f(%arg0: tensor<1xi2>, %arg1: i2, %arg2: vector<[1]xi2>) -> vector<1xi2> {
// before:   %c0 = arith.constant 0 : index
// before:   %0 = vector.transfer_write %arg2, %arg0[%c0] {in_bounds = [true]} : vector<[1]xi2>, tensor<1xi2>
// before:   %c0_0 = arith.constant 0 : index
// before:   %1 = vector.transfer_read %0[%c0_0], %arg1 {in_bounds = [true]} : tensor<1xi2>, vector<1xi2>
// before:   return %1 : vector<1xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<1xi2>, %arg1: i2, %arg2: vector<[1]xi2>) -> vector<1xi2> {
// after:   %0 = vector.broadcast %arg2 : vector<[1]xi2> -> vector<1xi2>
// after:   return %0 : vector<1xi2>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<1xi2>, %arg1: i2, %arg2: vector<[1]xi2>):
  %0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %1 = "vector.transfer_write"(%arg2, %arg0, %0) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}> : (vector<[1]xi2>, tensor<1xi2>, index) -> tensor<1xi2>
  %2 = "arith.constant"() <{value = 0 : index}> : () -> index
  %3 = "vector.transfer_read"(%1, %2, %arg1) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}> : (tensor<1xi2>, index, i2) -> vector<1xi2>
  "func.return"(%3) : (vector<1xi2>) -> ()
}) {function_type = (tensor<1xi2>, i2, vector<[1]xi2>) -> vector<1xi2>, sym_name = "f"} : () -> ()
