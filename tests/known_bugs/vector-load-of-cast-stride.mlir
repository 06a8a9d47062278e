// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// reason: the output fails the verifier: 'vector.load' op most minor memref dim must have unit stride
// key: 'vector.load' op most minor memref dim must have unit stride
// note: the first wrong step is by a folder
//
// before: func.func @f(%arg0: memref<1x?xi2, strided<[?, ?], offset: ?>>, %arg1: index, %arg2: index) -> vector<2xi2> {
// before:   %cast = memref.cast %arg0 : memref<1x?xi2, strided<[?, ?], offset: ?>> to memref<?x2xi2>
// before:   %0 = vector.load %cast[%arg1, %arg2] : memref<?x2xi2>, vector<2xi2>
// before:   return %0 : vector<2xi2>
// before: }
//
// after: func.func @f(%arg0: memref<1x?xi2, strided<[?, ?], offset: ?>>, %arg1: index, %arg2: index) -> vector<2xi2> {
// after:   %0 = vector.load %arg0, %arg1, %arg2 : (memref<1x?xi2, strided<[?, ?], offset: ?>>, index, index) -> vector<2xi2>
// after:   return %0 : vector<2xi2>
// after: }

"func.func"() ({
^bb0(%arg0: memref<1x?xi2, strided<[?, ?], offset: ?>>, %arg1: index, %arg2: index):
  %0 = "memref.cast"(%arg0) : (memref<1x?xi2, strided<[?, ?], offset: ?>>) -> memref<?x2xi2>
  %1 = "vector.load"(%0, %arg1, %arg2) : (memref<?x2xi2>, index, index) -> vector<2xi2>
  "func.return"(%1) : (vector<2xi2>) -> ()
}) {function_type = (memref<1x?xi2, strided<[?, ?], offset: ?>>, index, index) -> vector<2xi2>, sym_name = "f"} : () -> ()
