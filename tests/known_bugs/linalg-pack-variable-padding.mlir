// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 5
// input: [[1, 1]] : tensor<1x2xi2>
// input: 1 : i2
// expected: [[0, 1]] : tensor<1x2xi2>
// actual: [[0, 0]] : tensor<1x2xi2>
// detail: lane [0, 1] of result 0 is 1 in the input and 0 in the output
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: tensor<1x2xi2>, %arg1: i2) -> tensor<1x2xi2> {
// before:   %cst = arith.constant dense<0> : tensor<1xi2>
// before:   %pack = linalg.pack %cst padding_value(%arg1 : i2) inner_dims_pos = [0] inner_tiles = [2] into %arg0 : tensor<1xi2> -> tensor<1x2xi2>
// before:   return %pack : tensor<1x2xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<1x2xi2>, %arg1: i2) -> tensor<1x2xi2> {
// after:   %cst = arith.constant dense<0> : tensor<1x2xi2>
// after:   return %cst : tensor<1x2xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<1x2xi2>, i2) -> tensor<1x2xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<1x2xi2>, %arg1: i2):
// after-generic:   %0 = "arith.constant"() <{value = dense<0> : tensor<1x2xi2>}> : () -> tensor<1x2xi2>
// after-generic:   "func.return"(%0) : (tensor<1x2xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<1x2xi2>, %arg1: i2):
  %0 = "arith.constant"() {value = dense<0> : tensor<1xi2>} : () -> tensor<1xi2>
  %1 = "linalg.pack"(%0, %arg0, %arg1) {inner_dims_pos = array<i64: 0>, static_inner_tiles = array<i64: 2>, operandSegmentSizes = array<i32: 1, 1, 1, 0>} : (tensor<1xi2>, tensor<1x2xi2>, i2) -> tensor<1x2xi2>
  "func.return"(%1) : (tensor<1x2xi2>) -> ()
}) {function_type = (tensor<1x2xi2>, i2) -> tensor<1x2xi2>, sym_name = "f"} : () -> ()
