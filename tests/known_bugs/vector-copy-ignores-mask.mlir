// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// input: [[0]] : tensor<1x1xi2>
// input: [[1]] : tensor<1x1xi2>
// input: [[false]] : vector<1x1xi1>
// input: 1 : i2
// expected: [[1]] : tensor<1x1xi2>
// actual: [[0]] : tensor<1x1xi2>
// detail: lane [0, 0] of result 0 is 1 in the input and 0 in the output
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: tensor<1x1xi2>, %arg1: tensor<1x1xi2>, %arg2: vector<1x1xi1>, %arg3: i2) -> tensor<1x1xi2> {
// before:   %c0 = arith.constant 0 : index
// before:   %0 = vector.transfer_read %arg0[%c0, %c0], %arg3 {in_bounds = [false, true]} : tensor<1x1xi2>, vector<1x1xi2>
// before:   %c0_0 = arith.constant 0 : index
// before:   %1 = vector.transfer_write %0, %arg1[%c0_0, %c0_0], %arg2 {in_bounds = [true, false]} : vector<1x1xi2>, tensor<1x1xi2>
// before:   return %1 : tensor<1x1xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<1x1xi2>, %arg1: tensor<1x1xi2>, %arg2: vector<1x1xi1>, %arg3: i2) -> tensor<1x1xi2> {
// after:   return %arg0 : tensor<1x1xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<1x1xi2>, tensor<1x1xi2>, vector<1x1xi1>, i2) -> tensor<1x1xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<1x1xi2>, %arg1: tensor<1x1xi2>, %arg2: vector<1x1xi1>, %arg3: i2):
// after-generic:   "func.return"(%arg0) : (tensor<1x1xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<1x1xi2>, %arg1: tensor<1x1xi2>, %arg2: vector<1x1xi1>, %arg3: i2):
  %0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %1 = "vector.transfer_read"(%arg0, %0, %0, %arg3) <{in_bounds = [false, true], operandSegmentSizes = array<i32: 1, 2, 1, 0>, permutation_map = affine_map<(d0, d1) -> (d0, d1)>}> : (tensor<1x1xi2>, index, index, i2) -> vector<1x1xi2>
  %2 = "arith.constant"() <{value = 0 : index}> : () -> index
  %3 = "vector.transfer_write"(%1, %arg1, %2, %2, %arg2) <{in_bounds = [true, false], operandSegmentSizes = array<i32: 1, 1, 2, 1>, permutation_map = affine_map<(d0, d1) -> (d0, d1)>}> : (vector<1x1xi2>, tensor<1x1xi2>, index, index, vector<1x1xi1>) -> tensor<1x1xi2>
  "func.return"(%3) : (tensor<1x1xi2>) -> ()
}) {function_type = (tensor<1x1xi2>, tensor<1x1xi2>, vector<1x1xi1>, i2) -> tensor<1x1xi2>, sym_name = "f"} : () -> ()
