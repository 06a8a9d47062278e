// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// culprit: pattern FoldInsertPadIntoFill
// culprit-op: tensor.insert_slice
// input: [0] : tensor<1xi8>
// input: 1 : index
// input: 1 : i8
// input: [1, 1, 1] : tensor<3xi8>
// expected: [1, 1, 0] : tensor<3xi8>
// actual: [1, 0, 1] : tensor<3xi8>
// detail: lane [1] of result 0 is 1 in the input and 0 in the output
//
// before-value: %arg4 -> 0
// before-value: %padded = tensor.pad -> [1, 0]
// before-value: %0 = linalg.fill -> [1, 1, 1]
// before-value: %inserted_slice = tensor.insert_slice -> [1, 1, 0]
//
// after-value: %0 = linalg.fill -> [1, 1, 1]
// after-value: %inserted_slice = tensor.insert_slice -> [1, 0, 1]
//
// before: func.func @f(%arg0: tensor<1xi8>, %arg1: index, %arg2: i8, %arg3: tensor<3xi8>) -> tensor<3xi8> {
// before:   %padded = tensor.pad %arg0 low[%arg1] high[0] {
// before:   ^bb0(%arg4: index):
// before:     tensor.yield %arg2 : i8
// before:   } : tensor<1xi8> to tensor<2xi8>
// before:   %0 = linalg.fill ins(%arg2 : i8) outs(%arg3 : tensor<3xi8>) -> tensor<3xi8>
// before:   %inserted_slice = tensor.insert_slice %padded into %0[0] [2] [2] : tensor<2xi8> into tensor<3xi8>
// before:   return %inserted_slice : tensor<3xi8>
// before: }
//
// after: func.func @f(%arg0: tensor<1xi8>, %arg1: index, %arg2: i8, %arg3: tensor<3xi8>) -> tensor<3xi8> {
// after:   %0 = linalg.fill ins(%arg2 : i8) outs(%arg3 : tensor<3xi8>) -> tensor<3xi8>
// after:   %inserted_slice = tensor.insert_slice %arg0 into %0[%arg1] [1] [2] : tensor<1xi8> into tensor<3xi8>
// after:   return %inserted_slice : tensor<3xi8>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<1xi8>, index, i8, tensor<3xi8>) -> tensor<3xi8>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<1xi8>, %arg1: index, %arg2: i8, %arg3: tensor<3xi8>):
// after-generic:   %0 = "linalg.fill"(%arg2, %arg3) <{operandSegmentSizes = array<i32: 1, 1>}> ({
// after-generic:   ^bb0(%arg4: i8, %arg5: i8):
// after-generic:     "linalg.yield"(%arg4) : (i8) -> ()
// after-generic:   }) : (i8, tensor<3xi8>) -> tensor<3xi8>
// after-generic:   %1 = "tensor.insert_slice"(%arg0, %0, %arg1) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>, static_offsets = array<i64: -9223372036854775808>, static_sizes = array<i64: 1>, static_strides = array<i64: 2>}> : (tensor<1xi8>, tensor<3xi8>, index) -> tensor<3xi8>
// after-generic:   "func.return"(%1) : (tensor<3xi8>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<1xi8>, %arg1: index, %arg2: i8, %arg3: tensor<3xi8>):
  %0 = "tensor.pad"(%arg0, %arg1) <{operandSegmentSizes = array<i32: 1, 1, 0>, static_high = array<i64: 0>, static_low = array<i64: -9223372036854775808>}> ({
  ^bb0(%arg4: index):
    "tensor.yield"(%arg2) : (i8) -> ()
  }) : (tensor<1xi8>, index) -> tensor<2xi8>
  %1 = "linalg.fill"(%arg2, %arg3) <{operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%arg5: i8, %arg6: i8):
    "linalg.yield"(%arg5) : (i8) -> ()
  }) : (i8, tensor<3xi8>) -> tensor<3xi8>
  %2 = "tensor.insert_slice"(%0, %1) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 2>, static_strides = array<i64: 2>}> : (tensor<2xi8>, tensor<3xi8>) -> tensor<3xi8>
  "func.return"(%2) : (tensor<3xi8>) -> ()
}) {function_type = (tensor<1xi8>, index, i8, tensor<3xi8>) -> tensor<3xi8>, sym_name = "f"} : () -> ()
