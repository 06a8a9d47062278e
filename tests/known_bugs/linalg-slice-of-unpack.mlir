// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output fails the verifier: expected 'tensor<1x1x2xi2>' for the packed domain value, got 'tensor<2x1x2xi2>'
// key: expected _ for the packed domain value, got _
// note: the first wrong step is by a pattern
//
// before: func.func @f(%arg0: tensor<2x1x2xi2>, %arg1: tensor<2x2xi2>) -> tensor<1x2xi2> {
// before:   %unpack = linalg.unpack %arg0 inner_dims_pos = [1] inner_tiles = [2] into %arg1 : tensor<2x1x2xi2> -> tensor<2x2xi2>
// before:   %extracted_slice = tensor.extract_slice %unpack[0, 0] [1, 2] [1, 1] : tensor<2x2xi2> to tensor<1x2xi2>
// before:   return %extracted_slice : tensor<1x2xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<2x1x2xi2>, %arg1: tensor<2x2xi2>) -> tensor<1x2xi2> {
// after:   %0 = tensor.extract_slice %arg1 {static_offsets = array<i64: 0, 0>, static_sizes = array<i64: 1, 2>, static_strides = array<i64: 1, 1>} : tensor<2x2xi2> -> tensor<1x2xi2>
// after:   %1 = linalg.unpack %arg0, %0 {inner_dims_pos = array<i64: 1>, static_inner_tiles = array<i64: 2>} : (tensor<2x1x2xi2>, tensor<1x2xi2>) -> tensor<1x2xi2>
// after:   return %1 : tensor<1x2xi2>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<2x1x2xi2>, %arg1: tensor<2x2xi2>):
  %0 = "linalg.unpack"(%arg0, %arg1) <{inner_dims_pos = array<i64: 1>, static_inner_tiles = array<i64: 2>}> : (tensor<2x1x2xi2>, tensor<2x2xi2>) -> tensor<2x2xi2>
  %1 = "tensor.extract_slice"(%0) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 0>, static_sizes = array<i64: 1, 2>, static_strides = array<i64: 1, 1>}> : (tensor<2x2xi2>) -> tensor<1x2xi2>
  "func.return"(%1) : (tensor<1x2xi2>) -> ()
}) {function_type = (tensor<2x1x2xi2>, tensor<2x2xi2>) -> tensor<1x2xi2>, sym_name = "f"} : () -> ()
