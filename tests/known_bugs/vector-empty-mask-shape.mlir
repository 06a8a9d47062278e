// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// reason: the output fails the verifier: 'arith.select' op expected condition type to have the same shape as the result type, expected 'vector<[1]x[1]xi1>', but got 'vector<1x[1]xi1>'
// key: 'arith.select' op expected condition type to have the same shape as the result type, expected _, but got _
// culprit: pattern CanonializeEmptyMaskOp
// culprit-op: vector.mask
//
// before: func.func @f(%arg0: vector<1x[1]xi1>, %arg1: vector<[1]x[1]xi8>, %arg2: vector<[1]x[1]xi8>) -> vector<[1]x[1]xi8> {
// before:   %0 = vector.mask %arg0, %arg1 { vector.yield %arg2 : vector<[1]x[1]xi8> } : vector<1x[1]xi1> -> vector<[1]x[1]xi8>
// before:   return %0 : vector<[1]x[1]xi8>
// before: }
//
// after: func.func @f(%arg0: vector<1x[1]xi1>, %arg1: vector<[1]x[1]xi8>, %arg2: vector<[1]x[1]xi8>) -> vector<[1]x[1]xi8> {
// after:   %0 = arith.select %arg0, %arg2, %arg1 : (vector<1x[1]xi1>, vector<[1]x[1]xi8>, vector<[1]x[1]xi8>) -> vector<[1]x[1]xi8>
// after:   return %0 : vector<[1]x[1]xi8>
// after: }

"func.func"() ({
^bb0(%arg0: vector<1x[1]xi1>, %arg1: vector<[1]x[1]xi8>, %arg2: vector<[1]x[1]xi8>):
  %0 = "vector.mask"(%arg0, %arg1) ({
    "vector.yield"(%arg2) : (vector<[1]x[1]xi8>) -> ()
  }) : (vector<1x[1]xi1>, vector<[1]x[1]xi8>) -> vector<[1]x[1]xi8>
  "func.return"(%0) : (vector<[1]x[1]xi8>) -> ()
}) {function_type = (vector<1x[1]xi1>, vector<[1]x[1]xi8>, vector<[1]x[1]xi8>) -> vector<[1]x[1]xi8>, sym_name = "f"} : () -> ()
