// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// input: 1 : i2
// input: [1] : tensor<1xi2>
// expected: [1] : vector<1xi2>
// actual: undefined behaviour
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: i2, %arg1: tensor<1xi2>) -> vector<1xi2> {
// before:   %c9223372036854775807 = arith.constant 9223372036854775807 : index
// before:   %0 = vector.transfer_read %arg1[%c9223372036854775807], %arg0 : tensor<1xi2>, vector<1xi2>
// before:   return %0 : vector<1xi2>
// before: }
//
// after: func.func @f(%arg0: i2, %arg1: tensor<1xi2>) -> vector<1xi2> {
// after:   %c9223372036854775807 = arith.constant 9223372036854775807 : index
// after:   %0 = vector.transfer_read %arg1[%c9223372036854775807], %arg0 {in_bounds = [true]} : tensor<1xi2>, vector<1xi2>
// after:   return %0 : vector<1xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (i2, tensor<1xi2>) -> vector<1xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: i2, %arg1: tensor<1xi2>):
// after-generic:   %0 = "arith.constant"() <{value = 9223372036854775807 : index}> : () -> index
// after-generic:   %1 = "vector.transfer_read"(%arg1, %0, %arg0) <{in_bounds = [true], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}> : (tensor<1xi2>, index, i2) -> vector<1xi2>
// after-generic:   "func.return"(%1) : (vector<1xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: i2, %arg1: tensor<1xi2>):
  %0 = "arith.constant"() {value = 9223372036854775807 : index} : () -> index
  %1 = "vector.transfer_read"(%arg1, %0, %arg0) {permutation_map = affine_map<(d0) -> (d0)>, in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (tensor<1xi2>, index, i2) -> vector<1xi2>
  "func.return"(%1) : (vector<1xi2>) -> ()
}) {function_type = (i2, tensor<1xi2>) -> vector<1xi2>, sym_name = "f"} : () -> ()
