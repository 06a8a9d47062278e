// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 11
// input: [[1]] : memref<1x1xi2, strided<[1, ?]>>
// input: 0 : index
// expected: 0 : index
// actual: 1 : index
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: memref<1x1xi2, strided<[1, ?]>>, %arg1: index) -> index {
// before:   %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [1, 1], strides: [1, %arg1] : memref<1x1xi2, strided<[1, ?]>> to memref<1x1xi2, strided<[1, ?]>>
// before:   %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %reinterpret_cast : memref<1x1xi2, strided<[1, ?]>> -> memref<i2>, index, index, index, index, index
// before:   return %strides#1 : index
// before: }
//
// after: func.func @f(%arg0: memref<1x1xi2, strided<[1, ?]>>, %arg1: index) -> index {
// after:   %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<1x1xi2, strided<[1, ?]>> -> memref<i2>, index, index, index, index, index
// after:   return %strides#1 : index
// after: }
//
// after-generic: "func.func"() <{function_type = (memref<1x1xi2, strided<[1, ?]>>, index) -> index, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: memref<1x1xi2, strided<[1, ?]>>, %arg1: index):
// after-generic:   %0, %1, %2, %3, %4, %5 = "memref.extract_strided_metadata"(%arg0) : (memref<1x1xi2, strided<[1, ?]>>) -> (memref<i2>, index, index, index, index, index)
// after-generic:   "func.return"(%5) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: memref<1x1xi2, strided<[1, ?]>>, %arg1: index):
  %0 = "memref.reinterpret_cast"(%arg0, %arg1) {static_offsets = array<i64: 0>, static_sizes = array<i64: 1, 1>, static_strides = array<i64: 1, -9223372036854775808>, operandSegmentSizes = array<i32: 1, 0, 0, 1>} : (memref<1x1xi2, strided<[1, ?]>>, index) -> memref<1x1xi2, strided<[1, ?]>>
  %1, %2, %3, %4, %5, %6 = "memref.extract_strided_metadata"(%0) : (memref<1x1xi2, strided<[1, ?]>>) -> (memref<i2>, index, index, index, index, index)
  "func.return"(%6) : (index) -> ()
}) {function_type = (memref<1x1xi2, strided<[1, ?]>>, index) -> index, sym_name = "f"} : () -> ()
