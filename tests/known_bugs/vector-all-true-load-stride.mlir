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
// note: the first wrong step is by the pattern MaskedLoadFolder
//
// before: func.func @f(%arg0: index, %arg1: memref<1xi2, strided<[?], offset: ?>>, %arg2: vector<2xi2>) -> vector<2xi2> {
// before:   %cst = arith.constant dense<true> : vector<2xi1>
// before:   %0 = vector.maskedload %arg1[%arg0], %cst, %arg2 : memref<1xi2, strided<[?], offset: ?>>, vector<2xi1>, vector<2xi2> into vector<2xi2>
// before:   return %0 : vector<2xi2>
// before: }
//
// after: func.func @f(%arg0: index, %arg1: memref<1xi2, strided<[?], offset: ?>>, %arg2: vector<2xi2>) -> vector<2xi2> {
// after:   %0 = vector.load %arg1, %arg0 {nontemporal = false} : (memref<1xi2, strided<[?], offset: ?>>, index) -> vector<2xi2>
// after:   return %0 : vector<2xi2>
// after: }

"func.func"() ({
^bb0(%arg0: index, %arg1: memref<1xi2, strided<[?], offset: ?>>, %arg2: vector<2xi2>):
  %0 = "arith.constant"() <{value = dense<true> : vector<2xi1>}> : () -> vector<2xi1>
  %1 = "vector.maskedload"(%arg1, %arg0, %0, %arg2) : (memref<1xi2, strided<[?], offset: ?>>, index, vector<2xi1>, vector<2xi2>) -> vector<2xi2>
  "func.return"(%1) : (vector<2xi2>) -> ()
}) {function_type = (index, memref<1xi2, strided<[?], offset: ?>>, vector<2xi2>) -> vector<2xi2>, sym_name = "f"} : () -> ()
