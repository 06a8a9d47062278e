// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the output fails the verifier: slice along dimension 0 runs out-of-bounds: 1 >= 1
// key: slice along dimension _ runs out-of-bounds: _ >= _
// culprit: pattern SubViewOpMemRefCastFolder
// culprit-op: memref.subview
// note: the input has undefined behaviour for all arguments
//
// before: func.func @f(%arg0: memref<1xi8>) -> memref<2xi8> {
// before:   %cast = memref.cast %arg0 : memref<1xi8> to memref<?xi8>
// before:   %subview = memref.subview %cast[0] [2] [1] : memref<?xi8> to memref<2xi8>
// before:   return %subview : memref<2xi8>
// before: }
//
// after: func.func @f(%arg0: memref<1xi8>) -> memref<2xi8> {
// after:   %0 = memref.subview %arg0 {static_offsets = array<i64: 0>, static_sizes = array<i64: 2>, static_strides = array<i64: 1>} : memref<1xi8> -> memref<2xi8, strided<[1]>>
// after:   %1 = memref.cast %0 : memref<2xi8, strided<[1]>> -> memref<2xi8>
// after:   return %1 : memref<2xi8>
// after: }

"func.func"() ({
^bb0(%arg0: memref<1xi8>):
  %0 = "memref.cast"(%arg0) : (memref<1xi8>) -> memref<?xi8>
  %1 = "memref.subview"(%0) {static_offsets = array<i64: 0>, static_sizes = array<i64: 2>, static_strides = array<i64: 1>, operandSegmentSizes = array<i32: 1, 0, 0, 0>} : (memref<?xi8>) -> memref<2xi8>
  "func.return"(%1) : (memref<2xi8>) -> ()
}) {function_type = (memref<1xi8>) -> memref<2xi8>, sym_name = "f"} : () -> ()
