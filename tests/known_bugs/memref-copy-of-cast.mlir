// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the output fails the verifier: 'memref.copy' op requires the same shape for all operands
// key: 'memref.copy' op requires the same shape for all operands
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: memref<1xi2>, %arg1: memref<2xi2>) {
// before:   %cast = memref.cast %arg0 : memref<1xi2> to memref<?xi2>
// before:   memref.copy %cast, %arg1 : memref<?xi2> to memref<2xi2>
// before:   return
// before: }
//
// after: func.func @f(%arg0: memref<1xi2>, %arg1: memref<2xi2>) {
// after:   memref.copy %arg0, %arg1 : memref<1xi2>, memref<2xi2>
// after:   return
// after: }

"func.func"() ({
^bb0(%arg0: memref<1xi2>, %arg1: memref<2xi2>):
  %0 = "memref.cast"(%arg0) : (memref<1xi2>) -> memref<?xi2>
  "memref.copy"(%0, %arg1) : (memref<?xi2>, memref<2xi2>) -> ()
  "func.return"() : () -> ()
}) {function_type = (memref<1xi2>, memref<2xi2>) -> (), sym_name = "f"} : () -> ()
