// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the output fails the verifier: unsupported map for base memref type 'memref<1xi8, strided<[?], offset: ?>>'
// key: unsupported map for base memref type _
// culprit: pattern ViewOpMemrefCastFolder
// culprit-op: memref.view
//
// before: func.func @f(%arg0: memref<1xi8, strided<[?], offset: ?>>, %arg1: index) -> memref<i8> {
// before:   %cast = memref.cast %arg0 : memref<1xi8, strided<[?], offset: ?>> to memref<1xi8>
// before:   %view = memref.view %cast[%arg1][] : memref<1xi8> to memref<i8>
// before:   return %view : memref<i8>
// before: }
//
// after: func.func @f(%arg0: memref<1xi8, strided<[?], offset: ?>>, %arg1: index) -> memref<i8> {
// after:   %0 = memref.view %arg0, %arg1 : (memref<1xi8, strided<[?], offset: ?>>, index) -> memref<i8>
// after:   return %0 : memref<i8>
// after: }

"func.func"() ({
^bb0(%arg0: memref<1xi8, strided<[?], offset: ?>>, %arg1: index):
  %0 = "memref.cast"(%arg0) : (memref<1xi8, strided<[?], offset: ?>>) -> memref<1xi8>
  %1 = "memref.view"(%0, %arg1) : (memref<1xi8>, index) -> memref<i8>
  "func.return"(%1) : (memref<i8>) -> ()
}) {function_type = (memref<1xi8, strided<[?], offset: ?>>, index) -> memref<i8>, sym_name = "f"} : () -> ()
