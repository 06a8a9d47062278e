// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 5
// input: [[[[1, 1], [1, 1]], [[1, 1], [1, 1]]], [[[1, 1], [1, 1]], [[1, 1], [1, 1]]]] : tensor<?x?x?x?xi2>
// input: 1 : index
// input: 0 : index
// input: 1 : index
// expected: [1x0 lanes] : tensor<?x?xi2>
// actual: [0x1 lanes] : tensor<?x?xi2>
// detail: result 0 has another shape
// note: the first wrong step is by the pattern mlir::OpWithOffsetSizesAndStridesConstantArgumentFolder<mlir::tensor::ExtractSliceOp, SliceReturnTypeCanonicalizer, SliceCanonicalizer>
//
// before: func.func @f(%arg0: tensor<?x?x?x?xi2>, %arg1: index, %arg2: index, %arg3: index) -> tensor<?x?xi2> {
// before:   %c1 = arith.constant 1 : index
// before:   %extracted_slice = tensor.extract_slice %arg0[0, 0, 0, 0] [%c1, 1, %arg2, 1] [%arg1, %arg3, 0, 0] : tensor<?x?x?x?xi2> to tensor<?x?xi2>
// before:   return %extracted_slice : tensor<?x?xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<?x?x?x?xi2>, %arg1: index, %arg2: index, %arg3: index) -> tensor<?x?xi2> {
// after:   %extracted_slice = tensor.extract_slice %arg0[0, 0, 0, 0] [1, 1, %arg2, 1] [%arg1, %arg3, 0, 0] : tensor<?x?x?x?xi2> to tensor<?x1xi2>
// after:   %cast = tensor.cast %extracted_slice : tensor<?x1xi2> to tensor<?x?xi2>
// after:   return %cast : tensor<?x?xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<?x?x?x?xi2>, index, index, index) -> tensor<?x?xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<?x?x?x?xi2>, %arg1: index, %arg2: index, %arg3: index):
// after-generic:   %0 = "tensor.extract_slice"(%arg0, %arg2, %arg1, %arg3) <{operandSegmentSizes = array<i32: 1, 0, 1, 2>, static_offsets = array<i64: 0, 0, 0, 0>, static_sizes = array<i64: 1, 1, -9223372036854775808, 1>, static_strides = array<i64: -9223372036854775808, -9223372036854775808, 0, 0>}> : (tensor<?x?x?x?xi2>, index, index, index) -> tensor<?x1xi2>
// after-generic:   %1 = "tensor.cast"(%0) : (tensor<?x1xi2>) -> tensor<?x?xi2>
// after-generic:   "func.return"(%1) : (tensor<?x?xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<?x?x?x?xi2>, %arg1: index, %arg2: index, %arg3: index):
  %0 = "arith.constant"() {value = 1 : index} : () -> index
  %1 = "tensor.extract_slice"(%arg0, %0, %arg2, %arg1, %arg3) {static_offsets = array<i64: 0, 0, 0, 0>, static_sizes = array<i64: -9223372036854775808, 1, -9223372036854775808, 1>, static_strides = array<i64: -9223372036854775808, -9223372036854775808, 0, 0>, operandSegmentSizes = array<i32: 1, 0, 2, 2>} : (tensor<?x?x?x?xi2>, index, index, index, index) -> tensor<?x?xi2>
  "func.return"(%1) : (tensor<?x?xi2>) -> ()
}) {function_type = (tensor<?x?x?x?xi2>, index, index, index) -> tensor<?x?xi2>, sym_name = "f"} : () -> ()
