// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// input: [[1]] : tensor<1x1xi2>
// input: 1 : i2
// input: 1 : index
// expected: [[1, 1], [1, 1]] : vector<[1]x[1]xi2>
// actual: undefined behaviour
// detail: vscale is 2
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: tensor<1x1xi2>, %arg1: i2, %arg2: index) -> vector<[1]x[1]xi2> {
// before:   %c0 = arith.constant 0 : index
// before:   %0 = vector.transfer_read %arg0[%arg2, %c0], %arg1 : tensor<1x1xi2>, vector<[1]x[1]xi2>
// before:   return %0 : vector<[1]x[1]xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<1x1xi2>, %arg1: i2, %arg2: index) -> vector<[1]x[1]xi2> {
// after:   %c0 = arith.constant 0 : index
// after:   %0 = vector.transfer_read %arg0[%arg2, %c0], %arg1 {in_bounds = [false, true]} : tensor<1x1xi2>, vector<[1]x[1]xi2>
// after:   return %0 : vector<[1]x[1]xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<1x1xi2>, i2, index) -> vector<[1]x[1]xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<1x1xi2>, %arg1: i2, %arg2: index):
// after-generic:   %0 = "arith.constant"() <{value = 0 : index}> : () -> index
// after-generic:   %1 = "vector.transfer_read"(%arg0, %arg2, %0, %arg1) <{in_bounds = [false, true], operandSegmentSizes = array<i32: 1, 2, 1, 0>, permutation_map = affine_map<(d0, d1) -> (d0, d1)>}> : (tensor<1x1xi2>, index, index, i2) -> vector<[1]x[1]xi2>
// after-generic:   "func.return"(%1) : (vector<[1]x[1]xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<1x1xi2>, %arg1: i2, %arg2: index):
  %0 = "arith.constant"() {value = 0 : index} : () -> index
  %1 = "vector.transfer_read"(%arg0, %arg2, %0, %arg1) {permutation_map = affine_map<(d0, d1) -> (d0, d1)>, in_bounds = [false, false], operandSegmentSizes = array<i32: 1, 2, 1, 0>} : (tensor<1x1xi2>, index, index, i2) -> vector<[1]x[1]xi2>
  "func.return"(%1) : (vector<[1]x[1]xi2>) -> ()
}) {function_type = (tensor<1x1xi2>, i2, index) -> vector<[1]x[1]xi2>, sym_name = "f"} : () -> ()
