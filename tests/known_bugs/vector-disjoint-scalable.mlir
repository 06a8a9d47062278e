// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 445846
// input: [1, 1] : tensor<?xi2>
// input: [0, -2] : vector<[1]xi2>
// input: [0, 1] : vector<[1]xi2>
// input: 0 : i2
// expected: [0, 0] : vector<[1]xi2>
// actual: [0, -2] : vector<[1]xi2>
// detail: lane [1] of result 0 is 0 in the input and -2 in the output
// detail: vscale is 2
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: tensor<?xi2>, %arg1: vector<[1]xi2>, %arg2: vector<[1]xi2>, %arg3: i2) -> vector<[1]xi2> {
// before:   %c0 = arith.constant 0 : index
// before:   %c1 = arith.constant 1 : index
// before:   %0 = vector.transfer_write %arg1, %arg0[%c0] {in_bounds = [true]} : vector<[1]xi2>, tensor<?xi2>
// before:   %1 = vector.transfer_write %arg2, %0[%c1] : vector<[1]xi2>, tensor<?xi2>
// before:   %2 = vector.transfer_read %1[%c0], %arg3 : tensor<?xi2>, vector<[1]xi2>
// before:   return %2 : vector<[1]xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<?xi2>, %arg1: vector<[1]xi2>, %arg2: vector<[1]xi2>, %arg3: i2) -> vector<[1]xi2> {
// after:   return %arg1 : vector<[1]xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<?xi2>, vector<[1]xi2>, vector<[1]xi2>, i2) -> vector<[1]xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<?xi2>, %arg1: vector<[1]xi2>, %arg2: vector<[1]xi2>, %arg3: i2):
// after-generic:   "func.return"(%arg1) : (vector<[1]xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<?xi2>, %arg1: vector<[1]xi2>, %arg2: vector<[1]xi2>, %arg3: i2):
  %0 = "arith.constant"() {value = 0 : index} : () -> index
  %1 = "arith.constant"() {value = 1 : index} : () -> index
  %2 = "vector.transfer_write"(%arg1, %arg0, %0) {permutation_map = affine_map<(d0) -> (d0)>, in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (vector<[1]xi2>, tensor<?xi2>, index) -> tensor<?xi2>
  %3 = "vector.transfer_write"(%arg2, %2, %1) {permutation_map = affine_map<(d0) -> (d0)>, in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (vector<[1]xi2>, tensor<?xi2>, index) -> tensor<?xi2>
  %4 = "vector.transfer_read"(%3, %0, %arg3) {permutation_map = affine_map<(d0) -> (d0)>, in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (tensor<?xi2>, index, i2) -> vector<[1]xi2>
  "func.return"(%4) : (vector<[1]xi2>) -> ()
}) {function_type = (tensor<?xi2>, vector<[1]xi2>, vector<[1]xi2>, i2) -> vector<[1]xi2>, sym_name = "f"} : () -> ()
