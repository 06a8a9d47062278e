// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the output fails the verifier: 'memref.collapse_shape' op collapsed dim (0) must be dynamic if and only if reassociation group is dynamic
// key: 'memref.collapse_shape' op collapsed dim _ must be dynamic if and only if reassociation group is dynamic
// culprit: pattern CollapseShapeOpMemRefCastFolder
// culprit-op: memref.collapse_shape
//
// before: func.func @f(%arg0: memref<0x?xi8>) -> memref<?xi8, strided<[?], offset: ?>> {
// before:   %cast = memref.cast %arg0 : memref<0x?xi8> to memref<0x?xi8, strided<[?, ?], offset: ?>>
// before:   %collapse_shape = memref.collapse_shape %cast [[0, 1]] : memref<0x?xi8, strided<[?, ?], offset: ?>> into memref<?xi8, strided<[?], offset: ?>>
// before:   return %collapse_shape : memref<?xi8, strided<[?], offset: ?>>
// before: }
//
// after: func.func @f(%arg0: memref<0x?xi8>) -> memref<?xi8, strided<[?], offset: ?>> {
// after:   %0 = memref.collapse_shape %arg0 {reassociation = [[0 : i64, 1 : i64]]} : memref<0x?xi8> -> memref<0xi8>
// after:   %1 = memref.cast %0 : memref<0xi8> -> memref<?xi8, strided<[?], offset: ?>>
// after:   return %1 : memref<?xi8, strided<[?], offset: ?>>
// after: }

"func.func"() ({
^bb0(%arg0: memref<0x?xi8>):
  %0 = "memref.cast"(%arg0) : (memref<0x?xi8>) -> memref<0x?xi8, strided<[?, ?], offset: ?>>
  %1 = "memref.collapse_shape"(%0) {reassociation = [[0 : i64, 1 : i64]]} : (memref<0x?xi8, strided<[?, ?], offset: ?>>) -> memref<?xi8, strided<[?], offset: ?>>
  "func.return"(%1) : (memref<?xi8, strided<[?], offset: ?>>) -> ()
}) {function_type = (memref<0x?xi8>) -> memref<?xi8, strided<[?], offset: ?>>, sym_name = "f"} : () -> ()
