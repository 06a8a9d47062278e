// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 5
// reason: the output fails the verifier: 'memref.cast' op operand type 'memref<1x1x1xi2, strided<[?, ?, 1]>>' and result type 'memref<1x1xi2, strided<[?, ?], offset: ?>>' are cast incompatible
// key: 'memref.cast' op operand type _ and result type _ are cast incompatible
// note: the first wrong step is by the pattern mlir::OpWithOffsetSizesAndStridesConstantArgumentFolder<mlir::memref::SubViewOp, SubViewReturnTypeCanonicalizer, SubViewCanonicalizer>
//
// before: func.func @f(%arg0: memref<1x1x1xi2>, %arg1: index, %arg2: index) -> memref<1x1xi2, strided<[?, ?], offset: ?>> {
// before:   %c0 = arith.constant 0 : index
// before:   %subview = memref.subview %arg0[%c0, 0, 0] [1, 1, 1] [%arg1, %arg2, 1] : memref<1x1x1xi2> to memref<1x1xi2, strided<[?, ?], offset: ?>>
// before:   return %subview : memref<1x1xi2, strided<[?, ?], offset: ?>>
// before: }
//
// after: func.func @f(%arg0: memref<1x1x1xi2>, %arg1: index, %arg2: index) -> memref<1x1xi2, strided<[?, ?], offset: ?>> {
// after:   %0 = memref.subview %arg0, %arg1, %arg2 {static_offsets = array<i64: 0, 0, 0>, static_sizes = array<i64: 1, 1, 1>, static_strides = array<i64: -9223372036854775808, -9223372036854775808, 1>} : (memref<1x1x1xi2>, index, index) -> memref<1x1x1xi2, strided<[?, ?, 1]>>
// after:   %1 = memref.cast %0 : memref<1x1x1xi2, strided<[?, ?, 1]>> -> memref<1x1xi2, strided<[?, ?], offset: ?>>
// after:   return %1 : memref<1x1xi2, strided<[?, ?], offset: ?>>
// after: }

"func.func"() ({
^bb0(%arg0: memref<1x1x1xi2>, %arg1: index, %arg2: index):
  %0 = "arith.constant"() {value = 0 : index} : () -> index
  %1 = "memref.subview"(%arg0, %0, %arg1, %arg2) {static_offsets = array<i64: -9223372036854775808, 0, 0>, static_sizes = array<i64: 1, 1, 1>, static_strides = array<i64: -9223372036854775808, -9223372036854775808, 1>, operandSegmentSizes = array<i32: 1, 1, 0, 2>} : (memref<1x1x1xi2>, index, index, index) -> memref<1x1xi2, strided<[?, ?], offset: ?>>
  "func.return"(%1) : (memref<1x1xi2, strided<[?, ?], offset: ?>>) -> ()
}) {function_type = (memref<1x1x1xi2>, index, index) -> memref<1x1xi2, strided<[?, ?], offset: ?>>, sym_name = "f"} : () -> ()
