// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// input: [[[0]], [[1]]] : vector<2x1x1xi2>
// expected: [[[[0]], [[0]]], [[[1]], [[1]]]] : vector<2x2x1x1xi2>
// actual: [[[[0]], [[1]]], [[[0]], [[1]]]] : vector<2x2x1x1xi2>
// detail: lane [0, 1, 0, 0] of result 0 is 0 in the input and 1 in the output
// note: the first wrong step is by the pattern ShapeCastBroadcastFolder
//
// before: func.func @f(%arg0: vector<2x1x1xi2>) -> vector<2x2x1x1xi2> {
// before:   %0 = vector.broadcast %arg0 : vector<2x1x1xi2> to vector<2x2x1xi2>
// before:   %1 = vector.shape_cast %0 : vector<2x2x1xi2> to vector<2x2x1x1xi2>
// before:   return %1 : vector<2x2x1x1xi2>
// before: }
//
// after: func.func @f(%arg0: vector<2x1x1xi2>) -> vector<2x2x1x1xi2> {
// after:   %0 = vector.broadcast %arg0 : vector<2x1x1xi2> to vector<2x2x1x1xi2>
// after:   return %0 : vector<2x2x1x1xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<2x1x1xi2>) -> vector<2x2x1x1xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<2x1x1xi2>):
// after-generic:   %0 = "vector.broadcast"(%arg0) : (vector<2x1x1xi2>) -> vector<2x2x1x1xi2>
// after-generic:   "func.return"(%0) : (vector<2x2x1x1xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<2x1x1xi2>):
  %0 = "vector.broadcast"(%arg0) : (vector<2x1x1xi2>) -> vector<2x2x1xi2>
  %1 = "vector.shape_cast"(%0) : (vector<2x2x1xi2>) -> vector<2x2x1x1xi2>
  "func.return"(%1) : (vector<2x2x1x1xi2>) -> ()
}) {function_type = (vector<2x1x1xi2>) -> vector<2x2x1x1xi2>, sym_name = "f"} : () -> ()
