// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// input: [[1, -2]] : vector<1x2xi2>
// input: [[1, 1], [1, 1]] : tensor<2x2xi2>
// input: [[1, 1]] : vector<1x2xi2>
// input: 1 : index
// input: 1 : i2
// expected: [[1, 1]] : vector<1x2xi2>
// actual: [[1, -2]] : vector<1x2xi2>
// detail: lane [0, 1] of result 0 is 1 in the input and -2 in the output
// note: the first wrong step is by a folder
//
// before: #map = affine_map<(d0, d1) -> (d1, d0)>
// before: func.func @f(%arg0: vector<1x2xi2>, %arg1: tensor<2x2xi2>, %arg2: vector<1x2xi2>, %arg3: index, %arg4: i2) -> vector<1x2xi2> {
// before:   %c0 = arith.constant 0 : index
// before:   %c1 = arith.constant 1 : index
// before:   %c1_0 = arith.constant 1 : index
// before:   %c0_1 = arith.constant 0 : index
// before:   %0 = vector.transfer_write %arg0, %arg1[%c0_1, %c1_0] {permutation_map = #map} : vector<1x2xi2>, tensor<2x2xi2>
// before:   %1 = vector.transfer_write %arg2, %0[%c1_0, %arg3] {permutation_map = #map} : vector<1x2xi2>, tensor<2x2xi2>
// before:   %2 = vector.transfer_read %1[%c0, %c1], %arg4 {permutation_map = #map} : tensor<2x2xi2>, vector<1x2xi2>
// before:   return %2 : vector<1x2xi2>
// before: }
//
// after: func.func @f(%arg0: vector<1x2xi2>, %arg1: tensor<2x2xi2>, %arg2: vector<1x2xi2>, %arg3: index, %arg4: i2) -> vector<1x2xi2> {
// after:   return %arg0 : vector<1x2xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<1x2xi2>, tensor<2x2xi2>, vector<1x2xi2>, index, i2) -> vector<1x2xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<1x2xi2>, %arg1: tensor<2x2xi2>, %arg2: vector<1x2xi2>, %arg3: index, %arg4: i2):
// after-generic:   "func.return"(%arg0) : (vector<1x2xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<1x2xi2>, %arg1: tensor<2x2xi2>, %arg2: vector<1x2xi2>, %arg3: index, %arg4: i2):
  %0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %1 = "arith.constant"() <{value = 1 : index}> : () -> index
  %2 = "arith.constant"() <{value = 1 : index}> : () -> index
  %3 = "arith.constant"() <{value = 0 : index}> : () -> index
  %4 = "vector.transfer_write"(%arg0, %arg1, %3, %2) <{in_bounds = [false, false], operandSegmentSizes = array<i32: 1, 1, 2, 0>, permutation_map = affine_map<(d0, d1) -> (d1, d0)>}> : (vector<1x2xi2>, tensor<2x2xi2>, index, index) -> tensor<2x2xi2>
  %5 = "vector.transfer_write"(%arg2, %4, %2, %arg3) <{in_bounds = [false, false], operandSegmentSizes = array<i32: 1, 1, 2, 0>, permutation_map = affine_map<(d0, d1) -> (d1, d0)>}> : (vector<1x2xi2>, tensor<2x2xi2>, index, index) -> tensor<2x2xi2>
  %6 = "vector.transfer_read"(%5, %0, %1, %arg4) <{in_bounds = [false, false], operandSegmentSizes = array<i32: 1, 2, 1, 0>, permutation_map = affine_map<(d0, d1) -> (d1, d0)>}> : (tensor<2x2xi2>, index, index, i2) -> vector<1x2xi2>
  "func.return"(%6) : (vector<1x2xi2>) -> ()
}) {function_type = (vector<1x2xi2>, tensor<2x2xi2>, vector<1x2xi2>, index, i2) -> vector<1x2xi2>, sym_name = "f"} : () -> ()
