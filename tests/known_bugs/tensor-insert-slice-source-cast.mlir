// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the output fails the verifier: expected type to be 'tensor<?xi8>' or a rank-reduced version. (size mismatch) 
// key: expected type to be _ or a rank-reduced version. _ 
// culprit: pattern InsertSliceOpSourceCastInserter<tensor::InsertSliceOp>
// culprit-op: tensor.insert_slice
// note: the input has undefined behaviour for all arguments
//
// before: func.func @f(%arg0: tensor<?xi8>, %arg1: tensor<1xi8>) -> tensor<1xi8> {
// before:   %c3 = arith.constant 3 : index
// before:   %inserted_slice = tensor.insert_slice %arg0 into %arg1[0] [%c3] [1] : tensor<?xi8> into tensor<1xi8>
// before:   return %inserted_slice : tensor<1xi8>
// before: }
//
// after: func.func @f(%arg0: tensor<?xi8>, %arg1: tensor<1xi8>) -> tensor<1xi8> {
// after:   %c0 = arith.constant 3 : index
// after:   %0 = tensor.cast %arg0 : tensor<?xi8> -> tensor<3xi8>
// after:   %1 = tensor.insert_slice %0, %arg1, %c0 {static_offsets = array<i64: 0>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: 1>} : (tensor<3xi8>, tensor<1xi8>, index) -> tensor<1xi8>
// after:   return %1 : tensor<1xi8>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<?xi8>, %arg1: tensor<1xi8>):
  %0 = "arith.constant"() <{value = 3 : index}> : () -> index
  %1 = "tensor.insert_slice"(%arg0, %arg1, %0) <{operandSegmentSizes = array<i32: 1, 1, 0, 1, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: 1>}> : (tensor<?xi8>, tensor<1xi8>, index) -> tensor<1xi8>
  "func.return"(%1) : (tensor<1xi8>) -> ()
}) {function_type = (tensor<?xi8>, tensor<1xi8>) -> tensor<1xi8>, sym_name = "f"} : () -> ()
