// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 526629
// input: [[0]] : vector<1x1xi2>
// input: [[[1]], [[1]]] : vector<[1]x1x1xi2>
// expected: [[[0]], [[1]]] : vector<[1]x1x1xi2>
// actual: [[[0]], [[0]]] : vector<[1]x1x1xi2>
// detail: lane [1, 0, 0] of result 0 is 1 in the input and 0 in the output
// detail: vscale is 2
// note: the first wrong step is by the pattern InsertToBroadcast
//
// before: func.func @f(%arg0: vector<1x1xi2>, %arg1: vector<[1]x1x1xi2>) -> vector<[1]x1x1xi2> {
// before:   %0 = vector.insert %arg0, %arg1 [0] : vector<1x1xi2> into vector<[1]x1x1xi2>
// before:   return %0 : vector<[1]x1x1xi2>
// before: }
//
// after: func.func @f(%arg0: vector<1x1xi2>, %arg1: vector<[1]x1x1xi2>) -> vector<[1]x1x1xi2> {
// after:   %0 = vector.broadcast %arg0 : vector<1x1xi2> to vector<[1]x1x1xi2>
// after:   return %0 : vector<[1]x1x1xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<1x1xi2>, vector<[1]x1x1xi2>) -> vector<[1]x1x1xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<1x1xi2>, %arg1: vector<[1]x1x1xi2>):
// after-generic:   %0 = "vector.broadcast"(%arg0) : (vector<1x1xi2>) -> vector<[1]x1x1xi2>
// after-generic:   "func.return"(%0) : (vector<[1]x1x1xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<1x1xi2>, %arg1: vector<[1]x1x1xi2>):
  %0 = "vector.insert"(%arg0, %arg1) {static_position = array<i64: 0>} : (vector<1x1xi2>, vector<[1]x1x1xi2>) -> vector<[1]x1x1xi2>
  "func.return"(%0) : (vector<[1]x1x1xi2>) -> ()
}) {function_type = (vector<1x1xi2>, vector<[1]x1x1xi2>) -> vector<[1]x1x1xi2>, sym_name = "f"} : () -> ()
