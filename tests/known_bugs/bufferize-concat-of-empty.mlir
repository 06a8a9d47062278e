// RUN: mlir-opt-22 %s --allow-unregistered-dialect --one-shot-bufferize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --one-shot-bufferize
// release: 22
// seed: 101
// reason: the output fails the verifier: offset 0 is out-of-bounds: 3 >= 3
// key: offset _ is out-of-bounds: _ >= _
//
// before: func.func @f(%arg0: tensor<1xi2>, %arg1: tensor<2xi2>, %arg2: tensor<0xi2>) -> tensor<3xi2> {
// before:   %concat = tensor.concat dim(0) %arg0, %arg1, %arg2 : (tensor<1xi2>, tensor<2xi2>, tensor<0xi2>) -> tensor<3xi2>
// before:   return %concat : tensor<3xi2>
// before: }
//
// after: func.func @f(%arg0: tensor<1xi2>, %arg1: tensor<2xi2>, %arg2: tensor<0xi2>) -> tensor<3xi2> {
// after:   %0 = bufferization.to_buffer %arg2 : tensor<0xi2> -> memref<0xi2, strided<[?], offset: ?>>
// after:   %1 = bufferization.to_buffer %arg1 : tensor<2xi2> -> memref<2xi2, strided<[?], offset: ?>>
// after:   %2 = bufferization.to_buffer %arg0 : tensor<1xi2> -> memref<1xi2, strided<[?], offset: ?>>
// after:   %3 = memref.alloc {alignment = 64 : i64} : memref<3xi2>
// after:   %4 = memref.subview %3 {static_offsets = array<i64: 0>, static_sizes = array<i64: 1>, static_strides = array<i64: 1>} : memref<3xi2> -> memref<1xi2, strided<[1]>>
// after:   memref.copy %2, %4 : memref<1xi2, strided<[?], offset: ?>>, memref<1xi2, strided<[1]>>
// after:   %5 = memref.subview %3 {static_offsets = array<i64: 1>, static_sizes = array<i64: 2>, static_strides = array<i64: 1>} : memref<3xi2> -> memref<2xi2, strided<[1], offset: 1>>
// after:   memref.copy %1, %5 : memref<2xi2, strided<[?], offset: ?>>, memref<2xi2, strided<[1], offset: 1>>
// after:   %6 = memref.subview %3 {static_offsets = array<i64: 3>, static_sizes = array<i64: 0>, static_strides = array<i64: 1>} : memref<3xi2> -> memref<0xi2, strided<[1], offset: 3>>
// after:   memref.copy %0, %6 : memref<0xi2, strided<[?], offset: ?>>, memref<0xi2, strided<[1], offset: 3>>
// after:   %7 = bufferization.to_tensor %3 : memref<3xi2> -> tensor<3xi2>
// after:   return %7 : tensor<3xi2>
// after: }

"func.func"() ({
^bb0(%arg0: tensor<1xi2>, %arg1: tensor<2xi2>, %arg2: tensor<0xi2>):
  %0 = "tensor.concat"(%arg0, %arg1, %arg2) {dim = 0 : i64} : (tensor<1xi2>, tensor<2xi2>, tensor<0xi2>) -> tensor<3xi2>
  "func.return"(%0) : (tensor<3xi2>) -> ()
}) {function_type = (tensor<1xi2>, tensor<2xi2>, tensor<0xi2>) -> tensor<3xi2>, sym_name = "f"} : () -> ()
