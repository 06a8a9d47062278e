// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 12
// reason: the output fails the verifier: 'memref.cast' op operand type 'memref<1xi8, strided<[2]>>' and result type 'memref<1xi8, strided<[1], offset: ?>>' are cast incompatible
// key: 'memref.cast' op operand type _ and result type _ are cast incompatible
// culprit: folder memref.cast
//
// before: func.func @f(%arg0: memref<1xi8, strided<[2]>>) -> memref<1xi8, strided<[1], offset: ?>> {
// before:   %cast = memref.cast %arg0 : memref<1xi8, strided<[2]>> to memref<1xi8, strided<[?], offset: ?>>
// before:   %cast_0 = memref.cast %cast : memref<1xi8, strided<[?], offset: ?>> to memref<1xi8, strided<[1], offset: ?>>
// before:   return %cast_0 : memref<1xi8, strided<[1], offset: ?>>
// before: }
//
// after: func.func @f(%arg0: memref<1xi8, strided<[2]>>) -> memref<1xi8, strided<[1], offset: ?>> {
// after:   %0 = memref.cast %arg0 : memref<1xi8, strided<[2]>> -> memref<1xi8, strided<[1], offset: ?>>
// after:   return %0 : memref<1xi8, strided<[1], offset: ?>>
// after: }

"func.func"() ({
^bb0(%arg0: memref<1xi8, strided<[2]>>):
  %0 = "memref.cast"(%arg0) : (memref<1xi8, strided<[2]>>) -> memref<1xi8, strided<[?], offset: ?>>
  %1 = "memref.cast"(%0) : (memref<1xi8, strided<[?], offset: ?>>) -> memref<1xi8, strided<[1], offset: ?>>
  "func.return"(%1) : (memref<1xi8, strided<[1], offset: ?>>) -> ()
}) {function_type = (memref<1xi8, strided<[2]>>) -> memref<1xi8, strided<[1], offset: ?>>, sym_name = "f"} : () -> ()
