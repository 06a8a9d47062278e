// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the output fails the verifier: expected offsets to be non-negative, but got -1
// key: expected offsets to be non-negative, but got _
// culprit: pattern ReinterpretCastOpConstantFolder
// culprit-op: memref.reinterpret_cast
//
// before: func.func @f(%arg0: memref<1xi8, strided<[1], offset: 3>>, %arg1: index) -> memref<?xi8, strided<[1], offset: ?>> {
// before:   %c-1 = arith.constant -1 : index
// before:   %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [%c-1], sizes: [%arg1], strides: [1] : memref<1xi8, strided<[1], offset: 3>> to memref<?xi8, strided<[1], offset: ?>>
// before:   return %reinterpret_cast : memref<?xi8, strided<[1], offset: ?>>
// before: }
//
// after: func.func @f(%arg0: memref<1xi8, strided<[1], offset: 3>>, %arg1: index) -> memref<?xi8, strided<[1], offset: ?>> {
// after:   %0 = memref.reinterpret_cast %arg0, %arg1 {static_offsets = array<i64: -1>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: 1>} : (memref<1xi8, strided<[1], offset: 3>>, index) -> memref<?xi8, strided<[1], offset: -1>>
// after:   %1 = memref.cast %0 : memref<?xi8, strided<[1], offset: -1>> -> memref<?xi8, strided<[1], offset: ?>>
// after:   return %1 : memref<?xi8, strided<[1], offset: ?>>
// after: }

"func.func"() ({
^bb0(%arg0: memref<1xi8, strided<[1], offset: 3>>, %arg1: index):
  %0 = "arith.constant"() <{value = -1 : index}> : () -> index
  %1 = "memref.reinterpret_cast"(%arg0, %0, %arg1) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>, static_offsets = array<i64: -9223372036854775808>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: 1>}> : (memref<1xi8, strided<[1], offset: 3>>, index, index) -> memref<?xi8, strided<[1], offset: ?>>
  "func.return"(%1) : (memref<?xi8, strided<[1], offset: ?>>) -> ()
}) {function_type = (memref<1xi8, strided<[1], offset: 3>>, index) -> memref<?xi8, strided<[1], offset: ?>>, sym_name = "f"} : () -> ()
