// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output fails the verifier: 'vector.extract' op inferred type(s) 'vector<[1]xi2>' are incompatible with return type(s) of operation 'vector<1xi2>'
// key: 'vector.extract' op inferred type_ of operation _
// note: the first wrong step is by the pattern FoldTransposeBroadcast
//
// before: func.func @f(%arg0: vector<[1]xi2>) -> vector<1xi2> {
// before:   %0 = vector.broadcast %arg0 : vector<[1]xi2> to vector<1x[1]xi2>
// before:   %1 = vector.transpose %0, [1, 0] : vector<1x[1]xi2> to vector<[1]x1xi2>
// before:   %2 = vector.extract %1[0] : vector<1xi2> from vector<[1]x1xi2>
// before:   return %2 : vector<1xi2>
// before: }
//
// after: func.func @f(%arg0: vector<[1]xi2>) -> vector<1xi2> {
// after:   %0 = vector.extract %arg0 {static_position = array<i64>} : vector<[1]xi2> -> vector<1xi2>
// after:   return %0 : vector<1xi2>
// after: }

"func.func"() ({
^bb0(%arg0: vector<[1]xi2>):
  %0 = "vector.broadcast"(%arg0) : (vector<[1]xi2>) -> vector<1x[1]xi2>
  %1 = "vector.transpose"(%0) <{permutation = array<i64: 1, 0>}> : (vector<1x[1]xi2>) -> vector<[1]x1xi2>
  %2 = "vector.extract"(%1) <{static_position = array<i64: 0>}> : (vector<[1]x1xi2>) -> vector<1xi2>
  "func.return"(%2) : (vector<1xi2>) -> ()
}) {function_type = (vector<[1]xi2>) -> vector<1xi2>, sym_name = "f"} : () -> ()
