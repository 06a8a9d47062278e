// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 5
// input: [1x0 lanes] : tensor<?x?xi2>
// input: [[[1]]] : tensor<1x1x1xi2>
// input: 0 : index
// expected: [[[1]]] : tensor<1x1x1xi2>
// actual: undefined behaviour
// note: the first wrong step is by the pattern InsertSliceOpConstantArgumentFolder<mlir::tensor::InsertSliceOp>
//
// before: func.func @f(%arg0: tensor<?x?xi2>, %arg1: tensor<1x1x1xi2>, %arg2: index) -> tensor<1x1x1xi2> {
// before:   %c1 = arith.constant 1 : index
// before:   %inserted_slice = tensor.insert_slice %arg0 into %arg1[0, 0, 0] [%c1, %arg2, 1] [0, 0, 0] : tensor<?x?xi2> into tensor<1x1x1xi2>
// before:   return %inserted_slice : tensor<1x1x1xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<?x?xi2>, %arg1: tensor<1x1x1xi2>, %arg2: index) -> tensor<1x1x1xi2> {
// after:   %cast = tensor.cast %arg0 : tensor<?x?xi2> to tensor<?x1xi2>
// after:   %inserted_slice = tensor.insert_slice %cast into %arg1[0, 0, 0] [1, %arg2, 1] [0, 0, 0] : tensor<?x1xi2> into tensor<1x1x1xi2>
// after:   return %inserted_slice : tensor<1x1x1xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<?x?xi2>, tensor<1x1x1xi2>, index) -> tensor<1x1x1xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<?x?xi2>, %arg1: tensor<1x1x1xi2>, %arg2: index):
// after-generic:   %0 = "tensor.cast"(%arg0) : (tensor<?x?xi2>) -> tensor<?x1xi2>
// after-generic:   %1 = "tensor.insert_slice"(%0, %arg1, %arg2) <{operandSegmentSizes = array<i32: 1, 1, 0, 1, 0>, static_offsets = array<i64: 0, 0, 0>, static_sizes = array<i64: 1, -9223372036854775808, 1>, static_strides = array<i64: 0, 0, 0>}> : (tensor<?x1xi2>, tensor<1x1x1xi2>, index) -> tensor<1x1x1xi2>
// after-generic:   "func.return"(%1) : (tensor<1x1x1xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<?x?xi2>, %arg1: tensor<1x1x1xi2>, %arg2: index):
  %0 = "arith.constant"() {value = 1 : index} : () -> index
  %1 = "tensor.insert_slice"(%arg0, %arg1, %0, %arg2) {static_offsets = array<i64: 0, 0, 0>, static_sizes = array<i64: -9223372036854775808, -9223372036854775808, 1>, static_strides = array<i64: 0, 0, 0>, operandSegmentSizes = array<i32: 1, 1, 0, 2, 0>} : (tensor<?x?xi2>, tensor<1x1x1xi2>, index, index) -> tensor<1x1x1xi2>
  "func.return"(%1) : (tensor<1x1x1xi2>) -> ()
}) {function_type = (tensor<?x?xi2>, tensor<1x1x1xi2>, index) -> tensor<1x1x1xi2>, sym_name = "f"} : () -> ()
