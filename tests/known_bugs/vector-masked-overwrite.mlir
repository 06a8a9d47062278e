// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// input: [0] : vector<1xi2>
// input: [false] : vector<1xi1>
// input: [0] : tensor<1xi2>
// input: [1] : vector<1xi2>
// input: 0 : index
// expected: [1] : tensor<1xi2>
// actual: [0] : tensor<1xi2>
// detail: lane [0] of result 0 is 1 in the input and 0 in the output
// note: the first wrong step is by the pattern FoldWaw
//
// before: func.func @f(%arg0: vector<1xi2>, %arg1: vector<1xi1>, %arg2: tensor<1xi2>, %arg3: vector<1xi2>, %arg4: index) -> tensor<1xi2> {
// before:   %0 = vector.transfer_write %arg3, %arg2[%arg4] : vector<1xi2>, tensor<1xi2>
// before:   %1 = vector.mask %arg1 { vector.transfer_write %arg0, %0[%arg4] : vector<1xi2>, tensor<1xi2> } : vector<1xi1> -> tensor<1xi2>
// before:   return %1 : tensor<1xi2>
// before: }
//
// after: func.func @f(%arg0: vector<1xi2>, %arg1: vector<1xi1>, %arg2: tensor<1xi2>, %arg3: vector<1xi2>, %arg4: index) -> tensor<1xi2> {
// after:   %0 = vector.mask %arg1 { vector.transfer_write %arg0, %arg2[%arg4] : vector<1xi2>, tensor<1xi2> } : vector<1xi1> -> tensor<1xi2>
// after:   return %0 : tensor<1xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<1xi2>, vector<1xi1>, tensor<1xi2>, vector<1xi2>, index) -> tensor<1xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<1xi2>, %arg1: vector<1xi1>, %arg2: tensor<1xi2>, %arg3: vector<1xi2>, %arg4: index):
// after-generic:   %0 = "vector.mask"(%arg1) ({
// after-generic:     %1 = "vector.transfer_write"(%arg0, %arg2, %arg4) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}> : (vector<1xi2>, tensor<1xi2>, index) -> tensor<1xi2>
// after-generic:     "vector.yield"(%1) : (tensor<1xi2>) -> ()
// after-generic:   }) : (vector<1xi1>) -> tensor<1xi2>
// after-generic:   "func.return"(%0) : (tensor<1xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<1xi2>, %arg1: vector<1xi1>, %arg2: tensor<1xi2>, %arg3: vector<1xi2>, %arg4: index):
  %0 = "vector.transfer_write"(%arg3, %arg2, %arg4) {permutation_map = affine_map<(d0) -> (d0)>, in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (vector<1xi2>, tensor<1xi2>, index) -> tensor<1xi2>
  %1 = "vector.mask"(%arg1) ({
    %2 = "vector.transfer_write"(%arg0, %0, %arg4) {permutation_map = affine_map<(d0) -> (d0)>, in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (vector<1xi2>, tensor<1xi2>, index) -> tensor<1xi2>
    "vector.yield"(%2) : (tensor<1xi2>) -> ()
  }) : (vector<1xi1>) -> tensor<1xi2>
  "func.return"(%1) : (tensor<1xi2>) -> ()
}) {function_type = (vector<1xi2>, vector<1xi1>, tensor<1xi2>, vector<1xi2>, index) -> tensor<1xi2>, sym_name = "f"} : () -> ()
