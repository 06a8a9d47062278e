// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// culprit: folder vector.mask
// input: [false] : tensor<1xi1>
// input: true : i1
// input: [false] : vector<1xi1>
// input: [true] : tensor<1xi1>
// expected: [true] : tensor<1xi1>
// actual: [false] : tensor<1xi1>
// detail: lane [0] of result 0 is true in the input and false in the output
//
// before-value: %c0 = arith.constant -> 0
// before-value: %c0_0 = arith.constant -> 0
// before-value: %0 = vector.transfer_read -> [false]
// before-value: %1 = vector.mask -> [true]
//
// before: func.func @f(%arg0: tensor<1xi1>, %arg1: i1, %arg2: vector<1xi1>, %arg3: tensor<1xi1>) -> tensor<1xi1> {
// before:   %c0 = arith.constant 0 : index
// before:   %c0_0 = arith.constant 0 : index
// before:   %0 = vector.transfer_read %arg0[%c0_0], %arg1 : tensor<1xi1>, vector<1xi1>
// before:   %1 = vector.mask %arg2 { vector.transfer_write %0, %arg3[%c0] : vector<1xi1>, tensor<1xi1> } : vector<1xi1> -> tensor<1xi1>
// before:   return %1 : tensor<1xi1>
// before: }
//
// after: func.func @f(%arg0: tensor<1xi1>, %arg1: i1, %arg2: vector<1xi1>, %arg3: tensor<1xi1>) -> tensor<1xi1> {
// after:   return %arg0 : tensor<1xi1>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<1xi1>, i1, vector<1xi1>, tensor<1xi1>) -> tensor<1xi1>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<1xi1>, %arg1: i1, %arg2: vector<1xi1>, %arg3: tensor<1xi1>):
// after-generic:   "func.return"(%arg0) : (tensor<1xi1>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<1xi1>, %arg1: i1, %arg2: vector<1xi1>, %arg3: tensor<1xi1>):
  %0 = "arith.constant"() {value = 0 : index} : () -> index
  %1 = "arith.constant"() <{value = 0 : index}> : () -> index
  %2 = "vector.transfer_read"(%arg0, %1, %arg1) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}> : (tensor<1xi1>, index, i1) -> vector<1xi1>
  %3 = "vector.mask"(%arg2) ({
    %4 = "vector.transfer_write"(%2, %arg3, %0) {permutation_map = affine_map<(d0) -> (d0)>, in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (vector<1xi1>, tensor<1xi1>, index) -> tensor<1xi1>
    "vector.yield"(%4) : (tensor<1xi1>) -> ()
  }) : (vector<1xi1>) -> tensor<1xi1>
  "func.return"(%3) : (tensor<1xi1>) -> ()
}) {function_type = (tensor<1xi1>, i1, vector<1xi1>, tensor<1xi1>) -> tensor<1xi1>, sym_name = "f"} : () -> ()
