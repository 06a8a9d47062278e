// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 7
// input: [[1, 1]] : tensor<1x?xi2>
// input: [1] : tensor<?xi2>
// input: [1, 1] : tensor<?xi2>
// input: 2 : index
// expected: [1] : tensor<?xi2>
// actual: [1, 1] : tensor<?xi2>
// detail: result 0 has another shape
// note: the first wrong step is by a pattern
//
// before: func.func @f(%arg0: tensor<1x?xi2>, %arg1: tensor<?xi2>, %arg2: tensor<?xi2>, %arg3: index) -> tensor<?xi2> {
// before:   %pack = linalg.pack %arg2 inner_dims_pos = [0] inner_tiles = [%arg3] into %arg0 : tensor<?xi2> -> tensor<1x?xi2>
// before:   %unpack = linalg.unpack %pack inner_dims_pos = [0] inner_tiles = [%arg3] into %arg1 : tensor<1x?xi2> -> tensor<?xi2>
// before:   return %unpack : tensor<?xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<1x?xi2>, %arg1: tensor<?xi2>, %arg2: tensor<?xi2>, %arg3: index) -> tensor<?xi2> {
// after:   return %arg2 : tensor<?xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<1x?xi2>, tensor<?xi2>, tensor<?xi2>, index) -> tensor<?xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<1x?xi2>, %arg1: tensor<?xi2>, %arg2: tensor<?xi2>, %arg3: index):
// after-generic:   "func.return"(%arg2) : (tensor<?xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<1x?xi2>, %arg1: tensor<?xi2>, %arg2: tensor<?xi2>, %arg3: index):
  %0 = "linalg.pack"(%arg2, %arg0, %arg3) {inner_dims_pos = array<i64: 0>, static_inner_tiles = array<i64: -9223372036854775808>, operandSegmentSizes = array<i32: 1, 1, 0, 1>} : (tensor<?xi2>, tensor<1x?xi2>, index) -> tensor<1x?xi2>
  %1 = "linalg.unpack"(%0, %arg1, %arg3) {inner_dims_pos = array<i64: 0>, static_inner_tiles = array<i64: -9223372036854775808>} : (tensor<1x?xi2>, tensor<?xi2>, index) -> tensor<?xi2>
  "func.return"(%1) : (tensor<?xi2>) -> ()
}) {function_type = (tensor<1x?xi2>, tensor<?xi2>, tensor<?xi2>, index) -> tensor<?xi2>, sym_name = "f"} : () -> ()
